// SPDX-License-Identifier: MIT
#include "output/export/omissions.h"

static const char *const names[OMISSION_COUNT] = {
	[OMIT_SAMPLES] = "samples",
	[OMIT_SWITCHES] = "context switches",
	[OMIT_WAITS] = "waits",
	[OMIT_HOLDS] = "holds of the target",
	[OMIT_TRIGGER] = "the trigger",
	[OMIT_CLOCK_RATE] = "the clock's rate",
	[OMIT_CLOCK_START] = "the clock's start",
	[OMIT_CPU_NUMBERS] = "some CPUs' numbers",
	[OMIT_PROCESSES] = "process IDs and thread names",
	[OMIT_THREAD_IDS] = "thread IDs",
	[OMIT_SYMBOLS] = "symbols",
	[OMIT_KERNEL_SYMBOLS] = "the kernel's symbols",
	[OMIT_GENERATED_NAMES] = "the names of generated or patched code",
};

struct first_thread {
	u32 buffer, trace_id;
	s32 tid;
	bool seen;
};

/* The decoder shows a hit as an exception that returns to the probed instruction. */
static void take_exception(struct omissions *omissions, const struct event *event)
{
	const struct image *image =
		probe_index_find(&omissions->probes, &event->track->runner.code, event->value);

	if (image)
		omissions->probed = image;
}

/* Only the recording says which thread this is, and the trace does not. */
static void take_untraced_thread(struct omissions *omissions, const struct track *track)
{
	struct first_thread *first =
		table_get(&omissions->first_threads,
			  &(struct first_thread){ .buffer = track->source->buffer,
						  .trace_id = track->source->trace_id });

	if (!first->seen)
		first->tid = track->runner.tid;
	first->seen = true;
	omissions->mixed_threads |= first->tid != track->runner.tid;
	omissions_note(omissions, OMIT_THREAD_IDS, true);
}

static void take_range(struct omissions *omissions, const struct track *track)
{
	const struct trace_clock *clock = &omissions->input->clock;
	bool timed = clock->known && track->time_quality != TIME_UNKNOWN;

	omissions_note(omissions, OMIT_HOLDS, timed && track->held);
	omissions_note(omissions, OMIT_CLOCK_RATE, timed);
	omissions_note(omissions, OMIT_CLOCK_START, timed && (clock->ns || clock->ticks));
	omissions_note(omissions, OMIT_PROCESSES, track->runner.thread);
	if (track->source->tid_field == TID_NOT_TRACED && track->runner.tid != NO_TID)
		take_untraced_thread(omissions, track);
}

static void take_event(void *context, const struct event *event)
{
	struct omissions *omissions = context;

	if (event->kind == EVENT_RANGE)
		take_range(omissions, event->track);
	else if (event->kind == EVENT_EXCEPTION)
		take_exception(omissions, event);
	else if (event->kind == EVENT_SAMPLE)
		omissions_note(omissions, OMIT_SAMPLES, true);
	else
		omissions_note(omissions, event->kind == EVENT_WAIT ? OMIT_WAITS : OMIT_SWITCHES,
			       true);
}

void omissions_attach(struct omissions *omissions, struct pass *pass)
{
	u32 events = BIT(EVENT_RANGE) | BIT(EVENT_SAMPLE) | BIT(EVENT_SWITCH) | BIT(EVENT_WAIT);

	*omissions = (struct omissions){ .input = pass->input,
					 .first_threads = TABLE(struct first_thread, trace_id) };
	probe_index_init(&omissions->probes, &pass->input->probes);
	omissions_note(omissions, OMIT_TRIGGER, pass->input->trigger.kind != TRIGGER_NONE);
	if (pass->input->probed)
		events |= BIT(EVENT_EXCEPTION);
	pass_add(pass, (struct analysis){ events, take_event, .context = omissions });
}

void omissions_report(const struct omissions *omissions, u32 carried, notice_fn *notice)
{
	struct error list = { 0 };

	for (int i = 0; i < OMISSION_COUNT; i++)
		if (omissions->found & ~carried & BIT(i))
			error_append(&list, "%s%s", *list.text ? ", " : "", names[i]);
	if (*list.text)
		notify(notice, "this format leaves out %s", list.text);
}

void omissions_free(struct omissions *omissions)
{
	probe_index_free(&omissions->probes);
	table_clear(&omissions->first_threads);
}
