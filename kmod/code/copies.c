// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "clock.h"
#include "copies.h"

#define COPIES_MAX (SZ_64M / PAGE_SIZE)
#define PAGE_WORDS (PAGE_SIZE / sizeof(u32))

/* A private page's index is its process and address. A shared page's is its frame number. */
#define INDEX_PID_SHIFT 40
#define INDEX_SHARED BIT(63)

struct copy {
	struct page *bytes; /* never changes, so the log can share it */
	u64 inode, start;   /* a frame may have been reused for another file */
};

static unsigned long private_index(unsigned long address)
{
	return (unsigned long)current->tgid << INDEX_PID_SHIFT | address >> PAGE_SHIFT;
}

static struct tracetool_code batch_place(const struct tt_code_batch *batch, unsigned int i)
{
	struct tracetool_code place = batch->place;

	place.kind = TRACETOOL_CODE_BYTES;
	place.start += i * PAGE_SIZE;
	place.size = PAGE_SIZE;
	return place;
}

static unsigned long batch_index(const struct tt_code_batch *batch, unsigned int i)
{
	if (batch->place.header.flags & TRACETOOL_CODE_SHARED)
		return INDEX_SHARED | page_to_pfn(batch->pages[i]);
	return private_index(batch_place(batch, i).start);
}

static void copies_free(struct tt_code_copies *copies, struct copy *copy)
{
	if (!copy)
		return;
	put_page(copy->bytes);
	kfree(copy);
	copies->count--;
}

static void copies_erase(struct tt_code_copies *copies, unsigned long first, unsigned long last)
{
	unsigned long index;
	struct copy *copy;

	xa_for_each_range(&copies->pages, index, copy, first, last)
		copies_free(copies, xa_erase(&copies->pages, index));
}

void tt_code_copies_init(struct tt_code_copies *copies)
{
	mutex_init(&copies->lock);
	xa_init(&copies->pages);
}

void tt_code_copies_destroy(struct tt_code_copies *copies)
{
	copies_erase(copies, 0, ULONG_MAX);
	if (copies->spare)
		put_page(copies->spare);
}

bool tt_code_copies_exist(struct tt_code_copies *copies, unsigned long start, unsigned long end)
{
	unsigned long index = private_index(start);

	return xa_find(&copies->pages, &index, private_index(end - 1), XA_PRESENT);
}

void tt_code_copies_lose(struct tt_code_copies *copies)
{
	tt_gaps_add_here(&copies->swap->store->gaps, TRACETOOL_GAP_CODE, 0, tt_now());
	atomic_set(&copies->lost, 1);
}

void tt_code_copies_drop(struct tt_code_copies *copies, unsigned long start, unsigned long end)
{
	mutex_lock(&copies->lock);
	copies_erase(copies, private_index(start), private_index(end - 1));
	mutex_unlock(&copies->lock);
}

static void copies_report(struct tt_code_copies *copies, const struct tracetool_code *record,
			  struct page *bytes)
{
	if (!tt_code_log_add(copies->log, record, bytes))
		tt_code_copies_lose(copies);
}

void tt_code_copies_declare(struct tt_code_copies *copies, enum tracetool_code_kind kind,
			    unsigned long start, unsigned long end)
{
	struct tracetool_code record = {
		.start = start, .size = end - start, .pid = current->tgid, .kind = kind
	};

	mutex_lock(&copies->lock);
	copies_erase(copies, private_index(start), private_index(end - 1));
	copies_report(copies, &record, NULL);
	mutex_unlock(&copies->lock);
}

/* Returns the contents that were last reported for page @i, or NULL. */
static const u32 *copies_find(struct tt_code_copies *copies, const struct tt_code_batch *batch,
			      unsigned int i)
{
	const struct copy *copy = xa_load(&copies->pages, batch_index(batch, i));

	if (batch->forced || !copy || copy->inode != batch->place.inode ||
	    copy->start != batch_place(batch, i).start)
		return NULL;
	return page_address(copy->bytes);
}

