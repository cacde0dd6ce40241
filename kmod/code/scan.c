// SPDX-License-Identifier: GPL-2.0
#include <linux/file.h>
#include <linux/hugetlb.h>
#include <linux/pagemap.h>
#include <linux/sched/signal.h>

#include "scan.h"

/* Part of a mapping. Getting its pages may fault, so the mmap lock is not held meanwhile. */
struct region {
	unsigned long start, end;
	vm_flags_t flags;
	struct file *file; /* a reference, or NULL */
	pgoff_t pgoff;
	bool has_private_pages;
	bool unknowable;
};

bool tt_scan_finds_writable_code(void)
{
	VMA_ITERATOR(vmi, current->mm, 0);
	struct vm_area_struct *vma;
	bool found = false;

	mmap_read_lock(current->mm);
	for_each_vma(vmi, vma)
		found |= tt_code_is_writable(vma->vm_flags);
	mmap_read_unlock(current->mm);
	return found;
}

/* Whether the reader knows nothing of these pages, even if they are a file's. */
static bool scan_replaces(const struct tt_scan *scan)
{
	return scan->cause == TT_SCAN_REWRITTEN || scan->cause == TT_SCAN_MOVED;
}

static bool scan_wants(const struct tt_scan *scan, struct vm_area_struct *vma)
{
	/* Leave out devices, and the kernel's own mappings such as the vDSO. */
	if (vma->vm_flags & (VM_IO | VM_PFNMAP) || !(vma->vm_file || vma_is_anonymous(vma)))
		return false;
	/* Shared code may be flushed through a second mapping, which is not executable. */
	return vma->vm_flags & VM_EXEC ||
	       (scan->cause == TT_SCAN_FLUSHED && vma->vm_flags & VM_MAYSHARE &&
		vma->vm_flags & VM_MAYEXEC);
}

/* A thread's stack then looks like a JIT's memory, and its data must not end up in a capture. */
static bool stacks_are_executable(void)
{
	const struct vm_area_struct *stack = vma_lookup(current->mm, current->mm->start_stack);

	return stack && stack->vm_flags & VM_EXEC;
}

/* Finds the first region at or after @from. */
static bool scan_next(const struct tt_scan *scan, unsigned long from, struct region *region)
{
	VMA_ITERATOR(vmi, current->mm, from);
	struct vm_area_struct *vma;

	if (from >= scan->end || mmap_read_lock_killable(current->mm))
		return false;
	for_each_vma_range(vmi, vma, scan->end) {
		if (!scan_wants(scan, vma))
			continue;
		region->start = max(from, vma->vm_start);
		region->end = min(scan->end, vma->vm_end);
		region->flags = vma->vm_flags;
		region->file = vma->vm_file ? get_file(vma->vm_file) : NULL;
		region->pgoff = vma->vm_pgoff + ((region->start - vma->vm_start) >> PAGE_SHIFT);
		region->has_private_pages = vma->anon_vma;
		region->unknowable = tt_code_is_writable(vma->vm_flags) &&
				     (!scan->sees_flushes || stacks_are_executable());
		/* Some kernels index those files by huge page. */
		region->unknowable |= vma->vm_flags & VM_MAYSHARE && is_vm_hugetlb_page(vma);
		break;
	}
	mmap_read_unlock(current->mm);
	return vma;
}

static pgoff_t region_pgoff(const struct region *region, unsigned long address)
{
	return region->pgoff + ((address - region->start) >> PAGE_SHIFT);
}

/* A page that is not up to date may still hold another process's data. */
static struct page *get_cached_page(struct address_space *mapping, pgoff_t index)
{
	struct page *page = find_get_page(mapping, index);

	if (!page || PageUptodate(page))
		return page;
	put_page(page);
	return NULL;
}

/*
 * A JIT reserves far more than it uses, and a file may be slow to read. So a page is faulted in
 * only if the reader could not otherwise tell what it holds. Returns NULL for any other absent
 * page.
 */
static struct page *region_get_page(const struct tt_scan *scan, const struct region *region,
				    struct tt_code_copies *copies, unsigned long address)
{
	bool needed = region->file && (region->flags & VM_WRITE || scan_replaces(scan));
	struct page *page = NULL;

