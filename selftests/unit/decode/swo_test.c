// SPDX-License-Identifier: MIT
/* A Cortex-M's single wire: frames with no sync, of an ETM and an ITM, captured from any byte. */
#include "decode/demux.h"
#include "support/dice.h"
#include "support/story.h"

#include "kselftest_harness.h"

#define ITM_ID 1
#define ETM_ID 2
#define SEEDS 40

typedef VEC(u8) bytes_t;

struct port {
	struct dice dice;
	bytes_t wire, etm;
	u8 frame[16], filled, id;
	bool idles; /* it sends half syncs */
};

static void put_slot(struct port *port, u8 byte)
{
	port->frame[port->filled++] = byte;
	if (port->filled < 15)
		return;
	for (int i = 0; i < 16; i += 2) {
		vec_append(&port->wire, port->frame + i, 2);
		if (port->idles && !dice_roll(&port->dice, 4))
			vec_append(&port->wire, "\xff\x7f", 2);
	}
	port->filled = port->frame[15] = 0;
}

static void put_data(struct port *port, u8 byte)
{
	u8 even = !(port->filled % 2);

	port->frame[15] |= (even & byte) << port->filled / 2;
	put_slot(port, byte & ~even);
}

/* An ID has an even place, so the byte before it may have to follow it. */
static void put_id(struct port *port, u8 id)
{
	u8 pair = (port->filled - 1) / 2, byte;

	if (id == port->id)
		return;
	port->id = id;
	if (!(port->filled % 2)) {
		put_slot(port, id << 1 | 1);
		return;
	}
	byte = port->frame[--port->filled] | (port->frame[15] >> pair & 1);
	port->frame[15] |= BIT(pair);
	put_slot(port, id << 1 | 1);
	put_slot(port, byte);
}

static void send(struct port *port, u8 id, const void *data, size_t size)
{
	put_id(port, id);
	for (size_t i = 0; i < size; i++)
		put_data(port, ((const u8 *)data)[i]);
	if (id == ETM_ID)
		vec_append(&port->etm, data, size);
}

static void pad(struct port *port)
{
	if (port->filled)
		put_id(port, 0);
	while (port->filled)
		put_data(port, 0);
}

static void send_instructions(struct port *port, int packets)
{
	static const char sync[] = "\0\0\0\0\0\x80\x08\x21\x01\x10\0\0";

	send(port, ETM_ID, sync, sizeof(sync) - 1);
	while (packets--)
		send(port, ETM_ID,
		     &(u8){ dice_roll(&port->dice, 3) ? 0x84 + 4 * dice_roll(&port->dice, 14) :
							1 + 2 * dice_roll(&port->dice, 64) },
		     1);
}

/* The first frames have no instructions, so that a capture that begins in them loses none. */
static void make_wire(struct port *port, bool busy)
{
	for (int i = 0; i < 24; i++) {
		u8 sample[] = { 0x17, 2 * dice_roll(&port->dice, 128), 0x02, 0, 0x08 };

		send(port, ITM_ID, sample, sizeof(sample));
		send(port, ITM_ID, (u8[]){ 0x01, 'a' + i }, 2);
		if (i > 2)
			send_instructions(port, dice_roll(&port->dice, 60));
		if (i <= 2 || !busy)
			pad(port);
	}
	pad(port);
}

/* Whether the ETM's bytes come out, with nothing else and no gap after the first frame. */
static bool comes_whole(const struct port *port, size_t start, const char *framing)
{
	struct input_options options = { .core = "cortex-m3", .framing = framing };
	bytes_t got = { 0 };
	struct demux *demux;
	struct input *input;
	struct piece piece;
	struct error err;
	bool whole = true;

	scratch_write("swo", port->wire.at + start, port->wire.count - start);
	input = input_open("swo", &options, &err);
	demux = demux_new(input, 256);
	while (demux_next(demux, &piece, &err) > 0) {
		if (piece.kind == PIECE_BYTES)
			vec_append(&got, piece.data, piece.size);
		else if (piece.kind == PIECE_GAP)
			whole &= piece.gap.reason == GAP_UNSYNCED && piece.gap.bytes < 32;
	}
	whole &= got.at && got.count == port->etm.count && !memcmp(got.at, port->etm.at, got.count);
	vec_free(&got);
	demux_free(demux);
	input_close(input);
	return whole;
}

TEST(the_etms_bytes_come_whole_wherever_the_capture_begins)
{
	scratch_enter();
	for (int seed = 0; seed < SEEDS; seed++) {
		struct port port = { .dice = dice_of(seed), .idles = seed & 1 };

		make_wire(&port, seed & 2);
		for (size_t start = 0; start < 16; start++) {
			EXPECT_TRUE(comes_whole(&port, start, seed & 4 ? "tpiu" : NULL))
			TH_LOG("seed %d, from byte %zu", seed, start);
		}
		vec_free(&port.wire);
		vec_free(&port.etm);
	}
	scratch_leave();
}

TEST_HARNESS_MAIN
