// SPDX-License-Identifier: MIT
#include "capture/sideband/overlaps.h"

struct hiding_process {
	s32 pid;
	u64 since; /* when code was last hidden */
	bool exec_deferred;
};

void overlaps_init(struct overlaps *overlaps)
{
	*overlaps = (struct overlaps){ machine_new(), TABLE(struct hiding_process, pid) };
}

/* Shows @space to process @pid, until overlaps_reveal() reaches @time. */
static struct hiding_process *show_until(struct overlaps *overlaps, s32 pid,
					 const struct space *space, u64 time)
{
	struct hiding_process *hiding = table_get(&overlaps->hiding, &pid);

	machine_show(overlaps->machine, pid, space);
	hiding->since = max(hiding->since, time);
	return hiding;
}

/* A hidden range is a mapping with no image. */
static void hide(struct overlaps *overlaps, s32 pid, u64 start, u64 end, u64 time)
{
	const struct space *shown = machine_process(overlaps->machine, pid)->shown;
	const struct mapping nothing = { start, end, start, NULL, NULL };

	show_until(overlaps, pid, machine_map_fixed(overlaps->machine, shown, &nothing), time);
}

static bool same_code(const struct mapping *a, const struct mapping *b)
{
	return a->image == b->image && a->offset - a->start == b->offset - b->start && !a->bytes &&
	       !b->bytes;
}

/* Like space_next(), but joins the parts of a region that mprotect() has reported one by one. */
static bool next_range(const struct space *space, u64 start, u64 end, struct mapping *range)
{
	struct mapping next;

	if (!space_next(space, start, end, range))
		return false;
	while (space_next(space, range->end, end, &next) && next.start == range->end &&
	       same_code(range, &next))
		range->end = next.end;
	return true;
}

static void find_in_space(const struct space *space, s32 pid, u64 start, u64 end, map_list *parts)
{
	for (struct mapping part = { .end = start }; next_range(space, part.end, end, &part);)
		vec_push(parts, mapping_to_record(&part, pid));
}

/* Adds to @parts the code that @process really has from @start up to @end. */
static void find_in(const struct process *process, u64 start, u64 end, map_list *parts)
{
	find_in_space(process->mapped, process->history.id, start, end, parts);
}

/* Maps @new, and keeps whatever else the process is shown. Returns what it was shown before. */
static const struct space *add_mapping(struct overlaps *overlaps, s32 pid,
				       const struct mapping *new)
{
	const struct process *process = machine_process(overlaps->machine, pid);
	const struct space *before = process->shown;
	bool is_hiding = before != process->mapped;

	machine_map(overlaps->machine, pid, new);
	if (is_hiding)
		machine_show(overlaps->machine, pid,
			     machine_map_fixed(overlaps->machine, before, new));
	return before;
}

/* Drops the processes that no longer hide anything, or have exited. A table cannot remove one. */
static void prune_hiding(struct overlaps *overlaps)
{
	struct table before = overlaps->hiding;
	const struct hiding_process *hiding;

	overlaps->hiding = TABLE(struct hiding_process, pid);
	table_for_each(hiding, &before) {
		const struct process *process = machine_process(overlaps->machine, hiding->pid);

		if (process->shown != process->mapped)
			*(struct hiding_process *)table_get(&overlaps->hiding, hiding) = *hiding;
	}
	table_clear(&before);
}

/* A flight recorder may watch a forking server or a JIT for months. */
static void trim(struct overlaps *overlaps)
{
	if (machine_trim(overlaps->machine))
		prune_hiding(overlaps);
}

bool overlaps_map(struct overlaps *overlaps, const struct ttr_map *map, u64 time, map_list *hidden)
{
	struct mapping new = mapping_from_record(overlaps->machine, map, NULL),
		       old = { .end = map->start };
	const struct space *before = add_mapping(overlaps, map->pid, &new);
	bool replaced = false;

	while (next_range(before, old.end, map->end, &old)) {
		if (same_code(&old, &new))
			continue;
		replaced = true;
		if (time) {
			hide(overlaps, map->pid, old.start, old.end, time);
			find_in(machine_process(overlaps->machine, map->pid), old.start, old.end,
				hidden);
		}
	}
	trim(overlaps);
	return replaced;
}

void overlaps_put(struct overlaps *overlaps, const struct ttr_map *map, const u8 *bytes)
{
	struct mapping new = mapping_from_record(overlaps->machine, map, bytes);

	add_mapping(overlaps, map->pid, &new);
	trim(overlaps);
}

void overlaps_withhold(struct overlaps *overlaps, const struct ttr_map *map, const u8 *bytes,
		       u64 time)
{
	overlaps_put(overlaps, map, bytes);
	hide(overlaps, map->pid, map->start, map->end, time);
}

const u8 *overlaps_bytes(const struct overlaps *overlaps, const struct ttr_map *part)
{
	const struct process *process = machine_process(overlaps->machine, part->pid);
	struct mapping found;

	return space_next(process->mapped, part->start, part->end, &found) ? found.bytes : NULL;
}

