/* SPDX-License-Identifier: GPL-2.0 */
/* Reports how long the targets were held, so that BPF programs can subtract it from durations. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM tracetool

#if !defined(TT_HOLD_EVENT_H) || defined(TRACE_HEADER_MULTI_READ)
#define TT_HOLD_EVENT_H

#include <linux/tracepoint.h>

/* clang-format off */
TRACE_EVENT(tracetool_held,
	    TP_PROTO(u64 ns),
	    TP_ARGS(ns),
	    TP_STRUCT__entry(__field(u64, ns)),
	    TP_fast_assign(__entry->ns = ns;),
	    TP_printk("ns=%llu", __entry->ns));
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE hold_event
#include <trace/define_trace.h>
