// SPDX-License-Identifier: GPL-2.0
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "compat.h"
#include "filters.h"

/* If the fork probe cannot allocate (PREEMPT_RT), this many processes can be followed at once. */
#define LAYOUTS_RESERVED 4096

/*
 * One process's filter addresses. It is recycled but not freed during a capture, because an exiting
 * thread's CPU may still point to its ranges.
 */
struct layout {
	struct hlist_node node;
	pid_t pid;
	struct tt_range ranges[TRACETOOL_FILTERS_MAX];
};

static struct layout *layout_find(struct tt_filters *filters, pid_t pid)
{
	struct layout *layout;

	lockdep_assert_held(&filters->lock);
	hash_for_each_possible(filters->layouts, layout, node, pid) {
		if (layout->pid == pid)
			return layout;
	}
	return NULL;
}

static struct layout *layout_alloc(struct tt_filters *filters, gfp_t gfp)
{
	struct layout *layout;
	unsigned long flags;

	raw_spin_lock_irqsave(&filters->lock, flags);
	layout = hlist_entry_safe(filters->spare.first, struct layout, node);
	if (layout)
		hlist_del(&layout->node);
	raw_spin_unlock_irqrestore(&filters->lock, flags);
	if (layout || (!PROBES_CAN_ALLOCATE && !gfpflags_allow_blocking(gfp)))
		return layout;
	return kmalloc(sizeof(*layout), gfp);
}

static int layouts_reserve(struct tt_filters *filters)
{
	for (int i = 0; i < LAYOUTS_RESERVED; i++) {
		struct layout *layout = kmalloc(sizeof(*layout), GFP_KERNEL);

		if (!layout)
			return -ENOMEM;
		hlist_add_head(&layout->node, &filters->spare);
	}
	return 0;
}

static int layout_add(struct tt_filters *filters, pid_t pid, const struct tt_range *ranges,
		      gfp_t gfp)
{
	struct layout *layout = layout_alloc(filters, gfp);
	unsigned long flags;

	if (!layout)
		return -ENOMEM;
	raw_spin_lock_irqsave(&filters->lock, flags);
	layout->pid = pid;
	memcpy(layout->ranges, ranges, sizeof(layout->ranges));
	hash_add(filters->layouts, &layout->node, pid);
	raw_spin_unlock_irqrestore(&filters->lock, flags);
	return 0;
}

const struct tt_range *tt_filters_ranges(struct tt_filters *filters, pid_t pid)
{
	struct layout *layout;
	unsigned long flags;

	if (!filters->by_file)
		return filters->count ? filters->unmapped : NULL;
	raw_spin_lock_irqsave(&filters->lock, flags);
	layout = layout_find(filters, pid);
	raw_spin_unlock_irqrestore(&filters->lock, flags);
	return layout ? layout->ranges : filters->unmapped;
}

int tt_filters_fork(struct tt_filters *filters, pid_t parent, pid_t child)
{
	if (!filters->by_file)
		return 0;
	return layout_add(filters, child, tt_filters_ranges(filters, parent),
			  GFP_ATOMIC | __GFP_NOWARN);
}

/*
 * Computes the addresses of the whole filter, even if @code maps only part of it, because
 * mprotect() reports the pieces of a mapping one at a time.
 */
static bool range_place(struct tt_range *range, const struct tracetool_filter *filter,
			const struct file *file, const struct vm_area_struct *code)
{
	u64 offset = (u64)code->vm_pgoff << PAGE_SHIFT;

	/* On overlayfs a mapping has the underlying inode. */
	if (!code->vm_file || file_inode(code->vm_file) != d_real_inode(file->f_path.dentry))
		return false;
	if (filter->end <= offset || filter->start >= offset + code->vm_end - code->vm_start)
		return false;
	range->start = code->vm_start - offset + filter->start;
	range->end = code->vm_start - offset + filter->end;
	/* A filter far larger than its file must not wrap round, nor reach the kernel. */
	if (range->start >= code->vm_end)
		range->start = code->vm_start;
	if (range->end <= code->vm_start || range->end > TASK_SIZE_MAX)
		range->end = code->vm_end;
	return true;
}

/* Removes what @code has replaced. A pair of comparators cannot exclude a range's middle. */
static void range_trim(struct tt_range *range, const struct vm_area_struct *code)
{
	if (code->vm_start <= range->start)
		range->start = max_t(u64, range->start, code->vm_end);
	else if (code->vm_end >= range->end)
		range->end = min_t(u64, range->end, code->vm_start);
	if (range->start >= range->end)
		*range = (struct tt_range){};
}

