/* SPDX-License-Identifier: GPL-2.0 */
/* The interface to the trace hardware: a source on each CPU, and the sink that they write to. */
#ifndef TT_HARDWARE_H
#define TT_HARDWARE_H

#include <linux/errno.h>
#include <linux/tracetool.h>
#include <linux/types.h>

#include "error.h"

/* The most address range comparators that a source can have. */
#define TT_RANGES_MAX 8

/* An empty range matches nothing. */
struct tt_range {
	u64 start;
	u64 end; /* exclusive */
};

struct tt_trace_options {
	u32 flags; /* TRACETOOL_TRACE_* */
	u32 cycle_threshold;
	u64 sink_size;
	bool kernel;
	bool stall;		  /* stall the CPU rather than overflow, if the source can */
	unsigned int range_count; /* if there are any, only code inside them is traced */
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
	/* Called on a stopped source before its CPU may lose power. It is then claimed again. */
	void (*suspend)(struct tt_source *source);
	/* Called on a stopped source. @count is the range_count that it was claimed with. */
	void (*set_ranges)(struct tt_source *source, const struct tt_range *ranges,
			   unsigned int count);
	/* Trace begins with a synchronization sequence. */
	int (*start)(struct tt_source *source);
	/* Returns once all the source's trace has left it. */
	int (*stop)(struct tt_source *source);
	void (*set_thread)(struct tt_source *source, pid_t tid);
};

struct tt_sink {
	const struct tt_sink_ops *ops;
	struct device *dev;
	bool dma;	 /* @dev writes the buffer; otherwise a CPU does, at its kernel address */
	bool per_cpu;	 /* each CPU has one, and the operations act on the calling CPU's */
	size_t capacity; /* the size of its on-chip memory, or zero */

	/* Set by the sink's user. A full per-CPU sink calls it from its IRQ, to be stopped. */
	void (*on_full)(void *user);
	void *user;
};

/* Aligned to a page. Unless it is for DMA, a spare page follows it. */
struct tt_sink_buffer {
	void *data;
	dma_addr_t address;
	size_t size;
};

/* The part of a buffer that holds trace. */
struct tt_sink_fill {
	size_t offset;
	size_t size;   /* a multiple of TT_FRAME_SIZE */
	size_t oldest; /* where in that part the trace begins: it may wrap round */
	u32 loss;      /* if it ran out of room: TRACETOOL_GAP_WRAP or _SINK_FULL */
};

#define TT_FRAME_SIZE 16

/* All are called with the sink's sources stopped, from any context. */
struct tt_sink_ops {
	/* Only a per-CPU sink has these two. */
	int (*claim)(struct tt_sink *sink, struct tt_error *err);
	void (*release)(struct tt_sink *sink);
	void (*start)(struct tt_sink *sink, const struct tt_sink_buffer *buffer);
	/* -EIO: it stopped, but the trace is bad. -ETIMEDOUT: it may still write to memory. */
	int (*stop)(struct tt_sink *sink, const struct tt_sink_buffer *buffer,
		    struct tt_sink_fill *fill);
};

int tt_hardware_init(void);
void tt_hardware_exit(void);
/* Chooses and claims a sink, and powers the path to it. Fails with -EBUSY for a second caller. */
int tt_hardware_acquire(struct tt_sink **sink, struct tt_error *err);
void tt_hardware_release(void);
/*
 * Open and close the links from @cpu's source to the sink. Call them on @cpu, for one CPU at a
 * time, while the hardware is acquired. Returns NULL if @cpu has no source that reaches the sink.
 */
struct tt_source *tt_hardware_connect(unsigned int cpu, struct tt_error *err);
void tt_hardware_disconnect(unsigned int cpu);
void tt_hardware_read_clock(struct tracetool_clock *record);

#endif
