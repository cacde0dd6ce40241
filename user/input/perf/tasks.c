// SPDX-License-Identifier: MIT
#include "input/perf/tasks.h"

#include <sys/mman.h>

#include "image/elf.h"

void perf_tasks_init(struct perf_tasks *tasks, struct search *search, struct perf_history *history)
{
	*tasks = (struct perf_tasks){ .search = search, .history = history };
	perf_jit_init(&tasks->jit, history);
}

void perf_tasks_free(struct perf_tasks *tasks)
{
	perf_jit_free(&tasks->jit);
}

/* The thread that last had the ID @tid, or NULL. */
static const struct thread *thread_find(const struct perf_tasks *tasks, s32 tid)
{
	return machine_view(tasks->search->machine, tid, UINT64_MAX).thread;
}

static void thread_introduce(struct perf_tasks *tasks, s32 pid, s32 tid)
{
	const struct thread *known = thread_find(tasks, tid);

	if (pid >= 0 && tid >= 0 && (!known || known->pid != pid))
		machine_name(tasks->search->machine, pid, tid, tid ? "" : "swapper");
}

struct mmap {
	struct perf_mmap range;
	u64 end;
	struct build_id id;
	u64 inode; /* or zero */
	const char *path;
	bool is_kernel, writable;
};

/* Returns false unless the record maps host code. */
static bool mmap_read(const struct search *search, const struct perf_record *record,
		      struct mmap *mmap)
{
	struct perf_mmap2 fixed = perf_record_as(record, struct perf_mmap2);
	bool is_mmap2 = record->type == PERF_RECORD_MMAP2;

	*mmap = (struct mmap){
		.range = fixed.mmap,
		.end = fixed.mmap.start + min(fixed.mmap.length, UINT64_MAX - fixed.mmap.start),
		.path = perf_record_string(record, is_mmap2 ? sizeof(fixed) : sizeof(fixed.mmap)),
		.is_kernel = perf_record_mode(record) == PERF_RECORD_MISC_KERNEL,
		.writable = is_mmap2 && fixed.prot & PROT_WRITE,
	};
	if (is_mmap2 && record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		mmap->id.size = min(fixed.build_id_size, PERF_BUILD_ID_SIZE);
		memcpy(mmap->id.bytes, fixed.build_id, mmap->id.size);
	} else if (is_mmap2) {
		mmap->inode = fixed.inode;
	}
	if (!mmap->path || perf_record_is_guest(record) ||
	    record->misc & PERF_RECORD_MISC_MMAP_DATA)
		return false;
	/* The symbols of such a method have its run-time address. */
	if (is_mmap2 && fixed.prot & PROT_SIMPLEPERF_JIT)
		mmap->range.offset = mmap->range.start;
	return mmap->is_kernel || !is_mmap2 || !fixed.prot ||
	       fixed.prot & (PROT_EXEC | PROT_SIMPLEPERF_JIT) ||
	       search_is_bytecode(search, mmap->path);
}

static bool covers_a_segment(const struct mapping *mapping)
{
	struct elf_layout layout;
	struct error ignored;
	bool covers = false;

	elf_layout_read(&layout, mapping->image, &ignored);
	vec_for_each(segment, &layout.segments)
		covers |= segment->executable && mapping->offset <= segment->offset &&
			  segment->offset + segment->size <= mapping_offset(mapping, mapping->end);
	elf_layout_free(&layout);
	return covers;
}

/*
 * perf reports mprotect() as a new mapping, and only when it makes code executable. A loader does
 * that to whole segments. A program does it to a few pages, after it has patched them.
 */
static bool may_be_modified(struct perf_tasks *tasks, const struct mmap *mmap,
			    const struct mapping *new)
{
	const struct process *process = machine_process(tasks->search->machine, mmap->range.pid);
	const struct mapping *old = space_find(process->mapped, new->start, NULL);

	if (mmap->writable || (old && old->image->modified))
		return true;
	return old && old->image == new->image &&mapping_offset(old, new->start) == new->offset &&
	       (old->start < new->start || new->end < old->end) && !covers_a_segment(new);
}

