/* SPDX-License-Identifier: GPL-2.0 */
/* All that a session's ring has carried. Reading it checks the ABI's promises of order. */
#ifndef KMOD_STREAM_H
#define KMOD_STREAM_H

#include <stdbool.h>

#include "client.h"

#define STREAM_CPUS_MAX 256
#define STREAM_REASONS (TRACETOOL_GAP_CODE + 1)

struct segment {
	struct segment *next;
	uint8_t *data;
	size_t size;
	uint32_t sink;
	uint64_t time_end;
	bool ordered;
};

/* All zeros is an empty one. It lasts as long as the test's process. */
struct stream {
	struct tracetool_source sources[STREAM_CPUS_MAX];
	unsigned int source_count;
	struct segment *first, *last;
	uint64_t sink_times[STREAM_CPUS_MAX]; /* the end of each one's last segment */
	bool in_segment;
	uint64_t trace_bytes;
	unsigned int gap_count;
	struct tracetool_gap gaps[STREAM_REASONS]; /* the latest, with the bytes of all */
	struct tracetool_switch *switches;
	size_t switch_count;
	struct tracetool_clock first_clock, last_clock;
	struct tracetool_hold last_hold;
	uint64_t held;
	/* Set the address to count the reports of the code there, and to keep its last word. */
	uint64_t code_address;
	unsigned int code_count;
	uint32_t code_word;
	bool code_is_unknown;
	struct tracetool_end end;
};

/* Takes what is in the ring now. */
void stream_read(struct stream *stream, struct client *client);
/* Reads until the child @pid has exited, which it must do with status 0. */
void stream_follow(struct stream *stream, struct client *client, pid_t pid);
/* Stops the session, and reads to its end. */
void stream_finish(struct stream *stream, struct client *client);

#endif
