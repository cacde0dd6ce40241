// SPDX-License-Identifier: MIT
#include "input/perf/units.h"

#include <stdio.h>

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

void perf_units_add(struct perf_units *units, const struct source *source)
{
	((struct cpu_unit *)table_get(&units->cpus, &source->cpu))->unit = units->all.count;
	vec_push(&units->all, (struct perf_unit){ .source = *source });
}

struct perf_unit *perf_units_of_cpu(const struct perf_units *units, s32 cpu)
{
	const struct cpu_unit *known = table_find(&units->cpus, &cpu);

	return known ? &units->all.at[known->unit] : NULL;
}

static void announce(struct perf_units *units, const struct perf_unit *unit, s32 cpu, u32 buffer)
{
	struct source source = unit->source;

	snprintf(source.name, sizeof(source.name), cpu == NO_CPU ? "%s" : "%s%d",
		 source_protocol(&source)->unit_name, cpu);
	source.cpu = cpu;
	source.buffer = buffer;
	source.guests = &units->guests;
	vec_push(&units->announced, source);
}

/* Once the kernel assigns IDs, perf's guess for a CPU that never ran may be another CPU's ID. */
static void announce_sink(struct perf_units *units, u32 sink, u32 buffer)
{
	vec_for_each(unit, &units->all)
		if (unit->sink == sink && unit->identified == units->has_hardware_ids &&
		    unit->source.trace_id && unit->source.trace_id < TRACE_ID_RESERVED)
			announce(units, unit, unit->source.cpu, buffer);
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
	const struct perf_unit *unit = perf_units_of_cpu(units, cpu);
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
