// SPDX-License-Identifier: MIT
#include "capture/recorder/window.h"

#include <sys/param.h>

#include "capture/timeline.h"

#define FRAME_SIZE 16
/*
 * At most a quarter of the window is spent on trace after the trigger, or discarded so that the
 * window starts with a whole segment.
 */
#define SPARE_SHARE 4

struct kept_record {
	STAILQ_ENTRY(kept_record) link;
	struct record *record;
};

void window_init(struct window *window, u64 size)
{
	*window = (struct window){ .size = size };
	STAILQ_INIT(&window->records);
	past_init(&window->past);
}

static size_t trace_size(const struct record *record)
{
	return record->type == TTR_TRACE ? record->tail_size : 0;
}

static size_t other_size(const struct record *record)
{
	return sizeof(struct kept_record) + sizeof(*record) + record->fixed_size +
	       record->tail_size - trace_size(record);
}

static struct record *oldest(const struct window *window)
{
	return STAILQ_FIRST(&window->records)->record;
}

static u64 trace_start(const struct record *record)
{
	return record_fixed(record, struct ttr_trace).time_start;
}

/* @sign is 1 for a record that enters the window, and -1 for one that leaves. */
static void count_pinned(struct window_pin *pin, const struct record *record, int sign)
{
	if (!pin->time || record->time < pin->time)
		return;
	pin->trace_bytes += sign * trace_size(record);
	pin->other_bytes += sign * other_size(record);
	if (record->type == TTR_TRACE && trace_start(record) > pin->time)
		pin->late_bytes += sign * trace_size(record);
}

static u64 capacity(const struct window *window)
{
	return window->size + window->pin.trace_bytes;
}

static void drop_oldest(struct window *window)
{
	struct kept_record *kept = STAILQ_FIRST(&window->records);

	STAILQ_REMOVE_HEAD(&window->records, link);
	window->trace_bytes -= trace_size(kept->record);
	window->other_bytes -= other_size(kept->record);
	count_pinned(&window->pin, kept->record, -1);
	free(kept->record);
	free(kept);
}

static void evict(struct window *window)
{
	past_add(&window->past, oldest(window));
	window->overwritten += trace_size(oldest(window));
	drop_oldest(window);
}

static void make_room(struct window *window)
{
	while (!STAILQ_EMPTY(&window->records) &&
	       (window->trace_bytes - trace_size(oldest(window)) >= capacity(window) ||
		window->other_bytes - window->pin.other_bytes >
			max(window->size / SPARE_SHARE, MIB)))
		evict(window);
}

static bool is_evictable(u16 type)
{
	switch (type) {
	case TTR_SOURCE:
	case TTR_CLOCK:
	case TTR_TRACE:
	case TTR_GAP:
	case TTR_MAP:
	case TTR_CODE | TTR_REQUIRED:
	case TTR_UNCERTAIN | TTR_REQUIRED:
	case TTR_NAME:
	case TTR_FORK:
	case TTR_EXEC:
	case TTR_EXIT:
	case TTR_SWITCH:
	case TTR_HOLD:
	case TTR_WAIT:
		return true;
	default:
		return false;
	}
}

static bool has_room_for(struct window *window, const struct record *record)
{
	if (record->type != TTR_TRACE || !window->trigger_time ||
	    record->time < window->trigger_time)
		return true;
	if (trace_start(record) <= window->trigger_time) {
		window->size += window->runs_on ? record->tail_size : 0;
		return true;
	}
	window->late_bytes += record->tail_size;
	return window->late_bytes <= window->size / SPARE_SHARE;
}

bool window_put(struct window *window, const struct record *record)
{
	struct kept_record *kept;

	if (!is_evictable(record->type))
		return false;
	if (!has_room_for(window, record))
		return true;
	kept = xnew(struct kept_record);
	kept->record = record_copy(record);
	STAILQ_INSERT_TAIL(&window->records, kept, link);
	window->trace_bytes += trace_size(record);
	window->other_bytes += other_size(record);
	count_pinned(&window->pin, record, 1);
	make_room(window);
	return true;
}

void window_trigger(struct window *window, u64 time, bool runs_on)
{
	window->trigger_time = time;
	window->runs_on = runs_on;
}

void window_pin(struct window *window, u64 time)
{
	const struct kept_record *kept;

	if (time == window->pin.time)
		return;
	window->pin = (struct window_pin){ .time = time };
	STAILQ_FOREACH(kept, &window->records, link)
		count_pinned(&window->pin, kept->record, 1);
	make_room(window);
}

