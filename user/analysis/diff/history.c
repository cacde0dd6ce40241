// SPDX-License-Identifier: MIT
#include "analysis/diff/history.h"

#include "analysis/splitter.h"
#include "analysis/stacks/frames.h"
#include "base/file.h"
#include "input/perf/spool.h"

#define PAGE_BYTES (HISTORY_PAGE_ITEMS * sizeof(u32))

static void write_page(struct history *history, struct thread_history *thread)
{
	if (!*history->error.text)
		spool_write(history->fd, thread->items.at, PAGE_BYTES, &history->error);
	vec_push(&thread->pages, history->size);
	history->size += PAGE_BYTES;
	thread->items.count = 0;
}

static inline void put(struct history *history, struct thread_history *thread, u32 item)
{
	vec_push(&thread->items, item);
	if (unlikely(thread->items.count == HISTORY_PAGE_ITEMS))
		write_page(history, thread);
}

static void put_skipped(struct history *history, struct thread_history *thread)
{
	if (thread->skipped)
		put(history, thread, ITEM_SKIPS | thread->skipped);
	thread->skipped = 0;
}

static void skip(struct history *history, struct thread_history *thread, u32 instructions)
{
	if (thread->skipped > ITEM_VALUE - instructions)
		put_skipped(history, thread);
	thread->skipped += instructions;
}

static void put_missed_gaps(struct history *history, struct thread_history *thread)
{
	if (thread->gaps_seen != history->gaps)
		put(history, thread, ITEM_LACKS | history->reason);
	thread->gaps_seen = history->gaps;
}

static struct thread_history *thread_of(struct history *history, const struct track *track)
{
	struct thread_key key = track_thread_key(track);
	struct thread_history *thread = history->current;

	if (!thread || !thread_key_equal(thread->key, key))
		thread = history->current = table_get(&history->threads, &key);
	thread->thread = track->runner.thread;
	return thread;
}

/* A range that an exception cut short has no waypoint. Its last step comes when it resumes. */
static void take_range(void *context, const struct event *event)
{
	struct history *history = context;
	struct thread_history *thread = history->current;
	const struct block *block = event->block;

	if (event->kind != EVENT_RANGE)
		return;
	if (block_start(block) == thread->resume)
		thread->resume = NO_ADDRESS;
	if (!block->waypoint || thread->resume != NO_ADDRESS) {
		skip(history, thread, block->instructions);
		return;
	}
	put_skipped(history, thread);
	put(history, thread,
	    step_table_step(history->steps, history->run, block, event->taken)->alone);
	thread->has_steps = true;
}

static void take_paths(struct history *history, struct thread_history *thread,
		       const struct event *event)
{
	u32 *numbers = path_notes_of(&history->numbers, event->paths);

	put_skipped(history, thread);
	thread->has_steps = true;
	for (u32 i = 0; i < event->number; i++) {
		u32 path = path_number(event->path_refs[i]);
		struct event one;

		if (unlikely(!numbers[path]))
			numbers[path] = step_table_path(history->steps, history->run,
							event->paths->all[path]);
		if (likely(numbers[path])) {
			put(history, thread, numbers[path]);
			continue;
		}
		one = *event;
		one.path_refs += i;
		one.number = 1;
		one.instructions = path_length(*one.path_refs);
		event_split(&one, take_range, history);
	}
}

/* Under an operating system, what the kernel does for a thread is never the same twice. */
static bool is_compared(const struct thread_history *thread, const struct track *track)
{
	return !track->outside &&
	       (thread->has_kernel || !track->runner.el || track->source->has_memory);
}

static void take_instructions(struct history *history, struct thread_history *thread,
			      const struct event *event)
{
	const struct track *track = event->track;

	/* No handler runs in user space, though a signal may make the thread resume elsewhere. */
	if (!thread->ran || (!track->runner.el && track->source->profile != PROFILE_M))
		thread->resume = NO_ADDRESS;
	thread->ran = true;
	if (history->is_within && !thread->is_inside)
		thread->has_kernel = track->runner.el;
	thread->is_inside = !track->outside;
	if (!is_compared(thread, track)) {
		skip(history, thread, event_instructions(event));
		return;
	}
	put_missed_gaps(history, thread);
	if (event->kind == EVENT_PATHS && thread->resume == NO_ADDRESS)
		take_paths(history, thread, event);
	else
		event_split(event, take_range, history);
}

/* A swap is inside an interrupt, which is left out in any case. */
static void take_gap(struct history *history, const struct event *event)
{
	struct thread_history *thread = event->track ? thread_of(history, event->track) : NULL;
	enum gap_reason reason = event->gap->reason;

	if (reason == GAP_SAMPLES_LOST || reason == GAP_SWAP)
		return;
	if (!thread) {
		history->reason = reason;
		history->gaps++;
	} else if (!event->track->outside &&
		   (!gap_hides_only_kernel(event->gap) ||
		    (is_compared(thread, event->track) && thread->resume == NO_ADDRESS))) {
		put(history, thread, ITEM_LACKS | reason);
	}
}

static void take_event(void *context, const struct event *event)
{
	struct history *history = context;
	struct thread_history *thread;

	if (event->kind == EVENT_GAP) {
		take_gap(history, event);
		return;
	}
	thread = thread_of(history, event->track);
	if (event_instructions(event))
		take_instructions(history, thread, event);
	else if (event->kind == EVENT_EXCEPTION && event->exception_class != EXCEPTION_IS_CALL &&
		 event->value != NO_ADDRESS && thread->resume == NO_ADDRESS &&
		 is_compared(thread, event->track))
		thread->resume = event->value & ~THUMB;
}

int history_attach(struct history *history, struct step_table *steps, int run, struct pass *pass,
		   struct error *err)
{
	*history = (struct history){ steps,
				     run,
				     spool_create(err),
				     TABLE(struct thread_history, key),
				     .is_within = pass->selection.within.function,
				     .numbers.size = sizeof(u32) };
	pass_add(pass, (struct analysis){ RANGE_EVENTS | BIT(EVENT_EXCEPTION) | BIT(EVENT_GAP),
					  take_event, history, .sees_all = true });
	return history->fd < 0 ? -1 : 0;
}

void history_finish(struct history *history)
{
	struct thread_history *thread;

	path_notes_free(&history->numbers);
	table_for_each(thread, &history->threads)
		put_missed_gaps(history, thread);
}

void history_free(struct history *history)
{
	struct thread_history *thread;

	if (!history->steps)
		return;
	path_notes_free(&history->numbers);
	table_for_each(thread, &history->threads) {
		vec_free(&thread->pages);
		vec_free(&thread->items);
	}
	table_clear(&history->threads);
	fd_close(history->fd);
}

void history_load(struct history_reader *reader)
{
	const struct thread_history *thread = reader->thread;
	u64 page = reader->at.item / HISTORY_PAGE_ITEMS;

	reader->page = page + 1;
	if (page < thread->pages.count && pread(reader->history->fd, reader->items, PAGE_BYTES,
						thread->pages.at[page]) == PAGE_BYTES)
		return;
	memset(reader->items, 0, PAGE_BYTES);
	if (page < thread->pages.count)
		spool_fail(&reader->history->error);
	else if (thread->items.count)
		memcpy(reader->items, thread->items.at, thread->items.count * sizeof(u32));
}
