// SPDX-License-Identifier: MIT
/*
 * Writes every call as trace-event JSON, which Perfetto reads.
 *
 * The name of code with no symbol is known only when the trace ends, and so is the depth of a call
 * whose callers are found later. So the slices wait in a file. Read backwards, it gives each caller
 * before its callees.
 */
#include "output/export/export.h"

#if HAVE_JANSSON

#include "base/figures.h"
#include "input/perf/spool.h"
#include "output/json.h"
#include "output/printer.h"

/* Above any that Linux gives out: for what has no ID of its own. */
#define SPARE_ID 0x40000000
#define NS_PER_US 1000
/* Perfetto drops a slice that is nested 512 deep in its track, and older versions one at 255. */
#define TRACK_DEPTH 250
#define RECORDS_PER_READ 1024
/* Viewers run in a browser, which holds a file as one string of at most 512 MB, and then parses it.
 */
#define VIEWABLE_EVENTS_MAX 2000000
#define EVENT_SIZE 100
/* Durations are counted by their number of decimal digits. */
#define DIGITS_MAX 20

_Static_assert(FINE_TICKS == NS_PER_US, "a tick is shown as a microsecond");

enum record_kind {
	RECORD_CALL,
	RECORD_GAP,
	RECORD_SLEEP,
	RECORD_RUNNABLE
};

struct timeline_record {
	const struct stack_function *function;
	u64 start, end;
	u32 thread; /* its index */
	u8 kind, cut, reason;
};

struct heading {
	const struct stack_function *function;
	char *text;    /* an event, as far as its categories */
	size_t length; /* without their closing quote */
};

struct timeline_thread {
	const struct stack_thread *thread;
	u32 pid;
	VEC(u32) tids;	 /* of its tracks: one for each TRACK_DEPTH of calls */
	VEC(u64) starts; /* of the last slice and of its callers, outermost first */
};

struct trace_events {
	const struct stacks *stacks;
	const struct export_job *job;
	u64 by_digits[DIGITS_MAX + 1], omitted, longest_omitted;
	FILE *records;
	struct table headings;
	VEC(struct timeline_thread) threads;
	u32 spare_id;
	bool begun;
	struct printer printer;
};

static u64 least_duration(const struct trace_events *events)
{
	const struct typed_time *least = &events->job->min_duration;

	return least->is_count ? least->count : least->nanoseconds;
}

static void take_slice(void *context, const struct slice *slice, size_t count __maybe_unused)
{
	struct trace_events *events = context;
	struct timeline_record record = { slice->function, slice->start, slice->end,
					  slice->thread->index,
					  .cut = slice->cut || !slice->counted };
	u64 duration = slice->end - slice->start;

	if (events->stacks->calls.unit == UNIT_TICKS)
		duration /= FINE_TICKS;
	if (duration < least_duration(events)) {
		events->omitted++;
		events->longest_omitted = max(events->longest_omitted, duration);
		return;
	}
	events->by_digits[digit_count(duration, 10)]++;
	fwrite_unlocked(&record, sizeof(record), 1, events->records);
}

static void take_gap(void *context, const struct stack_thread *thread, enum gap_reason reason)
{
	struct trace_events *events = context;
	struct timeline_record record = {
		.start = thread->now, .thread = thread->index, .kind = RECORD_GAP, .reason = reason
	};

	fwrite_unlocked(&record, sizeof(record), 1, events->records);
}

/* It must lie strictly inside the call that it interrupts. */
static void put_wait(struct trace_events *events, const struct stack_thread *thread, u64 start,
		     u64 end, enum record_kind kind)
{
	struct timeline_record record = { NULL, start + 1, end - 1, thread->index, .kind = kind };

	if (end - start > max(least_duration(events), 2))
		fwrite_unlocked(&record, sizeof(record), 1, events->records);
}

static void take_wait(void *events, const struct stack_thread *thread, const struct wait *wait)
{
	put_wait(events, thread, wait->start, wait->woken, RECORD_SLEEP);
	put_wait(events, thread, wait->woken, wait->end, RECORD_RUNNABLE);
}

static char *quoted(const char *text)
{
	json_t *string = json_text(text);
	char *result = allocated(json_dumps(string, JSON_ENCODE_ANY));

	json_decref(string);
	return result;
}

