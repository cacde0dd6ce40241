/* SPDX-License-Identifier: MIT */
/* What the processor saw of one sampled operation, as it went through the pipeline. */
#ifndef PROTOCOL_OPERATION_H
#define PROTOCOL_OPERATION_H

#include "base/types.h"

enum operation_kind {
	OPERATION_OTHER,
	OPERATION_LOAD,
	OPERATION_STORE,
	OPERATION_BRANCH,
	OPERATION_KIND_COUNT
};

/* Bit numbers, which are those of SPE's events packet. */
enum operation_event {
	OPERATION_EXCEPTION = 0,
	OPERATION_RETIRED = 1,
	OPERATION_L1_ACCESS = 2,
	OPERATION_L1_MISS = 3,
	OPERATION_TLB_ACCESS = 4,
	OPERATION_TLB_MISS = 5,
	OPERATION_NOT_TAKEN = 6,
	OPERATION_MISPREDICTED = 7,
	OPERATION_LLC_ACCESS = 8,
	OPERATION_LLC_MISS = 9,
	OPERATION_REMOTE = 10,
	OPERATION_MISALIGNED = 11,
	OPERATION_TRANSACTIONAL = 16,
	OPERATION_PARTIAL_PREDICATE = 17,
	OPERATION_EMPTY_PREDICATE = 18,
	OPERATION_L2_ACCESS = 19,
	OPERATION_L2_MISS = 20,
	OPERATION_MODIFIED = 21,
	OPERATION_RECENTLY_FETCHED = 22,
	OPERATION_SNOOPED = 23,
	OPERATION_STREAMING = 24,
	OPERATION_SHARED_UNIT = 25,
};

/* The first two groups are in the order of SPE's indexes of address and counter packets. */
enum operation_field {
	FIELD_PC,
	FIELD_TARGET,
	FIELD_DATA_ADDRESS,
	FIELD_PHYSICAL_ADDRESS,
	FIELD_PREVIOUS_TARGET,

	FIELD_LATENCY, /* in cycles, from dispatch to completion */
	FIELD_ISSUE_LATENCY,
	FIELD_TRANSLATION_LATENCY,

	FIELD_CONTEXT_EL1,
	FIELD_CONTEXT_EL2,
	FIELD_EVENTS,
	FIELD_SOURCE, /* the core's own code for it */
	FIELD_SUBCLASS,
	FIELD_TIMESTAMP,
	FIELD_COUNT
};

#define LATENCY_COUNT (FIELD_TRANSLATION_LATENCY + 1 - FIELD_LATENCY)

/* Where a load's data came from, nearest first. */
enum data_source {
	SOURCE_L1,
	SOURCE_FILL_BUFFER,
	SOURCE_L2,
	SOURCE_PEER_CORE,
	SOURCE_CLUSTER,
	SOURCE_LLC,
	SOURCE_PEER_CLUSTER,
	SOURCE_DRAM,
	SOURCE_REMOTE,
	SOURCE_REMOTE_DRAM,
	SOURCE_DEVICE,
	SOURCE_UNKNOWN,
	DATA_SOURCE_COUNT
};

struct operation {
	u64 fields[FIELD_COUNT]; /* zero unless they are @present */
	u64 offset;		 /* of its record, among its CPU's or its thread's */
	u16 present;		 /* BIT() of each field */
	u8 kind;
	u8 el, target_el;
	u8 source; /* an enum data_source, for a load */
};

static inline bool operation_has(const struct operation *operation, enum operation_field field)
{
	return operation->present & BIT(field);
}

static inline bool operation_saw(const struct operation *operation, enum operation_event event)
{
	return operation->fields[FIELD_EVENTS] & BIT(event);
}

const char *operation_kind_name(enum operation_kind kind);
/* Returns NULL if the architecture does not define @event. */
const char *operation_event_name(unsigned int event);
const char *data_source_name(enum data_source source);

#endif
