// SPDX-License-Identifier: MIT
#include "capture/overlaps.h"

struct code_range {
	struct ttr_map map;
	bool hidden;
};

typedef VEC(struct code_range) range_list;

struct process_code {
	s32 pid;
	u32 threads;
	bool listed;	   /* in overlaps->hiding */
	range_list ranges; /* in order, and apart */
};

void overlaps_init(struct overlaps *overlaps)
{
	*overlaps = (struct overlaps){ .processes = TABLE(struct process_code, pid) };
}

static void list_as_hiding(struct overlaps *overlaps, struct process_code *process)
{
	if (!process->listed)
		vec_push(&overlaps->hiding, process);
	process->listed = true;
}

static struct ttr_map part_of(const struct ttr_map *map, u64 start, u64 end)
{
	return (struct ttr_map){ start, end, map->offset + start - map->start, map->pid,
				 map->image };
}

static void add_part(range_list *list, const struct ttr_map *map, u64 start, u64 end, bool hidden)
{
	if (start < end)
		vec_push(list, (struct code_range){ part_of(map, start, end), hidden });
}

static bool same_code(const struct ttr_map *a, const struct ttr_map *b)
{
	return a->image == b->image && a->offset - a->start == b->offset - b->start;
}

static size_t first_ending_after(const range_list *list, u64 address)
{
	size_t low = 0, high = list->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (list->at[middle].map.end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Replaces the ranges from @first up to @last. */
static void splice_ranges(range_list *list, size_t first, size_t last, const range_list *parts)
{
	size_t after = list->count - last;

	vec_reserve(list, parts->count);
	memmove(list->at + first + parts->count, list->at + last, after * sizeof(*list->at));
	list->count = first;
	vec_for_each(part, parts)
		list->at[list->count++] = *part;
	list->count += after;
}

void overlaps_map(struct overlaps *overlaps, const struct ttr_map *map, bool within,
		  map_list *hidden)
{
	struct process_code *process = table_get(&overlaps->processes, &map->pid);
	range_list *list = &process->ranges, parts = { 0 };
	size_t first = first_ending_after(list, map->start), last = first;
	u64 done = map->start;

	for (; last < list->count && list->at[last].map.start < map->end; last++) {
		const struct code_range *old = &list->at[last];
		u64 start = max(old->map.start, map->start), end = min(old->map.end, map->end);
		bool hide = within && (old->hidden || !same_code(&old->map, map));

		add_part(&parts, &old->map, old->map.start, start, old->hidden);
		add_part(&parts, map, done, start, false);
		add_part(&parts, map, start, end, hide);
		if (hide) {
			vec_push(hidden, part_of(map, start, end));
			list_as_hiding(overlaps, process);
		}
		add_part(&parts, &old->map, end, old->map.end, old->hidden);
		done = end;
	}
	add_part(&parts, map, done, map->end, false);
	splice_ranges(list, first, last, &parts);
	vec_free(&parts);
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
	if (parent->listed)
		list_as_hiding(overlaps, child);
}

void overlaps_exec(struct overlaps *overlaps, s32 pid)
{
	struct process_code *process = table_get(&overlaps->processes, &pid);

	process->threads = 1;
	process->ranges.count = 0;
}

void overlaps_exit(struct overlaps *overlaps, s32 pid)
{
	struct process_code *process = table_get(&overlaps->processes, &pid);

	if (process->threads && !--process->threads)
		vec_free(&process->ranges);
}

void overlaps_reveal(struct overlaps *overlaps, map_list *shown)
{
	vec_for_each(process, &overlaps->hiding) {
		vec_for_each(range, &(*process)->ranges) {
			if (range->hidden)
				vec_push(shown, range->map);
			range->hidden = false;
		}
		(*process)->listed = false;
	}
	overlaps->hiding.count = 0;
}

void overlaps_free(struct overlaps *overlaps)
{
	struct process_code *process;

	table_for_each(process, &overlaps->processes)
		vec_free(&process->ranges);
	table_clear(&overlaps->processes);
	vec_free(&overlaps->hiding);
}
