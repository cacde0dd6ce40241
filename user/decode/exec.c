// SPDX-License-Identifier: MIT
/*
 * Finds execs in trace. A new program starts where a thread goes from a system call to the
 * program's entry point, at EL0.
 */
#include "decode/exec.h"

#include "base/table.h"
#include "decode/etm4/scanner.h"
#include "decode/frames/deformat.h"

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
	struct exec_search *search;
	struct table threads;
	size_t missing;
	u64 offset;
	struct deformatter deformatter;
	struct lane lanes[LANE_COUNT];
	VEC(struct scanner) scanners;
	VEC(u8) piece;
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

static void scan(struct exec_finder *finder, struct scanner *scanner, const u8 *data, size_t size)
{
	u8 *piece = vec_reserve(&finder->piece, size + 2 * PIECE_MARGIN) + PIECE_MARGIN;
	struct packet packet;

	memset(piece + size, 0, PIECE_MARGIN);
	scanner_feed(scanner, memcpy(piece, data, size), size);
	while (scanner_next(scanner, &packet)) {
		struct exec_thread *thread = thread_running(finder, &scanner->parser);
		struct exec_mark *mark = thread ? thread_follow(thread, &packet) : NULL;
		size_t before = max(scanner->at - packet.size - piece, 0);

		if (!mark)
			continue;
		finder->missing--;
		mark->found = true;
		mark->offset = finder->offset;
		if (finder->search->framing == FRAMING_NONE)
			mark->offset += before;
		else
			mark->lead =
				(struct chunk_lead){ scanner->parser.source->trace_id, before, 0 };
	}
}

static void scan_frame(struct exec_finder *finder, const u8 *data, size_t size)
{
	deformat(&finder->deformatter, data, size, finder->lanes);
	vec_for_each(scanner, &finder->scanners) {
		struct lane *lane = &finder->lanes[scanner->parser.source->trace_id];

		if (lane->bytes.count)
			scan(finder, scanner, lane->bytes.at, lane->bytes.count);
		lane->bytes.count = 0;
	}
	finder->deformatter.barrier = false;
}

static void scan_chunk(struct exec_finder *finder, const u8 *data, size_t size)
{
	size_t step = finder->search->framing == FRAMING_NONE ? size : FRAME_SIZE;

	for (size_t at = 0; at < size && finder->missing; at += step, finder->offset += step) {
		if (finder->search->framing == FRAMING_NONE)
			scan(finder, finder->scanners.at, data, size);
		else
			scan_frame(finder, data + at, min(step, size - at));
	}
	for (int id = 0; id < LANE_COUNT; id++)
		finder->lanes[id].bytes.count = finder->lanes[id].marks.count = 0;
}

static void finder_init(struct exec_finder *finder, struct exec_search *search)
{
	*finder = (struct exec_finder){ .search = search,
					.threads = TABLE(struct exec_thread, tid),
					.missing = search->marks.count };
	deformatter_init(&finder->deformatter, search->framing);
	vec_for_each(mark, &search->marks) {
		struct exec_thread *thread = table_get(&finder->threads, &mark->tid);

		vec_push(&thread->marks, mark);
	}
	for (size_t i = 0; i < search->source_count; i++) {
		const struct source *source = &search->sources[i];

		if (source->buffer == search->buffer && source->protocol <= PROTOCOL_ETE) {
			scanner_init(vec_reserve(&finder->scanners, 1), source);
			finder->scanners.count++;
		}
	}
}

static void finder_finish(struct exec_finder *finder)
{
	struct exec_thread *thread;

	table_for_each(thread, &finder->threads) {
		thread_finish(thread);
		vec_free(&thread->marks);
	}
	table_clear(&finder->threads);
	for (int id = 0; id < LANE_COUNT; id++) {
		vec_free(&finder->lanes[id].bytes);
		vec_free(&finder->lanes[id].marks);
	}
	vec_free(&finder->scanners);
	vec_free(&finder->piece);
}

void exec_search_run(struct exec_search *search)
{
	struct exec_finder finder;
	const u8 *data;
	size_t size;

	finder_init(&finder, search);
	search->searched = finder.scanners.count;
	while (search->searched && finder.missing && (size = search->read(search, &data)))
		scan_chunk(&finder, data, size);
	finder_finish(&finder);
}
