// SPDX-License-Identifier: MIT
#include "analysis/losses.h"

#define PAGE_SIZE (4 * KIB)

static void add_place(struct loss *loss, const struct gap *gap)
{
	struct loss_place key = { .image = gap->image }, *place;

	if (!gap->image)
		key.page = gap->address / PAGE_SIZE;
	if (!loss->places.entries.count)
		loss->places = TABLE(struct loss_place, page);
	if (loss->places.entries.count < LOSS_DETAIL_MAX)
		place = table_get(&loss->places, &key);
	else
		place = table_find(&loss->places, &key);
	if (!place)
		return;
	place->lowest = place->count ? min(place->lowest, gap->address) : gap->address;
	place->highest = max(place->highest, gap->address);
	if (gap->address == place->lowest)
		place->lowest_offset = gap->offset;
	if (gap->address == place->highest)
		place->highest_offset = gap->offset;
	place->count++;
}

/* All overflows in a segment report the segment's time span, so count it only once. */
static void add_span(struct loss *loss, const struct gap *gap)
{
	if (gap->reason == GAP_OVERFLOW && gap->time_start == loss->last_start &&
	    gap->time_end == loss->last_end)
		return;
	loss->last_start = gap->time_start;
	loss->last_end = gap->time_end;
	loss->nanoseconds += gap->time_end - gap->time_start;
	if (loss->timed.count < LOSS_DETAIL_MAX)
		vec_push(&loss->timed, *gap);
}

void losses_add(struct losses *losses, const struct gap *gap)
{
	struct loss *loss = &losses->by_reason[gap->reason];

	losses->count++;
	loss->count++;
	loss->bytes += gap->bytes;
	loss->instructions += gap->instructions;
	loss->samples += gap->samples;
	if (gap->has_address)
		add_place(loss, gap);
	if (gap->time_end > gap->time_start)
		add_span(loss, gap);
}

const struct loss_place *loss_worst_place(const struct loss *loss)
{
	const struct loss_place *place, *worst = NULL;

	table_for_each(place, &loss->places)
		if (!worst || place->count > worst->count)
			worst = place;
	return worst;
}

void losses_free(struct losses *losses)
{
	for (int reason = 0; reason < GAP_REASON_COUNT; reason++) {
		table_clear(&losses->by_reason[reason].places);
		vec_free(&losses->by_reason[reason].timed);
	}
}
