// SPDX-License-Identifier: MIT
#include "analysis/filter.h"

#include <ctype.h>

#include "base/suggest.h"
#include "base/text.h"

struct symbol_match {
	const struct symbol *symbol;
	bool checked, passes;
};

static bool add_span(struct span_list *list, char *text)
{
	char *first = strsep(&text, "-");
	struct number_span span;

	if (!text_to_number(first, &span.first) || !text_to_number(text ?: first, &span.last))
		return false;
	vec_push(&list->spans, span);
	return span.first <= span.last;
}

bool filter_add_numbers(struct filter *filter, struct span_list *list, const char *text)
{
	char *copy = xstrdup(text), *rest = copy;
	bool valid = true;

	while (rest && valid)
		valid = add_span(list, strsep(&rest, ","));
	free(copy);
	filter->narrows = true;
	return valid;
}

void filter_add_function(struct filter *filter, const char *name)
{
	vec_push(&filter->functions, name);
	filter->matches = TABLE(struct symbol_match, symbol);
	filter->narrows = true;
}

/*
 * Parses a decimal fraction and multiplies it by @scale. Leaves *@value alone if there is no digit.
 */
static const char *read_time(const char *text, u64 scale, u64 *value)
{
	char *end;

	if (!isdigit((u8)*text))
		return text;
	if (__builtin_mul_overflow(strtoull(text, &end, 10), scale, value))
		*value = UINT64_MAX - scale;
	if (*end == '.')
		while (isdigit((u8) * ++end))
			*value += (*end - '0') * (scale /= 10);
	return end;
}

static bool read_times(struct filter *filter, const char *text, u64 scale)
{
	filter->first_time = 0;
	filter->last_time = UINT64_MAX;
	text = read_time(text, scale, &filter->first_time);
	return *text == ',' && !*read_time(text + 1, scale, &filter->last_time) &&
	       filter->first_time <= filter->last_time;
}

bool filter_set_time(struct filter *filter, const char *text)
{
	filter->time = text;
	filter->narrows = true;
	return read_times(filter, text, 1);
}

static bool in_list(const struct span_list *list, s32 number)
{
	vec_for_each(span, &list->spans)
		if (number >= 0 && (u64)number >= span->first && (u64)number <= span->last)
			return true;
	return !list->spans.count;
}

bool filter_passes_track(struct filter *filter, const struct track *track,
			 const struct trace_clock *clock)
{
	u64 time = trace_time(clock, track->time);

	if (filter->time && clock->known && !filter->in_seconds) {
		read_times(filter, filter->time, NS_PER_SECOND);
		filter->in_seconds = true;
	}
	if (filter->time && (track->time_quality == TIME_UNKNOWN || time < filter->first_time ||
			     time > filter->last_time))
		return false;
	return in_list(&filter->cpus, track->source->cpu) &&
	       in_list(&filter->tids, track->runner.tid);
}

bool filter_passes_label(struct filter *filter, const struct label *label)
{
	struct symbol_match *match;

	if (!filter->functions.count || !label->symbol)
		return !filter->functions.count;
	match = table_get(&filter->matches, &label->symbol);
	if (!match->checked)
		vec_for_each(name, &filter->functions)
			match->passes |= symbol_is_named(label->symbol, *name);
	match->checked = true;
	return match->passes;
}

char *filter_suggest(const struct filter *filter, const char *name)
{
	struct suggestions near = { .typed = name };
	const struct symbol_match *match;

	table_for_each(match, &filter->matches)
		if (match->passes && symbol_is_named(match->symbol, name))
			return NULL;
	table_for_each(match, &filter->matches)
		suggestions_consider(&near, symbol_name(match->symbol));
	return suggestions_finish(&near);
}

void filter_free(struct filter *filter)
{
	vec_free(&filter->cpus.spans);
	vec_free(&filter->tids.spans);
	vec_free(&filter->functions);
	table_clear(&filter->matches);
}
