// SPDX-License-Identifier: MIT
#include "input/perf/tasks.h"

#include <sys/mman.h>

#define WORK_MAX (16 * MIB)

struct perf_process {
	s32 pid;
	const struct space *space; /* as the records have it now */
	const struct space *blend; /* with what was there before, if @is_blended */
	bool is_blended;
};

struct known_thread {
	s32 tid;
	s32 pid;
};

/* Between @start and @end, @process stopped seeing what @before has. */
struct perf_change {
	u64 moment;
	struct perf_process *process;
	const struct space *before;
	u64 start, end;
};

/* Stands for addresses that held both images. It has no code. */
struct image_union {
	const struct image *old, *new;
	struct image *image;
};

void perf_tasks_init(struct perf_tasks *tasks, struct search *search)
{
	*tasks = (struct perf_tasks){ .search = search,
				      .processes = TABLE(struct perf_process, pid),
				      .threads = TABLE(struct known_thread, tid),
				      .unions = TABLE(struct image_union, new) };
}

void perf_tasks_free(struct perf_tasks *tasks)
{
	table_clear(&tasks->processes);
	table_clear(&tasks->threads);
	table_clear(&tasks->unions);
	vec_free(&tasks->changes);
	vec_free(&tasks->blended);
}

static struct perf_process *process_of(struct perf_tasks *tasks, s32 pid)
{
	return table_get(&tasks->processes, &pid);
}

static void process_set(struct perf_tasks *tasks, struct perf_process *process,
			const struct space *space)
{
	process->space = space;
	if (process->pid != KERNEL_PID)
		machine_set_space(tasks->search->machine, process->pid, space);
}

static void process_replace(struct perf_tasks *tasks, struct perf_process *process,
			    const struct space *space, u64 now)
{
	if (process->space)
		vec_push(&tasks->changes,
			 (struct perf_change){ now, process, process->space, 0, UINT64_MAX });
	process_set(tasks, process, space);
}

/* True if it was not known, or not as a thread of @pid. */
static bool thread_note(struct perf_tasks *tasks, s32 pid, s32 tid)
{
	bool known = table_find(&tasks->threads, &tid);
	struct known_thread *thread = table_get(&tasks->threads, &tid);

	known &= thread->pid == pid;
	thread->pid = pid;
	return !known;
}

static void thread_introduce(struct perf_tasks *tasks, s32 pid, s32 tid)
{
	if (pid >= 0 && tid >= 0 && thread_note(tasks, pid, tid))
		machine_name(tasks->search->machine, pid, tid, tid ? "" : "swapper");
}

struct mmap {
	struct perf_mmap range;
	u64 end;
	struct build_id id;
	const char *path;
	bool is_kernel;
};

/* False unless it maps code of the host's. */
static bool mmap_read(const struct perf_record *record, struct mmap *mmap)
{
	struct perf_mmap2 fixed = perf_record_as(record, struct perf_mmap2);
	bool is_mmap2 = record->type == PERF_RECORD_MMAP2;

	*mmap = (struct mmap){
		.range = fixed.mmap,
		.end = fixed.mmap.start + min(fixed.mmap.length, UINT64_MAX - fixed.mmap.start),
		.path = perf_record_string(record, is_mmap2 ? sizeof(fixed) : sizeof(fixed.mmap)),
		.is_kernel = perf_record_mode(record) == PERF_RECORD_MISC_KERNEL,
	};
	if (is_mmap2 && record->misc & MISC_MMAP_BUILD_ID) {
		mmap->id.size = min(fixed.build_id_size, PERF_BUILD_ID_SIZE);
		memcpy(mmap->id.bytes, fixed.build_id, mmap->id.size);
	}
	if (!mmap->path || perf_record_is_guest(record) ||
	    record->misc & PERF_RECORD_MISC_MMAP_DATA)
		return false;
	return mmap->is_kernel || !is_mmap2 || !fixed.prot || fixed.prot & PROT_EXEC;
}

