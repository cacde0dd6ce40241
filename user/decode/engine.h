/* SPDX-License-Identifier: MIT */
/* The decoder for a family of protocols. Each row of protocol/protocol.c names one. */
#ifndef DECODE_ENGINE_H
#define DECODE_ENGINE_H

#include "decode/flow/cache.h"
#include "decode/log.h"

/* What the input says about some trace, beyond its bytes. */
struct provenance {
	u64 epoch; /* the version of the threads and mappings: see machine_epoch() */
	s32 tid;   /* the thread that ran, for trace without thread IDs; or NO_TID */
	struct time_span span;
};

/* The state that a job runs with. A stream's next job may run in another thread's workspace. */
struct workspace {
	struct cache *cache;
	struct memos *memos; /* NULL unless @counts is set and @plain is not */
	struct log *log;
	bool counts; /* ranges are counted in @cache */
	bool plain, places_cycles;

	struct machine *machine;
	struct provenance from;
	u32 offset; /* the decoder's current offset in the piece */
};

/*
 * A point where a stream can be split between two decoders. The first stops at @handover. The
 * second starts at @sync, and by @handover it has the same state as the first.
 */
struct cut {
	size_t sync, handover;
};

/* Receives the text of one packet, which starts at @offset in its stream. */
typedef void packet_fn(void *context, u64 offset, const char *text);

struct engine {
	/* Fails, with the reason, if the engine cannot decode @source. */
	int (*accept)(const struct source *source, struct error *err);
	void *(*create)(const struct source *source);
	/* @piece has PIECE_MARGIN spare bytes on each side: see piece_copy(). */
	void (*decode)(void *decoder, struct workspace *work, u8 *piece, size_t size);
	void (*finish)(void *decoder, struct workspace *work);
	void (*destroy)(void *decoder);
	/* Finds the first split point in @data, which has no margins. This method is optional. */
	bool (*find_cut)(const struct source *source, const u8 *data, size_t size, struct cut *cut);

	/* These list packets. A NULL @piece ends the stream and frees the lister. */
	void *(*create_lister)(const struct source *source, packet_fn *emit, void *context);
	void (*list)(void *lister, u8 *piece, size_t size);
};

#endif
