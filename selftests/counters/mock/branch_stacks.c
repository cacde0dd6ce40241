// SPDX-License-Identifier: MIT
/*
 * Preloaded, it lets `sample -b` run with no branch records. It asks for six user registers
 * instead. They follow the number 2, so they read as two branches, and the older goes to the PC.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <sys/syscall.h>

/* x86-64's SI, DI, BP, SP, IP and flags. */
#define REGISTERS 0x3f0

long syscall(long number, ...);

long syscall(long number, ...)
{
	long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
	struct perf_event_attr *attr;
	long rest[5];
	va_list list;

	va_start(list, number);
	attr = va_arg(list, void *);
	for (int i = 0; i < 5; i++)
		rest[i] = va_arg(list, long);
	va_end(list);
	if (number == SYS_perf_event_open && attr->branch_sample_type == PERF_SAMPLE_BRANCH_ANY) {
		attr->sample_type ^= PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_USER;
		attr->sample_regs_user = REGISTERS;
		attr->branch_sample_type = 0;
	}
	return real(number, attr, rest[0], rest[1], rest[2], rest[3], rest[4]);
}