/* These are the kinds of memory in which JITs put their code. */
static bool is_generated(const char *path)
{
	static const char *const prefixes[] = { "//anon",  "/dev/zero",	  "/anon_hugepage",
						"/memfd:", "/SYSV",	  "[heap]",
						"[anon:",  "[anon_shmem:" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (!strncmp(path, prefixes[i], strlen(prefixes[i])))
			return true;
	return false;
}

static struct mapping mmap_mapping(struct perf_tasks *tasks, const struct mmap *mmap)
{
	struct mapping mapping = { mmap->range.start, mmap->end, mmap->range.offset,
				   .image = NULL };

	search_mapping(tasks->search, &mapping, mmap->path, &mmap->id, mmap->inode);
	/* simpleperf has symbols of its own for some such memory. */
	if (!mapping.image->data && !mapping.image->symbols && is_generated(mmap->path))
		mapping.image->generated = true;
	if (mapping.image->generated)
		mapping.offset = mapping.start;
	if (tasks->traced && mapping.image->data && may_be_modified(tasks, mmap, &mapping)) {
		if (!tasks->modified)
			tasks->modified =
				machine_new_image(tasks->search->machine, MODIFIED_IMAGE_NAME);
		tasks->modified->modified = true;
		mapping.image = tasks->modified;
	}
	return mapping;
}

/*
 * A symbol follows the kernel's name. perf puts its address in the offset, and simpleperf in the
 * start. Old versions of perf leave the start at zero.
 */
static int kernel_mmap_apply(struct perf_tasks *tasks, const struct mmap *mmap, struct error *err)
{
	const char *symbol = mmap->path + strlen(KERNEL_NAME);
	bool is_text = !strncmp(mmap->path, KERNEL_NAME, strlen(KERNEL_NAME));

	if (is_text && mmap->id.size)
		search_expect(tasks->search, KERNEL_NAME, &mmap->id);
	if (!tasks->kernel)
		return 0;
	if (!is_text) {
		kernel_map_module(tasks->kernel, mmap->range.start, mmap->end, mmap->path,
				  &mmap->id);
		return 0;
	}
	return kernel_map_text(tasks->kernel, mmap->range.start ?: mmap->range.offset, mmap->end,
			       *symbol ? symbol : "_text", mmap->range.offset ?: mmap->range.start,
			       err);
}

static int mmap_apply(struct perf_tasks *tasks, const struct perf_record *record, u64 now,
		      struct error *err)
{
	struct mapping mapping;
	struct mmap mmap;

	if (!mmap_read(tasks->search, record, &mmap))
		return 0;
	if (mmap.is_kernel)
		return kernel_mmap_apply(tasks, &mmap, err);
	thread_introduce(tasks, mmap.range.pid, mmap.range.tid);
	if (mmap.range.pid == KERNEL_PID)
		return 0;
	if (jitdump_is_named(mmap.path)) {
		perf_jit_read_dump(&tasks->jit, mmap.range.pid, mmap.path);
		return 0;
	}
	mapping = mmap_mapping(tasks, &mmap);
	if (mapping.image->generated)
		perf_jit_map(&tasks->jit, mmap.range.pid, &mapping);
	else
		perf_history_map(tasks->history, mmap.range.pid, &mapping, now);
	return 0;
}

static void comm_apply(struct perf_tasks *tasks, const struct perf_record *record, u64 now)
{
	struct perf_task task = perf_record_as(record, struct perf_task);

	machine_name(tasks->search->machine, task.pid, task.tid,
		     perf_record_string(record, sizeof(task)) ?: "");
	if (!(record->misc & PERF_RECORD_MISC_COMM_EXEC))
		return;
	if (task.pid != KERNEL_PID)
		perf_history_exec(tasks->history, task.pid, record->cpu, tasks->awaits_exec, now);
	tasks->awaits_exec = false;
}

/* perf synthesises a fork for each process that is already running, and then lists its mappings. */
static void fork_apply(struct perf_tasks *tasks, const struct perf_record *record, u64 now)
{
	struct perf_fork fork = perf_record_as(record, struct perf_fork);
	bool made_up = record->misc & PERF_RECORD_MISC_FORK_EXEC;

	if (fork.pid < 0)
		return;
	if (fork.pid == fork.tid && fork.pid != fork.parent_pid && !made_up)
		perf_history_reuse_id(tasks->history, fork.pid, now);
	machine_fork(tasks->search->machine, fork.pid, fork.tid,
		     made_up ? fork.pid : fork.parent_pid, fork.parent_tid);
}

bool perf_tasks_invalidates(struct perf_tasks *tasks, const struct perf_record *record)
{
	struct perf_fork fork = perf_record_as(record, struct perf_fork);
	struct perf_task task = perf_record_as(record, struct perf_task);
	struct mapping mapping;
	struct mmap mmap;

	if (perf_jit_is_due(&tasks->jit, record->time))
		return true;
	if (record->type == PERF_RECORD_COMM)
		return thread_find(tasks, task.tid);
	if (record->type == PERF_RECORD_FORK)
		return thread_find(tasks, fork.tid);
	if ((record->type != PERF_RECORD_MMAP && record->type != PERF_RECORD_MMAP2) ||
	    !mmap_read(tasks->search, record, &mmap) || mmap.is_kernel)
		return false;
	mapping = mmap_mapping(tasks, &mmap);
	return perf_history_replaces(tasks->history, mmap.range.pid, &mapping);
}

int perf_tasks_apply(struct perf_tasks *tasks, const struct perf_record *record, u64 now,
		     struct error *err)
{
	struct perf_task task = perf_record_as(record, struct perf_task);

	perf_jit_advance(&tasks->jit, record, now);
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
