// SPDX-License-Identifier: MIT
#include "output/export/trace_units.h"

/* perf makes a queue for every CPU up to the highest. */
#define CPU_MAX 4095

/* A source that is announced again makes a new stream. */
static bool is_same(const struct source *a, const struct source *b)
{
	return a->buffer == b->buffer && a->trace_id == b->trace_id && a->cpu == b->cpu &&
	       a->protocol == b->protocol && !memcmp(a->regs, b->regs, sizeof(a->regs));
}

static bool has_cpu(const struct trace_units *units, u32 cpu)
{
	for (size_t i = 0; i < units->count; i++)
		if (units->at[i].cpu == cpu)
			return true;
	return false;
}

static bool can_have_id(const struct trace_units *units, u8 id)
{
	for (size_t i = 0; i < units->count; i++)
		if (units->at[i].trace_id == id)
			return false;
	return id != TRACE_ID_NULL && id < TRACE_ID_RESERVED;
}

int trace_units_find(struct trace_units *units, const struct stream *stream)
{
	struct trace_unit unit = { stream->source, stream->index, stream->source.cpu,
				   stream->source.trace_id };

	for (size_t i = 0; i < units->count; i++)
		if (is_same(&units->at[i].source, &stream->source))
			return i;
	if (units->count == TRACE_UNITS_MAX) {
		units->overflowed = true;
		return -1;
	}
	for (u32 cpu = 0; unit.cpu > CPU_MAX || has_cpu(units, unit.cpu); cpu++)
		unit.cpu = cpu;
	for (u8 id = TRACE_ID_RESERVED - 1; !can_have_id(units, unit.trace_id); id--)
		unit.trace_id = id;
	units->renumbered |= stream->source.cpu != NO_CPU && (s32)unit.cpu != stream->source.cpu;
	units->at[units->count] = unit;
	return units->count++;
}

int trace_units_check(const struct trace_units *units, struct error *err)
{
	if (!units->overflowed)
		return 0;
	return fail(err, "the trace has over %d sources, and this format has no IDs for more",
		    TRACE_UNITS_MAX);
}
