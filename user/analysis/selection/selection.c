// SPDX-License-Identifier: MIT
#include "analysis/selection/selection.h"

#include <ctype.h>

#include "base/choice.h"
#include "base/text.h"

/* No recording lasts for this many seconds. */
#define SECONDS_MAX 1000000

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

bool span_list_has(const span_list *list, s32 number)
{
	vec_for_each(span, list)
		if (number >= 0 && number_span_has(*span, number))
			return true;
	return !list->count;
}

/* This keeps every digit, which a double would not. */
static u64 scale_decimal(const char *text, u64 scale)
{
	char *end;
	u64 value;

	if (__builtin_mul_overflow(strtoull(text, &end, 10), scale, &value) ||
	    value > UINT64_MAX - scale)
		return UINT64_MAX;
	if (*end == '.')
		while (isdigit((u8) * ++end))
			value += (*end - '0') * (scale /= 10);
	return value;
}

bool typed_time_parse(struct typed_time *time, const char *text)
{
	static const struct {
		const char *name;
		u64 scale;
	} units[] = { { "", NS_PER_SECOND }, { "s", NS_PER_SECOND }, { "ms", NS_PER_MS },
		      { "us", 1000 },	     { "µs", 1000 },	     { "ns", 1 } };
	const char *number = text + (*text == '~'), *end = number + strspn(number, "0123456789");
	int unit;

	*time = (struct typed_time){ .given = *text, .is_count = !*end };
	if (end == number)
		return !*text;
	if (*end == '.')
		end += 1 + strspn(end + 1, "0123456789");
	unit = choice_find(CHOICES(units), end + (*end == ' '));
	if (unit < 0)
		return false;
	time->count = scale_decimal(number, 1);
	time->nanoseconds = scale_decimal(number, units[unit].scale);
	return true;
}

bool selection_set_time(struct selection *selection, const char *text)
{
	char *start __free(memory) = xstrdup(text), *stop = strchr(start, ',');
	const struct typed_time *from = &selection->start, *to = &selection->stop;

	selection->time = text;
	if (!stop)
		return false;
	*stop++ = '\0';
	if (!typed_time_parse(&selection->start, start) ||
	    !typed_time_parse(&selection->stop, stop))
		return false;
	if (!to->given || from->is_count != to->is_count)
		return true;
	return from->is_count ? from->count <= to->count : from->nanoseconds <= to->nanoseconds;
}

struct number_span selection_counts(const struct selection *selection)
{
	const struct typed_time *start = &selection->start, *stop = &selection->stop;

	if (!start->is_count || !stop->is_count)
		return (struct number_span){ 1, 0 };
	return (struct number_span){ start->count, stop->given ? stop->count : UINT64_MAX };
}

/* JSON gives times as a count of nanoseconds, which is far too large to be meant as seconds. */
static u64 nanoseconds_of(const struct typed_time *time, u64 seen)
{
	return time->is_count && time->count > seen / NS_PER_SECOND + SECONDS_MAX ?
		       time->count :
		       time->nanoseconds;
}

struct number_span selection_nanoseconds(const struct selection *selection, u64 seen)
{
	return (struct number_span){ nanoseconds_of(&selection->start, seen),
				     selection->stop.given ?
					     nanoseconds_of(&selection->stop, seen) :
					     UINT64_MAX };
}

/* Any other # is a part of the name, as in C++'s {lambda()#1}. */
bool selection_set_within(struct selection *selection, const char *text)
{
	struct call_choice *within = &selection->within;
	const char *mark = strrchr(text, '#'), *which = mark ? mark + 1 : "";

	free(within->function);
	*within = (struct call_choice){ 0 };
	if (!strcmp(which, "last"))
		within->which = CALL_LAST;
	else if (!strcmp(which, "slowest"))
		within->which = CALL_SLOWEST;
	else if (text_to_number(which, &within->number))
		within->which = CALL_NUMBERED;
	within->function =
		allocated(strndup(text, within->which ? (size_t)(mark - text) : SIZE_MAX));
	return *within->function && (within->which != CALL_NUMBERED || within->number);
}

void selection_free(struct selection *selection)
{
	vec_free(&selection->cpus);
	vec_free(&selection->pids);
	vec_free(&selection->tids);
	free(selection->within.function);
}
