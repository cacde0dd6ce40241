// SPDX-License-Identifier: MIT
#include "output/losses.h"

#include "analysis/location.h"
#include "base/figures.h"

/* The text shows this many locations and time spans per reason. JSON has all that were kept. */
#define SHOWN_MAX 10

static int place_order(const void *left, const void *right)
{
	const struct loss_place *a = left, *b = right;

	if (a->count != b->count)
		return compare(b->count, a->count);
	return compare(a->lowest, b->lowest) ?: compare(a->highest, b->highest);
}

typedef VEC(struct loss_place) loss_places;

/* Returns a copy, most frequent first. */
static loss_places sorted_places(const struct loss *loss)
{
	loss_places places = { 0 };
	const struct loss_place *place;

	table_for_each(place, &loss->places)
		vec_push(&places, *place);
	vec_sort(&places, place_order);
	return places;
}

static void write_address(FILE *out, const struct loss_place *place, u64 address, u64 offset)
{
	struct location location = image_locate(place->image, offset, address);

	fprintf(out, "0x%" PRIx64, address);
	if (location.symbol) {
		struct location_name name = location_name(&location);

		fprintf(out, " <%s+0x%" PRIx64 ">", name.text, name.distance);
	}
}

static void write_place(FILE *out, const struct loss_place *place, int width)
{
	fprintf(out, "    %*" PRIu64 " %s ", width, place->count,
		place->lowest == place->highest ? "at" : "in");
	write_address(out, place, place->lowest, place->lowest_offset);
	if (place->lowest != place->highest) {
		fputs(" .. ", out);
		write_address(out, place, place->highest, place->highest_offset);
	}
	fprintf(out, "  %s\n", place->image ? place->image->name : "(no image)");
}

static void write_places(FILE *out, const struct loss *loss)
{
	loss_places places = sorted_places(loss);
	size_t count = places.count;

	if (count)
		fputs("  Where decoding stopped, and how often:\n", out);
	for (size_t i = 0; i < min(count, SHOWN_MAX); i++)
		write_place(out, &places.at[i], digit_count(places.at->count, 10));
	if (count > SHOWN_MAX)
		fprintf(out, "    and " COUNT_FORMAT ", which --json lists\n",
			COUNT_OF(count - SHOWN_MAX, "more place"));
	vec_free(&places);
}

static void write_times(FILE *out, const struct loss *loss)
{
	if (loss->timed.count)
		fputs("  When:\n", out);
	for (size_t i = 0; i < min(loss->timed.count, SHOWN_MAX); i++) {
		const struct gap *gap = &loss->timed.at[i];

		fprintf(out, "    from " SECONDS_FORMAT " s to " SECONDS_FORMAT " s",
			SECONDS_OF(gap->time_start), SECONDS_OF(gap->time_end));
		if (gap->cpu != NO_CPU)
			fprintf(out, " on CPU %d", gap->cpu);
		fputc('\n', out);
	}
	if (loss->timed.count > SHOWN_MAX)
		fprintf(out, "    and " COUNT_FORMAT ", which --json lists\n",
			COUNT_OF(loss->timed.count - SHOWN_MAX, "more time span"));
}

static void write_loss(FILE *out, const struct gap_text *text, const struct loss *loss)
{
	fprintf(out, "\n%s: " COUNT_FORMAT, text->name, COUNT_OF(loss->count, "gap"));
	if (loss->bytes)
		fprintf(out, ", " COUNT_FORMAT " of trace", COUNT_OF(loss->bytes, "byte"));
	if (loss->instructions)
		fprintf(out, ", " COUNT_FORMAT, COUNT_OF(loss->instructions, "instruction"));
	if (loss->samples)
		fprintf(out, ", " COUNT_FORMAT, COUNT_OF(loss->samples, "sample"));
	if (loss->nanoseconds)
		fprintf(out, ", " SECONDS_FORMAT " s", SECONDS_OF(loss->nanoseconds));
	fprintf(out, "\n  Cause:  %s\n  Remedy: %s\n", text->cause, text->remedy);
	write_places(out, loss);
	write_times(out, loss);
}

void losses_write_text(FILE *out, const struct losses *losses)
{
	for (int reason = 0; reason < GAP_REASON_COUNT; reason++)
		if (losses->by_reason[reason].count)
			write_loss(out, gap_text(reason), &losses->by_reason[reason]);
}

#if HAVE_JANSSON
#include "output/json.h"

static const char *symbol_at(const struct loss_place *place, u64 offset)
{
	const struct symbol *symbol = image_locate(place->image, offset, 0).symbol;

	return symbol ? symbol_name(symbol) : NULL;
}

static json_t *places_to_json(const struct loss *loss)
{
	loss_places places = sorted_places(loss);
	json_t *array = JSON_ARRAY(
		place, &places,
		JSON_OBJECT(
			{ "count", json_count(place->count) },
			{ "image", json_text(place->image ? place->image->name : NULL) },
			{ "lowest", json_address(place->lowest) },
			{ "lowest_symbol", json_text(symbol_at(place, place->lowest_offset)) },
			{ "highest", json_address(place->highest) },
			{ "highest_symbol", json_text(symbol_at(place, place->highest_offset)) }));

	vec_free(&places);
	return array;
}

static json_t *times_to_json(const struct loss *loss)
{
	return JSON_ARRAY(gap, &loss->timed,
			  JSON_OBJECT({ "start_ns", json_count(gap->time_start) },
				      { "end_ns", json_count(gap->time_end) },
				      { "cpu", json_id(gap->cpu) }));
}

/* A sum of zero means that no gap's size is known. */
static json_t *sum_to_json(u64 sum)
{
	return sum ? json_count(sum) : json_null();
}

static json_t *loss_to_json(const struct gap_text *text, const struct loss *loss)
{
	return JSON_OBJECT(
		{ "reason", json_text(text->name) }, { "count", json_count(loss->count) },
		{ "bytes", sum_to_json(loss->bytes) },
		{ "instructions", sum_to_json(loss->instructions) },
		{ "samples", sum_to_json(loss->samples) },
		{ "duration_ns", sum_to_json(loss->nanoseconds) },
		{ "cause", json_text(text->cause) }, { "remedy", json_text(text->remedy) },
		{ "places", places_to_json(loss) }, { "times", times_to_json(loss) });
}

json_t *losses_to_json(const struct losses *losses)
{
	json_t *array = json_array();

	for (int reason = 0; reason < GAP_REASON_COUNT; reason++)
		if (losses->by_reason[reason].count)
			json_array_append_new(
				array, loss_to_json(gap_text(reason), &losses->by_reason[reason]));
	return array;
}
#endif
