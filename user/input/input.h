/* SPDX-License-Identifier: MIT */
/*
 * Every input format is read as sources, chunks of their trace, samples, context switches and gaps,
 * along with a struct machine that holds the threads and address spaces. An input is read once, in
 * order.
 */
#ifndef INPUT_INPUT_H
#define INPUT_INPUT_H

#include <stdio.h>

#include "image/machine.h"
#include "input/gap.h"
#include "input/sideband.h"
#include "input/trigger.h"
#include "protocol/source.h"

/* In a chunk of one frame, the first @size bytes of @trace_id belong to an earlier @epoch. */
struct chunk_lead {
	u8 trace_id, size;
	u64 epoch;
};

/* In nanoseconds, on the recording's clock. All zeros means unknown. */
struct time_span {
	u64 start, end;
	u64 held;   /* the total time for which the recorder had stopped the target before this */
	u64 losses; /* grows with each gap in the recording, by the first segment after the loss */
};

/*
 * Returns a negative ID that means "one of several threads" of process @pid, or of any process if
 * @pid is NO_TID. The function is its own inverse.
 */
static inline s32 tid_of_several(s32 pid)
{
	return (s32)(-3U - (u32)pid);
}

static inline bool tid_is_several(s32 tid)
{
	return tid < NO_TID;
}

/* Bytes from one sink. Chunks may be of any size, and may end anywhere. */
struct chunk {
	u32 buffer;
	enum framing framing;
	const u8 *data; /* valid until the next item is read */
	size_t size;
	bool restart;	 /* it does not continue the buffer's previous chunk */
	bool raw_dump;	 /* a raw dump: it may begin inside a frame, and have an ITM's trace */
	s32 tid;	 /* the thread that ran, for trace without thread IDs; or NO_TID */
	const s32 *tids; /* overrides @tid for each trace ID below 128; or NULL */
	struct chunk_lead lead;
	struct time_span span; /* of all the bytes from one restart to the next */
};

struct input_item {
	enum {
		ITEM_SOURCE,
		ITEM_CHUNK,
		ITEM_GAP,
		ITEM_SAMPLE,
		ITEM_SWITCH,
		ITEM_WAIT,
	} kind;
	union {
		/* Comes before its trace. It replaces any with the same buffer and trace ID. */
		struct source source;
		struct chunk chunk;
		/* If trace is missing, the next chunk of its buffer is a restart. */
		struct gap gap;
		struct sample sample; /* its arrays are valid until the next item is read */
		struct context_switch context_switch;
		struct wait wait; /* comes before the trace that follows it */
	};
};

/* Converts trace timestamps: ns = @ns + (timestamp - @ticks) * @mult >> @shift. */
struct trace_clock {
	bool known; /* otherwise timestamps give only the order */
	u64 ticks, ns;
	u32 mult, shift;
	bool adrift; /* only its rate is known, so it cannot be compared with the recording's clock
		      */
	u64 error;   /* the most that a time may be off, in nanoseconds, if it was calibrated */
	double rate_error; /* likewise, as a share of a duration */
};

/* Describes a counter that runs at @hertz, which is not zero, and read @ticks at time @ns. */
struct trace_clock trace_clock_of(u64 hertz, u64 ticks, u64 ns);

/* Nanoseconds if the clock is known, and otherwise still ticks. */
static inline u64 trace_time(const struct trace_clock *clock, u64 ticks)
{
	if (!clock->known)
		return ticks;
	return clock->ns +
	       (u64)((__int128)(s64)(ticks - clock->ticks) * clock->mult >> clock->shift);
}

#define STANDARD_INPUT_NAME "standard input"

struct input_options {
	const char *name;   /* for messages, if that is not its path */
	const char *buffer; /* of a snapshot; NULL for all */
	const char *symfs;
	const char *vmlinux;

	/* Setting @protocol or @core selects a raw dump. These are unparsed command-line values. */
	const char *protocol;
	const char *core;
	const char *framing;
	VEC(const char *) regs;	  /* NAME=VALUE */
	VEC(const char *) images; /* FILE[@ADDRESS] */

	u64 tick_rate; /* of the timestamps, in hertz, if the input does not say; or zero */
	notice_fn *notice;
};

static inline bool input_is_raw(const struct input_options *options)
{
	return options->protocol || options->core;
}

#define INPUT_MAGIC_SIZE 8

/* What is known about an input before its format is recognised. */
struct input_probe {
	const char *path;
	FILE *file; /* NULL for a directory; may be a pipe; @magic has been read from it */
	u8 magic[INPUT_MAGIC_SIZE];
	size_t magic_size;
};

struct input {
	const struct input_format *format;
	const struct input_options *options;
	char *path; /* for messages */
	struct machine *machine;
	struct trace_clock clock;     /* set before the first chunk */
	const char *backend;	      /* of our captures: "module" or "perf" */
	u64 modified;		      /* when it was recorded, as from file_modified(); or zero */
	u64 done, total;	      /* bytes, for showing progress; @total is zero for a pipe */
	u64 chain_limit;	      /* the kernel's, in frames; zero for its default */
	sampled_names sampled_events; /* each is added before its samples */
	bool has_trace; /* for samples and switches to be merged with; set before the first of them
			 */
	bool has_waits; /* they were recorded; set before the first chunk */
	bool traceless; /* it is known to give no sources and no chunks */
	struct trigger trigger;
	bool probed;		   /* the trace has uprobes; known when the input is opened */
	probe_sites probes;	   /* each is added before the trace that hits it */
	struct executor *executor; /* the decoder's other threads, while it has any */
	bool has_chunks;	   /* for input.c */
	struct input_probe probe;
	struct input_preview *preview; /* the items that were read ahead; or NULL */
	struct {
		u64 epoch;
		s32 pid, tid;
		struct thread_view view;
	} last_sampled; /* samples come in runs of one thread */
	void *reader;
};

/* Fails if a protocol, core, framing or register is misspelt, which needs no file to tell. */
int input_check_options(const struct input_options *options, struct error *err);
/* Recognises @path by its contents; "-" is standard input. @options must outlast the result. */
struct input *input_open(const char *path, const struct input_options *options, struct error *err);
/* Returns 1 with an item, 0 at the end, or -1. input->machine then matches the item's trace. */
int input_next(struct input *input, struct input_item *item, struct error *err);
/* What the sample's thread can see now. */
struct thread_view input_view_of(const struct input *input, const struct sample *sample);
/* Whether the sample's chain was cut at @limit frames. Zero stands for the input's limit. */
bool input_chain_is_full(const struct input *input, const struct sample *sample, u16 limit);
/* These read ahead to the input's first source. Call them before input_next(). */
bool input_counts_cycles(struct input *input);
bool input_has_timestamps(struct input *input);
void input_close(struct input *input);

#endif
