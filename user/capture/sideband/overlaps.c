// SPDX-License-Identifier: MIT
#include "capture/sideband/overlaps.h"

#define PROCESSES_SPARE 4096

struct code_range {
	struct ttr_map map;
	bool hidden;
	bool stale; /* left from before a deferred exec */
};

typedef VEC(struct code_range) range_list;

struct process_code {
	s32 pid;
	u32 threads;
	u64 hiding_since; /* when code was last hidden; zero if not in overlaps->hiding */
	bool exec_deferred;
	range_list ranges; /* sorted and disjoint */
};

void overlaps_init(struct overlaps *overlaps)
{
	*overlaps = (struct overlaps){ .processes = TABLE(struct process_code, pid) };
}

static void list_as_hiding(struct overlaps *overlaps, struct process_code *process, u64 time)
{
	if (!process->hiding_since)
		vec_push(&overlaps->hiding, process);
	process->hiding_since = max(process->hiding_since, time);
}

static bool same_code(const struct ttr_map *a, const struct ttr_map *b)
{
	return a->image == b->image && a->offset - a->start == b->offset - b->start;
}

static bool continues(const struct code_range *range, const struct code_range *before)
{
	return before->map.end == range->map.start && same_code(&before->map, &range->map) &&
	       before->hidden == range->hidden && before->stale == range->stale;
}

/* Merges adjacent parts, because the kernel reports a whole JIT region each time that it grows. */
static void add_part(range_list *list, struct code_range range, u64 start, u64 end)
{
	if (start >= end)
		return;
	range.map = map_part(&range.map, start, end);
	if (list->count && continues(&range, vec_last(list)))
		vec_last(list)->map.end = end;
	else
		vec_push(list, range);
}

static bool insert_range(struct overlaps *overlaps, struct code_range added, u64 time,
			 map_list *hidden)
{
	const struct ttr_map *map = &added.map;
	struct process_code *process = table_get(&overlaps->processes, &map->pid);
	range_list *list = &process->ranges, parts = { 0 };
	size_t first = vec_partition(list, range, range->map.end <= map->start), last = first;
	u64 done = map->start;
	bool replaced = false;

	for (; last < list->count && list->at[last].map.start < map->end; last++) {
		const struct code_range *old = &list->at[last];
		u64 start = max(old->map.start, map->start), end = min(old->map.end, map->end);
		bool differs = old->hidden || !same_code(&old->map, map), hide = time && differs;

		replaced |= differs;
		add_part(&parts, *old, old->map.start, start);
		add_part(&parts, added, done, start);
		add_part(&parts, (struct code_range){ *map, .hidden = hide || added.hidden }, start,
			 end);
		if (hide) {
			vec_push(hidden, map_part(map, start, end));
			list_as_hiding(overlaps, process, time);
		}
		add_part(&parts, *old, end, old->map.end);
		done = end;
	}
	add_part(&parts, added, done, map->end);
	if (parts.count)
		memcpy(vec_splice(list, first, last, parts.count), parts.at,
		       parts.count * sizeof(*parts.at));
	vec_free(&parts);
	return replaced;
}

bool overlaps_map(struct overlaps *overlaps, const struct ttr_map *map, u64 time, map_list *hidden)
{
	return insert_range(overlaps, (struct code_range){ .map = *map }, time, hidden);
}

void overlaps_withhold(struct overlaps *overlaps, const struct ttr_map *map, u64 time)
{
	insert_range(overlaps, (struct code_range){ *map, .hidden = true }, 0, NULL);
	list_as_hiding(overlaps, table_get(&overlaps->processes, &map->pid), time);
}

static void find_in(const struct process_code *process, const struct ttr_map *map, map_list *parts)
{
	const range_list *list = &process->ranges;

	for (size_t i = vec_partition(list, range, range->map.end <= map->start);
	     i < list->count && list->at[i].map.start < map->end; i++) {
		const struct ttr_map *old = &list->at[i].map;

		if (!list->at[i].stale)
			vec_push(parts, map_part(old, max(old->start, map->start),
						 min(old->end, map->end)));
	}
}

void overlaps_find(const struct overlaps *overlaps, const struct ttr_map *map, map_list *parts)
{
	const struct process_code *process = table_find(&overlaps->processes, &map->pid);

	if (map->pid != TTR_NONE) {
		if (process)
			find_in(process, map, parts);
		return;
	}
	table_for_each(process, &overlaps->processes)
		if (process->pid != TTR_NONE)
			find_in(process, map, parts);
}