static struct mapping mmap_mapping(struct perf_tasks *tasks, const struct mmap *mmap)
{
	return (struct mapping){ mmap->range.start, mmap->end, mmap->range.offset,
				 search_image(tasks->search, mmap->path, &mmap->id) };
}

static bool same_code(const struct mapping *a, const struct mapping *b)
{
	return a->image == b->image &&
	       (!a->image->data || a->start - a->offset == b->start - b->offset);
}

static bool hides_code(const struct space *space, const struct mapping *mapping)
{
	struct mapping part = { .end = mapping->start };

	while (space_next(space, part.end, mapping->end, &part))
		if (!same_code(&part, mapping))
			return true;
	return false;
}

/* The text's name goes on with a symbol, whose address is in the offset, or with simpleperf the
 * start. */
static int kernel_mmap_apply(struct perf_tasks *tasks, const struct mmap *mmap, struct error *err)
{
	const char *symbol = mmap->path + strlen(KERNEL_NAME);

	if (!tasks->kernel)
		return 0;
	if (strncmp(mmap->path, KERNEL_NAME, strlen(KERNEL_NAME)) != 0) {
		kernel_map_module(tasks->kernel, mmap->range.start, mmap->end, mmap->path,
				  &mmap->id);
		return 0;
	}
	if (mmap->id.size)
		search_expect(tasks->search, KERNEL_NAME, &mmap->id);
	return kernel_map_text(tasks->kernel, mmap->range.start, mmap->end,
			       *symbol ? symbol : "_text", mmap->range.offset ?: mmap->range.start,
			       err);
}

static int mmap_apply(struct perf_tasks *tasks, const struct perf_record *record, u64 now,
		      struct error *err)
{
	struct perf_process *process;
	struct mapping mapping;
	struct mmap mmap;

	if (!mmap_read(record, &mmap))
		return 0;
	if (mmap.is_kernel)
		return kernel_mmap_apply(tasks, &mmap, err);
	thread_introduce(tasks, mmap.range.pid, mmap.range.tid);
	process = process_of(tasks, mmap.range.pid);
	mapping = mmap_mapping(tasks, &mmap);
	if (hides_code(process->space, &mapping))
		vec_push(&tasks->changes, (struct perf_change){ now, process, process->space,
								mapping.start, mapping.end });
	process_set(tasks, process,
		    machine_map_fixed(tasks->search->machine, process->space, &mapping));
	return 0;
}

static void comm_apply(struct perf_tasks *tasks, const struct perf_record *record, u64 now)
{
	struct perf_task task = perf_record_as(record, struct perf_task);
	struct perf_process *process = process_of(tasks, task.pid);

	thread_note(tasks, task.pid, task.tid);
	machine_name(tasks->search->machine, task.pid, task.tid,
		     perf_record_string(record, sizeof(task)) ?: "");
	if (!(record->misc & PERF_RECORD_MISC_COMM_EXEC))
		return;
	if (tasks->awaits_exec)
		process->space = NULL;
	tasks->awaits_exec = false;
	process_replace(tasks, process, NULL, now);
}

/* perf makes up a fork for each process that is already running, and then lists its mappings. */
static void fork_apply(struct perf_tasks *tasks, const struct perf_record *record, u64 now)
{
	struct perf_fork fork = perf_record_as(record, struct perf_fork);
	bool made_up = record->misc & PERF_RECORD_MISC_FORK_EXEC;

	if (fork.pid < 0)
		return;
	thread_note(tasks, fork.pid, fork.tid);
	machine_fork(tasks->search->machine, fork.pid, fork.tid, fork.pid, fork.parent_tid);
	if (fork.pid == fork.tid && fork.pid != fork.parent_pid && !made_up)
		process_replace(tasks, process_of(tasks, fork.pid),
				process_of(tasks, fork.parent_pid)->space, now);
}

