// SPDX-License-Identifier: MIT
/* A new program starts where a thread goes from a system call to its entry point, at EL0. */
#include "input/perf/execs.h"

#include "protocol/etm4/walk.h"

struct exec_thread {
	s32 tid;
	enum {
		LAST_UNSEEN,
		LAST_CALL,
		LAST_EXCEPTION,
		LAST_BRANCH
	} last;		/* what it last did at EL0 */
	bool has_holes; /* a filter or an overflow may have hidden an entry */
	u64 call_end;
	VEC(struct exec_mark *) marks;
	size_t passed;
};

struct exec_finder {
	struct packet_walk walk;
	struct table threads;
	size_t missing;
	u64 offset; /* in the fragment, of the bytes that are being walked */
	u8 data[INPUT_CHUNK_SIZE];
};

/*
 * Returns the watched thread that is at EL0, or NULL. Trace without thread IDs matches a sole one.
 */
static struct exec_thread *thread_running(struct exec_finder *finder,
					  const struct packet_parser *parser)
{
	const struct context *context = &parser->context;
	s32 tid = (s32)(parser->source->tid_field == TID_IN_VMID ? context->vmid : context->id);

	if (context->el)
		return NULL;
	if (parser->source->tid_field != TID_NOT_TRACED)
		return table_find(&finder->threads, &tid);
	return finder->threads.entries.count == 1 ? finder->threads.entries.at[0] : NULL;
}

static struct exec_mark *thread_arrive(struct exec_thread *thread, u64 address)
{
	for (size_t i = thread->passed; address && i < thread->marks.count; i++) {
		struct exec_mark *mark = thread->marks.at[i];

		if (address != mark->entries[0] && address != mark->entries[1])
			continue;
		mark->at_start |= thread->last == LAST_UNSEEN;
		if (thread->last == LAST_CALL || !mark->needs_call) {
			thread->passed = i + 1;
			thread->last = LAST_BRANCH;
			return mark;
		}
	}
	return NULL;
}

static struct exec_mark *thread_follow(struct exec_thread *thread, const struct packet *packet)
{
	switch (packet->kind) {
	case PACKET_EXCEPTION:
		thread->last = packet->number == EXCEPTION_CALL ? LAST_CALL : LAST_EXCEPTION;
		thread->call_end = packet->address;
		break;
	case PACKET_ATOMS:
		thread->last = LAST_BRANCH;
		break;
	case PACKET_TRACE_ON:
		thread->has_holes |= thread->last == LAST_BRANCH;
		break;
	case PACKET_OVERFLOW:
	case PACKET_INVALID:
		thread->has_holes = true;
		break;
	case PACKET_ADDRESS:
		if (packet->has_address && thread->last <= LAST_CALL)
			return thread_arrive(thread, packet->address);
		break;
	}
	return NULL;
}

/* A thread may sleep or migrate during its exec, so the new program may start in later trace. */
static void thread_finish(const struct exec_thread *thread)
{
	struct exec_mark *mark = *vec_last(&thread->marks);

	mark->pending = thread->passed + 1 == thread->marks.count && thread->last <= LAST_CALL &&
			!thread->has_holes;
	mark->call_end = thread->call_end;
}

static void visit(struct packet_walk *walk, const struct packet_parser *parser,
		  const struct packet *packet, size_t before)
{
	struct exec_finder *finder = container_of(walk, struct exec_finder, walk);
	struct exec_thread *thread = thread_running(finder, parser);
	struct exec_mark *mark = thread ? thread_follow(thread, packet) : NULL;

	if (!mark)
		return;
	finder->missing--;
	mark->found = true;
	mark->offset = finder->offset;
	if (walk->deformatter.framing == FRAMING_NONE)
		mark->offset += before;
	else
		mark->lead = (struct chunk_lead){ parser->source->trace_id, before, 0 };
}

/* Frames are walked one at a time, because a mark must say which frame its packet ends in. */
static void walk_extent(struct exec_finder *finder, const struct exec_search *search)
{
	size_t step = search->framing == FRAMING_NONE ? INPUT_CHUNK_SIZE : FRAME_SIZE;
	struct perf_extent rest = search->extent;
	struct error ignored;

	while (finder->missing && rest.size) {
		size_t size = min(rest.size, INPUT_CHUNK_SIZE);

		/* A read error is reported later, when the same bytes are decoded. */
		if (perf_store_read(&search->survey->store, &rest, finder->data, size, &ignored))
			return;
		for (size_t at = 0; at < size && finder->missing;
		     at += step, finder->offset += step)
			packet_walk_feed(&finder->walk, finder->data + at, min(step, size - at));
		perf_extent_skip(&rest, size);
	}
}

bool exec_search_run(struct exec_search *search)
{
	struct exec_finder *finder = xnew(struct exec_finder);
	struct exec_thread *thread;
	bool searchable;

	finder->walk.visit = visit;
	finder->threads = TABLE(struct exec_thread, tid);
	finder->missing = search->marks.count;
	vec_for_each(mark, &search->marks) {
		thread = table_get(&finder->threads, &mark->tid);
		vec_push(&thread->marks, mark);
	}
	packet_walk_start(&finder->walk, search->framing);
	vec_for_each(source, &search->survey->units.announced)
		if (source->buffer == search->buffer)
			packet_walk_add(&finder->walk, source);
	searchable = finder->walk.scanners.count;
	if (searchable)
		walk_extent(finder, search);

	table_for_each(thread, &finder->threads) {
		thread_finish(thread);
		vec_free(&thread->marks);
	}
	table_clear(&finder->threads);
	packet_walk_free(&finder->walk);
	free(finder);
	return searchable;
}
