// SPDX-License-Identifier: MIT
#include "capture/images/code_patches.h"

#include <fcntl.h>
#include <unistd.h>

#define PAGEMAP_PRESENT BIT(63)
#define PAGEMAP_SWAPPED BIT(62)
#define PAGEMAP_FILE BIT(61)
#define PAGEMAP_BATCH 512

struct page_comparison {
	struct code_mapping *mapping;
	s32 tid;
	size_t page_size;
	/* These are set up at the first page that has been copied on write. */
	int memory;
	VEC(struct extent) current; /* the parts of @mapping that still map the same file */
	u32 *running, *stored;
};

int code_mapping_open_proc(const struct code_mapping *mapping, s32 tid, const char *entry)
{
	return open(path_of("/proc/%d/task/%d/%s", mapping->pid, tid, entry), O_RDONLY | O_CLOEXEC);
}

static void note_current(void *context, const struct code_mapping *now)
{
	struct page_comparison *comparison = context;
	const struct code_mapping *then = comparison->mapping;

	if (now->start - now->offset == then->start - then->offset &&
	    !strcmp(basename(now->name), basename(then->name)))
		vec_push(&comparison->current, (struct extent){ now->start, now->end });
}

static void prepare(struct page_comparison *comparison)
{
	comparison->running = xcalloc(1, comparison->page_size);
	comparison->stored = xcalloc(1, comparison->page_size);
	comparison->memory = code_mapping_open_proc(comparison->mapping, comparison->tid, "mem");
	maps_read(comparison->mapping->pid, comparison->tid, note_current, comparison);
}

static bool is_current(const struct page_comparison *comparison, u64 page)
{
	vec_for_each(part, &comparison->current)
		if (part->start <= page && page < part->end)
			return true;
	return false;
}

/* A page has at most one patch, from its first changed instruction to its last. */
static void note_differences(const struct page_comparison *comparison, u64 page, size_t size)
{
	struct code_mapping *mapping = comparison->mapping;
	struct extent patch = { 0 };

	for (size_t i = 0; i < size / sizeof(u32); i++) {
		u64 address = page + i * sizeof(u32);

		if (comparison->running[i] == comparison->stored[i])
			continue;
		if (comparison->running[i] == UPROBE_BREAKPOINT)
			vec_push(&mapping->probes, address);
		else
			patch = (struct extent){ patch.start ?: address, address + sizeof(u32) };
	}
	if (patch.end)
		vec_push(&mapping->patches, patch);
}

static bool compare_page(void *context, u64 page)
{
	struct page_comparison *comparison = context;
	const struct code_mapping *mapping = comparison->mapping;
	ssize_t size;

	if (!comparison->running)
		prepare(comparison);
	if (!is_current(comparison, page))
		return false;
	size = pread(mapping->fd, comparison->stored, comparison->page_size,
		     mapping->offset + page - mapping->start);
	if (size < 0 || pread(comparison->memory, comparison->running, size, page) != size)
		return false;
	note_differences(comparison, page, size);
	return true;
}

bool code_mapping_visit_private(const struct code_mapping *mapping, s32 tid,
				bool (*visit)(void *context, u64 page), void *context)
{
	int pagemap __free(fd) = code_mapping_open_proc(mapping, tid, "pagemap");
	u64 page = mapping->start, entries[PAGEMAP_BATCH];
	size_t page_size = getpagesize(), left = (mapping->end - page) / page_size;
	bool complete = true;

	while (left) {
		size_t count = min(left, PAGEMAP_BATCH);
		ssize_t size = count * sizeof(*entries);

		if (pread(pagemap, entries, size, page / page_size * sizeof(*entries)) != size)
			return false;
		for (size_t i = 0; i < count; i++, page += page_size)
			if (entries[i] & (PAGEMAP_PRESENT | PAGEMAP_SWAPPED) &&
			    !(entries[i] & PAGEMAP_FILE))
				complete &= visit(context, page);
		left -= count;
	}
	return complete;
}

void code_mapping_examine(struct code_mapping *mapping, s32 tid)
{
	struct page_comparison comparison = { mapping, tid, getpagesize(), .memory = -1 };

	mapping->fd = code_file_hold(mapping);
	mapping->held = mapping->fd >= 0;
	if (!mapping->held || mapping->writable)
		return;
	mapping->compared = code_mapping_visit_private(mapping, tid, compare_page, &comparison);
	fd_close(comparison.memory);
	vec_free(&comparison.current);
	free(comparison.running);
	free(comparison.stored);
}

void code_mapping_close(struct code_mapping *mapping)
{
	if (mapping->held)
		close(mapping->fd);
	mapping->held = false;
}

void code_mapping_release(struct code_mapping *mapping)
{
	code_mapping_close(mapping);
	vec_free(&mapping->patches);
	vec_free(&mapping->probes);
}
