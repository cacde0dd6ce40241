// SPDX-License-Identifier: MIT
/*
 * To translate a name, put UNC_ before an uncore event, and change the first '.' to ':' and any
 * later '.' to '_'. The tables hold the exceptions, with encodings from Intel's manual.
 */
#include "counters/freebsd.h"

#include <ctype.h>

#include "base/memory.h"

enum {
	NHM = 1 << 0,
	WSM = 1 << 1,
	NHM_UNC = 1 << 2,
	WSM_UNC = 1 << 3,
	CORE = NHM | WSM,
	UNCORE = NHM_UNC | WSM_UNC,
};

/* Prefixes that libpfm4 spells differently. */
static const struct {
	u8 pmus;
	const char *from, *to;
} renames[] = {
	{ NHM, "L3_LAT_CACHE", "LONGEST_LAT_CACHE" },
	{ NHM, "MEMORY_DISAMBIGURATION", "MEMORY_DISAMBIGUATION" },
	{ WSM, "BR_INST_RETIRED.ANY_P", "BR_INST_RETIRED.ALL_BRANCHES" },
	{ WSM, "BR_MISP_RETIRED.ANY_P", "BR_MISP_RETIRED.ALL_BRANCHES" },
	{ WSM, "MACRO_INSTS.FUSIONS_DECODED", "MACRO_INSTS_FUSIONS_DECODED" },
	{ WSM, "UOPS_ISSUED.STALLED_CYCLES", "UOPS_ISSUED.STALL_CYCLES" },
	{ CORE, "OFF_CORE_RESPONSE_", "OFFCORE_RESPONSE_" },
	{ UNCORE, "GQ_ALLOC.RT_L3_", "GQ_ALLOC.RT_LLC_" },
	{ UNCORE, "GQ_ALLOC.RT_TO_L3_", "GQ_ALLOC.RT_TO_LLC_" },
	{ UNCORE, "GQ_DATA.FROM_L3", "GQ_DATA_FROM.LLC" },
	{ UNCORE, "GQ_DATA.FROM_", "GQ_DATA_FROM." },
	{ UNCORE, "GQ_DATA.TO_L3", "GQ_DATA_TO.LLC" },
	{ UNCORE, "GQ_DATA.TO_", "GQ_DATA_TO." },
	{ UNCORE, "L3_", "LLC_" },
	{ UNCORE, "QMC_ISSOC_OCCUPANCY", "IMC_ISOC_OCCUPANCY" },
	{ UNCORE, "QMC_ISSOC_READS", "IMC_ISOC_OCCUPANCY" },
};

