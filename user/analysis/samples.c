// SPDX-License-Identifier: MIT
#include "analysis/samples.h"

#include <strings.h>

#include "input/input.h"

static const struct mapping *unknown_mapping(struct samples *samples, bool kernel)
{
	struct mapping *mapping = kernel ? &samples->unknown_kernel : &samples->unknown;

	if (!mapping->image) {
		mapping->end = UINT64_MAX;
		mapping->image = machine_new_image(samples->input->machine,
						   kernel ? "[kernel]" : "[unknown]");
	}
	return mapping;
}

static struct sample_frame *frame_get(struct samples *samples, const struct sample *sample,
				      const struct thread_view *view,
				      const struct sample_frame *caller, u64 address)
{
	struct sample_frame key = {
		.caller = caller,
		.thread = samples->keep_chains ? view->thread : NULL,
		.mapping = space_find(view->user, address, NULL) ?:
				   space_find(view->kernel, address, NULL),
		.address = address,
		.event = sample->event,
	};

	/* A chain that begins in the kernel goes on in user space, the lower half. */
	if (!key.mapping)
		key.mapping = unknown_mapping(
			samples, sample->kernel && !((address ^ sample->address) & BIT(63)));
	return table_get(&samples->tree, &key);
}

/* A thread that began before the recording may have no record of its own. */
static struct thread_view view_of(struct machine *machine, const struct sample *sample)
{
	struct thread_view view = machine_view(machine, sample->tid, machine_epoch(machine));

	return view.thread ? view : machine_view(machine, sample->pid, machine_epoch(machine));
}

static void add_sample(void *context, const struct sample *sample)
{
	struct samples *samples = context;
	struct thread_view view = view_of(samples->input->machine, sample);
	const struct sample_frame *caller = NULL;

	samples->has_chains |= sample->caller_count > 0;
	for (size_t i = samples->keep_chains ? sample->caller_count : 0; i--;)
		caller = frame_get(samples, sample, &view, caller, sample->callers[i] - 1);
	sample_weight_add(&frame_get(samples, sample, &view, caller, sample->address)->self,
			  (struct sample_weight){ 1, max(sample->period, 1) });
}

void samples_begin(struct samples *samples, struct input *input)
{
	samples->input = input;
	samples->tree = TABLE(struct sample_frame, event);
	input->samples.sink = add_sample;
	input->samples.context = samples;
}

/* `cycles` will do for `cycles:u`, unless an event has just that name. */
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

static int fail_not_sampled(const struct samples *samples, struct error *err)
{
	struct error names = { "" };

	vec_for_each(event, &samples->events) {
		struct error before = names;

		error_format(&names, "%s%s %s", before.text, before.text[0] ? "," : "",
			     event->name);
	}
	return fail(err, "%s has no samples of %s: %s%s", samples->input->path, samples->wanted,
		    names.text[0] ? "it has" : "record some with -e", names.text);
}

int samples_end(struct samples *samples, struct error *err)
{
	const struct sample_frame *frame;

	vec_for_each(name, &samples->input->samples.events)
		vec_push(&samples->events, (struct sampled_event){ .name = *name });
	table_for_each(frame, &samples->tree)
		sample_weight_add(&samples->events.at[frame->event].total, frame->self);
	samples->event = find_event(samples, samples->wanted);
	if (!samples->event)
		return samples->wanted ? fail_not_sampled(samples, err) : 0;
	table_for_each(frame, &samples->tree)
		if (&samples->events.at[frame->event] == samples->event)
			vec_push(&samples->frames, frame);
	return 0;
}

void samples_free(struct samples *samples)
{
	vec_free(&samples->events);
	vec_free(&samples->frames);
	table_clear(&samples->tree);
}
