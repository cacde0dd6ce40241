// SPDX-License-Identifier: MIT
#include "analysis/selection.h"

#include <ctype.h>

#include "base/text.h"

static bool add_span(span_list *list, char *text)
{
	char *first = strsep(&text, "-");
	struct number_span span;

	if (!text_to_number(first, &span.first) || !text_to_number(text ?: first, &span.last))
		return false;
	vec_push(list, span);
	return span.first <= span.last;
}

bool span_list_add(span_list *list, const char *text)
{
	char *copy = xstrdup(text), *rest = copy;
	bool valid = true;

	while (rest && valid)
		valid = add_span(list, strsep(&rest, ","));
	free(copy);
	return valid;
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

static bool read_times(struct number_span *span, const char *text, u64 scale)
{
	*span = (struct number_span){ 0, UINT64_MAX };
	text = read_time(text, scale, &span->first);
	return *text == ',' && !*read_time(text + 1, scale, &span->last) &&
	       span->first <= span->last;
}

bool selection_set_time(struct selection *selection, const char *text)
{
	selection->time = text;
	read_times(&selection->nanoseconds, text, NS_PER_SECOND);
	return read_times(&selection->ticks, text, 1);
}

void selection_free(struct selection *selection)
{
	vec_free(&selection->cpus);
	vec_free(&selection->tids);
}

static bool in_span(const struct number_span *span, u64 number)
{
	return number >= span->first && number <= span->last;
}

static bool in_list(const span_list *list, s32 number)
{
	vec_for_each(span, list)
		if (number >= 0 && in_span(span, number))
			return true;
	return !list->count;
}

/* @time is in nanoseconds, or zero if it is not known. */
static bool has_moment(const struct selection *selection, u64 time, s32 cpu, s32 tid)
{
	return (!selection->time || (time && in_span(&selection->nanoseconds, time))) &&
	       in_list(&selection->cpus, cpu) && in_list(&selection->tids, tid);
}

bool selection_has_track(const struct selection *selection, const struct track *track,
			 const struct trace_clock *clock)
{
	const struct number_span *times =
		clock->known ? &selection->nanoseconds : &selection->ticks;

	if (selection->time && (track->time_quality == TIME_UNKNOWN ||
				!in_span(times, trace_time(clock, track->time))))
		return false;
	return in_list(&selection->cpus, track->source->cpu) &&
	       in_list(&selection->tids, track->runner.tid);
}

bool selection_has_event(const struct selection *selection, const struct event *event,
			 const struct trace_clock *clock)
{
	if (event->kind == EVENT_SAMPLE)
		return has_moment(selection, event->sample->time, event->sample->cpu,
				  event->sample->tid);
	if (event->kind == EVENT_SWITCH)
		return has_moment(selection, event->context_switch->time,
				  event->context_switch->cpu, event->context_switch->tid);
	return !event->track || selection_has_track(selection, event->track, clock);
}
