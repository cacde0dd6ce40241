/* SPDX-License-Identifier: GPL-2.0 */
/* Attaches to tracepoints that the kernel does not export, by finding them by name. */
#ifndef TT_PROBES_H
#define TT_PROBES_H

#include <linux/types.h>

#include "error.h"

struct tt_probe {
	const char *name;
	void *function;
};

/* The call is never made. It lets the compiler check @probe against the tracepoint's arguments. */
#define TT_PROBE(tracepoint, probe)                                              \
	{                                                                        \
		.name = #tracepoint,                                             \
		.function = __builtin_choose_expr(                               \
			0, check_trace_callback_type_##tracepoint(probe), probe) \
	}

/* Attaches all of @probes or none. The array ends with an empty entry. */
int tt_probes_attach(const struct tt_probe *probes, void *data, struct tt_error *err);
/* Returns once none of them is running. */
void tt_probes_detach(const struct tt_probe *probes, void *data);

struct kprobe;

/* Registers a kprobe that TRACETOOL_TRACE_CODE needs. */
int tt_kprobe_attach(struct kprobe *probe, struct tt_error *err);

#endif
