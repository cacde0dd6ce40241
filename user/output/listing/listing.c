// SPDX-License-Identifier: MIT
#include "output/listing/listing.h"

#include "base/suggest.h"

struct symbol_match {
	const struct symbol *symbol;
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

static bool symbol_passes(struct trace_output *out, const struct symbol *symbol)
{
	struct symbol_match *match = table_get(&out->matches, &symbol);

	if (!match->checked)
		vec_for_each(name, &out->functions)
			match->passes |= symbol_is_named(symbol, *name);
	match->checked = true;
	return match->passes;
}

bool trace_output_wants(struct trace_output *out, const struct code *code, u64 address)
{
	const struct symbol *symbol = label_of(out, code, address)->symbol;
	bool passes = !out->functions.count || (symbol && symbol_passes(out, symbol));

	out->passed |= passes;
	return passes;
}

static void suggest_function(const struct trace_output *out, const char *name)
{
	struct suggestions near = { .typed = name };
	const struct symbol_match *match;
	char *nearest;

	table_for_each(match, &out->matches)
		if (match->passes && symbol_is_named(match->symbol, name))
			return;
	table_for_each(match, &out->matches)
		suggestions_consider(&near, symbol_name(match->symbol));
	nearest = suggestions_finish(&near);
	if (nearest)
		notify(out->pass->input->options->notice,
		       "%s was not seen to run: did you mean %s?", name, nearest);
	free(nearest);
}

int listing_write(FILE *file, listing_fn *format, struct pass *pass, function_names functions,
		  struct error *err)
{
	struct trace_output *out = xnew(struct trace_output);
	int ret;

	out->pass = pass;
	out->clock = &pass->input->clock;
	out->functions = functions;
	out->matches = TABLE(struct symbol_match, symbol);
	out->narrows = functions.count || selection_narrows(&pass->selection);
	printer_init(&out->printer, file);
	ret = format(out, err) ?: out->decoded;
	printer_flush(&out->printer);
	if (ret > 0 && out->narrows && !out->passed)
		notify(pass->input->options->notice, "nothing in the trace passes the filter");
	vec_for_each(name, &functions)
		suggest_function(out, *name);
	table_clear(&out->matches);
	free(out);
	return ret;
}

int trace_output_run(struct trace_output *out, struct analysis analysis, struct error *err)
{
	int ret;

	out->pass->cancelled = &out->printer.failed;
	pass_add(out->pass, analysis);
	ret = pass_run(out->pass, err);
	out->decoded = pass_saw_ranges(out->pass);
	return ret;
}

static char *put_time(char *at, const struct trace_clock *clock, const struct track *track)
{
	u64 time = trace_time(clock, track->time);

	if (track->time_quality == TIME_INTERPOLATED)
		*at++ = '~';
	if (!clock->known)
		return put_decimal(at, time);
	at = put_decimal(at, time / NS_PER_SECOND);
	*at++ = '.';
	at = put_decimal(at, time % NS_PER_SECOND / DECIMAL_GROUP);
	return put_eight_digits(at, time % DECIMAL_GROUP);
}

static inline char *put_column(char *at, bool known, u64 value)
{
	*at++ = ' ';
	if (known)
		return put_decimal(at, value);
	*at++ = '-';
	return at;
}

char *put_new_track(struct trace_output *out, char *at, const struct track *track)
{
	char *start = at;

	if (track->time_quality == TIME_UNKNOWN) {
		at = put_column(at, false, 0);
	} else {
		*at++ = ' ';
		at = put_time(at, out->clock, track);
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

char *put_label(struct trace_output *out, char *at, const struct code *code, u64 address)
{
	const struct label *label = label_of(out, code, address);

	if (!label->name)
		return stpcpy(at, " " UNKNOWN_NAME);
	*at++ = ' ';
	at = put_text(&out->printer, at, label->name, label->length);
	return put_hex(stpcpy(at, "+0x"), address - label->base);
}
