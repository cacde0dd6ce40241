/* SPDX-License-Identifier: MIT */
/*
 * Uses a capture's SWITCH and EXIT records to find which thread a CPU ran during a segment, for
 * trace without thread IDs. Trace does not mark context switches, so several threads in one segment
 * cannot be told apart.
 */
#ifndef INPUT_CAPTURE_SWITCHES_H
#define INPUT_CAPTURE_SWITCHES_H

#include "base/table.h"
#include "format/record.h"
#include "input/input.h"

struct capture_switches {
	struct table cpus, buffers;
};

void capture_switches_init(struct capture_switches *switches);
/* The source's trace ID must be below 128. */
void capture_switches_source(struct capture_switches *switches, const struct source *source);
void capture_switches_add(struct capture_switches *switches, const struct context_switch *change);
/* These take an EXIT record, and a GAP record for lost switches. */
void capture_switches_exit(struct capture_switches *switches, const struct record *record);
void capture_switches_lose(struct capture_switches *switches, const struct record *record);

/* Returns the thread of each trace ID in a TRACE record, or NULL if none is known. */
const s32 *capture_switches_threads(struct capture_switches *switches, const struct record *record);
void capture_switches_free(struct capture_switches *switches);

#endif