/* Finds the first segment from which the remaining trace fits in the window, or returns NULL. */
static const struct record *find_clean_start(const struct window *window)
{
	u64 left = window->trace_bytes, least = min(left, capacity(window));
	const struct kept_record *kept;

	STAILQ_FOREACH(kept, &window->records, link) {
		if (left < least - (least - window->pin.trace_bytes) / SPARE_SHARE)
			break;
		if (left <= capacity(window) && timeline_begins_segment(kept->record))
			return kept->record;
		left -= trace_size(kept->record);
	}
	return NULL;
}

/*
 * Finds a frame that starts with a trace ID, because bytes before the first ID cannot be assigned
 * to a source. The formatter repeats the ID periodically.
 */
static size_t find_named_frame(const struct record *record, size_t from)
{
	const u8 *bytes = record->tail;

	if (record_fixed(record, struct ttr_trace).framing != TTR_FRAMING_FORMATTER)
		return from;
	for (size_t at = from; at + FRAME_SIZE <= record->tail_size; at += FRAME_SIZE)
		if (bytes[at] & 1 && !(bytes[at + FRAME_SIZE - 1] & 1))
			return at;
	return from;
}

/* Cuts inside a segment, so each source's bytes up to its next sync packet become a gap. */
static void cut_oldest(struct window *window)
{
	struct record *record = oldest(window);
	size_t cut =
		min(roundup(window->trace_bytes - capacity(window), FRAME_SIZE), record->tail_size);

	cut = find_named_frame(record, cut);
	count_pinned(&window->pin, record, -1);
	record->tail = (const u8 *)record->tail + cut;
	record->tail_size -= cut;
	count_pinned(&window->pin, record, 1);
	window->trace_bytes -= cut;
	window->overwritten += cut;
}

void window_trim(struct window *window)
{
	const struct record *start;

	if (!window->overwritten && window->trace_bytes <= capacity(window))
		return;
	start = find_clean_start(window);
	while (start && oldest(window) != start)
		evict(window);
	/* make_room() ensures that the excess is smaller than the oldest record. */
	if (!start && window->trace_bytes >= capacity(window))
		cut_oldest(window);
}

static u64 start_time(const struct window *window)
{
	const struct kept_record *kept;
	u64 time = UINT64_MAX;

	STAILQ_FOREACH(kept, &window->records, link)
		if (kept->record->type == TTR_TRACE)
			time = min(time, trace_start(kept->record));
	return time;
}

static void count_loss(struct window_losses *losses, const struct record *record)
{
	struct ttr_gap gap = record_fixed(record, struct ttr_gap);

	losses->gaps += gap.reason != TTR_GAP_SWITCHES;
	losses->bytes += gap.bytes;
}

struct window_losses window_write(struct window *window, struct spool *spool)
{
	struct window_losses losses = { .gaps = past_write(&window->past, spool,
							   start_time(window)) };

	for (; !STAILQ_EMPTY(&window->records); drop_oldest(window)) {
		if (oldest(window)->type == TTR_GAP)
			count_loss(&losses, oldest(window));
		spool_put(spool, oldest(window));
	}
	return losses;
}

/* An UNCERTAIN record affects trace that precedes it. */
static bool is_needed(const struct record *record, u64 pin, u64 end)
{
	if (record->type == TTR_TRACE)
		return trace_start(record) <= pin;
	if (record->type == TTR_GAP)
		return record_fixed(record, struct ttr_gap).time_start <= end;
	return record->time <= end || record->type == (TTR_UNCERTAIN | TTR_REQUIRED);
}

struct window_losses window_write_pinned(const struct window *window, struct spool *spool, u64 *end)
{
	struct window_losses losses = { .gaps = past_write(&window->past, spool,
							   start_time(window)) };
	const struct kept_record *kept;

	*end = window->pin.time;
	STAILQ_FOREACH(kept, &window->records, link)
		if (kept->record->type == TTR_TRACE &&
		    trace_start(kept->record) <= window->pin.time)
			*end = max(*end, kept->record->time);
	STAILQ_FOREACH(kept, &window->records, link) {
		if (!is_needed(kept->record, window->pin.time, *end))
			continue;
		if (kept->record->type == TTR_GAP)
			count_loss(&losses, kept->record);
		spool_put(spool, kept->record);
	}
	return losses;
}

void window_free(struct window *window)
{
	while (!STAILQ_EMPTY(&window->records))
		drop_oldest(window);
	past_free(&window->past);
}
