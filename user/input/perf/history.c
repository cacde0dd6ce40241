// SPDX-License-Identifier: MIT
#include "input/perf/history.h"

#include <stdio.h>

#include "input/search.h"

#define WORK_MAX (16 * MIB)
#define A64_SVC 0xd4000001
#define A64_SVC_MASK 0xffe0001f
#define NOT_FOUND UINT64_MAX
#define PAST_THE_END (NOT_FOUND - 1)

/* What blending needs besides the process in the machine. */
struct perf_process {
	s32 pid;
	const struct space *blend;
	bool is_blended, is_complete;
	bool exec_found;
	size_t last_exec; /* index of its last exec in @changes plus one, or zero */
};

/* A change that replaced the code of @process from @start to @end. @before is the old space. */
struct perf_change {
	u64 moment;
	struct perf_process *process;
	const struct space *before;
	u64 start, end;
	u64 offset; /* in the current fragment, or NOT_FOUND */

	bool is_exec;
	s32 cpu;
	size_t previous_exec; /* as last_exec */
	u64 entries[2];
	u32 files_mapped;
};

/* A placeholder without code, for addresses where either of two images may have run. */
struct image_union {
	const struct image *old, *new;
	struct image *image;
};

void perf_history_init(struct perf_history *history, struct input *input)
{
	*history = (struct perf_history){ .input = input,
					  .processes = TABLE(struct perf_process, pid),
					  .unions = TABLE(struct image_union, new) };
}

void perf_history_free(struct perf_history *history)
{
	table_clear(&history->processes);
	table_clear(&history->unions);
	vec_free(&history->changes);
	vec_free(&history->blended);
	vec_free(&history->cuts);
}

static struct perf_process *process_of(struct perf_history *history, s32 pid)
{
	return table_get(&history->processes, &pid);
}

/* The process's mappings as of the latest record. */
static const struct space *mapped(const struct perf_history *history, s32 pid)
{
	return machine_process(history->input->machine, pid)->mapped;
}

static struct perf_change *change_add(struct perf_history *history, struct perf_process *process,
				      u64 start, u64 end, u64 now)
{
	const struct space *before = mapped(history, process->pid);

	if (before)
		history->last_loss = now;
	vec_push(&history->changes, (struct perf_change){ .moment = now,
							  .process = process,
							  .before = before,
							  .start = start,
							  .end = end });
	return vec_last(&history->changes);
}

/* A runtime announces a function before it runs, so nameless memory has held no code so far. */
static bool same_code(const struct mapping *old, const struct mapping *new)
{
	if (old->image->generated && !old->image->span && new->image->generated)
		return true;
	return old->image == new->image &&
	       (!old->image->data || old->start - old->offset == new->start - new->offset);
}

bool perf_history_replaces(struct perf_history *history, s32 pid, const struct mapping *mapping)
{
	const struct space *space = mapped(history, pid);
	struct mapping part = { .end = mapping->start };

	/*
	 * The exec itself maps the vDSO, often within the interpreter's first, oversized mapping.
	 */
	if (!strcmp(mapping->image->name, VDSO_NAME))
		return false;
	while (space_next(space, part.end, mapping->end, &part))
		if (!same_code(&part, mapping))
			return true;
	return false;
}

/* An exec maps the program first, and then its interpreter if it has one. */
static void exec_note_entry(struct perf_change *exec, const struct mapping *mapping)
{
	if (exec->files_mapped < ARRAY_SIZE(exec->entries) && mapping->image->name[0] != '[')
		exec->entries[exec->files_mapped++] = mapping_entry(mapping);
}

void perf_history_map(struct perf_history *history, s32 pid, const struct mapping *mapping, u64 now)
{
	struct perf_process *process = process_of(history, pid);

	if (process->last_exec)
		exec_note_entry(&history->changes.at[process->last_exec - 1], mapping);
	if (perf_history_replaces(history, pid, mapping))
		change_add(history, process, mapping->start, mapping->end, now);
	machine_map(history->input->machine, pid, mapping);
}

void perf_history_reuse_id(struct perf_history *history, s32 pid, u64 now)
{
	struct perf_process *process = process_of(history, pid);

	if (mapped(history, pid))
		change_add(history, process, 0, UINT64_MAX, now);
	process->last_exec = 0;
}

