// SPDX-License-Identifier: MIT
/*
 * The data is parsed as frames from each of the 16 possible offsets, and each result is scored. A
 * wrong offset mistakes data for IDs or flags, which breaks the formatter's rules and corrupts the
 * sources' A-syncs.
 */

#include "protocol/frames/deformat.h"

#define WINDOW_SIZE (32 * KIB)
#define TRACE_ID_FLUSH 0x7b
#define TRACE_ID_TRIGGER 0x7d

/* In a short dump, a wrong offset may win by chance, but by less than this. */
#define SCORE_MARGIN 8
#define SCORE_PROOF 4
#define SCORE_NEW_ID (-2)

struct score {
	long proof; /* A-syncs found, minus violations of the formatter's rules */
	long hints; /* patterns that are common from a formatter and rare by chance */
};

struct frame_candidate {
	struct score score;
	u8 id, async_size;
	bool seen[LANE_COUNT];
	u32 zeros[LANE_COUNT]; /* consecutive zero bytes */
};

static void take_data(void *context, u8 byte)
{
	struct frame_candidate *trial = context;
	u32 *zeros = &trial->zeros[trial->id];

	if (trial->id == TRACE_ID_NULL)
		trial->score.proof -= !!byte;
	else if (byte == ASYNC_END && *zeros + 1 >= trial->async_size &&
		 trial->id != TRACE_ID_UNKNOWN)
		trial->score.proof++;
	*zeros = byte ? 0 : *zeros + 1;
}

static void take_id(void *context, u8 id)
{
	struct frame_candidate *trial = context;

	if (id >= TRACE_ID_RESERVED && id != TRACE_ID_FLUSH && id != TRACE_ID_TRIGGER)
		trial->score.proof--;
	else if (id != TRACE_ID_NULL && id < TRACE_ID_RESERVED && !trial->seen[id])
		trial->score.hints += SCORE_NEW_ID;
	trial->seen[id] = true;
	trial->id = id;
}

static void take_frame(struct frame_candidate *trial, const u8 *frame)
{
	frame_parse(frame, take_data, take_id, trial);
	/* No byte follows an ID at the end of a frame, so its flag must be clear. */
	trial->score.proof -= frame[FLAGS_BYTE - 1] & ID_CHANGE && frame[FLAGS_BYTE] & BIT(7);
	/* A formatter often repeats the ID at the start of a frame, and pads with the null ID. */
	trial->score.hints += (frame[0] & ID_CHANGE) + (trial->id == TRACE_ID_NULL);
}

/* Copies @wanted bytes from *@at, skipping half syncs. Returns false if it reaches @end first. */
static bool read_pairs(const u8 **at, const u8 *end, u8 *to, size_t wanted)
{
	for (size_t have = 0; have < wanted; *at += HALF_SYNC_SIZE) {
		if (end - *at < HALF_SYNC_SIZE)
			return false;
		if (((*at)[0] << 8 | (*at)[1]) == HALF_SYNC)
			continue;
		memcpy(to + have, *at, HALF_SYNC_SIZE);
		have += HALF_SYNC_SIZE;
	}
	return true;
}

static struct score score_from(const u8 *at, const u8 *end, u8 async_size)
{
	struct frame_candidate trial = { .id = TRACE_ID_UNKNOWN, .async_size = async_size };
	u8 frame[FRAME_SIZE];

	while (read_pairs(&at, end, frame, FRAME_SIZE))
		take_frame(&trial, frame);
	return trial.score;
}

static long total(struct score score)
{
	return SCORE_PROOF * score.proof + score.hints;
}

size_t frame_start_find(const u8 *data, size_t size, u8 async_size, bool likely_aligned)
{
	const u8 *end = data + min(size, WINDOW_SIZE), *found = data;
	const struct score first = score_from(data, end, async_size);
	struct score best = first;

	for (size_t place = 1; place < min(size, FRAME_SIZE); place++) {
		const u8 *start = data + place % 2;
		u8 skipped[FRAME_SIZE];
		struct score score;

		/*
		 * Skip an offset with too few frames, which would win just by having no violations.
		 */
		if (!read_pairs(&start, end, skipped, place - place % 2) ||
		    end - start < 2 * FRAME_SIZE)
			continue;
		score = score_from(start, end, async_size);
		if (total(score) > total(best)) {
			best = score;
			found = start;
		}
	}
	if (likely_aligned && best.proof <= first.proof &&
	    total(best) < total(first) + SCORE_MARGIN)
		return 0;
	return found - data;
}
