// SPDX-License-Identifier: MIT
#include "protocol/spe/sources.h"

#define CODE_COUNT 19
/* Biased so that a code that is not listed is unknown. */
#define FROM(source) ((source) ^ SOURCE_UNKNOWN)

struct spe_sources {
	u8 implementer;
	u16 parts[16]; /* ends with zero */
	const u8 *codes;
};

static const u8 arm_codes[CODE_COUNT] = {
	[0] = FROM(SOURCE_L1),	     [8] = FROM(SOURCE_L2),    [9] = FROM(SOURCE_PEER_CORE),
	[10] = FROM(SOURCE_CLUSTER), [11] = FROM(SOURCE_LLC),  [12] = FROM(SOURCE_PEER_CLUSTER),
	[13] = FROM(SOURCE_REMOTE),  [14] = FROM(SOURCE_DRAM),
};

static const u8 ampere_codes[CODE_COUNT] = {
	[0] = FROM(SOURCE_PEER_CORE), [3] = FROM(SOURCE_LLC), [5] = FROM(SOURCE_REMOTE),
	[7] = FROM(SOURCE_DRAM),      [8] = FROM(SOURCE_L1),  [9] = FROM(SOURCE_L2),
};

/* The second code of a pair means that the line was modified. */
static const u8 hisilicon_codes[CODE_COUNT] = {
	[0 ... 1] = FROM(SOURCE_PEER_CORE),
	[2 ... 3] = FROM(SOURCE_LLC),
	[4 ... 5] = FROM(SOURCE_PEER_CLUSTER),
	[6 ... 7] = FROM(SOURCE_REMOTE),
	[8] = FROM(SOURCE_DRAM),
	[9] = FROM(SOURCE_REMOTE_DRAM),
	[13] = FROM(SOURCE_DEVICE),
	[16 ... 17] = FROM(SOURCE_L2),
	[18] = FROM(SOURCE_L1),
};

/* clang-format off */
static const struct spe_sources families[] = {
	{ 0x41, { 0xd0c, 0xd49, 0xd40, 0xd4f, 0xd84,	/* Neoverse N1, N2, V1, V2 and V3 */
		  0xd4b, 0xd4d, 0xd81, 0xd89, 0xd87,	/* Cortex-A78C, A715, A720, A720AE and A725 */
		  0xd44, 0xd4c, 0xd4e, 0xd82, 0xd85 },	/* Cortex-X1, X1C, X3, X4 and X925 */
	  arm_codes },
	{ 0x4e, { 0x010 }, arm_codes },			/* NVIDIA Olympus */
	{ 0xc0, { 0xac4 }, ampere_codes },		/* AmpereOne AC04 */
	{ 0x48, { 0xd06 }, hisilicon_codes },		/* HiSilicon HIP12 */
};
/* clang-format on */

const struct spe_sources *spe_sources_of(u64 midr)
{
	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		for (const u16 *part = families[i].parts; *part; part++)
			if (families[i].implementer == bits(midr, 31, 24) &&
			    *part == bits(midr, 15, 4))
				return &families[i];
	return NULL;
}

static bool hit(const struct operation *load, enum operation_event access,
		enum operation_event miss)
{
	return operation_saw(load, access) && !operation_saw(load, miss);
}

static enum data_source source_by_events(const struct operation *load)
{
	if (hit(load, OPERATION_L1_ACCESS, OPERATION_L1_MISS))
		return SOURCE_L1;
	if (operation_saw(load, OPERATION_RECENTLY_FETCHED))
		return SOURCE_FILL_BUFFER;
	if (hit(load, OPERATION_L2_ACCESS, OPERATION_L2_MISS))
		return SOURCE_L2;
	if (hit(load, OPERATION_LLC_ACCESS, OPERATION_LLC_MISS))
		return SOURCE_LLC;
	return operation_saw(load, OPERATION_REMOTE) ? SOURCE_REMOTE : SOURCE_UNKNOWN;
}

enum data_source spe_source(const struct spe_sources *sources, const struct operation *load)
{
	u64 code = load->fields[FIELD_SOURCE];

	if (sources && operation_has(load, FIELD_SOURCE) && code < CODE_COUNT &&
	    sources->codes[code])
		return FROM(sources->codes[code]);
	return source_by_events(load);
}