void perf_history_exec(struct perf_history *history, s32 pid, s32 cpu, bool untraced, u64 now)
{
	struct perf_process *process = process_of(history, pid);
	struct perf_change *exec;

	if (untraced)
		machine_exec(history->input->machine, pid);
	exec = change_add(history, process, 0, UINT64_MAX, now);
	exec->is_exec = true;
	exec->cpu = cpu;
	exec->previous_exec = process->last_exec;
	process->last_exec = history->changes.count;
	machine_exec(history->input->machine, pid);
}

bool perf_history_changed(const struct perf_history *history, u64 since)
{
	return history->last_loss > since;
}

static struct image *union_of(struct perf_history *history, const struct image *old,
			      const struct image *new)
{
	struct image_union *both =
		table_get(&history->unions, &(struct image_union){ old, new, NULL });
	char name[256];

	history->clash = both;
	if (!both->image) {
		snprintf(name, sizeof(name), "%s or %s", old->name, new->name);
		both->image = machine_new_image(history->input->machine, name);
	}
	return both->image;
}

static void blend_add(struct perf_history *history, struct perf_process *process,
		      struct mapping part, u64 start, u64 end)
{
	part = mapping_part(&part, start, end);
	process->blend = machine_map_fixed(history->input->machine, process->blend, &part);
	history->work++;
}

/* Restores @old where nothing is mapped now, and maps a placeholder where different code is. */
static void blend_mapping(struct perf_history *history, struct perf_process *process,
			  const struct mapping *old)
{
	struct mapping new;
	u64 at = old->start;

	for (; space_next(process->blend, at, old->end, &new); at = new.end) {
		blend_add(history, process, *old, at, new.start);
		if (same_code(old, &new))
			continue;
		new.image = union_of(history, old->image, new.image);
		new.bytes = NULL;
		blend_add(history, process, new, new.start, new.end);
	}
	blend_add(history, process, *old, at, old->end);
}

/* Undoes one change for the trace at @offset. Changes must be passed newest first. */
static void blend_change(struct perf_history *history, const struct perf_change *change, u64 offset)
{
	struct perf_process *process = change->process;
	struct mapping old = { .end = change->start };

	process->is_complete |= change->offset <= offset;
	if (process->is_complete)
		return;
	if (change->offset != NOT_FOUND)
		process->blend = change->before;
	else
		while (space_next(change->before, old.end, change->end, &old))
			blend_mapping(history, process, &old);
}

static void blend_all(struct perf_history *history, u64 offset)
{
	vec_for_each(process, &history->blended) {
		(*process)->is_complete = false;
		(*process)->blend = mapped(history, (*process)->pid);
	}
	history->clash = NULL;
	history->work += history->changes.count - history->first;
	for (size_t i = history->changes.count; i-- > history->first && history->work <= WORK_MAX;)
		blend_change(history, &history->changes.at[i], offset);
}

void perf_history_end(struct perf_history *history)
{
	vec_for_each(process, &history->blended) {
		(*process)->is_blended = (*process)->exec_found = false;
		machine_show(history->input->machine, (*process)->pid,
			     mapped(history, (*process)->pid));
	}
	history->blended.count = history->cuts.count = history->cuts_passed = 0;
}

static struct exec_mark exec_mark_of(const struct perf_history *history,
				     const struct perf_change *exec)
{
	struct exec_mark mark = { .tid = exec->process->pid };
	const struct perf_change *previous =
		exec->previous_exec ? &history->changes.at[exec->previous_exec - 1] : NULL;

	for (size_t i = 0; i < ARRAY_SIZE(mark.entries); i++) {
		mark.entries[i] = exec->entries[i];
		mark.needs_call |=
			previous && exec->entries[i] && exec->entries[i] == previous->entries[i];
	}
	return mark;
}

static bool svc_ends_at(const struct space *space, u64 end)
{
	const struct mapping *mapping = space_find(space, end - sizeof(u32), NULL);
	size_t size = 0;
	const u8 *code = mapping ? mapping_code(mapping, end - sizeof(u32), &size) : NULL;

	return code && size >= sizeof(u32) && (load_le32(code) & A64_SVC_MASK) == A64_SVC;
}

