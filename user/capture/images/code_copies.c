// SPDX-License-Identifier: MIT
#include "capture/images/code_copies.h"

#include "base/clock.h"
#include "capture/images/code_patches.h"

/* The target waits while its code is copied. */
#define COPY_SIZE_MAX (32 * MIB)

struct copier {
	struct code_mapping *mapping;
	u64 size;
	u64 read_only_end; /* the mapping is known to be read-only code up to here */
};

/* Of all copies that have not been dropped. */
static u64 bytes_held;

static bool add_extent(struct copier *copier, u64 start, size_t size)
{
	struct code_mapping *mapping = copier->mapping;
	struct code_copy *last = mapping->copies.count ? vec_last(&mapping->copies) : NULL;

	if (last && last->start + last->size == start)
		last->size += size;
	else
		vec_push(&mapping->copies, (struct code_copy){ start, size, NULL });
	copier->size += size;
	return true;
}

static bool add_page(void *copier, u64 page)
{
	return add_extent(copier, page, getpagesize());
}

static bool read_copies(struct code_mapping *mapping, s32 tid)
{
	int memory __free(fd) = code_mapping_open_proc(mapping, tid, "mem");

	vec_for_each(copy, &mapping->copies) {
		copy->bytes = xrealloc(NULL, copy->size, 1);
		if (__atomic_add_fetch(&bytes_held, copy->size, __ATOMIC_RELAXED) >
			    CODE_COPIES_SIZE_MAX ||
		    pread(memory, copy->bytes, copy->size, copy->start) != (ssize_t)copy->size)
			return false;
	}
	return true;
}

void code_mapping_drop_copies(struct code_mapping *mapping)
{
	vec_for_each(copy, &mapping->copies) {
		__atomic_sub_fetch(&bytes_held, copy->bytes ? copy->size : 0, __ATOMIC_RELAXED);
		free(copy->bytes);
	}
	vec_free(&mapping->copies);
}

static void note_read_only(void *context, const struct code_mapping *now)
{
	struct copier *copier = context;

	if (!now->writable && !now->shared && now->start <= copier->read_only_end)
		copier->read_only_end = max(copier->read_only_end, now->end);
}

void code_mapping_copy(struct code_mapping *mapping, s32 tid)
{
	bool is_anonymous = code_mapping_is_anonymous(mapping), whole = true;
	struct copier copier = { mapping, .read_only_end = mapping->start };

	if (mapping->writable || mapping->shared || !(is_anonymous || mapping->patches.count))
		return;
	if (is_anonymous)
		whole = code_mapping_visit_private(mapping, tid, add_page, &copier);
	vec_for_each(patch, &mapping->patches)
		add_extent(&copier, patch->start, patch->end - patch->start);
	if (whole && copier.size <= COPY_SIZE_MAX && read_copies(mapping, tid))
		maps_read(mapping->pid, tid, note_read_only, &copier);
	if (copier.read_only_end >= mapping->end)
		mapping->copied_at = clock_now();
	else
		code_mapping_drop_copies(mapping);
}
