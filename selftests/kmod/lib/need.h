/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KMOD_NEED_H
#define KMOD_NEED_H

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define KIB 1024ULL
#define MIB (1024 * KIB)

/* Fails the test from a helper or a child, where the harness's assertions cannot be used. */
#define NEED(condition)                                                                           \
	do {                                                                                      \
		if (!(condition)) {                                                               \
			fprintf(stderr, "# %s:%d: not true: %s (errno %d)\n", __FILE__, __LINE__, \
				#condition, errno);                                               \
			abort();                                                                  \
		}                                                                                 \
	} while (0)

#endif
