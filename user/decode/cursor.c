// SPDX-License-Identifier: MIT
#include "decode/cursor.h"

/* How many jobs to search for the next timestamp. Every sync has one, so it is never far. */
#define LOOKAHEAD_JOBS 4
/* These entries cannot move a thread to or from another source. */
#define WITHIN_A_THREAD                                                                   \
	(BIT(EVENT_RANGE) | BIT(EVENT_PATHS) | BIT(EVENT_TARGET) | BIT(EVENT_TIMESTAMP) | \
	 BIT(EVENT_CYCLES))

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
static bool measure(struct interval *interval, const struct log *log, const struct log_entry *entry)
{
	if (entry->kind == EVENT_PATHS && entry->parts.count) {
		interval->steps += log->times.at[entry->parts.first].instructions;
		interval->end = log->times.at[entry->parts.first].time;
		interval->closed = true;
		return true;
	}
	if (entry->kind == EVENT_RANGE || entry->kind == EVENT_PATHS)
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
			if (measure(&cursor->interval, &job->log, &job->log.entries.at[i]))
				return;
}

/* The interval begins @steps instructions before the next entry. */
static void open_interval(struct cursor *cursor, struct pool *pool, u64 steps)
{
	struct interval *interval = &cursor->interval;
	struct track *track = &cursor->track;

	*interval = (struct interval){ .open = true,
				       .start = track->time,
				       .end = track->time,
				       .earliest = cursor->continuous ? track->time : 0,
				       .steps = steps };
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

	if (!interval->closed) {
		track->time_quality = min(track->time_quality, TIME_INTERPOLATED);
		return;
	}
	interval->done += instructions;
	track->time = time_between(&(struct time_point){ 0, interval->start },
				   &(struct time_point){ interval->steps, interval->end },
				   interval->done);
	track->time_quality = interval->done < interval->steps ? TIME_INTERPOLATED : TIME_EXACT;
}

static void pass_timestamp(struct cursor *cursor, u64 time)
{
	cursor->track.time = time;
	cursor->track.time_quality = TIME_EXACT;
	cursor->continuous = true;
	cursor->interval = (struct interval){ 0 };
}

/* Adds the interval's two points. It begins @first instructions after the event does. */
static void add_points(struct cursor *cursor, s64 first)
{
	const struct interval *interval = &cursor->interval;
	s64 last = interval->closed ? first + (s64)interval->steps : INT64_MAX / 2;

	vec_push(&cursor->points,
		 (struct time_point){ first, max(interval->start, interval->earliest) });
	vec_push(&cursor->points,
		 (struct time_point){ last, max(interval->end, interval->earliest) });
}

/* Gives the track the times of a run or of some paths, and advances it to their end. */
static void pass_entry(struct cursor *cursor, struct pool *pool, const struct log_entry *entry)
{
	u64 left = entry->instructions;

	cursor->track.time_before = cursor->track.time;
	cursor->points.count = 0;
	add_points(cursor, -(s64)cursor->interval.done);
	if (entry->kind == EVENT_PATHS && entry->parts.count) {
		const struct time_point *times = &cursor->job->log.times.at[entry->parts.first];
		struct time_point last = times[entry->parts.count - 1];

		/* The first one ended the interval. */
		vec_append(&cursor->points, times + 1, entry->parts.count - 1);
		pass_timestamp(cursor, last.time);
		left -= last.instructions;
		if (left) {
			open_interval(cursor, pool, left);
			add_points(cursor, last.instructions);
		}
	}
	if (left)
		cursor_pass_time(cursor, left);
	cursor->track.points = cursor->points.at;
}

static void load_entry(struct cursor *cursor, struct pool *pool, const struct log_entry *entry)
{
	const struct log *log = &cursor->job->log;
	struct track *track = &cursor->track;
	struct event *event = &cursor->event;

	*event = (struct event){ .kind = entry->kind,
				 .track = track,
				 .number = entry->number,
				 .instructions = entry->instructions,
				 .value = entry->value };
	cursor->keeps_turn = cursor->coarse && BIT(entry->kind) & WITHIN_A_THREAD;
	switch (event->kind) {
	case EVENT_PATHS:
		event->paths = cursor->job->cache->paths;
		event->path_refs = cursor->paths;
		cursor->paths += entry->number;
		if (cursor->timed)
			pass_entry(cursor, pool, entry);
		break;
	case EVENT_RANGE:
		if (cursor->runs && !entry->flag) {
			event->kind = EVENT_RUN;
			event->block = entry->block;
			cursor->keeps_turn &= !block_loads_sp(entry->block);
			if (cursor->timed)
				pass_entry(cursor, pool, entry);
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
		pass_timestamp(cursor, entry->value);
		break;
	case EVENT_STOP:
		cursor->continuous = false;
		cursor->interval = (struct interval){ 0 };
		break;
	case EVENT_CYCLES:
		track->cycles += entry->value;
		event->number = entry->parts.count;
		if (event->number)
			event->block_cycles = &log->block_cycles.at[entry->parts.first];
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
		cursor->track.losses = cursor->job->from.span.losses;
		cursor->entry = cursor->job->log.entries.at;
		cursor->paths = cursor->job->log.paths.at;
		cursor->entries_end = cursor->entry + cursor->job->log.entries.count;
		cursor->track.segment_start = cursor->job->from.span.start;
		cursor->track.segment_end = cursor->job->from.span.end;
		/*
		 * If the last search found no timestamp, search again, now that it reaches further.
		 */
		cursor->interval.open = cursor->interval.closed;
	}
	if (cursor->entry == cursor->entries_end)
		return false;
	if (cursor->timed && !cursor->interval.open)
		open_interval(cursor, pool, 0);
	load_entry(cursor, pool, cursor->entry++);
	return true;
}
