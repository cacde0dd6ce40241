// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"
#include "hw/core/cpu.h"

#include "violation.h"

void violation(const char *device, const char *format, ...)
{
	va_list arguments;
	char *message;

	va_start(arguments, format);
	message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	fprintf(stderr, "model violation: %s: %s (on CPU %d)\n", device, message,
		current_cpu ? current_cpu->cpu_index : 0);
	/* Other CPUs still run, and this one may hold locks that exit handlers take. */
	_exit(EXIT_FAILURE);
}
