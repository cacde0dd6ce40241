/* SPDX-License-Identifier: MIT */
/*
 * Applies a pass's selection to its events. The stacks follow all of the trace, so that they are
 * right where the selection begins. An event that is only partly selected is cut into pieces.
 */
#ifndef ANALYSIS_SELECTION_GATE_H
#define ANALYSIS_SELECTION_GATE_H

#include "analysis/pass.h"

struct gate_output {
	void (*take)(void *context, const struct event *event, bool selected);
	event_fn *stop; /* gets an EVENT_STOP where a track leaves the selection */
	void *context;
	bool wants_outside; /* otherwise the instructions that are not selected may be left out */
};

struct gate *gate_open(struct pass *pass, struct gate_output output);
/* Returns false if no later event can matter. */
bool gate_take(struct gate *gate, const struct event *event);
/* Fails with ENOENT, and says what the input has, if that is something but none was selected. */
int gate_check(const struct gate *gate, struct error *err);
/* @gate may be NULL. */
void gate_close(struct gate *gate);

#endif
