// SPDX-License-Identifier: MIT
#include "capture/recorder/past.h"

#include "capture/sideband/map_list.h"

/* A thread's last trace follows its exit record, so keep at least this many exited threads. */
#define EXITS_KEPT 1024
/* Unmapping is not recorded, so a JIT could add mappings without limit. */
#define MAPS_MAX 65536

struct past_thread {
	s32 tid;
	char name[16];
	u64 exit_number; /* counts from 1; zero while the thread lives */
	u64 exit_time;
};

struct past_process {
	s32 pid;
	VEC(struct past_thread) threads; /* sorted by ID */
	map_list maps;			 /* sorted and disjoint */
	u64 exec_time;
};

struct latest_record {
	u64 type, subject;
	struct record *record;
};

void past_init(struct past *past)
{
	*past = (struct past){ .latest = TABLE(struct latest_record, subject) };
}

static void replace_latest(struct past *past, const struct record *record, u64 subject)
{
	struct latest_record *latest = table_get(&past->latest, (u64[]){ record->type, subject });

	free(latest->record);
	latest->record = record_copy(record);
}

static struct past_process *process_of(struct past *past, s32 pid)
{
	size_t at = vec_partition(&past->processes, process, (*process)->pid < pid);

	if (at == past->processes.count || past->processes.at[at]->pid != pid) {
		*vec_splice(&past->processes, at, at, 1) = xnew(struct past_process);
		past->processes.at[at]->pid = pid;
	}
	return past->processes.at[at];
}

static void process_free(struct past_process *process)
{
	vec_free(&process->threads);
	vec_free(&process->maps);
	free(process);
}

static size_t thread_index(const struct past_process *process, s32 tid)
{
	return vec_partition(&process->threads, thread, thread->tid < tid);
}

static struct past_thread *thread_find(struct past_process *process, s32 tid)
{
	size_t at = thread_index(process, tid);

	return at < process->threads.count && process->threads.at[at].tid == tid ?
		       &process->threads.at[at] :
		       NULL;
}

static struct past_thread *thread_of(struct past_process *process, s32 tid)
{
	struct past_thread *thread = thread_find(process, tid);

	if (!thread) {
		size_t at = thread_index(process, tid);

		thread = vec_splice(&process->threads, at, at, 1);
		*thread = (struct past_thread){ .tid = tid };
	}
	return thread;
}

static void add_map(struct past_process *process, struct ttr_map map)
{
	size_t first = vec_partition(&process->maps, old, old->end <= map.start);
	size_t last = vec_partition(&process->maps, old, old->start < map.end), count = 0;
	struct ttr_map parts[3];

	/*
	 * At the limit, drop code that has no file (its offset equals its address). Such a mapping
	 * only supplies a name for a gap.
	 */
	if (first == last && process->maps.count >= MAPS_MAX && map.offset == map.start)
		return;
	if (first < last && process->maps.at[first].start < map.start) {
		parts[count] = process->maps.at[first];
		parts[count++].end = map.start;
	}
	parts[count++] = map;
	if (first < last && process->maps.at[last - 1].end > map.end)
		parts[count++] = map_part(&process->maps.at[last - 1], map.end,
					  process->maps.at[last - 1].end);
	memcpy(vec_splice(&process->maps, first, last, count), parts, count * sizeof(*parts));
}

static void add_name(struct past *past, const struct record *record)
{
	struct ttr_thread named = record_fixed(record, struct ttr_thread);
	struct past_process *process = process_of(past, named.pid);
	struct past_thread *thread;

	/*
	 * After an exec only one thread is left. If a thread other than the leader called exec, it
	 * takes the leader's ID, and its old ID gets no exit record.
	 */
	if (record->time && record->time == process->exec_time && named.tid == named.pid)
		process->threads.count = 0;
	thread = thread_of(process, named.tid);
	*thread = (struct past_thread){ .tid = named.tid };
	if (record->tail_size)
		memcpy(thread->name, record->tail, min(record->tail_size, sizeof(thread->name)));
}

