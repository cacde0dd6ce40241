// SPDX-License-Identifier: MIT
#include "output/listing/listing.h"

#include "base/suggest.h"
#include "output/listing/tail.h"

struct function_match {
	const struct image *image;
	u64 start;
	const struct symbol *symbol;
	u64 runtime;
	bool checked, passes;
};

static void label_fill(struct label *label, const struct code *code, u64 address)
{
	struct location location;
	struct location_name name;

	/* Start at @address, since lower addresses of the function may be in another mapping. */
	*label =
		(struct label){ { code->spaces[0], code->spaces[1] }, address, .end = address + 1 };
	location = code_locate(code, address, &label->end);
	if (!location.image)
		return;
	name = location_name(&location);
	label->image = location.image;
	label->bias = address - location.offset;
	label->symbol = location.symbol;
	label->name = name.text;
	label->length = strlen(name.text);
	label->base = address - name.distance;
}

/* The result is valid until the next call. */
static inline const struct label *label_of(struct trace_output *out, const struct code *code,
					   u64 address)
{
	struct label *label = &out->labels[bits(address, LABEL_BITS + 5, 6)];

	if (unlikely(address - label->start >= label->end - label->start ||
		     label->spaces[0] != code->spaces[0] || label->spaces[1] != code->spaces[1]))
		label_fill(label, code, address);
	return label;
}

static bool has_name(const struct trace_output *out, const struct function_match *match,
		     const char *name)
{
	const struct stack_function function = { match->image, match->start, match->symbol,
						 .runtime = match->runtime };

	return stack_function_matches(&out->results->stacks.calls.stack_functions, &function, name);
}

bool trace_output_wants_function(struct trace_output *out, const struct location *start)
{
	struct function_match *match;

	if (!out->options->functions.count)
		return true;
	match = table_get(&out->matches, &(struct function_match){ .image = start->image,
								   .start = start->offset });
	if (!match->checked) {
		*match = (struct function_match){ start->image, start->offset, start->symbol,
						  start->address, .checked = true };
		vec_for_each(name, &out->options->functions)
			match->passes |= has_name(out, match, *name);
	}
	return match->passes;
}

/* Code with no symbol cannot be chosen here, since its functions have no known ends. */
static bool wants_label(struct trace_output *out, const struct label *label)
{
	const struct symbol *symbol = label->symbol;

	if (!out->options->functions.count || !symbol)
		return !out->options->functions.count;
	return trace_output_wants_function(out, &(struct location){ symbol->start + label->bias,
								    label->image, symbol->start,
								    symbol });
}

bool trace_output_wants(struct trace_output *out, const struct code *code, u64 address)
{
	const struct label *label = label_of(out, code, address);
	bool passes = wants_label(out, label) &&
		      (!out->options->line.file ||
		       line_filter_find(&out->lines, label->image, address - label->bias)->passes);

	out->passed |= passes;
	return passes;
}

static void suggest_function(const struct trace_output *out, const char *name)
{
	struct suggestions near = { .typed = name };
	const struct function_match *match;
	char *nearest;

	table_for_each(match, &out->matches)
		if (match->passes && has_name(out, match, name))
			return;
	if (strstr(name, "0x")) {
		notify(out->pass->input->options->notice,
		       "no function was seen to run at %s; if its code has no symbol, use --within",
		       name);
		return;
	}
	table_for_each(match, &out->matches)
		if (match->symbol)
			suggestions_consider(&near, symbol_name(match->symbol));
	nearest = suggestions_finish(&near);
	if (nearest)
		notify(out->pass->input->options->notice,
		       "%s was not seen to run: did you mean %s?", name, nearest);
	free(nearest);
}

static int check_filters(const struct trace_output *out, struct error *err)
{
	bool narrowed = out->options->functions.count || out->options->depth_max != UINT64_MAX ||
			selection_narrows(&out->pass->selection);

	if (!out->narrows || out->passed)
		return 0;
	if (line_filter_check(&out->lines, narrowed, err))
		return -1;
	notify(out->pass->input->options->notice, "nothing in the trace passes the filter");
	return 0;
}