void overlaps_fork(struct overlaps *overlaps, const struct ttr_fork *fork)
{
	const struct process_code *parent = table_get(&overlaps->processes, &fork->parent_pid);
	struct process_code *child = table_get(&overlaps->processes, &fork->pid);

	if (child == parent) {
		child->threads++;
		return;
	}
	overlaps_exec(overlaps, fork->pid);
	vec_for_each(range, &parent->ranges) {
		vec_push(&child->ranges, *range);
		vec_last(&child->ranges)->map.pid = fork->pid;
	}
	child->exec_deferred = parent->exec_deferred;
	if (parent->hiding_since)
		list_as_hiding(overlaps, child, parent->hiding_since);
}

void overlaps_exec(struct overlaps *overlaps, s32 pid)
{
	struct process_code *process = table_get(&overlaps->processes, &pid);

	process->threads = 1;
	process->ranges.count = 0;
	process->exec_deferred = false;
}

pid_list overlaps_live(const struct overlaps *overlaps)
{
	const struct process_code *process;
	pid_list live = { 0 };

	table_for_each(process, &overlaps->processes)
		if (process->threads)
			vec_push(&live, process->pid);
	return live;
}

void overlaps_forget(struct overlaps *overlaps, pid_list *emptied)
{
	struct process_code *process;

	table_for_each(process, &overlaps->processes) {
		if (!process->ranges.count || process->pid == TTR_NONE)
			continue;
		vec_push(emptied, process->pid);
		process->ranges.count = 0;
		process->exec_deferred = false;
	}
}

bool overlaps_defer_exec(struct overlaps *overlaps, s32 pid, u64 time)
{
	struct process_code *process = table_get(&overlaps->processes, &pid);

	if (!process->ranges.count)
		return false;
	vec_for_each(range, &process->ranges)
		range->stale = true;
	process->threads = 1;
	process->exec_deferred = true;
	list_as_hiding(overlaps, process, time);
	return true;
}

/*
 * Rebuilds the table, which never shrinks: a flight recorder may watch a forking server for months.
 */
static void forget_exited(struct overlaps *overlaps)
{
	struct table live = TABLE(struct process_code, pid);
	struct process_code *process;

	overlaps->hiding.count = 0;
	table_for_each(process, &overlaps->processes) {
		struct process_code *kept;

		if (!process->threads && !process->ranges.at)
			continue;
		kept = table_get(&live, &process->pid);
		*kept = *process;
		if (kept->hiding_since)
			vec_push(&overlaps->hiding, kept);
	}
	table_clear(&overlaps->processes);
	overlaps->processes = live;
	overlaps->processes_kept = live.entries.count;
}

bool overlaps_exit(struct overlaps *overlaps, s32 pid)
{
	struct process_code *process = table_find(&overlaps->processes, &pid);
	bool last = process && process->threads && !--process->threads;

	if (last)
		vec_free(&process->ranges);
	if (overlaps->processes.entries.count > 2 * overlaps->processes_kept + PROCESSES_SPARE)
		forget_exited(overlaps);
	return last;
}

static void reveal(struct process_code *process, pid_list *emptied, map_list *shown)
{
	size_t kept = 0;

	if (process->exec_deferred && process->threads)
		vec_push(emptied, process->pid);
	vec_for_each(range, &process->ranges) {
		if (range->stale)
			continue;
		if (range->hidden || process->exec_deferred)
			vec_push(shown, range->map);
		process->ranges.at[kept++] = (struct code_range){ .map = range->map };
	}
	process->ranges.count = kept;
	process->exec_deferred = false;
	process->hiding_since = 0;
}

void overlaps_reveal(struct overlaps *overlaps, u64 time, pid_list *emptied, map_list *shown)
{
	size_t kept = 0;

	vec_for_each(process, &overlaps->hiding) {
		if ((*process)->hiding_since <= time)
			reveal(*process, emptied, shown);
		else
			overlaps->hiding.at[kept++] = *process;
	}
	overlaps->hiding.count = kept;
}

void overlaps_free(struct overlaps *overlaps)
{
	struct process_code *process;

	table_for_each(process, &overlaps->processes)
		vec_free(&process->ranges);
	table_clear(&overlaps->processes);
	vec_free(&overlaps->hiding);
}
