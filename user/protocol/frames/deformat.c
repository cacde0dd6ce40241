// SPDX-License-Identifier: MIT
#include "protocol/frames/deformat.h"

#define EVEN_BYTES_BIT_0 0x0001000100010001
#define FULL_SYNC 0xffffff7f
#define FULL_SYNC_BYTES "\xff\xff\xff\x7f"
#define FULL_SYNC_SIZE 4
/* Linux marks lost trace with a barrier, which is one frame filled with full syncs. */
#define BARRIER_SYNCS (FRAME_SIZE / FULL_SYNC_SIZE)
/* A trace port repeats its full sync at least this often. */
#define SYNC_SEARCH (4 * KIB)

#define DSTREAM_BLOCK 512
#define DSTREAM_PAYLOAD 504

struct deformat_pass {
	struct deformatter *state;
	struct lane *lanes, *lane;
	const u8 *start, *at, *end;
	u8 *out;
};

void deformatter_init(struct deformatter *deformatter, enum framing framing)
{
	*deformatter = (struct deformatter){
		.framing = framing,
		.aligned = framing == FRAMING_MEMORY,
		.port = framing != FRAMING_MEMORY,
		.id = TRACE_ID_UNKNOWN,
	};
}

static void leave_lane(struct deformat_pass *run)
{
	run->lane->bytes.count = run->out - run->lane->bytes.at;
}

static void enter_lane(struct deformat_pass *run, u8 id)
{
	struct lane *lane = &run->lanes[id];

	run->state->id = id;
	run->lane = lane;
	run->out = vec_reserve(&lane->bytes, run->end - run->at + 2 * FRAME_SIZE);
	vec_push(&lane->marks, (struct lane_mark){ lane->bytes.count, run->at - run->start });
}

static inline void put_byte(void *run, u8 byte)
{
	*((struct deformat_pass *)run)->out++ = byte;
}

static inline void change_lane(void *context, u8 id)
{
	struct deformat_pass *run = context;

	if (id == run->state->id)
		return;
	leave_lane(run);
	enter_lane(run, id);
}

static void mixed_frame(struct deformat_pass *run, const u8 *frame)
{
	frame_parse(frame, put_byte, change_lane, run);
}

/* Moves four flags to bit 0 of four even bytes. */
#define SPREAD(flags) ((flags) * (BIT(0) | BIT(15) | BIT(30) | BIT(45)) & EVEN_BYTES_BIT_0)
#define SPREAD_4(first) SPREAD(first), SPREAD((first) + 1), SPREAD((first) + 2), SPREAD((first) + 3)

static const u64 spread_flags[] = { SPREAD_4(0), SPREAD_4(4), SPREAD_4(8), SPREAD_4(12) };

static bool has_sync(u64 half)
{
	return ((half & EVEN_BYTES_BIT_0 * 0xff) + EVEN_BYTES_BIT_0) & EVEN_BYTES_BIT_0 << 8;
}

static void plain_frames(struct deformat_pass *run, const u8 *end)
{
	const u8 *at = run->at;
	u8 *out = run->out;

	for (; end - at >= FRAME_SIZE; at += FRAME_SIZE, out += FLAGS_BYTE) {
		u64 low = load_le64(at), high = load_le64(at + 8);

		if ((low | high) & EVEN_BYTES_BIT_0)
			break;
		store_le64(out, low | spread_flags[bits(high, 59, 56)]);
		store_le64(out + 8, high | spread_flags[bits(high, 63, 60)]);
	}
	run->at = at;
	run->out = out;
}

/*
 * A formatter repeats the current ID now and then. This handles a frame whose only ID is such a
 * repeat, and returns false for any other.
 */
static bool repeat_frame(struct deformat_pass *run)
{
	u64 low = load_le64(run->at), high = load_le64(run->at + 8);
	u64 ids = (low & EVEN_BYTES_BIT_0) | (high & EVEN_BYTES_BIT_0) << 1;
	unsigned int bit = __builtin_ctzll(ids), index = bit / 8 + 8 * (bit & 1);
	u64 before = BIT(8 * (index % 8)) - 1;

	if (ids & (ids - 1) || run->at[index] != (run->state->id << 1 | ID_CHANGE))
		return false;
	low |= spread_flags[bits(high, 59, 56)];
	high |= spread_flags[bits(high, 63, 60)];
	/* The bytes after the ID move down by one. */
	store_le64(run->out,
		   index >= 8 ? low : (low & before) | ((low >> 8 | high << 56) & ~before));
	store_le64(run->out + 8, index < 8 ? high >> 8 : (high & before) | (high >> 8 & ~before));
	run->out += FLAGS_BYTE - 1;
	return true;
}