/* clang-format off */
static const struct freebsd_event own_events[] = {
	{ "SB_FORWARD.ANY", NHM, 0x02, 0x01, "stores forwarded to loads" },
	{ "LOAD_BLOCK.STD", NHM, 0x03, 0x01, "loads waiting for an earlier store's data" },
	{ "LOAD_BLOCK.ADDRESS_OFFSET", NHM, 0x03, 0x04, "loads held by an earlier store's address" },
	{ "SB_DRAIN.ANY", NHM, 0x04, 0x07, "drains of the store buffer" },
	{ "MISALIGN_MEM_REF.LOAD", NHM, 0x05, 0x01, "misaligned loads" },
	{ "MISALIGN_MEM_REF.STORE", NHM, 0x05, 0x02, "misaligned stores" },
	{ "MISALIGN_MEM_REF.ANY", NHM, 0x05, 0x03, "misaligned loads and stores" },
	{ "STORE_BLOCKS.ANY", NHM, 0x06, 0x0f, "loads that a store delayed" },
	{ "MEMORY_DISAMBIGURATION.SUCCESS", NHM, 0x09, 0x02, "loads that rightly passed a store" },
	{ "MEM_UNCORE_RETIRED.L3_DATA_MISS_UNKNOWN", NHM, 0x0f, 0x01,
	  "L3 misses served from an unknown place (model 2EH only)" },
	{ "MEM_UNCORE_RETIRED.UNCACHEABLE", NHM, 0x0f, 0x80, "loads from I/O (model 2EH only)" },
	{ "MEM_UNCORE_RETIRED.LOCAL_HITM", WSM, 0x0f, 0x02, "loads of a sibling's modified line" },
	{ "MEM_UNCORE_RETIRED.LOCAL_DRAM_AND_REMOTE_CACHE_HIT", WSM, 0x0f, 0x08,
	  "loads served by local DRAM or a remote cache" },
	{ "HW_INT.RCV", NHM, 0x1d, 0x01, "interrupts" },
	{ "HW_INT.CYCLES_MASKED", NHM, 0x1d, 0x02, "cycles with interrupts masked" },
	{ "HW_INT.CYCLES_PENDING_AND_MASKED", NHM, 0x1d, 0x04, "those with one pending" },
	{ "LSD_OVERFLOW", NHM, 0x20, 0x01, "loops too long for the loop stream detector" },
	{ "UOPS_DECODED.DEC0", NHM, 0x3d, 0x01, "uops from decoder 0" },
	{ "SSE_MEM_EXEC.STREAMING_STORES", NHM, 0x4b, 0x08, "non-temporal SSE stores" },
	{ "SFENCE_CYCLES", NHM, 0x4d, 0x01, "cycles in store fences" },
	{ "L1D_CACHE_LOCK_FB_HIT", WSM, 0x53, 0x01, "locked loads that a fill buffer took" },
	{ "OFFCORE_REQUESTS_OUTSTANDING.DEMAND.READ_DATA", NHM, 0x60, 0x01,
	  "off-core demand data reads in flight, each cycle" },
	{ "OFFCORE_REQUESTS_OUTSTANDING.DEMAND.READ_CODE", NHM, 0x60, 0x02,
	  "off-core demand code reads in flight, each cycle" },
	{ "OFFCORE_REQUESTS_OUTSTANDING.DEMAND.RFO", NHM, 0x60, 0x04,
	  "off-core demand RFOs in flight, each cycle" },
	{ "OFFCORE_REQUESTS_OUTSTANDING.ANY.READ", NHM, 0x60, 0x08,
	  "off-core reads in flight, each cycle" },
	{ "ITLB_MISSES.WALK_CYCLES", NHM, 0x85, 0x04, "cycles of page walks for ITLB misses" },
	{ "ITLB_MISSES.PMH_BUSY_CYCLES", NHM, 0x85, 0x04, "cycles of page walks for ITLB misses" },
	{ "MACRO_INSTS.FUSIONS_DECODED", NHM, 0xa6, 0x01, "macro-fused instructions decoded" },
	{ "LSD.UOPS", NHM, 0xa8, 0x01, "uops from the loop stream detector" },
	{ "UOPS_EXECUTED.CORE_ACTIVE_CYCLES_NO_PORT5", NHM, 0xb1, 0x1f,
	  "uops on ports 0 to 4; cycles with cmask=1" },
	{ "UOPS_EXECUTED.CORE_ACTIVE_CYCLES", NHM, 0xb1, 0x3f,
	  "uops on any port; cycles with cmask=1" },
	{ "UOPS_EXECUTED.PORT234", CORE, 0xb1, 0x80, "uops on ports 2 to 4" },
	{ "SNOOPQ_REQUESTS_OUTSTANDING.DATA", NHM, 0xb3, 0x01, "data snoops queued, each cycle" },
	{ "SNOOPQ_REQUESTS_OUTSTANDING.INVALIDATE", NHM, 0xb3, 0x02,
	  "invalidating snoops queued, each cycle" },
	{ "SNOOPQ_REQUESTS_OUTSTANDING.CODE", NHM, 0xb3, 0x04, "code snoops queued, each cycle" },
	{ "INST_RETIRED.MMX", NHM, 0xc0, 0x04, "MMX instructions retired" },
	{ "BR_MISP_RETIRED.ALL_BRANCHES", NHM, 0xc5, 0x00, "mispredicted branches retired" },

	{ "GQ_OCCUPANCY.READ_TRACKER", WSM_UNC, 0x02, 0x01, "read tracker entries, each cycle" },
	{ "GQ_SNOOP.GOTO_S", WSM_UNC, 0x0c, 0x01, "remote snoops that share a line" },
	{ "GQ_SNOOP.GOTO_I", WSM_UNC, 0x0c, 0x02, "remote snoops that invalidate a line" },
	{ "QHL_TO_QMC_BYPASS", UNCORE, 0x26, 0x01, "memory requests that skip the home logic" },
	{ "QMC_OCCUPANCY.ANY", WSM_UNC, 0x2a, 0x07, "normal reads on all channels, each cycle" },
	{ "QHL_FRC_ACK_CNFLTS.IOH", WSM_UNC, 0x33, 0x01, "forced conflict acks to the IOH" },
	{ "QHL_FRC_ACK_CNFLTS.REMOTE", WSM_UNC, 0x33, 0x02, "forced conflict acks to a remote home" },
	{ "QHL_FRC_ACK_CNFLTS.ANY", WSM_UNC, 0x33, 0x07, "forced conflict acks" },
	{ "QPI_TX_HEADER.FULL.LINK_0", WSM_UNC, 0x42, 0x01, "cycles with link 0's headers full" },
	{ "QPI_TX_HEADER.FULL.LINK_1", WSM_UNC, 0x42, 0x04, "cycles with link 1's headers full" },
	{ "DRAM_THERMAL_THROTTLED", WSM_UNC, 0x67, 0x01, "cycles with DRAM slowed by heat" },
	{ "PROCHOT_ASSERTION", WSM_UNC, 0x82, 0x01, "assertions of PROCHOT" },
	{ "CYCLES_UNHALTED_L3_FLL_ENABLE", WSM_UNC, 0x85, 0x02, "active cycles with all of L3 on" },
	{ "CYCLES_UNHALTED_L3_FLL_DISABLE", WSM_UNC, 0x86, 0x01, "active cycles with all of L3 off" },
};
/* clang-format on */