	if (region->flags & VM_MAYSHARE)
		return get_cached_page(region->file->f_mapping, region_pgoff(region, address));
	if (get_user_page_fast_only(address, 0, &page))
		return page;
	if (!needed && !tt_code_copies_exist(copies, address, address + PAGE_SIZE))
		return NULL;
	return get_user_pages_fast(address, 1, FOLL_FORCE, &page) == 1 ? page : NULL;
}

static struct tracetool_code region_place(const struct region *region, unsigned long address)
{
	const struct inode *inode;

	if (!(region->flags & VM_MAYSHARE))
		return (struct tracetool_code){ .start = address, .pid = current->tgid };
	inode = file_inode(region->file);
	return (struct tracetool_code){
		.header.flags = TRACETOOL_CODE_SHARED,
		.start = (u64)region_pgoff(region, address) << PAGE_SHIFT,
		.inode = inode->i_ino,
		.major = MAJOR(inode->i_sb->s_dev),
		.minor = MINOR(inode->i_sb->s_dev),
	};
}

static bool region_is_private_file(const struct region *region)
{
	return region->file && !(region->flags & VM_MAYSHARE);
}

/* Takes the pages that are still the file's out of @batch, and reports each run of them. */
static void leave_out_file_pages(const struct tt_scan *scan, struct tt_code_copies *copies,
				 struct tt_code_batch *batch)
{
	unsigned long start = batch->place.start, address = start;

	for (unsigned int i = 0; i <= TT_CODE_BATCH; i++, address += PAGE_SIZE) {
		if (i < TT_CODE_BATCH && batch->pages[i] && !PageAnon(batch->pages[i])) {
			put_page(batch->pages[i]);
			batch->pages[i] = NULL;
			continue;
		}
		if (start < address && scan->cause == TT_SCAN_MAPPED)
			tt_code_copies_declare(copies, TRACETOOL_CODE_FILE, start, address);
		start = address + PAGE_SIZE;
	}
}

static void scan_batch(const struct tt_scan *scan, const struct region *region,
		       struct tt_code_copies *copies, unsigned long start)
{
	unsigned int count = min_t(u64, (region->end - start) >> PAGE_SHIFT, TT_CODE_BATCH);
	struct tt_code_batch batch = {
		.place = region_place(region, start),
		/* The reader starts afresh with each mapping of a file. */
		.forced = scan_replaces(scan) || (scan->cause == TT_SCAN_MAPPED && region->file),
		.contended = scan->contended,
	};

	if (scan->cause == TT_SCAN_MOVED)
		batch.place.header.flags |= TRACETOOL_CODE_MOVED;
	for (unsigned int i = 0; i < count; i++)
		batch.pages[i] = region_get_page(scan, region, copies, start + i * PAGE_SIZE);
	if (region_is_private_file(region) && !scan_replaces(scan))
		leave_out_file_pages(scan, copies, &batch);
	tt_code_copies_update(copies, &batch);
	for (unsigned int i = 0; i < count; i++) {
		if (batch.pages[i])
			put_page(batch.pages[i]);
	}
}

static void scan_region(const struct tt_scan *scan, const struct region *region,
			struct tt_code_copies *copies)
{
	bool untouched = !(region->flags & VM_MAYSHARE) && !region->has_private_pages;

	if (region->unknowable) {
		if (scan->cause == TT_SCAN_FLUSHED)
			return;
		tt_swap_fence(copies->swap);
		tt_code_copies_declare(copies, TRACETOOL_CODE_UNKNOWN, region->start, region->end);
	} else if (untouched && scan->cause == TT_SCAN_MAPPED) {
		if (region->file && region->flags & VM_WRITE)
			tt_code_copies_declare(copies, TRACETOOL_CODE_FILE, region->start,
					       region->end);
		else
			tt_code_copies_drop(copies, region->start, region->end);
	} else {
		for (unsigned long at = region->start;
		     at < region->end && !READ_ONCE(copies->stopping) &&
		     !fatal_signal_pending(current);
		     at += TT_CODE_BATCH * PAGE_SIZE) {
			scan_batch(scan, region, copies, at);
			cond_resched();
		}
	}
}

void tt_scan_run(const struct tt_scan *scan, struct tt_code_copies *copies)
{
	for (struct region region = { .end = scan->start }; scan_next(scan, region.end, &region);) {
		scan_region(scan, &region, copies);
		if (region.file)
			fput(region.file);
	}
}
