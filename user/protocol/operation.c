// SPDX-License-Identifier: MIT
#include "protocol/operation.h"

const char *operation_kind_name(enum operation_kind kind)
{
	static const char *const names[OPERATION_KIND_COUNT] = {
		[OPERATION_OTHER] = "other",
		[OPERATION_LOAD] = "load",
		[OPERATION_STORE] = "store",
		[OPERATION_BRANCH] = "branch",
	};

	return names[kind];
}

const char *operation_event_name(unsigned int event)
{
	static const char *const names[] = {
		[OPERATION_EXCEPTION] = "exception",
		[OPERATION_RETIRED] = "retired",
		[OPERATION_L1_ACCESS] = "l1-access",
		[OPERATION_L1_MISS] = "l1-miss",
		[OPERATION_TLB_ACCESS] = "tlb-access",
		[OPERATION_TLB_MISS] = "tlb-miss",
		[OPERATION_NOT_TAKEN] = "not-taken",
		[OPERATION_MISPREDICTED] = "mispredicted",
		[OPERATION_LLC_ACCESS] = "llc-access",
		[OPERATION_LLC_MISS] = "llc-miss",
		[OPERATION_REMOTE] = "remote",
		[OPERATION_MISALIGNED] = "misaligned",
		[OPERATION_TRANSACTIONAL] = "transactional",
		[OPERATION_PARTIAL_PREDICATE] = "partial-predicate",
		[OPERATION_EMPTY_PREDICATE] = "empty-predicate",
		[OPERATION_L2_ACCESS] = "l2-access",
		[OPERATION_L2_MISS] = "l2-miss",
		[OPERATION_MODIFIED] = "modified",
		[OPERATION_RECENTLY_FETCHED] = "recently-fetched",
		[OPERATION_SNOOPED] = "snooped",
		[OPERATION_STREAMING] = "streaming",
		[OPERATION_SHARED_UNIT] = "shared-unit",
	};

	return event < ARRAY_SIZE(names) ? names[event] : NULL;
}

const char *data_source_name(enum data_source source)
{
	static const char *const names[DATA_SOURCE_COUNT] = {
		[SOURCE_L1] = "l1",
		[SOURCE_FILL_BUFFER] = "fill-buffer",
		[SOURCE_L2] = "l2",
		[SOURCE_PEER_CORE] = "peer-core",
		[SOURCE_CLUSTER] = "cluster",
		[SOURCE_LLC] = "llc",
		[SOURCE_PEER_CLUSTER] = "peer-cluster",
		[SOURCE_DRAM] = "dram",
		[SOURCE_REMOTE] = "remote",
		[SOURCE_REMOTE_DRAM] = "remote-dram",
		[SOURCE_DEVICE] = "device",
		[SOURCE_UNKNOWN] = "unknown",
	};

	return names[source];
}