/* Takes over the reference to @bytes. The old copy is dropped even if there is no memory. */
static void copies_store(struct tt_code_copies *copies, const struct tt_code_batch *batch,
			 unsigned int i, struct page *bytes)
{
	struct copy *copy = kmalloc(sizeof(*copy), GFP_KERNEL | __GFP_NOWARN);
	unsigned long index = batch_index(batch, i);

	copies_free(copies, xa_erase(&copies->pages, index));
	if (!copy) {
		put_page(bytes);
		return;
	}
	*copy = (struct copy){ bytes, batch->place.inode, batch_place(batch, i).start };
	copies->count++;
	if (xa_insert(&copies->pages, index, copy, GFP_KERNEL | __GFP_NOWARN))
		copies_free(copies, copy);
}

/*
 * Only a direct branch, a hint or a breakpoint may be replaced while another CPU runs it, and only
 * by another of those.
 */
static bool may_be_patched_live(u32 insn)
{
	return (insn & 0x1c000000) == 0x14000000 && (insn & 0xfe000000) != 0xd6000000;
}

/* The store came before the flush, so another CPU may have run either version in between. */
static void report_live_patches(struct tt_code_copies *copies, struct tracetool_code record,
				const u32 *old, const u32 *new)
{
	unsigned int first = PAGE_WORDS, last = 0;

	for (unsigned int i = 0; i < PAGE_WORDS; i++) {
		if (old[i] != new[i] && may_be_patched_live(old[i]) &&
		    may_be_patched_live(new[i])) {
			first = min(first, i);
			last = i;
		}
	}
	if (first > last)
		return;
	record.kind = TRACETOOL_CODE_UNKNOWN;
	record.header.flags |= TRACETOOL_CODE_RACED;
	record.start += first * sizeof(u32);
	record.size = (last + 1 - first) * sizeof(u32);
	copies_report(copies, &record, NULL);
}

/* Zero is not an instruction, so no trace can depend on a word that was zero. */
static bool overwrites_code(const u32 *old, const u32 *new)
{
	for (unsigned int i = 0; i < PAGE_WORDS; i++) {
		if (old[i] && old[i] != new[i])
			return true;
	}
	return false;
}

/* Returns a new copy of page @i if it has changed. Sets *@fence if old code may have run there. */
static struct page *copy_if_changed(struct tt_code_copies *copies,
				    const struct tt_code_batch *batch, unsigned int i, bool *fence)
{
	const u32 *old = copies_find(copies, batch, i);
	struct page *bytes = copies->spare ?: alloc_page(GFP_KERNEL | __GFP_NOWARN);

	/* Some shared memory is left out of the kernel's own mapping. */
	copies->spare = bytes;
	if (!bytes || copy_from_kernel_nofault(page_address(bytes), page_address(batch->pages[i]),
					       PAGE_SIZE)) {
		tt_code_copies_lose(copies);
		return NULL;
	}
	if (old && !memcmp(old, page_address(bytes), PAGE_SIZE))
		return NULL;
	copies->spare = NULL;
	*fence |= !old || overwrites_code(old, page_address(bytes));
	if (old && batch->contended)
		report_live_patches(copies, batch_place(batch, i), old, page_address(bytes));
	return bytes;
}

void tt_code_copies_update(struct tt_code_copies *copies, const struct tt_code_batch *batch)
{
	struct page *changed[TT_CODE_BATCH] = {};
	bool fence = false;

	mutex_lock(&copies->lock);
	if (atomic_xchg(&copies->lost, 0) || copies->count >= COPIES_MAX)
		copies_erase(copies, 0, ULONG_MAX);
	for (unsigned int i = 0; i < TT_CODE_BATCH; i++) {
		if (batch->pages[i])
			changed[i] = copy_if_changed(copies, batch, i, &fence);
	}
	if (fence)
		tt_swap_fence(copies->swap);
	for (unsigned int i = 0; i < TT_CODE_BATCH; i++) {
		struct tracetool_code record = batch_place(batch, i);

		if (!changed[i])
			continue;
		copies_report(copies, &record, changed[i]);
		copies_store(copies, batch, i, changed[i]);
	}
	mutex_unlock(&copies->lock);
}
