// SPDX-License-Identifier: MIT
#include "capture/recorder/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>

#include "base/clock.h"
#include "capture/destination.h"

#define ENDING ".ttr"
/*
 * A segment comes in pieces, so a call is saved when none of its trace has arrived for this long.
 * Meanwhile a slower call may make saving it needless.
 */
#define SETTLE_NS NS_PER_SECOND
/* It is saved sooner if this much has piled up behind it. */
#define BACKLOG_BASE (32 * MIB)
#define BACKLOG_PER_SINK (4 * MIB)

struct traced_cpu {
	u32 sink;
	u64 traced_until; /* when a target last left it; UINT64_MAX while one is on it */
};

struct kept_call {
	struct watch_hit hit;
	u64 time;
	u64 due; /* when to save it; zero until the trace reaches @time */
	bool saved;
	bool stale;   /* it was saved before it ended, and a later hit is of the same call */
	bool hurried; /* it had to be saved while a sink may have held some of its trace */
	u64 gaps;
};

static void remove_call(struct keeper *keeper, struct kept_call *call)
{
	memmove(call, call + 1, (vec_last(&keeper->calls) - call) * sizeof(*call));
	keeper->calls.count--;
}

static bool is_same_call(const struct watch_hit *a, const struct watch_hit *b)
{
	return a->tid == b->tid && a->start == b->start && a->function == b->function;
}

/* The call that has @rank, from 1, among all that are wanted; or NULL. */
static struct kept_call *call_of_rank(const struct keeper *keeper, unsigned int rank)
{
	vec_for_each(call, &keeper->calls)
		if (!call->stale && !--rank)
			return call;
	return NULL;
}

u64 keeper_floor(const struct keeper *keeper)
{
	const struct kept_call *last = call_of_rank(keeper, keeper->triggers->keep);

	return last ? last->hit.duration : 0;
}

static struct kept_call *earliest_unsaved(const struct keeper *keeper)
{
	struct kept_call *earliest = NULL;

	vec_for_each(call, &keeper->calls)
		if (!call->saved && (!earliest || call->time < earliest->time))
			earliest = call;
	return earliest;
}

static void move_pin(struct keeper *keeper)
{
	const struct kept_call *call = earliest_unsaved(keeper);

	window_pin(keeper->window, call ? call->time : 0);
}

/* A saved call stays until the one that displaces it has been saved too. */
void keeper_add(struct keeper *keeper, const struct watch_hit *hit, u64 time)
{
	struct kept_call *call;
	size_t at;

	if (hit->duration <= keeper_floor(keeper))
		return;
	for (size_t i = keeper->calls.count; i--;) {
		call = &keeper->calls.at[i];
		call->stale |= is_same_call(&call->hit, hit);
		if (call->stale && !call->saved)
			remove_call(keeper, call);
	}
	at = vec_partition(&keeper->calls, other, other->hit.duration >= hit->duration);
	call = vec_reserve(&keeper->calls, 1) - (keeper->calls.count - at);
	memmove(call + 1, call, (keeper->calls.count++ - at) * sizeof(*call));
	*call = (struct kept_call){ *hit, .time = time };
	call = call_of_rank(keeper, keeper->triggers->keep + 1);
	if (call && !call->saved)
		remove_call(keeper, call);
	move_pin(keeper);
}

static const char *name_file(const struct keeper *keeper, char name[PATH_MAX + 1],
			     unsigned int rank)
{
	const char *ending = strrchr(keeper->path, '.');

	if (!ending || strcmp(ending, ENDING) != 0)
		ending = strchr(keeper->path, '\0');
	return path_format(name, "%.*s.%u%s", (int)(ending - keeper->path), keeper->path, rank,
			   ending);
}

#define file_of(keeper, rank) name_file(keeper, (char[PATH_MAX + 1]){ 0 }, rank)

/* Returns zero or an errno value. */
static int write_capture(struct keeper *keeper, struct kept_call *call, int fd)
{
	struct ttr_trigger fired = triggers_describe(keeper->triggers, &call->hit);
	struct ttr_end end = timeline_end(keeper->timeline, TTR_NONE);
	struct window *window = keeper->window;
	struct spool spool;
	u64 end_time;
	int error;

	while (spool_work(&keeper->timeline->spool))
		;
	writer_flush_all(&keeper->timeline->spool.writer);
	spool_init(&spool, fd);
	writer_copy(&spool.writer, &keeper->timeline->spool.writer);
	window_trim(window);
	fired.kept = window->trace_bytes - window->pin.late_bytes;
	fired.overwritten = window->overwritten;
	spool_put(&spool, RECORD(TTR_TRIGGER, call->time, &fired, .tail = call->hit.chain,
				 .tail_size = call->hit.depth * sizeof(*call->hit.chain)));
	call->gaps = window_write_pinned(window, &spool, &end_time).gaps;
	spool_put(&spool, RECORD(TTR_END, end_time, &end));
	writer_flush_all(&spool.writer);
	error = spool.writer.error;
	spool_free(&spool);
	return error;
}

/* All the names are cleared at once, so that no earlier run's file stands among this run's. */
static int clear_names(const struct keeper *keeper)
{
	struct error err;

	for (unsigned int rank = 1; rank <= keeper->triggers->keep; rank++) {
		if (destination_move_aside(file_of(keeper, rank), keeper->notice, &err)) {
			notify(keeper->notice, "%s", err.text);
			return EEXIST;
		}
	}
	return 0;
}

/* The rank of the file that @call has, or would have. */
static unsigned int file_rank(const struct keeper *keeper, const struct kept_call *call)
{
	unsigned int rank = 1;

	for (const struct kept_call *other = keeper->calls.at; other < call; other++)
		rank += other->saved;
	return rank;
}

