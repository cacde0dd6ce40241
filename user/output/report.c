// SPDX-License-Identifier: MIT
#include "output/report.h"

#include "output/figures.h"
#include "output/losses.h"

/* A longer name pushes its own row out, and not all of them. */
#define IMAGE_WIDTH_MAX 32

struct widths {
	int instructions, calls, image;
};

static const char *image_column(const struct function *function)
{
	return basename(function->binary->image->name);
}

static struct widths measure(const struct functions *functions)
{
	struct widths widths = { strlen("Instructions"), strlen("Calls"), strlen("Image") };

	vec_for_each(function, &functions->list) {
		int image = strnlen(image_column(function), IMAGE_WIDTH_MAX);

		widths.instructions =
			max(widths.instructions, digit_count(function->instructions, 10));
		widths.calls = max(widths.calls, digit_count(function->calls, 10));
		widths.image = max(widths.image, image);
	}
	return widths;
}

static void write_functions(FILE *out, const struct functions *functions)
{
	struct widths widths = measure(functions);

	fprintf(out, "\n  Share  %*s  %*s  %-*s  Function\n", widths.instructions, "Instructions",
		widths.calls, "Calls", widths.image, "Image");
	vec_for_each(function, &functions->list)
		fprintf(out, "%6.2f%%  %*" PRIu64 "  %*" PRIu64 "  %-*s  %s\n",
			percent(function->instructions, functions->instructions),
			widths.instructions, function->instructions, widths.calls, function->calls,
			widths.image, image_column(function), function_name(function));
}

static void write_summary(FILE *out, const struct report *report)
{
	fprintf(out, COUNT_FORMAT, COUNT_OF(report->functions->instructions, "instruction"));
	if (report->cycles)
		fprintf(out, " and " COUNT_FORMAT, COUNT_OF(report->cycles, "cycle"));
	fprintf(out, " in " COUNT_FORMAT, COUNT_OF(report->functions->list.count, "function"));
	if (report->losses->count)
		fprintf(out, "; " COUNT_FORMAT ", listed at the end\n",
			COUNT_OF(report->losses->count, "gap"));
	else
		fputs("; no gaps\n", out);
}

void report_write_text(FILE *out, const struct report *report)
{
	write_summary(out, report);
	if (report->functions->list.count)
		write_functions(out, report->functions);
	if (report->losses->count) {
		fputs("\nGaps: what ran in these is not counted above.\n", out);
		losses_write_text(out, report->losses);
	}
}

#if HAVE_JANSSON
#include "output/json.h"

static json_t *function_to_json(const struct function *function)
{
	return JSON_OBJECT({ "name", json_text(function_name(function)) },
			   { "instructions", json_count(function->instructions) },
			   { "calls", json_count(function->calls) },
			   { "image", json_text(function->binary->image->name) },
			   { "address", json_address(function->address) },
			   { "inferred", json_boolean(!function->symbol) });
}

void report_write_json(FILE *out, const struct report *report)
{
	struct json_stream stream = { .out = out };
	json_t *members =
		JSON_OBJECT({ "version", json_integer(JSON_FORMAT_VERSION) },
			    { "instructions", json_count(report->functions->instructions) },
			    { "cycles", report->cycles ? json_count(report->cycles) : NULL },
			    { "backend", report->backend ? json_text(report->backend) : NULL },
			    { "gaps", losses_to_json(report->losses) });

	json_stream_open(&stream, members, "functions");
	vec_for_each(function, &report->functions->list)
		json_stream_add(&stream, function_to_json(function));
	json_stream_close(&stream);
}
#endif
