/* SPDX-License-Identifier: GPL-2.0 */
/* Two functions whose calls the tests count. Every program has them at the same address. */
#ifndef KMOD_MARKER_H
#define KMOD_MARKER_H

#include <stdint.h>

#define TARGET_CALLS 1000

enum marker {
	BEFORE_EXEC,
	AFTER_EXEC,
	MARKER_COUNT
};

extern void (*const volatile markers[MARKER_COUNT])(void);
extern const uint8_t __start_marker_text[], __stop_marker_text[];

/* The calls are indirect, so each puts the marker's address in the trace. */
void work_call(enum marker marker, long count);

#endif