void overlaps_identify(struct overlaps *overlaps, const struct ttr_map *map)
{
	struct mapping new = mapping_from_record(overlaps->machine, map, NULL);

	machine_identify(overlaps->machine, map->pid, &new);
	trim(overlaps);
}

void overlaps_find_identities(const struct overlaps *overlaps, const struct ttr_map *map,
			      bool everywhere, map_list *parts)
{
	const struct process *process = machine_process(overlaps->machine, map->pid);

	if (!everywhere) {
		find_in_space(process->identity, map->pid, map->start, map->end, parts);
		return;
	}
	table_for_each(process, &overlaps->machine->processes)
		find_in_space(process->identity, process->history.id, map->start, map->end, parts);
}

void overlaps_find(const struct overlaps *overlaps, const struct ttr_map *map, map_list *parts)
{
	const struct process *process;

	if (map->pid != TTR_NONE) {
		find_in(machine_process(overlaps->machine, map->pid), map->start, map->end, parts);
		return;
	}
	table_for_each(process, &overlaps->machine->processes)
		if (process->history.id != KERNEL_PID)
			find_in(process, map->start, map->end, parts);
}

static void remove_code(struct overlaps *overlaps, s32 pid)
{
	struct hiding_process *hiding = table_find(&overlaps->hiding, &pid);

	machine_exec(overlaps->machine, pid);
	if (hiding)
		hiding->exec_deferred = false;
}

void overlaps_fork(struct overlaps *overlaps, const struct ttr_fork *fork)
{
	const struct hiding_process *parent = table_find(&overlaps->hiding, &fork->parent_pid);
	const struct space *shown = machine_process(overlaps->machine, fork->parent_pid)->shown;

	if (fork->pid != fork->parent_pid)
		remove_code(overlaps, fork->pid);
	machine_fork(overlaps->machine, fork->pid, fork->tid, fork->parent_pid, fork->parent_tid);
	if (fork->pid != fork->parent_pid && parent)
		show_until(overlaps, fork->pid, shown, parent->since)->exec_deferred =
			parent->exec_deferred;
}

void overlaps_exec(struct overlaps *overlaps, s32 pid)
{
	remove_code(overlaps, pid);
	machine_end_threads(overlaps->machine, pid);
	machine_name(overlaps->machine, pid, pid, "");
}

bool overlaps_defer_exec(struct overlaps *overlaps, s32 pid, u64 time)
{
	const struct space *old_code = machine_process(overlaps->machine, pid)->shown;

	if (!old_code)
		return false;
	overlaps_exec(overlaps, pid);
	show_until(overlaps, pid, old_code, time)->exec_deferred = true;
	return true;
}

bool overlaps_exit(struct overlaps *overlaps, struct ttr_thread thread, u64 time)
{
	const struct id_history *known = table_find(&overlaps->machine->threads, &thread.tid);
	const struct process *process = machine_process(overlaps->machine, thread.pid);
	bool was_alive = process->threads, last;

	/* If the main thread exits twice, another took its ID in an exec that perf could not
	 * follow. */
	if (thread.tid == thread.pid && was_alive && known && known->exit_number)
		machine_end_threads(overlaps->machine, thread.pid);
	machine_exit(overlaps->machine, thread.pid, thread.tid, time);
	last = was_alive && !process->threads;
	if (last)
		remove_code(overlaps, thread.pid);
	trim(overlaps);
	return last;
}

id_list overlaps_live(const struct overlaps *overlaps)
{
	const struct process *process;
	id_list live = { 0 };

	table_for_each(process, &overlaps->machine->processes)
		if (process->threads)
			vec_push(&live, process->history.id);
	return live;
}

void overlaps_forget(struct overlaps *overlaps, id_list *emptied)
{
	const struct process *process;

	table_for_each(process, &overlaps->machine->processes) {
		if (!process->shown || process->history.id == KERNEL_PID)
			continue;
		vec_push(emptied, process->history.id);
		remove_code(overlaps, process->history.id);
	}
}

static void reveal(const struct process *process, bool exec_deferred, id_list *emptied,
		   map_list *shown)
{
	struct mapping part = { 0 };

	if (exec_deferred) {
		vec_push(emptied, process->history.id);
		find_in(process, 0, UINT64_MAX, shown);
		return;
	}
	while (next_range(process->shown, part.end, UINT64_MAX, &part))
		if (!part.image)
			find_in(process, part.start, part.end, shown);
}

void overlaps_reveal(struct overlaps *overlaps, u64 time, id_list *emptied, map_list *shown)
{
	const struct hiding_process *hiding;

	table_for_each(hiding, &overlaps->hiding) {
		const struct process *process = machine_process(overlaps->machine, hiding->pid);

		if (hiding->since > time)
			continue;
		reveal(process, hiding->exec_deferred, emptied, shown);
		machine_show(overlaps->machine, hiding->pid, process->mapped);
	}
	prune_hiding(overlaps);
}

void overlaps_free(struct overlaps *overlaps)
{
	machine_free(overlaps->machine);
	table_clear(&overlaps->hiding);
}
