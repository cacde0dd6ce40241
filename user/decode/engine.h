/* SPDX-License-Identifier: MIT */
/* What the decoder of one family of protocols provides. */
#ifndef DECODE_ENGINE_H
#define DECODE_ENGINE_H

#include "decode/flow/cache.h"
#include "decode/log.h"

/* What a job is run with. A stream's next job may get another thread's. */
struct workspace {
	struct cache *cache;
	struct segments *segments; /* NULL unless ranges are only counted */
	struct log *log;
	bool plain;

	struct machine *machine;
	u64 epoch;
	s32 tid;
	struct time_span span;
	u32 offset; /* how far into the stream's piece decoding has come */
};

/*
 * A place where two decoders can share a stream. The first stops at @handover. The second starts
 * afresh at @sync, and by @handover it knows all that the first did.
 */
struct cut {
	size_t sync, handover;
};

/* Takes the text of one packet, which begins at @offset in its stream. */
typedef void packet_fn(void *context, u64 offset, const char *text);

struct engine {
	/* Whether it can decode @source, and if not, why. */
	int (*accept)(const struct source *source, struct error *err);
	void *(*create)(const struct source *source);
	/* @piece has the margins of scanner.h. */
	void (*decode)(void *decoder, struct workspace *work, u8 *piece, size_t size);
	void (*finish)(void *decoder, struct workspace *work);
	void (*destroy)(void *decoder);
	/* The first cut in @data, which has no margins. May be NULL. */
	bool (*find_cut)(const struct source *source, const u8 *data, size_t size, struct cut *cut);

	/* The same again, for listing packets. A NULL @piece ends the stream and frees the lister.
	 */
	void *(*create_lister)(const struct source *source, packet_fn *emit, void *context);
	void (*list)(void *lister, u8 *piece, size_t size);
};

extern const struct engine etm4_engine, legacy_engine;

#endif
