// SPDX-License-Identifier: MIT
#include "perf/sink_trace.h"

#include <xxhash.h>

#define FRAME_SIZE 16
#define BLOCK_SIZE (16 * KIB)
/* Bit 0 of each even byte, which marks a trace ID. */
#define ID_BITS 0x0001000100010001
#define ASYNC_ZEROS 11
#define ASYNC_END 0x80
/* Linux requests a sync every 4,096 bytes, so a much earlier one means that the unit restarted. */
#define PERIODIC_SYNC_MIN 3840

/* One trace ID's bytes. */
struct start_scanner {
	start_list *starts;
	size_t limit;
	u64 size, next_periodic;
	u32 zeros;
	bool filling; /* bytes are being added to the last of @starts */
};

static void scan_byte(struct start_scanner *lane, u8 byte)
{
	lane->size++;
	if (byte == ASYNC_END && lane->zeros >= ASYNC_ZEROS) {
		lane->filling = (!lane->next_periodic || lane->size < lane->next_periodic) &&
				lane->starts->count < lane->limit;
		lane->next_periodic = lane->size + PERIODIC_SYNC_MIN;
		if (lane->filling)
			vec_push(lane->starts, (struct trace_start){ 0 });
	} else if (lane->filling) {
		struct trace_start *start = vec_last(lane->starts);

		start->bytes[start->size++] = byte;
		lane->filling = start->size < sizeof(start->bytes);
	}
	lane->zeros = byte ? 0 : lane->zeros + 1;
}

/* Returns true if the frame has no ID change and no A-sync, which would zero byte 7, 13 or 14. */
static bool is_plain(const struct start_scanner *lane, const u8 *frame)
{
	return !lane->zeros && !lane->filling && frame[7] && frame[13] && frame[14] &&
	       !((load_le64(frame) | load_le64(frame + 8)) & ID_BITS);
}

/* Returns the trace ID that is current after the frame. */
static u8 scan_frame(struct start_scanner *lanes, u8 id, const u8 *frame)
{
	if (is_plain(&lanes[id], frame)) {
		lanes[id].size += FRAME_SIZE - 1;
		return id;
	}
	for (int at = 0; at < FRAME_SIZE; at += 2) {
		bool flag = frame[FRAME_SIZE - 1] >> at / 2 & 1;
		u8 before = id;

		if (frame[at] & 1)
			id = frame[at] >> 1;
		else
			scan_byte(&lanes[id], frame[at] | flag);
		if (at + 2 < FRAME_SIZE)
			scan_byte(&lanes[flag ? before : id], frame[at + 1]);
	}
	return id;
}

void sink_trace_find_starts(const struct sink_trace *trace, start_list starts[SINK_TRACE_IDS],
			    size_t limit)
{
	struct start_scanner lanes[SINK_TRACE_IDS];
	u8 block[BLOCK_SIZE], id = 0;

	for (size_t i = 0; i < SINK_TRACE_IDS; i++)
		lanes[i] = (struct start_scanner){ &starts[i], .limit = limit };
	for (u64 offset = 0; offset < trace->size; offset += sizeof(block)) {
		size_t size = min(trace->size - offset, sizeof(block));

		if (!trace->read(trace, offset, block, size))
			return;
		for (size_t at = 0; at + FRAME_SIZE <= size; at += FRAME_SIZE)
			id = scan_frame(lanes, id, block + at);
	}
}

bool trace_start_names(const struct trace_start *start, s32 tid)
{
	return memmem(start->bytes, start->size, &tid, sizeof(tid));
}

u64 sink_trace_hash(const struct sink_trace *trace)
{
	u8 start[BLOCK_SIZE];
	size_t size = min(trace->size, sizeof(start));

	return trace->read(trace, 0, start, size) ? XXH3_64bits_withSeed(start, size, trace->size) :
						    0;
}
