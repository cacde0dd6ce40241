/* SPDX-License-Identifier: MIT */
/* Performance counter samples. They bypass the decoder: a reader passes each to a callback. */
#ifndef INPUT_SAMPLE_H
#define INPUT_SAMPLE_H

#include "base/vec.h"

#define SAMPLED_EVENTS_MAX 4096
#define SAMPLED_NAME_MAX 256
#define SAMPLE_CALLERS_MAX 1024

struct sample {
	u32 event;	   /* an index into the input's events */
	s32 cpu, pid, tid; /* NO_CPU or NO_TID if not known */
	bool kernel;
	u64 time, address;
	u64 period;	    /* the events that it stands for */
	const u64 *callers; /* return addresses, innermost first */
	size_t caller_count;
	u64 link; /* AArch64's link register in user space, with a chain; or zero */
};

struct sample_stream {
	VEC(char *) events; /* their names, safe to print; each comes before its samples */
	/* Called within input_next(), when the machine is as @sample needs it. May be NULL. */
	void (*sink)(void *context, const struct sample *sample);
	void *context;
};

/* @name need not be terminated. Returns false if there are too many. */
bool sample_stream_add_event(struct sample_stream *stream, const char *name, size_t length);
/* Returns false if its event is not one of the stream's. */
bool sample_stream_put(const struct sample_stream *stream, const struct sample *sample);
void sample_stream_free(struct sample_stream *stream);

#endif