int listing_write(FILE *file, listing_fn *format, struct results *results,
		  const struct listing_options *options, struct error *err)
{
	struct trace_output *out = xnew(struct trace_output);
	FILE *tail = options->last ? tail_open(file, options->last) : NULL;
	int ret;

	out->options = options;
	out->results = results;
	out->pass = &results->pass;
	out->clock = &out->pass->input->clock;
	out->matches = TABLE(struct function_match, start);
	out->narrows = options->functions.count || options->line.file ||
		       selection_narrows(&out->pass->selection);
	line_filter_init(&out->lines, options->line);
	printer_init(&out->printer, tail ?: file);
	ret = format(out, err) ?: out->decoded;
	printer_flush(&out->printer);
	if (tail)
		fclose(tail);
	if (ret > 0 && !out->printer.failed)
		ret = check_filters(out, err) ?: 1;
	vec_for_each(name, &options->functions)
		suggest_function(out, *name);
	line_filter_free(&out->lines);
	table_clear(&out->matches);
	free(out);
	return ret;
}

int trace_output_run(struct trace_output *out, struct analysis analysis, struct error *err)
{
	struct pass *pass = out->pass;
	int ret;

	/* Each line needs the stack as it is at that range. */
	if (out->options->stacks) {
		analysis.events &= ~BIT(EVENT_RUN);
		analysis.order = 1;
		stacks_keep_only_frames(pass->stacks);
		pass->follows_stacks = true;
	}
	pass->cancelled = &out->printer.failed;
	pass_add(pass, analysis);
	ret = pass_run(pass, err);
	out->decoded = pass_saw_ranges(pass);
	return ret;
}

char *put_time(char *at, u64 time, bool in_seconds)
{
	if (!in_seconds)
		return put_decimal(at, time);
	at = put_decimal(at, time / NS_PER_SECOND);
	*at++ = '.';
	at = put_decimal(at, time % NS_PER_SECOND / DECIMAL_GROUP);
	return put_eight_digits(at, time % DECIMAL_GROUP);
}

char *put_source_line(struct trace_output *out, char *at, const struct source_line *line)
{
	if (!line)
		return at;
	at = put_text(&out->printer, stpcpy(at, " ("), basename(line->file),
		      strlen(basename(line->file)));
	return stpcpy(put_decimal(stpcpy(at, ":"), line->number), ")");
}

char *put_new_track(struct trace_output *out, char *at, const struct track *track)
{
	char *start = at;

	if (track->time_quality == TIME_UNKNOWN) {
		at = put_column(at, false, 0);
	} else {
		*at++ = ' ';
		if (track->time_quality == TIME_INTERPOLATED)
			*at++ = '~';
		at = put_time(at, trace_time(out->clock, track->time), out->clock->known);
	}
	at = put_column(at, track->cycles, track->cycles);
	at = put_column(at, track->source->cpu != NO_CPU, track->source->cpu);
	at = put_column(at, track->runner.tid != NO_TID, (u32)track->runner.tid);
	if (track->time_quality == TIME_UNKNOWN) {
		out->columns = (struct track_text){ track->source, track->cycles, track->runner.tid,
						    at - start, "" };
		memcpy(out->columns.text, start, at - start);
	}
	return at;
}

static inline char *put_distance(struct trace_output *out, char *at, const struct label *label,
				 u64 address)
{
	if (!label->name)
		return stpcpy(at, " " UNKNOWN_NAME);
	*at++ = ' ';
	at = put_text(&out->printer, at, label->name, label->length);
	return put_hex(stpcpy(at, "+0x"), address - label->base);
}

char *put_label(struct trace_output *out, char *at, const struct code *code, u64 address)
{
	return put_distance(out, at, label_of(out, code, address), address);
}

char *put_stack(struct trace_output *out, char *at, const struct track *track)
{
	const struct stack_thread *thread = stacks_running(out->pass->stacks, track);

	for (size_t i = thread ? thread->frames.count : 0; i > 1; i--) {
		const struct frame *callee = &thread->frames.at[i - 1];
		u64 site = frame_call_site(callee);
		const struct label *label = label_of(out, &track->runner.code, site);

		at = put_distance(out, put_text(&out->printer, at, " <-", strlen(" <-")), label,
				  callee[-1].resume);
		at = put_source_line(
			out, at,
			line_filter_find(&out->lines, label->image, site - label->bias)->line);
	}
	return at;
}
