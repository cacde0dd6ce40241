/* SPDX-License-Identifier: MIT */
/*
 * Tells from a capture's SWITCH and EXIT records which thread a CPU ran during a segment, for trace
 * that does not say. Trace has no mark at a switch, so threads that took turns cannot be told
 * apart.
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
/* Its trace ID is below 128. */
void capture_switches_source(struct capture_switches *switches, const struct source *source);
/* These take a SWITCH, an EXIT, and a GAP of switches. */
void capture_switches_add(struct capture_switches *switches, const struct record *record);
void capture_switches_exit(struct capture_switches *switches, const struct record *record);
void capture_switches_lose(struct capture_switches *switches, const struct record *record);

/* For the chunk of a TRACE record: the thread of each trace ID. NULL if nothing is known. */
const s32 *capture_switches_threads(struct capture_switches *switches, const struct record *record);
void capture_switches_free(struct capture_switches *switches);

#endif