static void fill_heading(struct heading *heading, const struct stack_function *function)
{
	char *title = stack_function_title(function);
	char *name = quoted(title), *category = quoted(basename(function->image->name));

	heading->text = xasprintf("{\"ph\":\"X\",\"name\":%s,\"cat\":%s", name, category);
	heading->length = strlen(heading->text) - strlen("\"");
	free(category);
	free(name);
	free(title);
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

static void list_threads(struct trace_events *events)
{
	struct table taken = { .key_size = sizeof(s32), .entry_size = sizeof(s32) };
	const struct stack_thread *thread;

	table_for_each(thread, &events->stacks->threads) {
		bool has_pid = thread->thread && thread->thread->pid > 0;
		struct timeline_thread each = { thread,
						.pid = has_pid ? thread->thread->pid : SPARE_ID };
		/* A later thread with the same ID must not share the first one's track. */
		bool has_tid = thread->key.tid > 0 && !table_find(&taken, &thread->key.tid);

		vec_push(&each.tids, has_tid ? (u32)thread->key.tid : SPARE_ID + thread->index);
		vec_push(&events->threads, each);
		table_get(&taken, &thread->key.tid);
	}
	events->spare_id = SPARE_ID + events->threads.count;
	table_clear(&taken);
}

/* Takes the thread's slices in reverse, and gives the index of each one's track. */
static size_t track_of(struct trace_events *events, struct timeline_thread *thread,
		       const struct timeline_record *slice)
{
	size_t track;

	while (thread->starts.count && *vec_last(&thread->starts) >= slice->end)
		thread->starts.count--;
	track = thread->starts.count / TRACK_DEPTH;
	vec_push(&thread->starts, slice->start);
	if (track == thread->tids.count)
		vec_push(&thread->tids, events->spare_id++);
	return track;
}

static char *begin_event(struct trace_events *events, const char *text, size_t length)
{
	char *at = printer_room(&events->printer);

	at = stpcpy(at, events->begun ? ",\n" : "{\"traceEvents\":[\n");
	events->begun = true;
	return put_text(&events->printer, at, text, length);
}

static void end_event(struct trace_events *events, char *at, const struct timeline_thread *thread,
		      size_t track, u64 time)
{
	at = put_decimal(stpcpy(at, ",\"pid\":"), thread->pid);
	at = put_decimal(stpcpy(at, ",\"tid\":"), thread->tids.at[track]);
	at = put_time(events, stpcpy(at, ",\"ts\":"), time);
	events->printer.at = stpcpy(at, "}");
}

/* A call has no arguments: speedscope would make them part of the function's name. */
static void write_slice(struct trace_events *events, const struct timeline_record *slice)
{
	struct heading *heading = table_get(&events->headings, &slice->function);
	struct timeline_thread *thread = &events->threads.at[slice->thread];
	char *at;

	if (!heading->text)
		fill_heading(heading, slice->function);
	at = begin_event(events, heading->text, heading->length);
	at = stpcpy(at, slice->cut || slice->function->uncounted ? ",partial\",\"dur\":" :
								   "\",\"dur\":");
	end_event(events, put_time(events, at, slice->end - slice->start), thread,
		  track_of(events, thread, slice), slice->start);
}

static void write_gap(struct trace_events *events, const struct timeline_record *gap)
{
	char *text = xasprintf("{\"ph\":\"i\",\"s\":\"t\",\"name\":\"gap: %s\"",
			       gap_text(gap->reason)->name);

	end_event(events, begin_event(events, text, strlen(text)), &events->threads.at[gap->thread],
		  0, gap->start);
	free(text);
}

static void write_wait(struct trace_events *events, const struct timeline_record *wait)
{
	const char *text =
		wait->kind == RECORD_SLEEP ?
			"{\"ph\":\"X\",\"name\":\"[sleep]\",\"cat\":\"off-cpu\",\"dur\":" :
			"{\"ph\":\"X\",\"name\":\"[waiting for a CPU]\",\"cat\":\"off-cpu\",\"dur\":";
	struct timeline_thread *thread = &events->threads.at[wait->thread];

	end_event(
		events,
		put_time(events, begin_event(events, text, strlen(text)), wait->end - wait->start),
		thread, track_of(events, thread, wait), wait->start);
}

static void write_record(struct trace_events *events, const struct timeline_record *record)
{
	if (record->kind == RECORD_CALL)
		write_slice(events, record);
	else if (record->kind == RECORD_GAP)
		write_gap(events, record);
	else
		write_wait(events, record);
}

static int write_records(struct trace_events *events, struct error *err)
{
	struct timeline_record records[RECORDS_PER_READ];

	if (fflush(events->records) || ferror(events->records))
		return spool_fail(err);
	for (u64 left = ftello(events->records) / sizeof(*records); left;) {
		size_t count = min(left, RECORDS_PER_READ);

		left -= count;
		if (fseeko(events->records, left * sizeof(*records), SEEK_SET) ||
		    fread(records, sizeof(*records), count, events->records) != count)
			return spool_fail(err);
		while (count--)
			write_record(events, &records[count]);
	}
	return 0;
}

static void write_name(struct trace_events *events, const struct timeline_thread *thread,
		       size_t track, const char *kind)
{
	static const char *const remarks[] = { [UNIT_INSTRUCTIONS] = " (1 us = 1 instruction)",
					       [UNIT_NANOSECONDS] = "",
					       [UNIT_TICKS] = " (1 us = 1 tick)" };
	const char *remark = remarks[events->stacks->calls.unit];
	char label[THREAD_LABEL_MAX], *name, *string, *text;

	stack_thread_label(thread->thread, label);
	name = track ? xasprintf("%s %u, from depth %zu%s", label, thread->tids.at[0],
				 track * TRACK_DEPTH, remark) :
		       xasprintf("%s%s", label, remark);
	string = quoted(name);
	text = xasprintf("{\"ph\":\"M\",\"name\":\"%s_name\",\"args\":{\"name\":%s}", kind, string);
	end_event(events, begin_event(events, text, strlen(text)), thread, track, 0);
	free(text);
	free(string);
	free(name);
}

static u64 count_from_digits(const struct trace_events *events, int digits)
{
	return digits > DIGITS_MAX ?
		       0 :
		       events->by_digits[digits] + count_from_digits(events, digits + 1);
}

static void warn_of_size(const struct trace_events *events)
{
	u64 count = count_from_digits(events, 1), least = 1;
	int digits = 1;

	if (count <= VIEWABLE_EVENTS_MAX)
		return;
	for (; count_from_digits(events, digits) > VIEWABLE_EVENTS_MAX / 10; digits++)
		least *= 10;
	notify(events->job->notice,
	       "warning: writing %" PRIu64 " calls in about %" PRIu64
	       " MB, which is more than a viewer may open: --min-duration %" PRIu64
	       " keeps " COUNT_FORMAT ", or choose a part with --within or --time",
	       count, count * EVENT_SIZE / 1000000, least,
	       COUNT_OF(count_from_digits(events, digits), "call"));
}

static int check_min_duration(const struct trace_events *events, struct error *err)
{
	const struct typed_time *least = &events->job->min_duration;
	enum time_unit unit = events->stacks->calls.unit;

	if (!events->omitted && !count_from_digits(events, 1))
		return 0;
	if (least->given && !least->is_count && unit != UNIT_NANOSECONDS)
		return fail(
			err,
			"this trace's durations are in %s, so --min-duration must be a whole number",
			time_unit_name(unit));
	if (!count_from_digits(events, 1))
		return fail(err,
			    "--min-duration matches nothing: the longest call took %" PRIu64 " %s",
			    events->longest_omitted, time_unit_name(unit));
	return 0;
}

/* Writes nothing if there was no call. */
static int write_events(struct trace_events *events, struct error *err)
{
	if (check_min_duration(events, err))
		return -1;
	warn_of_size(events);
	list_threads(events);
	if (write_records(events, err))
		return -1;
	if (!events->begun)
		return 0;
	vec_for_each(each, &events->threads) {
		for (size_t track = 0; track < each->tids.count; track++)
			write_name(events, each, track, "thread");
		if (each->pid == each->tids.at[0] && each->pid != SPARE_ID)
			write_name(events, each, 0, "process");
	}
	printer_flush(&events->printer);
	fprintf(events->printer.file,
		"\n],\"displayTimeUnit\":\"ns\",\"otherData\":{\"unit\":\"%s\"}}\n",
		time_unit_name(events->stacks->calls.unit));
	return 0;
}

static void free_events(struct trace_events *events)
{
	struct heading *heading;

	table_for_each(heading, &events->headings)
		free(heading->text);
	table_clear(&events->headings);
	vec_for_each(thread, &events->threads) {
		vec_free(&thread->tids);
		vec_free(&thread->starts);
	}
	vec_free(&events->threads);
	fclose(events->records);
	free(events);
}

int timeline_export(struct export_job *job, struct error *err)
{
	struct stacks *stacks = &job->results->stacks;
	struct trace_events *events;
	FILE *records = spool_open(err);
	int ret;

	if (!records)
		return -1;
	events = xnew(struct trace_events);
	events->stacks = stacks;
	events->job = job;
	events->records = records;
	events->headings = TABLE(struct heading, function);
	printer_init(&events->printer, job->out);
	/* Readers nest calls by their times alone, which they add up as doubles. */
	stacks->distinct = true;
	call_tree_make_flat(&stacks->calls.tree);
	stacks_listen(stacks, (struct stack_listener){ NULL, take_slice, take_gap, events,
						       .take_wait = take_wait });
	ret = results_read(job->results, RESULTS_CALLS, err) ?: write_events(events, err);
	free_events(events);
	if (!ret && stacks->calls.sampled)
		return fail(err, "%s has only samples, and a timeline needs a trace: use `capture`",
			    job->results->pass.input->path);
	return ret ?: results_have_profile(job->results);
}

#else

int timeline_export(struct export_job *job __maybe_unused, struct error *err)
{
	return fail_unbuilt(err, "JSON output", "libjansson-dev");
}

#endif