bool perf_tasks_disturbs(struct perf_tasks *tasks, const struct perf_record *record)
{
	struct perf_fork fork = perf_record_as(record, struct perf_fork);
	struct perf_task task = perf_record_as(record, struct perf_task);
	struct mapping mapping;
	struct mmap mmap;

	if (record->type == PERF_RECORD_COMM)
		return table_find(&tasks->threads, &task.tid);
	if (record->type == PERF_RECORD_FORK)
		return table_find(&tasks->threads, &fork.tid);
	if ((record->type != PERF_RECORD_MMAP && record->type != PERF_RECORD_MMAP2) ||
	    !mmap_read(record, &mmap) || mmap.is_kernel)
		return false;
	mapping = mmap_mapping(tasks, &mmap);
	return hides_code(process_of(tasks, mmap.range.pid)->space, &mapping);
}

int perf_tasks_apply(struct perf_tasks *tasks, const struct perf_record *record, u64 now,
		     struct error *err)
{
	struct perf_task task = perf_record_as(record, struct perf_task);

	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return mmap_apply(tasks, record, now, err);
	case PERF_RECORD_COMM:
		comm_apply(tasks, record, now);
		break;
	case PERF_RECORD_FORK:
		fork_apply(tasks, record, now);
		break;
	case PERF_RECORD_ITRACE_START:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		thread_introduce(tasks, task.pid, task.tid);
		break;
	default:
		thread_introduce(tasks, record->pid, record->tid);
	}
	return 0;
}

bool perf_tasks_changed(const struct perf_tasks *tasks, u64 since)
{
	return tasks->changes.count && vec_last(&tasks->changes)->moment > since;
}

static struct image *union_of(struct perf_tasks *tasks, const struct image *old,
			      const struct image *new)
{
	struct image_union *both =
		table_get(&tasks->unions, &(struct image_union){ old, new, NULL });
	char name[256];

	if (both->image)
		return both->image;
	snprintf(name, sizeof(name), "%s or %s", old->name, new->name);
	both->image = machine_new_image(tasks->search->machine, name);
	if (tasks->unions.entries.count == 1)
		notify(tasks->search->options->notice,
		       "%s replaced %s at the same addresses in mid-trace, and where either could have run neither is decoded: record the later program on its own",
		       new->name, old->name);
	return both->image;
}

static void blend_add(struct perf_tasks *tasks, struct perf_process *process, struct mapping part,
		      u64 start, u64 end)
{
	part.offset += start - part.start;
	part.start = start;
	part.end = end;
	process->blend = machine_map_fixed(tasks->search->machine, process->blend, &part);
	tasks->work++;
}

/* Puts @old back where nothing is now, and blanks out where other code is. */
static void blend_mapping(struct perf_tasks *tasks, struct perf_process *process,
			  const struct mapping *old)
{
	struct mapping new;
	u64 at = old->start;

	for (; space_next(process->blend, at, old->end, &new); at = new.end) {
		blend_add(tasks, process, *old, at, new.start);
		if (same_code(old, &new))
			continue;
		new.image = union_of(tasks, old->image, new.image);
		blend_add(tasks, process, new, new.start, new.end);
	}
	blend_add(tasks, process, *old, at, old->end);
}

static void blend_change(struct perf_tasks *tasks, const struct perf_change *change)
{
	struct perf_process *process = change->process;
	struct mapping old = { .end = change->start };

	if (!process->is_blended) {
		process->is_blended = true;
		process->blend = process->space;
		vec_push(&tasks->blended, process);
	}
	while (space_next(change->before, old.end, change->end, &old))
		blend_mapping(tasks, process, &old);
}

int perf_tasks_present(struct perf_tasks *tasks, u64 since, struct error *err)
{
	vec_for_each(process, &tasks->blended) {
		(*process)->is_blended = false;
		process_set(tasks, *process, (*process)->space);
	}
	tasks->blended.count = 0;
	for (size_t i = tasks->changes.count; i-- && tasks->changes.at[i].moment > since;) {
		blend_change(tasks, &tasks->changes.at[i]);
		if (tasks->work > WORK_MAX)
			return fail(
				err,
				"more than %zu mappings were replaced in mid-trace: record less",
				WORK_MAX);
	}
	vec_for_each(process, &tasks->blended)
		if ((*process)->pid != KERNEL_PID)
			machine_set_space(tasks->search->machine, (*process)->pid,
					  (*process)->blend);
	return 0;
}
