// SPDX-License-Identifier: MIT
#include "output/counters/bench.h"

#include <math.h>

#include "base/figures.h"
#if HAVE_JANSSON
#include "output/json.h"
#endif

static const char *const mode_names[] = {
	[BENCH_AS_WRITTEN] = "as-written",
	[BENCH_LATENCY] = "latency",
	[BENCH_THROUGHPUT] = "throughput",
};

/* So that a tiny negative difference is not shown as -0.00. */
static double shown(double value)
{
	return fabs(value) < 0.005 ? 0 : value;
}

static void write_title(FILE *out, const struct bench_result *result)
{
	fputs(result->snippet->name, out);
	if (result->mode != BENCH_AS_WRITTEN)
		fprintf(out, " (%s)", mode_names[result->mode]);
}

static void write_row(FILE *out, const struct bench_result *result,
		      const struct measurement *measurement, int event_width)
{
	fprintf(out, "%11.2f %7.2f  %15.2f  %-*s  %-9s %-5s  ", shown(measurement->value),
		measurement->spread, shown(measurement->value / result->instructions), event_width,
		measurement->event->name, measurement->estimated ? "estimated" : "counted",
		measurement->noisy ? "noisy" : "");
	write_title(out, result);
	if (*measurement->unit)
		fprintf(out, ", in %s", measurement->unit);
	putc('\n', out);
}

static void write_method(FILE *out, const struct bench_result *result)
{
	write_title(out, result);
	fprintf(out, ": " COUNT_FORMAT ", %" PRIu64 " times; median of " COUNT_FORMAT,
		COUNT_OF(result->instructions, "instruction"), result->copies,
		COUNT_OF(result->rounds, "round"));
	if (result->switched)
		fprintf(out, "; %" PRIu64 " discarded for a context switch", result->switched);
	if (result->multiplexed)
		fprintf(out, "; %" PRIu64 " discarded for multiplexing", result->multiplexed);
	putc('\n', out);
}

static void write_code(FILE *out, const struct bench_result *result)
{
	fputs("Code of ", out);
	write_title(out, result);
	fprintf(out, ":\n\n%s\n", result->code);
}

void bench_write_text(FILE *out, const struct bench_result *results, size_t count)
{
	const struct bench_result *end = results + count, *result;
	bool estimated = false;
	int width = 0;

	for (result = results; result < end; result++) {
		if (result->code)
			write_code(out, result);
		vec_for_each(measurement, &result->measurements) {
			width = max(width,
				    (int)max(strlen(measurement->event->name), strlen("event")));
			estimated |= measurement->estimated;
		}
	}
	if (!width)
		return;
	fprintf(out, "per snippet  spread  per instruction  %-*s  %-15s  snippet\n", width, "event",
		"");
	for (result = results; result < end; result++) {
		vec_for_each(measurement, &result->measurements)
			write_row(out, result, measurement, width);
	}
	putc('\n', out);
	for (result = results; result < end; result++) {
		if (result->measurements.count)
			write_method(out, result);
	}
	if (estimated)
		fputs("No cycle counter can be used, so cycles are estimated by comparing the time "
		      "with that of a chain of additions.\n",
		      out);
}

#if HAVE_JANSSON
static json_t *measurement_json(const struct bench_result *result,
				const struct measurement *measurement)
{
	const char *unit = measurement->unit;

	return JSON_OBJECT(
		{ "snippet", json_text(result->snippet->name) },
		{ "mode", json_text(mode_names[result->mode]) },
		{ "event", json_text(measurement->event->name) },
		{ "unit", *unit ? json_text(unit) : NULL },
		{ "per_snippet", json_real(measurement->value) },
		{ "per_instruction", json_real(measurement->value / result->instructions) },
		{ "spread", json_real(measurement->spread) },
		{ "estimated", json_boolean(measurement->estimated) },
		{ "noisy", json_boolean(measurement->noisy) });
}

static json_t *snippet_json(const struct bench_result *result)
{
	return JSON_OBJECT({ "snippet", json_text(result->snippet->name) },
			   { "mode", json_text(mode_names[result->mode]) },
			   { "measured", json_boolean(result->measurements.count) },
			   { "instructions", json_count(result->instructions) },
			   { "copies", json_count(result->copies) },
			   { "rounds", json_count(result->rounds) },
			   { "discarded_for_switch", json_count(result->switched) },
			   { "discarded_for_multiplexing", json_count(result->multiplexed) },
			   { "code", result->code ? json_text(result->code) : NULL });
}

void bench_write_json(FILE *out, const struct bench_result *results, size_t count)
{
	json_t *snippets = allocated(json_array());
	struct json_stream stream = { .out = out };

	for (size_t i = 0; i < count; i++)
		json_array_append_new(snippets, snippet_json(&results[i]));
	json_stream_open(&stream,
			 JSON_OBJECT({ "version", json_integer(JSON_FORMAT_VERSION) },
				     { "snippets", snippets }),
			 "measurements");
	for (size_t i = 0; i < count; i++) {
		vec_for_each(measurement, &results[i].measurements)
			json_stream_add(&stream, measurement_json(&results[i], measurement));
	}
	json_stream_close(&stream);
}
#endif