static void add_fork(struct past *past, struct ttr_fork fork)
{
	struct past_process *parent = process_of(past, fork.parent_pid);
	struct past_process *child = process_of(past, fork.pid);
	const struct past_thread *maker = thread_find(parent, fork.parent_tid);
	struct past_thread thread = { .tid = fork.tid };

	if (maker)
		memcpy(thread.name, maker->name, sizeof(thread.name));
	if (child != parent && fork.pid == fork.tid) {
		child->threads.count = child->maps.count = 0;
		vec_for_each(map, &parent->maps) {
			vec_push(&child->maps, *map);
			vec_last(&child->maps)->pid = fork.pid;
		}
	}
	*thread_of(child, fork.tid) = thread;
}

/* Returns true if this removed the process's last thread. */
static bool forget_threads(struct past_process *process, u64 last_exit)
{
	size_t before = process->threads.count, kept = 0;

	vec_for_each(thread, &process->threads)
		if (!thread->exit_number || thread->exit_number > last_exit)
			process->threads.at[kept++] = *thread;
	process->threads.count = kept;
	return before && !kept;
}

static void forget_exits(struct past *past, u64 last_exit)
{
	size_t kept = 0;

	vec_for_each(process, &past->processes) {
		if (forget_threads(*process, last_exit))
			process_free(*process);
		else
			past->processes.at[kept++] = *process;
	}
	past->processes.count = kept;
}

static void add_exit(struct past *past, struct ttr_thread gone, u64 time)
{
	struct past_thread *thread = thread_of(process_of(past, gone.pid), gone.tid);

	thread->exit_number = ++past->exits;
	thread->exit_time = time;
	if (past->exits % EXITS_KEPT == 0)
		forget_exits(past, past->exits - EXITS_KEPT);
}

/* Keep the threads: no NAME follows an EXEC that was deferred, or written after a loss. */
static void add_exec(struct past_process *process, u64 time)
{
	process->maps.count = 0;
	process->exec_time = time;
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

void past_add(struct past *past, const struct record *record)
{
	struct ttr_map map;

	switch (record->type) {
	case TTR_MAP:
		map = record_fixed(record, struct ttr_map);
		add_map(process_of(past, map.pid), map);
		break;
	case TTR_NAME:
		add_name(past, record);
		break;
	case TTR_FORK:
		add_fork(past, record_fixed(record, struct ttr_fork));
		break;
	case TTR_EXEC:
		add_exec(process_of(past, record_fixed(record, struct ttr_thread).pid),
			 record->time);
		break;
	case TTR_EXIT:
		add_exit(past, record_fixed(record, struct ttr_thread), record->time);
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
}

static bool ran_since(const struct past_thread *thread, u64 time)
{
	return !thread->exit_number || thread->exit_time >= time;
}

static void write_process(const struct past_process *process, struct spool *spool, u64 time)
{
	bool needed = !process->threads.count;

	vec_for_each(thread, &process->threads) {
		struct ttr_thread named = { process->pid, thread->tid };

		if (!ran_since(thread, time))
			continue;
		needed = true;
		spool_put(spool, RECORD(TTR_NAME, 0, &named, .tail = thread->name,
					.tail_size = strnlen(thread->name, sizeof(thread->name))));
	}
	for (size_t i = 0; needed && i < process->maps.count; i++)
		spool_put(spool, RECORD(TTR_MAP, 0, &process->maps.at[i]));
}

unsigned int past_write(const struct past *past, struct spool *spool, u64 time)
{
	const struct latest_record *latest;
	unsigned int gaps = 0;

	table_for_each(latest, &past->latest) {
		spool_put(spool, latest->record);
		gaps += latest->type == TTR_GAP;
	}
	vec_for_each(process, &past->processes)
		write_process(*process, spool, time);
	return gaps;
}

void past_free(struct past *past)
{
	const struct latest_record *latest;

	table_for_each(latest, &past->latest)
		free(latest->record);
	table_clear(&past->latest);
	vec_for_each(process, &past->processes)
		process_free(*process);
	vec_free(&past->processes);
}
