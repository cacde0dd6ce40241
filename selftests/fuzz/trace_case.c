// SPDX-License-Identifier: MIT
#include "trace_case.h"

#include "input/format.h"

static int trace_input_next(struct input *input, struct input_item *item,
			    struct error *err __maybe_unused)
{
	struct trace_input *trace = container_of(input, struct trace_input, input);

	if (!trace->items_given)
		*item = (struct input_item){ .kind = ITEM_SOURCE, .source = trace->source };
	else
		*item = (struct input_item){ .kind = ITEM_CHUNK,
					     .chunk = { .framing = trace->framing,
							.data = trace->trace.data,
							.size = trace->trace.size,
							.restart = true,
							.tid = NO_TID } };
	return trace->items_given++ < 2;
}

static void ignore(const char *text __maybe_unused)
{
}

struct input *trace_input_rewind(struct trace_input *trace, struct machine *machine)
{
	static const struct input_format format = { .next = trace_input_next };
	static const struct input_options options = { .notice = ignore };

	trace->input = (struct input){
		.format = &format, .options = &options, .path = "trace", .machine = machine
	};
	trace->items_given = 0;
	return &trace->input;
}
