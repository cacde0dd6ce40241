// SPDX-License-Identifier: MIT
#include "analysis/profile/samples.h"

#include <strings.h>

#include "analysis/location.h"
#include "analysis/profile/operation_tally.h"
#include "image/symbols.h"

struct sampled_image {
	const struct image *image;
	struct gap gap; /* counts the samples that have no name because the image is missing */
};

static const struct mapping *unknown_mapping(struct samples *samples, bool kernel)
{
	struct mapping *mapping = kernel ? &samples->unknown_kernel : &samples->unknown;

	if (!mapping->image) {
		mapping->end = UINT64_MAX;
		mapping->image = machine_new_image(samples->input->machine,
						   kernel ? "[kernel]" : UNKNOWN_NAME);
	}
	return mapping;
}

/* A chain that starts in the kernel continues in user space, the lower half. */
static const struct mapping *mapping_of(struct samples *samples, const struct sample *sample,
					u64 address)
{
	bool kernel = sample->kernel && !((address ^ sample->address) & BIT(63));
	const struct mapping *mapping = thread_view_find(&sample->view, address);

	return mapping ?: unknown_mapping(samples, kernel);
}

static struct sample_frame *frame_get(struct samples *samples, const struct sample *sample,
				      const struct sample_frame *caller, u64 address)
{
	struct sample_frame key = {
		.caller = caller,
		.thread = samples->keep_chains ? sample->view.thread : NULL,
		.mapping = mapping_of(samples, sample, address),
		.address = address,
		.event = sample->event,
	};

	return table_get(&samples->tree, &key);
}

/* Gives the frame of the sample's innermost caller, or NULL. */
static const struct sample_frame *add_callers(struct samples *samples, const struct sample *sample)
{
	const call_chain *chain =
		leaf_callers_correct(&samples->leaf_callers, samples->input, sample);
	const struct sample_frame *caller = NULL;

	for (size_t i = chain->count; i; i--)
		caller = frame_get(samples, sample, caller, chain->at[i - 1] - 1);
	return caller;
}

static void learn_events(struct samples *samples)
{
	const sampled_names *names = &samples->input->sampled_events;

	for (size_t i = samples->events.count; i < names->count; i++)
		vec_push(&samples->events, (struct sampled_event){ .name = names->at[i] });
}

static void add_operation_sum(void *context, const struct operation_place *place,
			      const struct operation_counts *counts)
{
	struct samples *samples = context;
	const struct mapping *mapping = place->mapping;
	struct sample_frame *frame =
		table_get(&samples->tree,
			  &(struct sample_frame){ NULL, place->thread, mapping, place->address,
						  .event = samples->tally_event });

	sample_weight_add(&frame->self, (struct sample_weight){
						counts->samples,
						counts->samples * max(samples->tally_period, 1) });
	operations_add(&samples->operations, code_site_of(mapping, place->address), counts);
}

/* An input has one event with operations, whose period is fixed. Returns false for any other. */
static bool add_operation(struct samples *samples, const struct sample *sample)
{
	struct operation_place place = { samples->keep_chains ? sample->view.thread : NULL,
					 mapping_of(samples, sample, sample->address),
					 sample->address };

	if (!samples->tally) {
		samples->tally = operation_tally_new(add_operation_sum, samples);
		samples->tally_event = sample->event;
		samples->tally_period = sample->period;
	}
	if (sample->event != samples->tally_event || sample->period != samples->tally_period)
		return false;
	operation_tally_add(samples->tally, &place, sample->operation);
	if (operation_has(sample->operation, FIELD_DATA_ADDRESS))
		cache_lines_add(&samples->operations.lines, sample,
				code_site_of(place.mapping, place.address));
	return true;
}

static void add_sample(void *context, const struct event *event)
{
	struct samples *samples = context;
	const struct sample *sample = event->sample;
	const struct sample_frame *caller =
		samples->keep_chains ? add_callers(samples, sample) : NULL;
	struct sampled_event *sampled;

	learn_events(samples);
	sampled = &samples->events.at[sample->event];
	sampled->has_chains |= sample->caller_count || caller || sample->chain_cut;
	sampled->cut_chains += sample->chain_cut;
	for (size_t i = 0; i < sample->branch_count; i++)
		sampled->branch_records += !!sample->branches[i].from;
	if (!sample->operation || !add_operation(samples, sample))
		sample_weight_add(&frame_get(samples, sample, caller, sample->address)->self,
				  (struct sample_weight){ 1, max(sample->period, 1) });
}