/* If the fragment's start is lost, its last system call may be in either program. Check which. */
static u64 exec_offset_by_call(const struct perf_history *history, const struct perf_change *exec,
			       u64 call_end)
{
	bool in_old = svc_ends_at(exec->before, call_end);

	if (in_old == svc_ends_at(mapped(history, exec->process->pid), call_end))
		return NOT_FOUND;
	return in_old ? PAST_THE_END : 0;
}

/* A missing exec is evidence only if this fragment would have contained it, which is @is_here. */
static void exec_place(struct perf_history *history, struct perf_change *exec,
		       const struct exec_mark *mark, bool is_here, bool lost_start)
{
	bool absent = !mark->found && is_here && mark->entries[0];

	if (mark->found) {
		exec->offset = mark->offset;
		exec->process->exec_found = true;
		vec_push(&history->cuts, *mark);
	} else if (absent && (lost_start || mark->at_start) && !exec->process->exec_found) {
		exec->offset =
			mark->pending ? exec_offset_by_call(history, exec, mark->call_end) : 0;
	} else if (absent && mark->pending) {
		exec->offset = PAST_THE_END;
	}
}

static int cut_order(const void *left, const void *right)
{
	const struct exec_mark *a = left, *b = right;

	return compare(a->offset, b->offset);
}

static void execs_find(struct perf_history *history, struct exec_search *search, bool lost_start,
		       s32 cpu)
{
	size_t count = 0;
	bool searched;

	for (size_t i = history->first; i < history->changes.count; i++)
		if (history->changes.at[i].is_exec)
			vec_push(&search->marks, exec_mark_of(history, &history->changes.at[i]));
	searched = search->marks.count && exec_search_run(search);
	for (size_t i = history->first; searched && i < history->changes.count; i++) {
		struct perf_change *change = &history->changes.at[i];

		if (change->is_exec)
			exec_place(history, change, &search->marks.at[count++],
				   cpu == NO_CPU || cpu == change->cpu, lost_start);
	}
	vec_sort(&history->cuts, cut_order);
	vec_free(&search->marks);
}

static void show_all(struct perf_history *history)
{
	vec_for_each(process, &history->blended)
		machine_show(history->input->machine, (*process)->pid, (*process)->blend);
	if (!history->clash || history->warned)
		return;
	history->warned = true;
	notify(history->input->options->notice,
	       "%s replaced %s during the trace, so addresses that they share are not decoded: record the later one on its own",
	       history->clash->new->name, history->clash->old->name);
}

void perf_history_begin(struct perf_history *history, u64 since, struct exec_search *search,
			bool lost_start, s32 cpu)
{
	perf_history_end(history);
	history->first = vec_partition(&history->changes, change, change->moment <= since);
	for (size_t i = history->first; i < history->changes.count; i++) {
		struct perf_change *change = &history->changes.at[i];

		change->offset = NOT_FOUND;
		if (!change->process->is_blended)
			vec_push(&history->blended, change->process);
		change->process->is_blended = true;
	}
	blend_all(history, 0);
	if (history->clash) {
		execs_find(history, search, lost_start, cpu);
		blend_all(history, 0);
	}
	show_all(history);
}

int perf_history_prepare_chunk(struct perf_history *history, u64 offset, struct chunk *chunk,
			       struct error *err)
{
	size_t first = history->cuts_passed, next = first;

	while (next < history->cuts.count && history->cuts.at[next].offset <= offset)
		next++;
	history->cuts_passed = next;
	if (next < history->cuts.count)
		chunk->size = min(chunk->size, history->cuts.at[next].offset - offset);
	if (next > first) {
		chunk->lead = history->cuts.at[first].lead;
		chunk->lead.epoch = machine_epoch(history->input->machine);
		if (chunk->lead.size)
			chunk->size = min(chunk->size, FRAME_SIZE);
		blend_all(history, offset);
		show_all(history);
	}
	if (history->work > WORK_MAX)
		return fail_limit(err, WORK_MAX, "mappings replaced in mid-trace");
	return 0;
}
