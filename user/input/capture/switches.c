// SPDX-License-Identifier: MIT
#include "input/capture/switches.h"

#include "base/procfs.h"

/* After this many time slices without trace, a CPU's history is discarded. */
#define SLICES_MAX (1U << 20)
/* A process ID that means that any process may have run. */
#define ANY_PID (-2)

struct time_slice {
	u64 time;
	s32 pid, tid;
};

struct cpu_slices {
	s32 cpu;
	VEC(struct time_slice)
	slices; /* starts with the one in progress when the last segment ended */
};

struct switch_unit {
	u8 trace_id;
	struct cpu_slices *cpu;
};

struct buffer_units {
	u32 buffer;
	VEC(struct switch_unit) units;
	bool known;
	s32 tids[TRACE_IDS];
};

void capture_switches_init(struct capture_switches *switches)
{
	*switches = (struct capture_switches){ .cpus = TABLE(struct cpu_slices, cpu),
					       .buffers = TABLE(struct buffer_units, buffer) };
}

void capture_switches_source(struct capture_switches *switches, const struct source *source)
{
	struct buffer_units *buffer = table_get(&switches->buffers, &source->buffer);
	struct switch_unit unit = { source->trace_id, NULL };

	if (source->cpu < 0 || source->cpu >= CPUS_MAX)
		return;
	unit.cpu = table_get(&switches->cpus, &source->cpu);
	vec_for_each(old, &buffer->units) {
		if (old->trace_id == unit.trace_id) {
			*old = unit;
			return;
		}
	}
	vec_push(&buffer->units, unit);
}

static void add_slice(struct cpu_slices *cpu, struct time_slice slice)
{
	if (cpu->slices.count == SLICES_MAX) {
		cpu->slices.count = 1;
		cpu->slices.at->pid = ANY_PID;
	}
	vec_push(&cpu->slices, slice);
}

void capture_switches_add(struct capture_switches *switches, const struct context_switch *change)
{
	if (change->cpu >= 0 && change->cpu < CPUS_MAX)
		add_slice(table_get(&switches->cpus, &change->cpu),
			  (struct time_slice){ change->time, change->pid, change->tid });
}

/* perf reports no switch away from a thread that has exited. */
void capture_switches_exit(struct capture_switches *switches, const struct record *record)
{
	s32 tid = record_fixed(record, struct ttr_thread).tid;
	struct cpu_slices *cpu;

	table_for_each(cpu, &switches->cpus)
		if (cpu->slices.count && vec_last(&cpu->slices)->tid == tid &&
		    vec_last(&cpu->slices)->time <= record->time)
			add_slice(cpu, (struct time_slice){ record->time, TTR_NONE, TTR_NONE });
}

/* The loss may be reported after later switches, so insert it in time order. */
static void lose_slices(struct cpu_slices *cpu, u64 since)
{
	struct time_slice lost = { since, ANY_PID, TTR_NONE };
	size_t place = vec_partition(&cpu->slices, slice, slice->time <= since);

	if (place && cpu->slices.at[place - 1].pid == ANY_PID)
		return;
	if (place < cpu->slices.count && cpu->slices.at[place].pid == ANY_PID) {
		cpu->slices.at[place].time = since;
		return;
	}
	add_slice(cpu, lost);
	for (struct time_slice *at = vec_last(&cpu->slices);
	     at > cpu->slices.at && at[-1].time > since; at--)
		swap(at[0], at[-1]);
}

void capture_switches_lose(struct capture_switches *switches, const struct record *record)
{
	struct ttr_gap gap = record_fixed(record, struct ttr_gap);
	struct cpu_slices *cpu;

	table_for_each(cpu, &switches->cpus)
		if (gap.cpu == TTR_NONE || gap.cpu == cpu->cpu)
			lose_slices(cpu, gap.time_start);
}

static struct time_slice combine(struct time_slice sum, const struct time_slice *slice)
{
	if (slice->pid == TTR_NONE || sum.pid == TTR_NONE)
		return sum.pid == TTR_NONE ? *slice : sum;
	if (slice->pid != sum.pid)
		sum.pid = ANY_PID;
	if (slice->tid != sum.tid)
		sum.tid = TTR_NONE;
	return sum;
}

/* Combines the time slices between @start and @end, and forgets those that have ended. */
static struct time_slice combine_slices(struct cpu_slices *cpu, u64 start, u64 end)
{
	struct time_slice sum = { 0, TTR_NONE, TTR_NONE }, *slices = cpu->slices.at;
	size_t begun = 0;

	for (; begun < cpu->slices.count && slices[begun].time <= end; begun++)
		if (begun + 1 == cpu->slices.count || slices[begun + 1].time >= start)
			sum = combine(sum, &slices[begun]);
	if (begun > 1) {
		cpu->slices.count -= begun - 1;
		memmove(slices, slices + begun - 1, cpu->slices.count * sizeof(*slices));
	}
	return sum;
}

static void begin_segment(struct buffer_units *buffer, u64 start, u64 end)
{
	for (int id = 0; id < TRACE_IDS; id++)
		buffer->tids[id] = NO_TID;
	buffer->known = false;
	vec_for_each(unit, &buffer->units) {
		struct time_slice sum = combine_slices(unit->cpu, start, end);

		if (sum.pid == TTR_NONE)
			continue;
		if (sum.pid < 0 || sum.tid < 0)
			sum.tid = tid_of_several(max(sum.pid, NO_TID));
		buffer->tids[unit->trace_id] = sum.tid;
		buffer->known = true;
	}
}

const s32 *capture_switches_threads(struct capture_switches *switches, const struct record *record)
{
	struct ttr_trace trace = record_fixed(record, struct ttr_trace);
	struct buffer_units *buffer = table_find(&switches->buffers, &trace.buffer);

	if (buffer && trace.flags & TTR_TRACE_RESTART)
		begin_segment(buffer, trace.time_start, record->time);
	return buffer && buffer->known ? buffer->tids : NULL;
}

void capture_switches_free(struct capture_switches *switches)
{
	struct buffer_units *buffer;
	struct cpu_slices *cpu;

	table_for_each(cpu, &switches->cpus)
		vec_free(&cpu->slices);
	table_for_each(buffer, &switches->buffers)
		vec_free(&buffer->units);
	table_clear(&switches->cpus);
	table_clear(&switches->buffers);
}
