/* SPDX-License-Identifier: GPL-2.0 */
/* One capture, from taking the hardware to the last record. */
#ifndef TT_TRACE_H
#define TT_TRACE_H

#include "request.h"
#include "ring.h"

struct tt_trace;

int tt_trace_init(void);
void tt_trace_exit(void);

struct tt_trace *tt_trace_start(struct tt_ring *ring, const struct tt_request *request,
				struct tt_error *err);
/* Releases the hardware. Draining goes on. Only the first call does anything. */
void tt_trace_stop(struct tt_trace *trace, enum tracetool_end_reason reason);
/* Stops it if need be, and discards what has not been drained. */
void tt_trace_destroy(struct tt_trace *trace);
/* Call this from poll(), since the reader may have made room in the ring. */
void tt_trace_poll(struct tt_trace *trace);

#endif
