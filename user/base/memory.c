// SPDX-License-Identifier: MIT
#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>

void (*out_of_memory)(void) = abort;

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
