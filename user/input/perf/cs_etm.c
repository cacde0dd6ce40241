// SPDX-License-Identifier: MIT
#include "input/perf/cs_etm.h"

#include "protocol/etm4/encoding.h"

#define METADATA_VERSION_MAX 2
#define TS_SOURCE_VIRTUAL 1
#define ETMIDR_MAJOR_PTM 3

/* The words of AUXTRACE_INFO. Each unit then has a magic number, a CPU, a count and parameters. */
enum {
	INFO_TYPE,
	INFO_VERSION,
	INFO_PMU_AND_COUNT,
	INFO_SNAPSHOT,
	INFO_UNITS
};

/* Parameters that are not registers of a struct source. */
enum {
	TRACE_ID = TRACE_REGISTER_COUNT,
	AUTH_STATUS,
};

/* After its @count parameters, an ETMv4 or ETE may have one that names its timestamps' source. */
static const struct unit_layout {
	u64 magic;
	u8 required, count;
	u8 parameters[8];
} layouts[PROTOCOL_COUNT] = {
	/* clang-format off */
	[PROTOCOL_ETMV4] = { MAGIC_ETMV4, 7, 7, { TRCCONFIGR, TRACE_ID, TRCIDR0, TRCIDR1, TRCIDR2,
						  TRCIDR8, AUTH_STATUS } },
	[PROTOCOL_ETE] = { MAGIC_ETE, 7, 8, { TRCCONFIGR, TRACE_ID, TRCIDR0, TRCIDR1, TRCIDR2,
					      TRCIDR8, AUTH_STATUS, TRCDEVARCH } },
	[PROTOCOL_ETMV3] = { MAGIC_ETMV3, 4, 4, { ETMCR, TRACE_ID, ETMCCER, ETMIDR } },
	[PROTOCOL_PTM] = { MAGIC_ETMV3, 4, 4, { ETMCR, TRACE_ID, ETMCCER, ETMIDR } },
	/* clang-format on */
};

void cs_etm_put_unit(words_t *words, const struct source *source)
{
	const struct unit_layout *layout = &layouts[source->protocol];

	vec_push(words, layout->magic);
	vec_push(words, source->cpu);
	vec_push(words, layout->count);
	for (const u8 *what = layout->parameters; what < layout->parameters + layout->count; what++)
		vec_push(words, *what < TRACE_ID  ? source->regs[*what] :
				*what == TRACE_ID ? source->trace_id :
						    0);
}

static enum tid_field tid_field_of(const u32 *regs)
{
	/* A kernel at EL2 keeps the thread in CONTEXTIDR_EL2, which is traced as the VMID. */
	if (regs[TRCCONFIGR] & (TRCCONFIGR_VMID | TRCCONFIGR_VMIDOPT))
		return TID_IN_VMID;
	if (regs[TRCCONFIGR] & TRCCONFIGR_CID || regs[ETMCR] & ETMCR_CONTEXT_ID_SIZE)
		return TID_IN_CONTEXT_ID;
	return TID_NOT_TRACED;
}

/* Version 0 has no count of parameters. Later ones may have more than are known here. */
static bool unit_read(struct perf_units *units, const struct perf_record *record, size_t *at)
{
	u64 magic = perf_record_word(record, (*at)++), count;
	struct source source = { .cpu = (s32)perf_record_word(record, (*at)++) };
	const struct unit_layout *layout = layouts;

	while (!layout->count || layout->magic != magic)
		if (++layout == layouts + ARRAY_SIZE(layouts))
			return false;
	count = perf_record_word(record, INFO_VERSION) ? perf_record_word(record, (*at)++) :
							 layout->required;
	if (count < layout->required || count > record->size ||
	    *at + count > record->size / sizeof(u64))
		return false;
	for (size_t i = 0; i < min(count, layout->count); i++) {
		if (layout->parameters[i] < TRACE_ID)
			source.regs[layout->parameters[i]] = perf_record_word(record, *at + i);
		else if (layout->parameters[i] == TRACE_ID)
			source.trace_id = bits(perf_record_word(record, *at + i), 6, 0);
	}
	/* A PTM has the same magic number as an ETMv3. */
	source.protocol = bits(source.regs[ETMIDR], 11, 8) == ETMIDR_MAJOR_PTM ? PROTOCOL_PTM :
										 layout - layouts;
	source.tid_field = tid_field_of(source.regs);
	units->timestamps_are_virtual &=
		source_protocol(&source)->etm4_packets && count > layout->count &&
		perf_record_word(record, *at + layout->count) == TS_SOURCE_VIRTUAL;
	*at += count;
	perf_units_add(units, &source);
	return true;
}

static int describe(struct perf_units *units, const struct perf_record *record, struct error *err)
{
	u32 count = bits(perf_record_word(record, INFO_PMU_AND_COUNT), 31, 0);
	size_t at = INFO_UNITS;

	if (perf_record_word(record, INFO_VERSION) > METADATA_VERSION_MAX)
		return fail(err,
			    "its CoreSight metadata has version %" PRIu64
			    ", and versions 0 to %d are known: update tracetool",
			    perf_record_word(record, INFO_VERSION), METADATA_VERSION_MAX);
	units->pmu_type = bits(perf_record_word(record, INFO_PMU_AND_COUNT), 63, 32);
	units->timestamps_are_virtual = true;
	for (u32 i = 0; i < max(count, 1); i++)
		if (!unit_read(units, record, &at))
			return fail(err, "its CoreSight metadata is damaged: copy the file again");
	return 0;
}

/*
 * An older perf does not record the CPU of these records. The kernel then assigns the trace ID that
 * perf expects, if it can. For any other ID, assume a trace unit like the first.
 */
static struct perf_unit *unit_of_id(struct perf_units *units, u8 trace_id)
{
	struct perf_unit stand_in = units->all.at[0];

	vec_for_each(unit, &units->all)
		if (unit->source.trace_id == trace_id)
			return unit;
	stand_in.source.cpu = NO_CPU;
	vec_push(&units->all, stand_in);
	return vec_last(&units->all);
}

static int identify(struct perf_units *units, const struct perf_record *record, struct error *err)
{
	struct cs_etm_id id = cs_etm_id_of(perf_record_word(record, 0));
	struct perf_unit *unit;

	if (id.version)
		return fail(
			err,
			"its trace-ID records have version %u, which is not known: update tracetool",
			id.version);
	unit = perf_units_of_cpu(units, record->cpu) ?: unit_of_id(units, id.trace_id);
	unit->source.trace_id = id.trace_id;
	unit->sink = id.sink;
	unit->identified = units->has_hardware_ids = true;
	return 0;
}

/* The TRBE driver aligns a fragment with Ignore packets. */
const struct aux_type cs_etm_type = { AUXTRACE_TYPE_CS_ETM, describe, identify, .has_frames = true,
				      .padding = HEADER_IGNORE };