/* The saved call whose file gives way to that of @call; or NULL. */
static struct kept_call *find_displaced(const struct keeper *keeper, struct kept_call *call)
{
	struct kept_call *last = NULL;

	while (++call <= vec_last(&keeper->calls)) {
		if (call->stale)
			return call;
		if (call->saved)
			last = call;
	}
	return keeper->saved == keeper->triggers->keep ? last : NULL;
}

/* Gives @draft the name for its rank, and renames the quicker calls' files to suit. */
static int publish(struct keeper *keeper, struct kept_call *call, const char *draft)
{
	struct kept_call *displaced = find_displaced(keeper, call);
	unsigned int rank = displaced ? file_rank(keeper, displaced) : keeper->saved + 1;

	/* The user may have taken a file away already. */
	for (; rank > file_rank(keeper, call); rank--)
		if (rename(file_of(keeper, rank - 1), file_of(keeper, rank)) && errno != ENOENT)
			return errno;
	if (rename(draft, file_of(keeper, rank)))
		return errno;
	call->saved = true;
	if (displaced)
		remove_call(keeper, displaced);
	else
		keeper->saved++;
	return 0;
}

static int save_call(struct keeper *keeper, struct kept_call *call)
{
	char *draft = path_of("%s/.tracetool-XXXXXX", dirname(path_of("%s", keeper->path)));
	int fd = mkostemp(draft, O_CLOEXEC), error;

	if (fd < 0)
		return errno;
	error = write_capture(keeper, call, fd);
	if (close(fd) && !error)
		error = errno;
	if (!error && !keeper->saved)
		error = clear_names(keeper);
	error = error ?: publish(keeper, call, draft);
	if (error)
		unlink(draft);
	return error;
}

/* Whether some sink still holds trace from before @time. */
static bool lacks_trace(const struct keeper *keeper, u64 time)
{
	vec_for_each(cpu, &keeper->cpus)
		if (cpu->traced_until &&
		    keeper->delivered.at[cpu->sink] < min(cpu->traced_until, time))
			return true;
	return false;
}

static bool is_due(const struct keeper *keeper, const struct kept_call *call)
{
	return call->due && call->due <= clock_now() && !lacks_trace(keeper, call->time) &&
	       STAILQ_EMPTY(&keeper->timeline->spool.jobs);
}

static bool has_backlog(const struct keeper *keeper)
{
	return keeper->window->pin.late_bytes + keeper->window->pin.other_bytes >
	       BACKLOG_BASE + keeper->delivered.count * BACKLOG_PER_SINK;
}

/* The calls are saved in the order of time, because each lets the window drop older trace. */
static bool save_earliest(struct keeper *keeper, bool hurry)
{
	struct writer *writer = &keeper->timeline->spool.writer;
	struct kept_call *call = earliest_unsaved(keeper);

	if (!call || writer->error)
		return false;
	call->hurried = hurry && lacks_trace(keeper, call->time);
	writer->error = save_call(keeper, call);
	move_pin(keeper);
	return !writer->error;
}

static void note_trace(struct keeper *keeper, struct ttr_trace trace, u64 end)
{
	*vec_grow_to(&keeper->delivered, trace.buffer) = end;
	vec_for_each(call, &keeper->calls)
		if (call->due ? trace.time_start <= call->time : end >= call->time)
			call->due = clock_now() + SETTLE_NS;
}

static void note_source(struct keeper *keeper, struct ttr_source source)
{
	(void)vec_grow_to(&keeper->delivered, source.buffer);
	if (source.cpu >= 0)
		vec_grow_to(&keeper->cpus, (size_t)source.cpu)->sink = source.buffer;
}

static void note_switch(struct keeper *keeper, struct ttr_switch change, u64 time)
{
	struct traced_cpu *cpu;

	if ((size_t)change.cpu >= keeper->cpus.count)
		return;
	cpu = &keeper->cpus.at[change.cpu];
	cpu->traced_until = change.tid == TTR_NONE ? min(cpu->traced_until, time) : UINT64_MAX;
}

void keeper_note(struct keeper *keeper, const struct record *record)
{
	if (record->type == TTR_TRACE)
		note_trace(keeper, record_fixed(record, struct ttr_trace), record->time);
	else if (record->type == TTR_SOURCE)
		note_source(keeper, record_fixed(record, struct ttr_source));
	else if (record->type == TTR_SWITCH)
		note_switch(keeper, record_fixed(record, struct ttr_switch), record->time);
	while (has_backlog(keeper) && save_earliest(keeper, true))
		;
}

/* One call at a time, so that the trace is drained in between. */
void keeper_save(struct keeper *keeper, bool all)
{
	const struct kept_call *call = earliest_unsaved(keeper);

	if (call && (all || is_due(keeper, call)))
		while (save_earliest(keeper, false) && all)
			;
}

static const char *remark_on(const struct kept_call *call)
{
	if (call->hurried)
		return "; some CPU's trace came too late to be saved with it";
	return call->gaps ? "; `tracetool report` explains its gaps" : "";
}

void keeper_list(const struct keeper *keeper, u64 total)
{
	if (keeper->saved)
		notify(keeper->notice, "kept the slowest %u of %" PRIu64 " call%s over the limit",
		       keeper->saved, total, total == 1 ? "" : "s");
	vec_for_each(call, &keeper->calls) {
		char *text __free(memory) = triggers_slow_call_text(keeper->triggers, &call->hit);

		if (call->saved)
			notify(keeper->notice, "wrote %s: %s%s",
			       file_of(keeper, file_rank(keeper, call)), text, remark_on(call));
	}
}

void keeper_free(struct keeper *keeper)
{
	vec_free(&keeper->calls);
	vec_free(&keeper->cpus);
	vec_free(&keeper->delivered);
}
