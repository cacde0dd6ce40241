// SPDX-License-Identifier: MIT
#include "input/capture/switches.h"

#include "base/procfs.h"

/* A CPU that gives no trace for this many turns is left with its latest. */
#define TURNS_MAX (1U << 20)
/* In place of a process: any may have run. */
#define ANYONE (-2)

struct turn {
	u64 time;
	s32 pid, tid;
};

struct cpu_turns {
	s32 cpu;
	VEC(struct turn) turns; /* from the one that was under way when its last segment ended */
};

struct unit {
	u8 trace_id;
	struct cpu_turns *cpu;
};

struct buffer_units {
	u32 buffer;
	VEC(struct unit) units;
	bool known;
	s32 tids[TRACE_IDS];
};

void capture_switches_init(struct capture_switches *switches)
{
	*switches = (struct capture_switches){ .cpus = TABLE(struct cpu_turns, cpu),
					       .buffers = TABLE(struct buffer_units, buffer) };
}

void capture_switches_source(struct capture_switches *switches, const struct source *source)
{
	struct buffer_units *buffer = table_get(&switches->buffers, &source->buffer);
	struct unit unit = { source->trace_id, NULL };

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

static void add_turn(struct cpu_turns *cpu, struct turn turn)
{
	if (cpu->turns.count == TURNS_MAX) {
		cpu->turns.count = 1;
		cpu->turns.at->pid = ANYONE;
	}
	vec_push(&cpu->turns, turn);
}

void capture_switches_add(struct capture_switches *switches, const struct record *record)
{
	struct ttr_switch change = record_fixed(record, struct ttr_switch);

	if (change.cpu >= 0 && change.cpu < CPUS_MAX)
		add_turn(table_get(&switches->cpus, &change.cpu),
			 (struct turn){ record->time, change.pid, change.tid });
}

/* perf reports no switch away from a thread that has exited. */
void capture_switches_exit(struct capture_switches *switches, const struct record *record)
{
	s32 tid = record_fixed(record, struct ttr_thread).tid;
	struct cpu_turns *cpu;

	table_for_each(cpu, &switches->cpus)
		if (cpu->turns.count && vec_last(&cpu->turns)->tid == tid &&
		    vec_last(&cpu->turns)->time <= record->time)
			add_turn(cpu, (struct turn){ record->time, TTR_NONE, TTR_NONE });
}

/* The report may come after later switches, so it is put in its place among them. */
static void lose_turns(struct cpu_turns *cpu, u64 since)
{
	struct turn lost = { since, ANYONE, TTR_NONE };
	size_t place = vec_partition(&cpu->turns, turn, turn->time <= since);

	if (place && cpu->turns.at[place - 1].pid == ANYONE)
		return;
	if (place < cpu->turns.count && cpu->turns.at[place].pid == ANYONE) {
		cpu->turns.at[place].time = since;
		return;
	}
	add_turn(cpu, lost);
	for (struct turn *at = vec_last(&cpu->turns); at > cpu->turns.at && at[-1].time > since;
	     at--)
		swap(at[0], at[-1]);
}

void capture_switches_lose(struct capture_switches *switches, const struct record *record)
{
	struct ttr_gap gap = record_fixed(record, struct ttr_gap);
	struct cpu_turns *cpu;

	table_for_each(cpu, &switches->cpus)
		if (gap.cpu == TTR_NONE || gap.cpu == cpu->cpu)
			lose_turns(cpu, gap.time_start);
}

static struct turn combine(struct turn sum, const struct turn *turn)
{
	if (turn->pid == TTR_NONE || sum.pid == TTR_NONE)
		return sum.pid == TTR_NONE ? *turn : sum;
	if (turn->pid != sum.pid)
		sum.pid = ANYONE;
	if (turn->tid != sum.tid)
		sum.tid = TTR_NONE;
	return sum;
}

/* Sums up the turns between two times, and forgets those that are over. */
static struct turn take_turns(struct cpu_turns *cpu, u64 start, u64 end)
{
	struct turn sum = { 0, TTR_NONE, TTR_NONE }, *turns = cpu->turns.at;
	size_t begun = 0;

	for (; begun < cpu->turns.count && turns[begun].time <= end; begun++)
		if (begun + 1 == cpu->turns.count || turns[begun + 1].time >= start)
			sum = combine(sum, &turns[begun]);
	if (begun > 1) {
		cpu->turns.count -= begun - 1;
		memmove(turns, turns + begun - 1, cpu->turns.count * sizeof(*turns));
	}
	return sum;
}

static void begin_segment(struct buffer_units *buffer, u64 start, u64 end)
{
	for (int id = 0; id < TRACE_IDS; id++)
		buffer->tids[id] = NO_TID;
	buffer->known = false;
	vec_for_each(unit, &buffer->units) {
		struct turn sum = take_turns(unit->cpu, start, end);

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
	struct cpu_turns *cpu;

	table_for_each(cpu, &switches->cpus)
		vec_free(&cpu->turns);
	table_for_each(buffer, &switches->buffers)
		vec_free(&buffer->units);
	table_clear(&switches->cpus);
	table_clear(&switches->buffers);
}
