// SPDX-License-Identifier: MIT
#include "analysis/stacks/call_log.h"

#include "base/file.h"
#include "input/perf/spool.h"

/* Most calls end while they are among these, and so are written only once. */
#define RECENT_MAX 8192
#define NOT_LOGGED UINT64_MAX

struct open_call {
	u64 number; /* in the log */
	s64 level;
};

/* Those of a thread's frames that the log has seen, outermost first. */
struct open_calls {
	VEC(struct open_call) calls;
};

static void write_at(struct call_log *log, const void *data, size_t size, u64 offset)
{
	for (size_t done = 0; done < size && !*log->error.text;) {
		ssize_t written =
			pwrite(log->fd, (const u8 *)data + done, size - done, offset + done);

		if (written < 0)
			spool_fail(&log->error);
		done += written;
	}
}

static void write_recent(struct call_log *log, size_t count)
{
	write_at(log, log->recent.at, count * sizeof(*log->recent.at),
		 log->written * sizeof(*log->recent.at));
	log->written += count;
	vec_drop_first(&log->recent, count);
}

static u64 append(struct call_log *log, struct logged_call call)
{
	if (call.depth > log->depth_max)
		return NOT_LOGGED;
	if (log->recent.count == RECENT_MAX)
		write_recent(log, RECENT_MAX - RECENT_MAX / 8);
	vec_push(&log->recent, call);
	return log->written + log->recent.count - 1;
}

static struct logged_call describe(const struct stack_thread *thread, size_t index, size_t outside,
				   enum logged_kind kind)
{
	const struct frame *frame = &thread->frames.at[index], *caller = index ? frame - 1 : NULL;
	struct logged_call call = { thread,	 frame->function, .start = thread->now,
				    NO_DURATION, .index = index,  index - min(index, outside),
				    .kind = kind };

	if (caller) {
		call.caller = caller->function;
		call.site = frame_call_site(frame) - caller->bias - caller->function->start;
	}
	return call;
}

/* Returns how many of the thread's frames are outside the selection. */
static size_t count_outside(const frames_t *frames)
{
	return vec_partition(frames, frame, frame->outside);
}

static enum logged_kind kind_of(const struct frame *frame)
{
	if (frame->announced)
		return frame->counted ? LOGGED_CALL : LOGGED_ENTERED;
	return frame->counted && !frame->continued && !frame->resumed ? LOGGED_CALL :
									LOGGED_CONTINUED;
}

/* Logs the thread's frames up to index @last, apart from those that are open already. */
static void log_frames(struct call_log *log, const struct stack_thread *thread, size_t last,
		       u64 time)
{
	struct open_calls *open = &log->threads.at[thread->index];
	size_t outside = count_outside(&thread->frames), unseen = last - min(last, outside);

	if (open->calls.count)
		unseen = min(unseen, (size_t)(thread->level - 1 - vec_last(&open->calls)->level));
	for (size_t i = 0; log->keeps_outside && !open->calls.count && i < outside; i++)
		append(log, describe(thread, i, outside, LOGGED_OUTSIDE));
	for (size_t i = last - unseen; i <= last; i++) {
		struct frame *frame = &thread->frames.at[i];
		struct logged_call call = describe(thread, i, outside, kind_of(frame));
		u64 number;

		call.start = call.kind == LOGGED_CONTINUED ? time : frame->start;
		number = append(log, call);
		if (call.kind == LOGGED_CALL)
			frame->note = number;
		vec_push(&open->calls,
			 (struct open_call){ number, thread->level - (s64)(last - i) });
	}
}

static void take_entry(void *context, const struct stack_thread *thread)
{
	struct call_log *log = context;
	struct open_calls *open = vec_grow_to(&log->threads, thread->index);

	while (open->calls.count && vec_last(&open->calls)->level >= thread->level)
		open->calls.count--;
	log_frames(log, thread, thread->frames.count - 1, thread->now);
}

static void set_duration(struct call_log *log, u64 number, u64 duration)
{
	if (number == NOT_LOGGED)
		return;
	if (number >= log->written)
		log->recent.at[number - log->written].duration = duration;
	else
		write_at(log, &duration, sizeof(duration),
			 number * sizeof(struct logged_call) +
				 offsetof(struct logged_call, duration));
}

static void take_slice(void *context, const struct slice *slice, size_t count __maybe_unused)
{
	struct call_log *log = context;
	const struct stack_thread *thread = slice->thread;
	struct open_calls *open = vec_grow_to(&log->threads, thread->index);
	u64 number;

	/* A function whose entry was not seen has run without calling another. */
	if (!open->calls.count && thread->frames.count &&
	    vec_last(&thread->frames)->function == slice->function)
		log_frames(log, thread, thread->frames.count - 1, slice->start);
	else if (!open->calls.count && slice->counted)
		append(log, (struct logged_call){ thread, slice->function, .start = slice->start,
						  .duration = NO_DURATION });
	if (!open->calls.count || vec_last(&open->calls)->level != slice->level)
		return;
	number = open->calls.at[--open->calls.count].number;
	if (!slice->cut && slice->counted)
		set_duration(log, number, slice->end - slice->start);
}

/* A call that is whole was announced, so its note has been set. */
static void take_resumed(void *log, const struct frame *frame, u64 duration)
{
	set_duration(log, frame->note, duration);
}

static void take_gap(void *log, const struct stack_thread *thread, enum gap_reason reason)
{
	append(log, (struct logged_call){ thread, .start = thread->now, .duration = NO_DURATION,
					  .kind = LOGGED_GAP, .gap_reason = reason });
}

int call_log_begin(struct call_log *log, struct stacks *stacks, struct error *err)
{
	log->fd = spool_create(err);
	if (log->fd < 0)
		return -1;
	stacks_listen(stacks,
		      (struct stack_listener){ take_entry, take_slice, take_gap, .context = log,
					       .take_resumed = take_resumed });
	return 0;
}

int call_log_read(struct call_log *log, bool (*take)(void *context, const struct logged_call *call),
		  void *context, struct error *err)
{
	write_recent(log, log->recent.count);
	if (*log->error.text)
		return fail(err, "%s", log->error.text);
	for (u64 first = 0; first < log->written; first += RECENT_MAX) {
		struct logged_call *calls = vec_reserve(&log->recent, RECENT_MAX);
		size_t count = min(log->written - first, RECENT_MAX), size = count * sizeof(*calls);

		if (pread(log->fd, calls, size, first * sizeof(*calls)) != (ssize_t)size)
			return spool_fail(err);
		for (size_t i = 0; i < count; i++)
			if (!take(context, &calls[i]))
				return 0;
	}
	return 0;
}

void call_log_free(struct call_log *log)
{
	fd_close(log->fd);
	vec_for_each(open, &log->threads)
		vec_free(&open->calls);
	vec_free(&log->threads);
	vec_free(&log->recent);
}
