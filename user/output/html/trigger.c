// SPDX-License-Identifier: MIT
/* Why a flight recording was saved: the report's JSON, with what the page needs for its links. */
#include "base/types.h"

#if HAVE_JANSSON
#include "output/html/data.h"
#include "output/report/report.h"

/* The code of this many of the innermost frames is listed, however little of it ran. */
#define PINNED_FRAMES 16

bool page_stack_is_in(const struct page_data *data, const struct image *image, u64 start, u64 end)
{
	const struct crash *crash = page_crash(data);

	for (size_t i = 0; crash && i < min(crash->frames.count, PINNED_FRAMES); i++) {
		const struct crash_frame *frame = &crash->frames.at[i];

		if (frame->place.image == image &&
		    frame->place.offset - frame->returns - start < end - start)
			return true;
	}
	return false;
}

static void link_place(const struct page_data *data, json_t *object, const struct location *place,
		       bool returns)
{
	if (place->image)
		JSON_EXTEND(object, { "text", json_take_text(location_text(place)) },
			    { "index", json_integer(page_number_at(data, place->image,
								   place->offset - returns)) },
			    { "returns", returns ? json_true() : NULL });
}

static void link_branches(const struct page_data *data, json_t *array,
			  const struct crash_branch *branches, bool from_return)
{
	for (size_t i = 0; i < json_array_size(array); i++) {
		json_t *branch = json_array_get(array, i);

		link_place(data, json_object_get(branch, "from"), &branches[i].from, from_return);
		link_place(data, json_object_get(branch, "to"), &branches[i].to, false);
	}
}

static void link_slow_call(const struct page_data *data, json_t *trigger,
			   const struct breakdown *slow)
{
	for (size_t i = 0; i < slow->rows.count; i++)
		JSON_EXTEND(json_array_get(json_object_get(trigger, "tree"), i),
			    { "index",
			      json_integer(page_number(data, slow->rows.at[i].function->whole)) });
	JSON_EXTEND(trigger, { "start", json_count(slow->start - data->origin) },
		    { "abridged", json_boolean(slow->abridged) });
}

json_t *page_trigger(const struct page_data *data)
{
	const struct crash *crash = page_crash(data);
	const struct breakdown *slow;
	json_t *trigger;

	if (!crash)
		return NULL;
	slow = crash_slow_call(crash);
	trigger = crash_to_json(crash, slow);
	for (size_t i = 0; i < json_array_size(json_object_get(trigger, "stack")); i++)
		link_place(data, json_array_get(json_object_get(trigger, "stack"), i),
			   &crash->frames.at[i].place, crash->frames.at[i].returns);
	link_branches(data, json_object_get(trigger, "branches"), crash->branches.at, false);
	link_branches(data, json_object_get(trigger, "calls"), crash->calls.at, true);
	if (slow)
		link_slow_call(data, trigger, slow);
	if (crash->stack)
		JSON_EXTEND(trigger, { "lane", json_count(crash->stack->index) },
			    { "last", page_last_calls(data, crash->stack) },
			    { "switched", json_boolean(crash->switched) });
	return trigger;
}
#endif
