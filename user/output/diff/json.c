// SPDX-License-Identifier: MIT
#include "output/diff/diff.h"

#if HAVE_JANSSON
#include "output/json.h"
#include "output/losses.h"
#include "output/place.h"

static json_t *pair_to_json(const u64 pair[RUNS])
{
	return json_pack("[oo]", json_count(pair[0]), json_count(pair[1]));
}

static json_t *step_to_json(const struct path_step *step)
{
	struct location location = step ? step_location(step) : (struct location){ 0 };

	return step ? place_to_json(&location, false) : json_null();
}

static json_t *divergence_to_json(const struct thread_comparison *thread,
				  const struct divergence *place)
{
	struct location location = divergence_location(place);

	return JSON_EXTEND(
		place_to_json(&location, false),
		{ "tid", json_pack("[oo]", json_id(thread->threads[0]->key.tid),
				   json_id(thread->threads[1]->key.tid)) },
		{ "position", pair_to_json(place->position) },
		{ "next",
		  json_pack("[oo]", step_to_json(place->next[0]), step_to_json(place->next[1])) },
		{ "count", json_count(place->count) },
		{ "instructions", pair_to_json(place->instructions) },
		{ "rejoined", json_boolean(place->rejoined) },
		{ "stack", JSON_ARRAY(frame, &place->stack,
				      place_to_json(&frame->location, frame->returns)) });
}

static json_t *summary_to_json(const struct diff *diff)
{
	const struct results *a = diff->results[0], *b = diff->results[1];
	string_list limits __free(strings) = diff_limits(diff);
	json_t *places = json_array();

	vec_for_each(thread, &diff->threads)
		vec_for_each(place, &thread->shown)
			json_array_append_new(places, divergence_to_json(thread, place));
	return JSON_OBJECT({ "version", json_integer(JSON_FORMAT_VERSION) },
			   { "instructions", pair_to_json((u64[]){ a->functions.instructions,
								   b->functions.instructions }) },
			   { "same_build", json_boolean(!diff->unshared[0]) },
			   { "divergence", json_incref(json_array_get(places, 0)) ?: json_null() },
			   { "divergences", places },
			   { "limits", JSON_ARRAY(limit, &limits, json_text(*limit)) },
			   { "gaps", json_pack("[oo]", losses_to_json(&a->losses),
					       losses_to_json(&b->losses)) });
}

void diff_write_json(FILE *out, const struct diff *diff)
{
	struct json_stream stream = { .out = out };

	json_stream_open(&stream, summary_to_json(diff), "functions");
	vec_for_each(change, &diff->functions)
		json_stream_add(&stream,
				JSON_OBJECT({ "name", json_text(change->name) },
					    { "instructions", pair_to_json(change->instructions) },
					    { "calls", pair_to_json(change->calls) }));
	json_stream_close(&stream);
}
#endif
