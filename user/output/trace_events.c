// SPDX-License-Identifier: MIT
#include "output/trace_events.h"

#if HAVE_JANSSON

#include "output/json.h"
#include "output/printer.h"

/* Above any that Linux gives out: for what has no ID of its own. */
#define SPARE_ID 0x40000000
#define NS_PER_US 1000

_Static_assert(FINE_TICKS == NS_PER_US, "a tick is shown as a microsecond");

struct heading {
	const struct routine *routine;
	char *text;    /* an event, as far as its categories */
	size_t length; /* without their closing quote */
};

struct identity {
	bool given;
	u32 pid, tid;
};

struct trace_events {
	const struct stacks *stacks;
	struct table headings;
	VEC(struct identity) identities; /* by thread */
	bool begun;
	struct printer printer;
};

static char *quoted(const char *text)
{
	json_t *string = json_text(text);
	char *result = allocated(json_dumps(string, JSON_ENCODE_ANY));

	json_decref(string);
	return result;
}

static void fill_heading(struct heading *heading, const struct routine *routine)
{
	const char *image = basename(routine->image->name);
	bool named = routine->symbol && !symbol_is_anonymous(routine->symbol);
	char *text = named	     ? xstrdup(symbol_name(routine->symbol)) :
		     routine->symbol ? xasprintf("%s+%s", image, symbol_name(routine->symbol)) :
				       xasprintf("0x%" PRIx64, routine->runtime);
	char *name = quoted(text), *category = quoted(image);

	heading->text = xasprintf("{\"ph\":\"X\",\"name\":%s,\"cat\":%s", name, category);
	heading->length = strlen(heading->text) - strlen("\"");
	free(category);
	free(name);
	free(text);
}

/* The format's unit is the microsecond. An instruction or a tick is shown as one. */
static char *put_time(const struct trace_events *events, char *at, u64 time)
{
	if (events->stacks->calls.unit == UNIT_INSTRUCTIONS)
		return put_decimal(at, time);
	at = put_decimal(at, time / NS_PER_US);
	put_decimal(at, NS_PER_US + time % NS_PER_US);
	*at = '.';
	return at + strlen(".000");
}

static struct identity identity_of(struct trace_events *events, const struct stack_thread *thread)
{
	struct identity *identity;

	while (events->identities.count <= thread->index)
		vec_push(&events->identities, (struct identity){ 0 });
	identity = &events->identities.at[thread->index];
	if (!identity->given) {
		identity->given = true;
		identity->tid = thread->tid > 0 ? (u32)thread->tid : SPARE_ID + thread->index;
		identity->pid =
			thread->thread && thread->thread->pid > 0 ? thread->thread->pid : SPARE_ID;
	}
	return *identity;
}

static char *begin_event(struct trace_events *events, const char *text, size_t length)
{
	char *at = printer_room(&events->printer);

	at = stpcpy(at, events->begun ? ",\n" : "{\"traceEvents\":[\n");
	events->begun = true;
	return put_text(&events->printer, at, text, length);
}

static void end_event(struct trace_events *events, char *at, const struct stack_thread *thread,
		      u64 time)
{
	struct identity identity = identity_of(events, thread);

	at = put_decimal(stpcpy(at, ",\"pid\":"), identity.pid);
	at = put_decimal(stpcpy(at, ",\"tid\":"), identity.tid);
	at = put_time(events, stpcpy(at, ",\"ts\":"), time);
	events->printer.at = stpcpy(at, "}");
}

/* A call has no arguments: speedscope would make them part of the function's name. */
static void take_slice(void *context, const struct slice *slice)
{
	struct trace_events *events = context;
	struct heading *heading = table_get(&events->headings, &slice->routine);
	char *at;

	if (!heading->text)
		fill_heading(heading, slice->routine);
	at = begin_event(events, heading->text, heading->length);
	at = stpcpy(at, slice->cut ? ",partial\",\"dur\":" : "\",\"dur\":");
	end_event(events, put_time(events, at, slice->end - slice->start), slice->thread,
		  slice->start);
}

static void add_event(struct trace_events *events, const struct stack_thread *thread, u64 time,
		      char *text)
{
	end_event(events, begin_event(events, text, strlen(text)), thread, time);
	free(text);
}

static void take_gap(void *context, const struct stack_thread *thread, enum gap_reason reason)
{
	struct trace_events *events = context;

	add_event(events, thread, thread->now,
		  xasprintf("{\"ph\":\"i\",\"s\":\"t\",\"name\":\"gap: %s\"",
			    gap_text(reason)->name));
}

struct trace_events *trace_events_begin(FILE *out, struct stacks *stacks)
{
	struct trace_events *events = xnew(struct trace_events);

	events->stacks = stacks;
	events->headings = TABLE(struct heading, routine);
	printer_init(&events->printer, out);
	/* Readers nest calls by their times alone, which they add up as doubles. */
	stacks->distinct = true;
	stacks->take_slice = take_slice;
	stacks->take_gap = take_gap;
	stacks->context = events;
	return events;
}

static void add_name(struct trace_events *events, const struct stack_thread *thread,
		     const char *kind, const char *name)
{
	static const char *const remarks[] = { [UNIT_INSTRUCTIONS] = " (1 us = 1 instruction)",
					       [UNIT_NANOSECONDS] = "",
					       [UNIT_TICKS] = " (1 us = 1 tick)" };
	char *text = xasprintf("%s%s", name, remarks[events->stacks->calls.unit]);
	char *label = quoted(text);

	add_event(events, thread, 0,
		  xasprintf("{\"ph\":\"M\",\"name\":\"%s_name\",\"args\":{\"name\":%s}", kind,
			    label));
	free(label);
	free(text);
}

static void write_end(struct trace_events *events)
{
	const struct stack_thread *thread;
	char name[THREAD_LABEL_MAX];

	table_for_each(thread, &events->stacks->threads) {
		add_name(events, thread, "thread", stack_thread_label(thread, name));
		if (thread->thread && thread->thread->pid == thread->tid)
			add_name(events, thread, "process", name);
	}
	printer_flush(&events->printer);
	fprintf(events->printer.file,
		"\n],\"displayTimeUnit\":\"ns\",\"otherData\":{\"unit\":\"%s\"}}\n",
		time_unit_name(events->stacks->calls.unit));
}

void trace_events_end(struct trace_events *events)
{
	struct heading *heading;

	if (events->begun)
		write_end(events);
	table_for_each(heading, &events->headings)
		free(heading->text);
	table_clear(&events->headings);
	vec_free(&events->identities);
	free(events);
}

#endif
