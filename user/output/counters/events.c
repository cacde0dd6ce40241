// SPDX-License-Identifier: MIT
#include "output/counters/events.h"

#include "counters/freebsd.h"

#define ENCODING_SIZE 128

/* Indexed by the bit numbers of TRACETOOL_PMC_CAP_*. */
static const char *const capabilities[] = {
	"system", "process", "sampling", "user-kernel", "threshold", "edge", "invert",
};

/* Nehalem's and Westmere's event select register, by the names of Linux's fields. */
static const struct {
	const char *name;
	u8 high, low;
} select_fields[] = {
	{ "edge", 18, 18 },
	{ "any", 21, 21 },
	{ "inv", 23, 23 },
	{ "cmask", 31, 24 },
};

static bool has_select(const struct tracetool_pmc_class *class,
		       const struct tracetool_pmc_name *event)
{
	return freebsd_knows(class->name) && !(event->flags & TRACETOOL_PMC_INCOMPLETE);
}

/* Formats the encoding as the terms of PMU/TERMS/. */
static const char *encoding_of(char text[ENCODING_SIZE], const struct tracetool_pmc_class *class,
			       const struct tracetool_pmc_name *event)
{
	char *end = text;

	if (event->flags & TRACETOOL_PMC_INCOMPLETE)
		return NULL;
	if (has_select(class, event))
		end += sprintf(end, "event=0x%02" PRIx64 ",umask=0x%02" PRIx64,
			       bits(event->config, 7, 0), bits(event->config, 15, 8));
	else
		end += sprintf(end, "config=0x%" PRIx64, event->config);
	for (size_t i = 0; has_select(class, event) && i < ARRAY_SIZE(select_fields); i++) {
		u64 value = bits(event->config, select_fields[i].high, select_fields[i].low);

		if (value)
			end += sprintf(end, ",%s=%" PRIu64, select_fields[i].name, value);
	}
	if (event->config1)
		sprintf(end, ",config1=0x%" PRIx64, event->config1);
	return text;
}

static void print_class(FILE *out, const struct tracetool_pmc_class *class)
{
	const char *separator = " [";

	fprintf(out, "%s: %s", class->name, class->description);
	if (class->counters)
		fprintf(out, ", with %u counters", class->counters);
	for (size_t i = 0; i < ARRAY_SIZE(capabilities); i++) {
		if (class->capabilities & BIT(i)) {
			fprintf(out, "%s%s", separator, capabilities[i]);
			separator = ", ";
		}
	}
	fputs(class->capabilities ? "]\n" : "\n", out);
}

static void print_events(FILE *out, const struct listed_class *listed)
{
	char text[ENCODING_SIZE];
	int width = 0;

	vec_for_each(event, &listed->events)
		width = max(width, (int)strlen(event->name));
	vec_for_each(event, &listed->events)
		fprintf(out, "  %-*s  %-21s  %s\n", width, event->name,
			encoding_of(text, listed->class, event) ?: "(incomplete)",
			event->description);
}

void events_write_text(FILE *out, const struct event_listing *listing)
{
	vec_for_each(listed, &listing->classes) {
		if (listed != listing->classes.at)
			fputc('\n', out);
		print_class(out, listed->class);
		print_events(out, listed);
	}
}

#if HAVE_JANSSON
#include "output/json.h"

static json_t *class_json(const struct tracetool_pmc_class *class)
{
	json_t *names = json_array();

	for (size_t i = 0; i < ARRAY_SIZE(capabilities); i++)
		if (class->capabilities & BIT(i))
			json_array_append_new(names, json_text(capabilities[i]));
	return JSON_OBJECT({ "name", json_text(class->name) },
			   { "description", json_text(class->description) },
			   { "capabilities", names },
			   { "counters", class->counters ? json_count(class->counters) : NULL });
}

static json_t *event_json(const struct tracetool_pmc_class *class,
			  const struct tracetool_pmc_name *event)
{
	char text[ENCODING_SIZE];
	const char *encoding = encoding_of(text, class, event);
	bool select = has_select(class, event);

	return JSON_OBJECT({ "name", json_text(event->name) }, { "pmu", json_text(class->name) },
			   { "encoding", json_text(encoding) },
			   { "config", encoding ? json_address(event->config) : NULL },
			   { "event", select ? json_address(bits(event->config, 7, 0)) : NULL },
			   { "umask", select ? json_address(bits(event->config, 15, 8)) : NULL },
			   { "description", json_text(event->description) });
}

void events_write_json(FILE *out, const struct event_listing *listing)
{
	struct json_stream stream = { .out = out };
	json_t *classes = JSON_ARRAY(listed, &listing->classes, class_json(listed->class));

	json_stream_open(
		&stream,
		JSON_OBJECT({ "version", json_integer(JSON_FORMAT_VERSION) }, { "pmus", classes }),
		"events");
	vec_for_each(listed, &listing->classes)
		vec_for_each(event, &listed->events)
			json_stream_add(&stream, event_json(listed->class, event));
	json_stream_close(&stream);
}
#endif
