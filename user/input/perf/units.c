// SPDX-License-Identifier: MIT
#include "input/perf/units.h"

#define METADATA_VERSION_MAX 2
#define TS_SOURCE_VIRTUAL 1
#define ETMIDR_MAJOR_PTM 3

/* The words of AUXTRACE_INFO, and then those of each unit. */
enum {
	INFO_TYPE,
	INFO_VERSION,
	INFO_PMU_AND_COUNT,
	INFO_SNAPSHOT,
	INFO_UNITS
};
enum {
	V3_ETMCR,
	V3_ETMTRACEIDR,
	V3_ETMCCER,
	V3_ETMIDR,
	V3_COUNT
};
enum {
	V4_TRCCONFIGR,
	V4_TRCTRACEIDR,
	V4_TRCIDR0,
	V4_TRCIDR1,
	V4_TRCIDR2,
	V4_TRCIDR8,
	V4_TRCAUTHSTATUS,
	V4_COUNT,
	V4_TS_SOURCE = V4_COUNT,
	ETE_TRCDEVARCH = V4_COUNT,
	ETE_TS_SOURCE,
	PARAMETER_COUNT
};

struct perf_unit {
	s32 cpu;
	enum protocol protocol;
	u64 parameters[PARAMETER_COUNT];
	u8 trace_id;
	bool identified; /* by the kernel, and not by perf's guess */
	u32 sink;
};

struct cpu_unit {
	s32 number;
	u32 unit;
};

struct unit_buffer {
	u32 formatted, sink_or_cpu;
	u32 number;
};

void perf_units_init(struct perf_units *units)
{
	*units = (struct perf_units){ .cpus = TABLE(struct cpu_unit, number),
				      .buffers = TABLE(struct unit_buffer, sink_or_cpu) };
}

void perf_units_free(struct perf_units *units)
{
	vec_free(&units->all);
	vec_free(&units->announced);
	vec_free(&units->guests.vcpus);
	table_clear(&units->cpus);
	table_clear(&units->buffers);
}

static u64 word(const struct perf_record *record, size_t index)
{
	return index < record->size / sizeof(u64) ? load_le64(record->body + index * sizeof(u64)) :
						    0;
}

/* Version 0 has no count of parameters. Later ones may have more than are known here. */
static bool unit_read(struct perf_unit *unit, const struct perf_record *record, size_t *at)
{
	u64 magic = word(record, (*at)++), least = magic == MAGIC_ETMV3 ? V3_COUNT : V4_COUNT,
	    count;

	unit->cpu = (s32)word(record, (*at)++);
	count = word(record, INFO_VERSION) ? word(record, (*at)++) : least;
	if ((magic != MAGIC_ETMV3 && magic != MAGIC_ETMV4 && magic != MAGIC_ETE) || count < least ||
	    count > record->size || *at + count > record->size / sizeof(u64))
		return false;
	for (size_t i = 0; i < min(count, PARAMETER_COUNT); i++)
		unit->parameters[i] = word(record, *at + i);
	*at += count;
	unit->trace_id = bits(unit->parameters[V4_TRCTRACEIDR], 6, 0);
	if (magic != MAGIC_ETMV3)
		unit->protocol = magic == MAGIC_ETE ? PROTOCOL_ETE : PROTOCOL_ETMV4;
	else if (bits(unit->parameters[V3_ETMIDR], 11, 8) == ETMIDR_MAJOR_PTM)
		unit->protocol = PROTOCOL_PTM;
	else
		unit->protocol = PROTOCOL_ETMV3;
	return true;
}

static bool unit_has_virtual_timestamps(const struct perf_unit *unit)
{
	return unit->protocol <= PROTOCOL_ETE &&
	       unit->parameters[unit->protocol == PROTOCOL_ETE ? ETE_TS_SOURCE : V4_TS_SOURCE] ==
		       TS_SOURCE_VIRTUAL;
}

int perf_units_describe(struct perf_units *units, const struct perf_record *record,
			struct error *err)
{
	u32 count = bits(word(record, INFO_PMU_AND_COUNT), 31, 0);
	size_t at = INFO_UNITS;

	if (units->all.count)
		return 0;
	if (word(record, INFO_VERSION) > METADATA_VERSION_MAX)
		return fail(err,
			    "its CoreSight metadata has version %" PRIu64
			    ", and versions 0 to %d are known: update tracetool",
			    word(record, INFO_VERSION), METADATA_VERSION_MAX);
	units->pmu_type = bits(word(record, INFO_PMU_AND_COUNT), 63, 32);
	units->timestamps_are_virtual = true;
	for (u32 i = 0; i < max(count, 1); i++) {
		struct perf_unit unit = { 0 };

		if (!unit_read(&unit, record, &at))
			return fail(err, "its CoreSight metadata is damaged: copy the file again");
		units->timestamps_are_virtual &= unit_has_virtual_timestamps(&unit);
		((struct cpu_unit *)table_get(&units->cpus, &unit.cpu))->unit = i;
		vec_push(&units->all, unit);
	}
	return 0;
}

static struct perf_unit *unit_of_cpu(const struct perf_units *units, s32 number)
{
	const struct cpu_unit *cpu = table_find(&units->cpus, &number);

	return cpu ? &units->all.at[cpu->unit] : NULL;
}

/*
 * An older perf does not record the CPU of these records. The kernel then assigns the trace ID that
 * perf expects, if it can. For any other ID, assume a trace unit like the first.
 */
static struct perf_unit *unit_of_id(struct perf_units *units, u8 trace_id)
{
	struct perf_unit stand_in = units->all.at[0];

