/* SPDX-License-Identifier: MIT */
/* Every call as trace-event JSON, which Perfetto reads. It is written as the calls end. */
#ifndef OUTPUT_EXPORT_TRACE_EVENTS_H
#define OUTPUT_EXPORT_TRACE_EVENTS_H

#include <stdio.h>

#include "analysis/stacks/stacks.h"

/* Takes the slices and gaps of @stacks. Only in builds with HAVE_JANSSON. */
struct trace_events *trace_events_begin(FILE *out, struct stacks *stacks, struct error *err);
/* After calls_finish(). Writes nothing if there was no call. */
int trace_events_write(struct trace_events *events, struct error *err);
void trace_events_free(struct trace_events *events);

#endif