void samples_attach(struct samples *samples, struct pass *pass)
{
	samples->input = pass->input;
	samples->tree = TABLE(struct sample_frame, event);
	samples->images = TABLE(struct sampled_image, image);
	pass_add(pass, (struct analysis){ BIT(EVENT_SAMPLE), add_sample, .context = samples });
}

/* `cycles` matches `cycles:u` too, unless an event has exactly that name. */
static const struct sampled_event *find_event(const struct samples *samples, const char *name)
{
	const struct sampled_event *found = NULL;

	vec_for_each(event, &samples->events) {
		if (name ? !strcasecmp(event->name, name) : event->total.count > 0)
			return event;
		if (name && !found && !strncasecmp(event->name, name, strlen(name)) &&
		    event->name[strlen(name)] == ':')
			found = event;
	}
	return found;
}

bool samples_allow_event(struct samples *samples, u32 index)
{
	learn_events(samples);
	return !samples->wanted ||
	       find_event(samples, samples->wanted) == &samples->events.at[index];
}

static int fail_not_sampled(const struct samples *samples, struct error *err)
{
	struct error names = { 0 };

	vec_for_each(event, &samples->events) {
		struct error before = names;

		error_format(&names, "%s%s %s", before.text, before.text[0] ? "," : "",
			     event->name);
	}
	return fail(err, "%s has no samples of %s: %s%s", samples->input->path, samples->wanted,
		    names.text[0] ? "it has" : "record some with -e", names.text);
}

/* kallsyms may name the functions of an image whose contents are not available. */
static void note_absent_code(struct samples *samples, const struct sample_frame *frame)
{
	const struct mapping *mapping = frame->mapping;
	const struct image *image = mapping->image;
	u64 offset = mapping_offset(mapping, frame->address);
	struct gap *gap;

	if (image->data || mapping == &samples->unknown || mapping == &samples->unknown_kernel ||
	    symbols_find(image, offset))
		return;
	gap = &((struct sampled_image *)table_get(&samples->images, &image))->gap;
	if (!gap->image)
		*gap = (struct gap){ .reason = image->mismatched ? GAP_BUILD_ID_MISMATCH :
								   GAP_NO_IMAGE,
				     .cpu = NO_CPU,
				     .has_address = true,
				     .address = frame->address,
				     .image = image,
				     .offset = offset };
	gap->samples += frame->self.count;
}

static void add_gaps(struct samples *samples, struct losses *losses)
{
	const struct sampled_image *known;

	vec_for_each(frame, &samples->frames)
		note_absent_code(samples, *frame);
	table_for_each(known, &samples->images)
		if (known->gap.image)
			losses_add(losses, &known->gap);
	if (samples->keep_chains && samples->event->cut_chains && !samples->input->has_trace)
		losses_add(losses, &(struct gap){ GAP_CHAIN_CUT, NO_CPU,
						  .samples = samples->event->cut_chains });
}

int samples_finish(struct samples *samples, struct losses *losses, struct error *err)
{
	const struct sample_frame *frame;

	learn_events(samples);
	if (samples->tally)
		operation_tally_flush(samples->tally);
	table_for_each(frame, &samples->tree)
		sample_weight_add(&samples->events.at[frame->event].total, frame->self);
	samples->event = find_event(samples, samples->wanted);
	if (!samples->event)
		return samples->wanted ? fail_not_sampled(samples, err) : 0;
	table_for_each(frame, &samples->tree)
		if (&samples->events.at[frame->event] == samples->event)
			vec_push(&samples->frames, frame);
	samples->has_chains = samples->event->has_chains;
	if (samples->event == &samples->events.at[samples->tally_event])
		operations_finish(&samples->operations);
	add_gaps(samples, losses);
	return 0;
}

void samples_free(struct samples *samples)
{
	leaf_callers_free(&samples->leaf_callers);
	table_clear(&samples->images);
	vec_free(&samples->events);
	vec_free(&samples->frames);
	table_clear(&samples->tree);
	operation_tally_free(samples->tally);
	operations_free(&samples->operations);
}
