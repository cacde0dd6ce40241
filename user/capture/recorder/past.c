// SPDX-License-Identifier: MIT
#include "capture/recorder/past.h"

#include "format/changes.h"

/* Unmapping is not recorded, so a JIT could add mappings without limit. */
#define MACHINE_SIZE_MAX (16 * MIB)
#define UNCERTAIN_MAX 131072

struct latest_record {
	u64 type, subject;
	struct record *record;
};

void past_init(struct past *past)
{
	*past = (struct past){ .latest = TABLE(struct latest_record, subject),
			       .machine = machine_new() };
}

static void replace_latest(struct past *past, const struct record *record, u64 subject)
{
	struct latest_record *latest = table_get(&past->latest, (u64[]){ record->type, subject });

	free(latest->record);
	latest->record = record_copy(record);
}

static void add_map(struct machine *machine, struct ttr_map map, const u8 *bytes)
{
	struct mapping new = mapping_from_record(machine, &map, bytes), old;

	/*
	 * At the limit, drop memory that has neither a file (its offset equals its address) nor
	 * bytes, unless it replaces other code. Such a mapping only supplies a name for a gap.
	 */
	if (machine->size_at_trim < MACHINE_SIZE_MAX || bytes || map.offset != map.start ||
	    space_next(machine_process(machine, map.pid)->mapped, map.start, map.end, &old))
		machine_map(machine, map.pid, &new);
}

/*
 * A real exec leaves one thread, and a NAME of the same time follows its record. An EXEC that was
 * deferred, or written after a loss, has no such NAME and leaves the threads alone.
 */
static void add_thread_record(struct past *past, const struct record *record)
{
	struct ttr_thread thread = record_fixed(record, struct ttr_thread);

	if (record->type == TTR_EXEC) {
		past->exec_pid = thread.pid;
		past->exec_time = record->time;
	} else if (record->type == TTR_NAME && record->time && record->time == past->exec_time &&
		   thread.pid == past->exec_pid && thread.tid == thread.pid) {
		machine_end_threads(past->machine, thread.pid);
	}
	if (record->type == TTR_EXIT)
		machine_exit(past->machine, thread.pid, thread.tid, record->time);
	else
		record_apply(record, past->machine);
}

/* These two kinds of gap also affect all later trace, so they must outlive the window. */
static void add_gap(struct past *past, const struct record *record)
{
	u32 reason = record_fixed(record, struct ttr_gap).reason;

	if (reason == TTR_GAP_SIDEBAND_LOST || reason == TTR_GAP_PRIVILEGED)
		replace_latest(past, record, reason);
}

static void add_source(struct past *past, const struct record *record)
{
	struct ttr_source source = record_fixed(record, struct ttr_source);

	replace_latest(past, record, (u64)source.buffer << 8 | source.trace_id);
}

static void add_uncertain(struct past *past, const struct record *record)
{
	if (past->uncertain.count == UNCERTAIN_MAX) {
		for (size_t i = 0; i < UNCERTAIN_MAX / 2; i++)
			free(past->uncertain.at[i]);
		vec_drop_first(&past->uncertain, UNCERTAIN_MAX / 2);
	}
	vec_push(&past->uncertain, record_copy(record));
}

void past_add(struct past *past, const struct record *record)
{
	switch (record->type) {
	case TTR_MAP:
		add_map(past->machine, record_fixed(record, struct ttr_map), NULL);
		break;
	case TTR_CODE | TTR_REQUIRED:
		add_map(past->machine, record_fixed(record, struct ttr_map), record->tail);
		break;
	case TTR_UNCERTAIN | TTR_REQUIRED:
		add_uncertain(past, record);
		break;
	case TTR_NAME:
	case TTR_FORK:
	case TTR_EXEC:
	case TTR_EXIT:
		add_thread_record(past, record);
		break;
	case TTR_SOURCE:
		add_source(past, record);
		break;
	case TTR_GAP:
		add_gap(past, record);
		break;
	case TTR_SWITCH:
		replace_latest(past, record, record_fixed(record, struct ttr_switch).cpu);
		break;
	case TTR_CLOCK:
		replace_latest(past, record, 0);
		break;
	}
	machine_trim(past->machine);
}

static bool ran_since(const struct id_history *history, u64 time)
{
	return !history->exit_number || history->exit_time >= time;
}

static void write_thread(const struct thread *thread, struct spool *spool)
{
	struct ttr_thread named = { thread->pid, thread->tid };

	spool_put(spool, RECORD(TTR_NAME, 0, &named, .tail = thread->name,
				.tail_size = strlen(thread->name)));
}

static void write_mappings(const struct process *process, struct spool *spool)
{
	struct ttr_thread main_thread = { process->history.id, process->history.id };

	/* Names are never evicted, and this keeps those of a former program from being used. */
	if (process->started)
		spool_put(spool, RECORD(TTR_EXEC, process->started, &main_thread));
	for (struct mapping part = { 0 };
	     space_next(process->mapped, part.end, UINT64_MAX, &part);) {
		struct ttr_map map = mapping_to_record(&part, process->history.id);

		spool_put(spool, MAP_RECORD(0, &map, part.bytes));
	}
}

unsigned int past_write(const struct past *past, struct spool *spool, u64 time)
{
	const struct latest_record *latest;
	const struct id_history *thread;
	const struct process *process;
	unsigned int gaps = 0;

	table_for_each(latest, &past->latest) {
		spool_put(spool, latest->record);
		gaps += latest->type == TTR_GAP;
	}
	table_for_each(thread, &past->machine->threads)
		if (ran_since(thread, time) && machine_thread(past->machine, thread->id))
			write_thread(machine_thread(past->machine, thread->id), spool);
	table_for_each(process, &past->machine->processes)
		if (ran_since(&process->history, time))
			write_mappings(process, spool);
	vec_for_each(record, &past->uncertain)
		if ((*record)->time > time)
			spool_put(spool, *record);
	return gaps;
}

void past_free(struct past *past)
{
	const struct latest_record *latest;

	table_for_each(latest, &past->latest)
		free(latest->record);
	table_clear(&past->latest);
	vec_for_each(record, &past->uncertain)
		free(*record);
	vec_free(&past->uncertain);
	machine_free(past->machine);
}
