/* SPDX-License-Identifier: GPL-2.0 */
/* Decides which packets describe the execution that a trace unit sees. Nothing is speculative. */
#ifndef CORESIGHT_ENCODER_H
#define CORESIGHT_ENCODER_H

#include "packet.h"

#define RETURN_STACK_DEPTH 8
#define CYCLE_COUNTER_BITS 12

struct encoder_config {
	struct packet_format format;
	unsigned int sync_period;      /* in bytes; 0 for none */
	unsigned int timestamp_period; /* in cycles; 0 for none */
	bool timestamps;
	bool return_stack;
	bool branch_broadcast;
	bool exception_returns;
};

struct encoder {
	void (*output)(struct encoder *encoder, const uint8_t *data, size_t size);
	bool (*overflows)(struct encoder *encoder, size_t size);
	uint64_t (*clock)(struct encoder *encoder);
	struct encoder_config config;
	struct packet_stream stream;
	struct context context;
	bool on;
	bool overflowed;
	unsigned int lost; /* bytes, since it overflowed */

	/* What the last waypoint or exception leaves to be traced once its target is known. */
	bool owes_address, may_pop, owes_exception_return, owes_timestamp, owes_sync;

	uint64_t target; /* the first instruction since the last waypoint or exception */
	uint64_t since_sync, since_timestamp;
	uint32_t cycles;
	uint64_t returns[RETURN_STACK_DEPTH];
	unsigned int returns_top, nr_returns;
};

void encoder_start(struct encoder *encoder, const struct encoder_config *config);
void encoder_request_sync(struct encoder *encoder);

/* After a waypoint or an exception, execution goes on at a target or leaves the trace. */
void encoder_waypoint(struct encoder *encoder, uint64_t pc, unsigned int flags, bool taken);
void encoder_exception(struct encoder *encoder, enum exception_type type, uint64_t pc);
void encoder_target(struct encoder *encoder, uint64_t pc, const struct context *context);
void encoder_exception_at_target(struct encoder *encoder, enum exception_type type, uint64_t pc,
				 const struct context *context);
void encoder_leave(struct encoder *encoder);

#endif
