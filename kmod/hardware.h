/* SPDX-License-Identifier: GPL-2.0 */
/* What capture needs of trace hardware: a source on each CPU, and the sink that they reach. */
#ifndef TT_HARDWARE_H
#define TT_HARDWARE_H

#include <linux/errno.h>
#include <linux/tracetool.h>
#include <linux/types.h>

#include "error.h"

struct tt_trace_options {
	u32 flags; /* TRACETOOL_TRACE_* */
	u32 cycle_threshold;
	u64 sink_size;
};

struct tt_source {
	const struct tt_source_ops *ops;
};

/* All run on the source's own CPU with interrupts off, some under the run-queue lock. */
struct tt_source_ops {
	/* Claims and programs the source, and describes it. Repeated after a loss of power. */
	int (*claim)(struct tt_source *source, const struct tt_trace_options *options,
		     struct tracetool_source *record, struct tt_error *err);
	void (*release)(struct tt_source *source);
	/* Trace begins with a synchronization sequence. */
	int (*start)(struct tt_source *source);
	/* Returns once all the source's trace has left it. */
	int (*stop)(struct tt_source *source);
	void (*set_thread)(struct tt_source *source, pid_t tid);
};

struct tt_sink {
	const struct tt_sink_ops *ops;
	struct device *dev; /* that does the DMA */
};

struct tt_sink_fill {
	size_t position; /* of the next byte that the sink would have written */
	bool wrapped;
};

/* Both are called with every source stopped, from any context. */
struct tt_sink_ops {
	int (*start)(struct tt_sink *sink, dma_addr_t base, size_t size);
	/* -EIO: stopped, but the trace is unsound. -ETIMEDOUT: it may still write to memory. */
	int (*stop)(struct tt_sink *sink, struct tt_sink_fill *fill);
};

#ifdef TRACETOOL_CORESIGHT

int tt_hardware_init(void);
void tt_hardware_exit(void);
/* Powers, claims and connects all between the sources and a sink, for one caller at a time. */
int tt_hardware_acquire(struct tt_sink **sink, struct tt_error *err);
void tt_hardware_release(void);
/* While the hardware is acquired. NULL if @cpu has no source that reaches the sink. */
struct tt_source *tt_hardware_source(unsigned int cpu);
void tt_hardware_read_clock(struct tracetool_clock *record);

#else

static inline int tt_hardware_init(void)
{
	return 0;
}

static inline void tt_hardware_exit(void)
{
}

static inline int tt_hardware_acquire(struct tt_sink **sink, struct tt_error *err)
{
	tt_fail(err, -ENODEV,
		"tracetool.ko was built without CoreSight: capture needs an arm64 kernel with a device tree");
	return -ENODEV;
}

static inline void tt_hardware_release(void)
{
}

static inline struct tt_source *tt_hardware_source(unsigned int cpu)
{
	return NULL;
}

static inline void tt_hardware_read_clock(struct tracetool_clock *record)
{
}

#endif
#endif