void tt_filters_map(struct tt_filters *filters, pid_t pid, const struct vm_area_struct *code)
{
	struct layout *layout;
	unsigned long flags;

	if (!filters->by_file)
		return;
	raw_spin_lock_irqsave(&filters->lock, flags);
	layout = layout_find(filters, pid);
	for (unsigned int i = 0; layout && i < filters->count; i++) {
		struct tt_range *range = &layout->ranges[i];

		if (filters->files[i] &&
		    !range_place(range, &filters->wanted[i], filters->files[i], code))
			range_trim(range, code);
	}
	raw_spin_unlock_irqrestore(&filters->lock, flags);
}

void tt_filters_exec(struct tt_filters *filters, pid_t pid)
{
	struct layout *layout;
	unsigned long flags;

	if (!filters->by_file)
		return;
	raw_spin_lock_irqsave(&filters->lock, flags);
	layout = layout_find(filters, pid);
	if (layout)
		memcpy(layout->ranges, filters->unmapped, sizeof(layout->ranges));
	raw_spin_unlock_irqrestore(&filters->lock, flags);
}

void tt_filters_exit(struct tt_filters *filters, pid_t pid)
{
	struct layout *layout;
	unsigned long flags;

	if (!filters->by_file)
		return;
	raw_spin_lock_irqsave(&filters->lock, flags);
	layout = layout_find(filters, pid);
	if (layout) {
		hash_del(&layout->node);
		hlist_add_head(&layout->node, &filters->spare);
	}
	raw_spin_unlock_irqrestore(&filters->lock, flags);
}

/* A leader may exit before its threads. */
static struct mm_struct *process_get_mm(struct task_struct *task)
{
	struct task_struct *thread;
	struct mm_struct *mm = NULL;

	rcu_read_lock();
	for_each_thread(task, thread) {
		mm = get_task_mm(thread);
		if (mm)
			break;
	}
	rcu_read_unlock();
	return mm;
}

static int filters_scan(struct tt_filters *filters, pid_t pid, struct mm_struct *mm)
{
	VMA_ITERATOR(iterator, mm, 0);
	struct vm_area_struct *vma;

	if (mmap_read_lock_killable(mm))
		return -EINTR;
	for_each_vma(iterator, vma) {
		if (vma->vm_flags & VM_EXEC)
			tt_filters_map(filters, pid, vma);
	}
	mmap_read_unlock(mm);
	return 0;
}

int tt_filters_adopt(struct tt_filters *filters, struct task_struct *task)
{
	struct mm_struct *mm;
	int ret;

	if (!filters->by_file)
		return 0;
	/* Add the layout first, so that each mapping is seen by the probe or by the scan. */
	ret = layout_add(filters, task->tgid, filters->unmapped, GFP_KERNEL);
	if (ret)
		return ret;
	/* Block exec, or the scan could overwrite the new program's addresses with the old. */
	if (down_read_killable(&task->signal->exec_update_lock))
		return -EINTR;
	mm = process_get_mm(task);
	if (mm) {
		ret = filters_scan(filters, task->tgid, mm);
		mmput(mm);
	}
	up_read(&task->signal->exec_update_lock);
	return ret;
}

static int filters_add(struct tt_filters *filters, unsigned int index, struct tt_error *err)
{
	const struct tracetool_filter *filter = &filters->wanted[index];

	if (filter->fd == TRACETOOL_NO_FILE) {
		filters->unmapped[index] = (struct tt_range){ filter->start, filter->end };
		return 0;
	}
	filters->by_file = true;
	filters->files[index] = fget(filter->fd);
	/* This also stops a session from holding a reference to its own file. */
	if (!filters->files[index] || !S_ISREG(file_inode(filters->files[index])->i_mode))
		return tt_fail(
			err, -EBADF,
			"a filter's descriptor %d is not a regular file: open the program or library",
			filter->fd);
	return 0;
}

int tt_filters_init(struct tt_filters *filters, const struct tt_request *request,
		    struct tt_error *err)
{
	int ret = 0;

	raw_spin_lock_init(&filters->lock);
	filters->wanted = request->filters;
	filters->count = request->options.range_count;
	for (unsigned int i = 0; !ret && i < filters->count; i++)
		ret = filters_add(filters, i, err);
	if (!ret && filters->by_file && !PROBES_CAN_ALLOCATE)
		ret = layouts_reserve(filters);
	if (ret)
		tt_filters_destroy(filters);
	return ret;
}

static void layouts_free(struct hlist_head *list)
{
	struct hlist_node *next;
	struct layout *layout;

	hlist_for_each_entry_safe(layout, next, list, node)
		kfree(layout);
}

void tt_filters_destroy(struct tt_filters *filters)
{
	for (size_t i = 0; i < HASH_SIZE(filters->layouts); i++)
		layouts_free(&filters->layouts[i]);
	layouts_free(&filters->spare);
	for (unsigned int i = 0; i < filters->count; i++) {
		if (filters->files[i])
			fput(filters->files[i]);
	}
}