static void whole_frames(struct deformat_pass *run, const u8 *end)
{
	const u8 *first = run->at;

	for (;;) {
		plain_frames(run, end);
		if (end - run->at < FRAME_SIZE || has_sync(load_le64(run->at)) ||
		    has_sync(load_le64(run->at + 8)))
			break;
		if (!repeat_frame(run))
			mixed_frame(run, run->at);
		run->at += FRAME_SIZE;
	}
	if (run->at != first)
		run->state->recent = 0;
}

static void full_sync(struct deformatter *state)
{
	/* All but the sync's last byte have already been added to the frame. */
	u8 partial = state->filled - min(state->filled, FULL_SYNC_SIZE - 1);

	if (!state->aligned)
		state->unframed -= FULL_SYNC_SIZE - 1;
	if (partial) {
		state->unframed += partial;
		state->barrier = true;
	}
	state->aligned = true;
	state->filled = 0;
	state->syncs++;
}

static void one_byte(struct deformat_pass *run)
{
	struct deformatter *state = run->state;

	state->recent = state->recent << 8 | *run->at;
	if (state->recent == FULL_SYNC) {
		full_sync(state);
	} else if (!state->aligned) {
		state->unframed++;
	} else {
		state->frame[state->filled++] = *run->at;
		if (state->filled % 2 == 0 && (u16)state->recent == HALF_SYNC) {
			state->filled -= HALF_SYNC_SIZE;
			state->port = true;
		} else if (state->filled == FRAME_SIZE) {
			mixed_frame(run, state->frame);
			state->filled = 0;
		}
	}
	run->at++;
}

/* Decides whether the syncs before a frame are a barrier, or show that this is a trace port. */
static void classify_syncs(struct deformatter *state)
{
	if (state->syncs % BARRIER_SYNCS)
		state->port = true;
	else if (state->syncs && !state->port && state->id != TRACE_ID_UNKNOWN)
		state->barrier = true;
	state->syncs = 0;
}

static void frames(struct deformat_pass *run, const u8 *end)
{
	struct deformatter *state = run->state;

	while (run->at < end && !state->barrier) {
		if (state->aligned && !state->filled && *run->at != UINT8_MAX) {
			classify_syncs(state);
			if (state->barrier)
				break;
			whole_frames(run, end);
		}
		if (run->at < end)
			one_byte(run);
	}
}

static void dstream_blocks(struct deformat_pass *run)
{
	struct deformatter *state = run->state;

	while (run->at < run->end && !state->barrier) {
		const u8 *from = run->at;
		size_t left = run->end - from;

		if (state->block_offset < DSTREAM_PAYLOAD)
			frames(run, from + min(left, DSTREAM_PAYLOAD - state->block_offset));
		else
			run->at += min(left, DSTREAM_BLOCK - state->block_offset);
		state->block_offset = (state->block_offset + run->at - from) % DSTREAM_BLOCK;
	}
}

/* Snapshots give port trace the same format name as memory trace, but it may start mid-frame. */
static void detect_port(struct deformatter *state, const u8 *data, size_t size)
{
	const u8 *sync = memmem(data, min(size, SYNC_SEARCH), FULL_SYNC_BYTES, FULL_SYNC_SIZE);

	if (sync && (sync - data) % FRAME_SIZE) {
		state->aligned = false;
		state->port = true;
	}
	state->started = true;
}

size_t deformatter_align(struct deformatter *state, const u8 *data, size_t size,
			 const struct protocol_info *protocol)
{
	size_t start;

	if (state->framing != FRAMING_MEMORY && state->framing != FRAMING_TPIU)
		return 0;
	if (memmem(data, min(size, SYNC_SEARCH), FULL_SYNC_BYTES, FULL_SYNC_SIZE))
		return 0;
	start = frame_start_find(data, size, protocol->async_size,
				 state->framing == FRAMING_MEMORY);
	state->unframed = start;
	state->port |= start > 0;
	state->aligned = state->started = true;
	return start;
}

size_t deformat(struct deformatter *deformatter, const u8 *data, size_t size,
		struct lane lanes[LANE_COUNT])
{
	struct deformat_pass run = { deformatter, lanes, NULL, data, data, data + size, NULL };

	if (!deformatter->started)
		detect_port(deformatter, data, size);
	enter_lane(&run, deformatter->id);
	if (deformatter->framing == FRAMING_DSTREAM)
		dstream_blocks(&run);
	else
		frames(&run, run.end);
	leave_lane(&run);
	return run.at - data;
}

void lanes_free(struct lane lanes[LANE_COUNT])
{
	for (int id = 0; id < LANE_COUNT; id++) {
		vec_free(&lanes[id].bytes);
		vec_free(&lanes[id].marks);
	}
}