	vec_for_each(unit, &units->all)
		if (unit->trace_id == trace_id)
			return unit;
	stand_in.cpu = NO_CPU;
	vec_push(&units->all, stand_in);
	return vec_last(&units->all);
}

int perf_units_identify(struct perf_units *units, const struct perf_record *record,
			struct error *err)
{
	u64 id = word(record, 0), major = bits(id, 63, 60), minor = bits(id, 59, 56);
	u8 trace_id = bits(id, 6, 0);
	struct perf_unit *unit;

	if (!units->all.at)
		return 0;
	if (major)
		return fail(err,
			    "its trace-ID records have version %" PRIu64
			    ", which is not known: update tracetool",
			    major);
	unit = unit_of_cpu(units, record->cpu) ?: unit_of_id(units, trace_id);
	unit->trace_id = trace_id;
	unit->sink = minor ? bits(id, 39, 8) : 0;
	unit->identified = units->has_hardware_ids = true;
	return 0;
}

static enum tid_field unit_tid_field(const struct perf_unit *unit)
{
	u64 config = unit->parameters[V4_TRCCONFIGR];

	if (unit->protocol > PROTOCOL_ETE)
		return config & ETMCR_CONTEXT_ID_SIZE ? TID_IN_CONTEXT_ID : TID_NOT_TRACED;
	/* A kernel at EL2 keeps the thread in CONTEXTIDR_EL2, which is traced as the VMID. */
	if (config & (TRCCONFIGR_VMID | TRCCONFIGR_VMIDOPT))
		return TID_IN_VMID;
	return config & TRCCONFIGR_CID ? TID_IN_CONTEXT_ID : TID_NOT_TRACED;
}

static struct source unit_source(const struct perf_unit *unit, s32 cpu)
{
	static const char *const kinds[] = { [PROTOCOL_ETMV4] = "etm",
					     [PROTOCOL_ETE] = "ete",
					     [PROTOCOL_ETMV3] = "etm",
					     [PROTOCOL_PTM] = "ptm" };
	const u64 *parameters = unit->parameters;
	struct source source = { .trace_id = unit->trace_id,
				 .cpu = cpu,
				 .protocol = unit->protocol,
				 .tid_field = unit_tid_field(unit) };

	snprintf(source.name, sizeof(source.name), cpu == NO_CPU ? "%s" : "%s%d",
		 kinds[unit->protocol], cpu);
	if (unit->protocol > PROTOCOL_ETE) {
		source.regs[ETMCR] = parameters[V3_ETMCR];
		source.regs[ETMCCER] = parameters[V3_ETMCCER];
		source.regs[ETMIDR] = parameters[V3_ETMIDR];
	} else {
		source.regs[TRCCONFIGR] = parameters[V4_TRCCONFIGR];
		source.regs[TRCIDR0] = parameters[V4_TRCIDR0];
		source.regs[TRCIDR1] = parameters[V4_TRCIDR1];
		source.regs[TRCIDR2] = parameters[V4_TRCIDR2];
		source.regs[TRCIDR8] = parameters[V4_TRCIDR8];
	}
	if (unit->protocol == PROTOCOL_ETE)
		source.regs[TRCDEVARCH] = parameters[ETE_TRCDEVARCH];
	return source;
}

struct source *perf_units_sources(const struct perf_units *units)
{
	struct source *sources = xcalloc(units->all.count, sizeof(*sources));

	vec_for_each(unit, &units->all)
		sources[unit - units->all.at] = unit_source(unit, unit->cpu);
	return sources;
}

static void announce(struct perf_units *units, const struct perf_unit *unit, s32 cpu, u32 buffer)
{
	struct source source = unit_source(unit, cpu);

	source.buffer = buffer;
	source.guests = &units->guests;
	vec_push(&units->announced, source);
}

/* Once the kernel assigns IDs, perf's guess for a CPU that never ran may be another CPU's ID. */
static void announce_sink(struct perf_units *units, u32 sink, u32 buffer)
{
	vec_for_each(unit, &units->all)
		if (unit->sink == sink && unit->identified == units->has_hardware_ids &&
		    unit->trace_id && unit->trace_id < TRACE_ID_RESERVED)
			announce(units, unit, unit->cpu, buffer);
}

static u32 sink_of(const struct perf_units *units, const struct perf_unit *unit)
{
	if (unit && unit->identified)
		return unit->sink;
	vec_for_each(other, &units->all)
		if (other->identified)
			return other->sink;
	return 0;
}

u32 perf_units_buffer(struct perf_units *units, s32 cpu, bool formatted)
{
	const struct perf_unit *unit = unit_of_cpu(units, cpu);
	s32 known_cpu = unit ? cpu : NO_CPU;
	struct unit_buffer key = { formatted, formatted ? sink_of(units, unit) : (u32)known_cpu,
				   0 };
	struct unit_buffer *buffer = table_find(&units->buffers, &key);

	if (buffer)
		return buffer->number;
	buffer = table_get(&units->buffers, &key);
	buffer->number = units->buffers.entries.count - 1;
	if (formatted)
		announce_sink(units, key.sink_or_cpu, buffer->number);
	else
		announce(units, unit ?: units->all.at, known_cpu, buffer->number);
	return buffer->number;
}

bool perf_units_route(const struct perf_units *units, s32 cpu, u8 *trace_id, u32 *sink)
{
	const struct perf_unit *unit = unit_of_cpu(units, cpu);

	if (!unit)
		return false;
	*trace_id = unit->trace_id;
	*sink = unit->sink;
	return true;
}
