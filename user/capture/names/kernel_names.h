/* SPDX-License-Identifier: MIT */
/*
 * Names the code that the kernel loads during a capture. Reading /proc/kallsyms takes too long for
 * the thread that drains the trace, so another one does it.
 */
#ifndef CAPTURE_NAMES_KERNEL_NAMES_H
#define CAPTURE_NAMES_KERNEL_NAMES_H

#include <pthread.h>

#include "capture/names/names.h"

typedef VEC(struct loaded_code) loaded_list;

/* A zeroed struct is idle. */
struct kernel_names {
	loaded_list waiting;

	bool busy; /* @thread has been started, and owns the rest */
	pthread_t thread;
	loaded_list sought;
	VEC(struct record *) found;
};

void kernel_names_seek(struct kernel_names *kernel, u64 time, struct extent addresses);
/* Writes the names that have been found. With @wait, that is all of them. */
void kernel_names_update(struct kernel_names *kernel, struct names *names, bool wait);
void kernel_names_free(struct kernel_names *kernel);

#endif