static unsigned int pmu_bit(const char *pmu)
{
	if (!strcmp(pmu, "nhm") || !strcmp(pmu, "nhm_ex"))
		return NHM;
	if (!strcmp(pmu, "wsm") || !strcmp(pmu, "wsm_dp"))
		return WSM;
	if (!strcmp(pmu, "nhm_unc"))
		return NHM_UNC;
	return !strcmp(pmu, "wsm_unc") ? WSM_UNC : 0;
}

bool freebsd_knows(const char *pmu)
{
	return pmu_bit(pmu);
}

bool freebsd_is_uncore(const char *pmu)
{
	return pmu_bit(pmu) & UNCORE;
}

const struct freebsd_event *freebsd_next(const char *pmu, const struct freebsd_event *event)
{
	for (event = event ? event + 1 : own_events; event < own_events + ARRAY_SIZE(own_events);
	     event++)
		if (event->pmus & pmu_bit(pmu))
			return event;
	return NULL;
}

/* libpfm4 writes a '.' as ':' or '_'. */
static bool begins(const char *text, const char *prefix)
{
	for (; *prefix; text++, prefix++)
		if (toupper((u8)*text) != *prefix &&
		    (*prefix != '.' || (*text != ':' && *text != '_')))
			return false;
	return true;
}

/* FreeBSD accepts an off-core event alone, but libpfm4 needs a request and a response type. */
static char *spell(bool uncore, const char *start, const char *rest)
{
	bool bare = begins(start, "OFFCORE_RESPONSE_") && strlen(rest) == 1;
	char *text = xasprintf("%s%s%s%s", uncore ? "UNC_" : "", start, rest,
			       bare ? ":ANY_REQUEST:ANY_RESPONSE" : "");
	char separator = ':';

	for (char *at = text; *at && *at != ':'; at++) {
		if (*at == '.') {
			*at = separator;
			separator = '_';
		}
	}
	return text;
}

char *freebsd_translate(const char *pmu, const char *text, const struct freebsd_event **own)
{
	bool uncore = freebsd_is_uncore(pmu);

	if (uncore && begins(text, "UNC_"))
		text += strlen("UNC_");
	for (*own = NULL; (*own = freebsd_next(pmu, *own));)
		if (begins(text, (*own)->name) && strcspn(text + strlen((*own)->name), ":") == 0)
			return spell(uncore, uncore ? "LLC_HITS.ANY" : "UOPS_RETIRED.ANY",
				     text + strlen((*own)->name));
	for (size_t i = 0; i < ARRAY_SIZE(renames); i++)
		if (renames[i].pmus & pmu_bit(pmu) && begins(text, renames[i].from))
			return spell(uncore, renames[i].to, text + strlen(renames[i].from));
	return spell(uncore, "", text);
}
