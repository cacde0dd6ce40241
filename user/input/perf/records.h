/* SPDX-License-Identifier: MIT */
/* The records of one section of a perf.data, in the file's order, and decompressed. */
#ifndef INPUT_PERF_RECORDS_H
#define INPUT_PERF_RECORDS_H

#include <zstd.h>

#include "input/perf/file.h"
#include "perf/sample.h"

#define NO_TIME UINT64_MAX

struct perf_record {
	u32 type;
	u16 misc;
	const u8 *body;		     /* after the header; valid until the next record is read */
	size_t size;		     /* of @body, less the sample ID */
	struct perf_section payload; /* in the file: the trace that follows an AUXTRACE */
	/* From the sample ID. What it lacks is NO_TID, NO_CPU or NO_TIME. */
	s32 pid, tid, cpu;
	u64 time;
	const struct perf_event_attr *attr; /* of a sample, if its event is known */
};

/* The fixed part of a record, with zeros for what a short one lacks. */
#define perf_record_as(record, type)                                                  \
	({                                                                            \
		type fixed_;                                                          \
                                                                                      \
		memset(&fixed_, 0, sizeof(fixed_));                                   \
		memcpy(&fixed_, (record)->body, min((record)->size, sizeof(fixed_))); \
		fixed_;                                                               \
	})

/* Returns zero for a word beyond its end. */
static inline u64 perf_record_word(const struct perf_record *record, size_t index)
{
	return index < record->size / sizeof(u64) ? load_le64(record->body + index * sizeof(u64)) :
						    0;
}

static inline u16 perf_record_mode(const struct perf_record *record)
{
	return record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

static inline bool perf_record_is_guest(const struct perf_record *record)
{
	return perf_record_mode(record) == PERF_RECORD_MISC_GUEST_KERNEL ||
	       perf_record_mode(record) == PERF_RECORD_MISC_GUEST_USER;
}

/* The string that starts @offset bytes into the body, or NULL if none ends there. */
const char *perf_record_string(const struct perf_record *record, size_t offset);

/* Returns false unless @record is a valid sample of a known event, and has an address. */
bool perf_record_sample(const struct perf_record *record, struct perf_sample *sample);

struct perf_records {
	const struct perf_file *file;
	u64 at, end;
	bool cut_short, damaged; /* why it ended early; @at is then where */
	bool compressed;	 /* at least one record was compressed */
	struct table events;	 /* of struct perf_event: the IDs that records have named */

	u8 *window;
	struct perf_section held; /* by @window */

	ZSTD_DStream *zstd;
	ZSTD_inBuffer packed;
	ZSTD_outBuffer unpacked;
	size_t taken;  /* of @unpacked */
	u64 allowance; /* how much more may be unpacked */
	bool over_limit;
};

void perf_records_open(struct perf_records *records, const struct perf_file *file,
		       struct perf_section section);
/* Returns 1 with a record, 0 at the end, or -1. */
int perf_records_next(struct perf_records *records, struct perf_record *record, struct error *err);
/* Like perf_file_attr(), but also uses the EVENT_ID records that have been read. */
const struct perf_event_attr *perf_records_attr(const struct perf_records *records, u64 id);
void perf_records_close(struct perf_records *records);

#endif
