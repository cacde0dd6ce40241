/* SPDX-License-Identifier: MIT */
/* The internals of the trace reader that tracetool/trace.h declares. */
#ifndef LIBRARY_READER_H
#define LIBRARY_READER_H

#include "base/table.h"
#include "decode/decode.h"
#include "decode/flow/block.h"
#include "image/debug_file.h"
#include "input/input.h"
#include "tracetool/trace.h"

/* The caller's options, converted for the input, the decoder and the debug file search. */
struct trace_settings {
	struct input_options input;
	struct decode_options decode;
	struct debug_search search;
	void (*notice)(const char *text, void *context);
	void *context;
	VEC(char *) copies;
};

/* Call trace_settings_free() even if this fails. */
int trace_settings_take(struct trace_settings *settings,
			const struct tracetool_trace_options *options, struct error *err);
void trace_settings_free(struct trace_settings *settings);

struct tracetool_trace_space {
	const struct space *spaces[2]; /* as in struct code */
};

struct tracetool_trace_reader {
	struct trace_settings settings;
	struct input *input;
	const struct trace_view *view;
	void *state;	     /* the view's */
	struct table spaces; /* of struct tracetool_trace_space */
	struct tracetool_trace_item item;
	bool decoded; /* the view has seen an instruction */
	bool ended;
	int result; /* what every call returns once the reader has ended */
	struct error failure;
};

struct trace_view {
	void *(*open)(struct tracetool_trace_reader *reader);
	/* Returns 1 after setting one member of reader->item, 0 at the end, or -1. */
	int (*next)(struct tracetool_trace_reader *reader, struct error *err);
	void (*close)(void *state);
};

extern const struct trace_view branch_view, block_view;

/* Returns the unique handle for this pair of spaces. */
static inline const struct tracetool_trace_space *trace_space(struct tracetool_trace_reader *reader,
							      const struct space *first,
							      const struct space *second)
{
	return table_get(&reader->spaces, &(struct tracetool_trace_space){ { first, second } });
}

/* Returns a single gap with only its reason filled in. */
static inline struct tracetool_trace_gap trace_gap(enum gap_reason reason)
{
	const struct gap_text *text = gap_text(reason);

	return (struct tracetool_trace_gap){ .reason = text->name,
					     .cause = text->cause,
					     .remedy = text->remedy,
					     .count = 1,
					     .source = -1,
					     .cpu = NO_CPU };
}

#endif
