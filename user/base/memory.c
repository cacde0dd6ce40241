// SPDX-License-Identifier: MIT
#include "base/memory.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#define HUGE_PAGE (2 * MIB)
#define HUGE_HEAP (24 * MIB)

void (*out_of_memory)(void) = abort;
static void *volatile heap_lead;

void *allocated(void *memory)
{
	if (memory)
		return memory;
	out_of_memory();
	__builtin_unreachable();
}

void *xcalloc(size_t count, size_t size)
{
	return allocated(calloc(max(count, 1), size));
}

void *xrealloc(void *memory, size_t count, size_t size)
{
	return allocated(reallocarray(memory, max(count, 1), size));
}

char *xstrdup(const char *text)
{
	return allocated(strdup(text));
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;
	int length;

	va_start(args, format);
	length = vasprintf(&text, format, args);
	va_end(args);
	return allocated(length < 0 ? NULL : text);
}

void *huge_alloc(size_t size)
{
	size_t pages = roundup(size, getpagesize());
	u8 *area = mmap(NULL, pages + HUGE_PAGE, PROT_READ | PROT_WRITE,
			MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	size_t lead = -(uintptr_t)area % HUGE_PAGE;

	area = allocated(area == MAP_FAILED ? NULL : area);
	munmap(area, lead);
	munmap(area + lead + pages, HUGE_PAGE - lead);
	madvise(area + lead, pages, MADV_HUGEPAGE);
	return area + lead;
}

void huge_free(void *memory, size_t size)
{
	munmap(memory, size);
}

/* Without this, page faults take a quarter of the time to decode a megabyte of trace. */
void heap_prepare(void)
{
	u8 *block, *boundary;

	mallopt(M_ARENA_MAX, 1);
	mallopt(M_MMAP_THRESHOLD, HUGE_HEAP + HUGE_PAGE);
	mallopt(M_TRIM_THRESHOLD, 2 * HUGE_HEAP);
	block = malloc(HUGE_HEAP);
	if (!block)
		return;
	boundary = block + -(uintptr_t)block % HUGE_PAGE;
	madvise(boundary, HUGE_HEAP - HUGE_PAGE, MADV_HUGEPAGE);
	/* Keep the part before the first huge page allocated, so that malloc() never uses it. */
	heap_lead = realloc(block, max(boundary - block, 1));
	mallopt(M_MMAP_THRESHOLD, 2 * HUGE_PAGE);
}
