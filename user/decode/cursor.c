// SPDX-License-Identifier: MIT
#include "decode/cursor.h"

/* How many jobs to search for the next timestamp. Every sync has one, so it is never far. */
#define LOOKAHEAD_JOBS 4

void cursor_add_job(struct cursor *cursor, struct job *job)
{
	*(cursor->job ? &cursor->last_job->next_of_stream : &cursor->job) = job;
	cursor->last_job = job;
}

struct job *cursor_remove_job(struct cursor *cursor)
{
	struct job *job = cursor->job;

	cursor->job = job->next_of_stream;
	cursor->entry = cursor->entries_end = NULL;
	return job;
}

static void await(struct pool *pool, struct job *job)
{
	while (!pool_advance(pool, job))
		continue;
}

/* Adds @entry to the interval. Returns true if the entry ends the interval. */
static bool measure(struct interval *interval, const struct log_entry *entry)
{
	if (entry->kind == EVENT_RANGE)
		interval->steps += entry->instructions;
	if (entry->kind == EVENT_TIMESTAMP) {
		interval->closed = true;
		interval->end = entry->value;
	}
	return entry->kind == EVENT_TIMESTAMP || entry->kind == EVENT_STOP;
}

static void measure_interval(struct cursor *cursor, struct pool *pool)
{
	struct job *job = cursor->job;
	size_t i = cursor->entry - job->log.entries.at;

	for (int jobs = 0; job && jobs < LOOKAHEAD_JOBS; jobs++, job = job->next_of_stream, i = 0)
		for (await(pool, job); i < job->log.entries.count; i++)
			if (measure(&cursor->interval, &job->log.entries.at[i]))
				return;
}

static void open_interval(struct cursor *cursor, struct pool *pool)
{
	struct interval *interval = &cursor->interval;
	struct track *track = &cursor->track;

	*interval = (struct interval){ .open = true, .start = track->time, .end = track->time };
	measure_interval(cursor, pool);
	/* Time that passed while tracing was off must not be spread over what came after. */
	if (!cursor->continuous || interval->end < interval->start)
		interval->start = interval->end;
	if (interval->closed && !cursor->continuous) {
		track->time = interval->start;
		track->time_quality = TIME_INTERPOLATED;
	}
}

void cursor_pass_time(struct cursor *cursor, u64 instructions)
{
	struct interval *interval = &cursor->interval;
	struct track *track = &cursor->track;
	u64 span = interval->end - interval->start;

	if (!interval->closed) {
		track->time_quality = min(track->time_quality, TIME_INTERPOLATED);
		return;
	}
	interval->done += instructions;
	track->time = interval->end;
	track->time_quality = TIME_EXACT;
	if (interval->done < interval->steps) {
		track->time =
			interval->start + (u64)((double)span * interval->done / interval->steps);
		track->time_quality = TIME_INTERPOLATED;
	}
}

static void load_run(struct cursor *cursor, const struct log_entry *run)
{
	cursor->event.kind = EVENT_RUN;
	cursor->event.block = run->block;
	cursor->track.run_start = cursor->track.time;
	cursor->track.run_instructions = run->instructions;
	if (cursor->timed)
		cursor_pass_time(cursor, run->instructions);
}

static void load_entry(struct cursor *cursor, const struct log_entry *entry)
{
	const struct log *log = &cursor->job->log;
	struct track *track = &cursor->track;
	struct event *event = &cursor->event;

	*event = (struct event){
		.kind = entry->kind, .track = track, .number = entry->number, .value = entry->value
	};
	switch (event->kind) {
	case EVENT_RANGE:
		if (cursor->runs && !entry->flag) {
			load_run(cursor, entry);
			break;
		}
		cursor->run = *entry;
		event->suspect = entry->flag;
		cursor_load_range(cursor);
		break;
	case EVENT_EXCEPTION:
		event->exception_class = entry->flag;
		cursor_pass_time(cursor, 0);
		break;
	case EVENT_CONTEXT:
		track->runner = log->runners.at[entry->value];
		/* fallthrough */
	case EVENT_START:
		cursor->position = job_position(cursor->job, entry->offset);
		break;
	case EVENT_TIMESTAMP:
		track->time = entry->value;
		track->time_quality = TIME_EXACT;
		/* fallthrough */
	case EVENT_STOP:
		cursor->continuous = event->kind == EVENT_TIMESTAMP;
		cursor->interval = (struct interval){ 0 };
		break;
	case EVENT_CYCLES:
		track->cycles += entry->value;
		break;
	case EVENT_GAP:
		event->gap = &log->gaps.at[entry->value];
		break;
	default:
		break;
	}
}

bool cursor_load_entry(struct cursor *cursor, struct pool *pool)
{
	if (!cursor->entry) {
		await(pool, cursor->job);
		if (!cursor->job->log.entries.count)
			return false;
		cursor->track.held = cursor->job->from.span.held;
		cursor->entry = cursor->job->log.entries.at;
		cursor->entries_end = cursor->entry + cursor->job->log.entries.count;
		/*
		 * If the last search found no timestamp, search again, now that it reaches further.
		 */
		cursor->interval.open = cursor->interval.closed;
	}
	if (cursor->entry == cursor->entries_end)
		return false;
	if (cursor->timed && !cursor->interval.open)
		open_interval(cursor, pool);
	load_entry(cursor, cursor->entry++);
	return true;
}
