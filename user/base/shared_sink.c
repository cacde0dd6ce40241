// SPDX-License-Identifier: MIT
#include "base/shared_sink.h"

#include <xxhash.h>

#define FRAME_SIZE 16
#define TRACE_IDS 128
#define BLOCK_SIZE (16 * KIB)
#define ASYNC_ZEROS 11
#define ASYNC_END 0x80
/* Linux asks for a sync every 4,096 bytes. One that comes well before that begins a turn. */
#define PERIODIC_SYNC_MIN 3840

/* One trace ID's bytes. */
struct lane {
	u32 turns;
	u32 zeros;
	u64 size, next_periodic;
};

#define for_each_user(other, sinks, user)      \
	table_for_each(other, &(sinks)->users) \
		if ((other)->sink == (user)->sink || !(other)->sink)

void shared_sinks_init(struct shared_sinks *sinks)
{
	*sinks = (struct shared_sinks){ .users = TABLE(struct sink_user, cpu) };
}

void shared_sinks_free(struct shared_sinks *sinks)
{
	table_clear(&sinks->users);
}

struct sink_user *shared_sinks_user(struct shared_sinks *sinks, s32 cpu)
{
	return table_get(&sinks->users, &cpu);
}

void shared_sinks_start(struct shared_sinks *sinks, struct sink_user *user)
{
	user->state = TURN_STARTING;
	user->seen = ++sinks->records;
}

void shared_sinks_switch(struct shared_sinks *sinks, struct sink_user *user)
{
	if (user->state != TURN_STARTING && user->state != TURN_RUNNING)
		return;
	user->state = TURN_RUNNING;
	user->seen = ++sinks->records;
}

static void scan_byte(struct lane *lane, u8 byte)
{
	lane->size++;
	if (byte == ASYNC_END && lane->zeros >= ASYNC_ZEROS) {
		lane->turns += !lane->turns || lane->size < lane->next_periodic;
		lane->next_periodic = lane->size + PERIODIC_SYNC_MIN;
	}
	lane->zeros = byte ? 0 : lane->zeros + 1;
}

/* Returns the trace ID that is current after the frame. */
static u8 scan_frame(struct lane *lanes, u8 id, const u8 *frame)
{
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

/* A trace unit that has been started sends a sync before anything else. */
static void count_turns(const struct sink_trace *trace, struct lane *lanes)
{
	u8 block[BLOCK_SIZE], id = 0;

	for (u64 offset = 0; offset < trace->size; offset += sizeof(block)) {
		size_t size = min(trace->size - offset, sizeof(block));

		if (!trace->read(trace, offset, block, size))
			return;
		for (size_t at = 0; at + FRAME_SIZE <= size; at += FRAME_SIZE)
			id = scan_frame(lanes, id, block + at);
	}
}

static bool has_all_turns(const struct lane *lanes, const struct sink_user *user)
{
	return lanes[user->trace_id % TRACE_IDS].turns >= user->turns;
}

/*
 * A reset loses the first turns, so one of those that is there disproves it. Joining a stopped sink
 * loses the last turns, and needs one to have ended since the collector was last seen.
 */
static bool lacks_turns(struct shared_sinks *sinks, const struct sink_user *collector,
			const struct sink_trace *trace)
{
	const struct sink_user *other, *last = NULL;
	bool may_be_reset = false;

	for_each_user(other, sinks, collector) {
		may_be_reset |= other->at_risk;
		if (other != collector && other->turns &&
		    other->stopped > (last ? last->stopped : collector->seen))
			last = other;
	}
	if (!may_be_reset && !last)
		return false;

	struct lane lanes[TRACE_IDS] = { 0 };

	count_turns(trace, lanes);
	for_each_user(other, sinks, collector)
		may_be_reset &= !(other->at_risk && has_all_turns(lanes, other));
	return may_be_reset || (last && !has_all_turns(lanes, last));
}

/* Only a CPU that ran alone both times can really repeat itself. */
static bool is_repeat(struct shared_sinks *sinks, struct sink_user *collector,
		      const struct sink_trace *trace)
{
	u8 start[BLOCK_SIZE];
	size_t size = min(trace->size, sizeof(start));
	u64 hash = trace->read(trace, 0, start, size) ?
			   XXH3_64bits_withSeed(start, size, trace->size) :
			   0;
	bool same = false, shared = false;
	struct sink_user *other;

	for_each_user(other, sinks, collector) {
		same |= hash && other->hash == hash;
		shared |= other != collector && (other->turns || other->hash);
		other->hash = 0;
	}
	collector->hash = hash;
	return same && shared;
}

static void forget_turns(struct shared_sinks *sinks, const struct sink_user *user)
{
	struct sink_user *other;

	for_each_user(other, sinks, user) {
		other->turns = 0;
		other->at_risk = false;
	}
}

static enum sink_verdict collect(struct shared_sinks *sinks, struct sink_user *user,
				 const struct sink_trace *trace)
{
	enum sink_verdict verdict = SINK_REPEATED;
	struct sink_user *other;

	if (!is_repeat(sinks, user, trace))
		verdict = lacks_turns(sinks, user, trace) ? SINK_LOST : SINK_WHOLE;
	/* It had the sole reference, after all of those turns. */
	for_each_user(other, sinks, user)
		if (other != user && other->state == TURN_ENDING && verdict == SINK_WHOLE)
			other->state = TURN_NONE;
	forget_turns(sinks, user);
	return verdict;
}

/* Either another CPU had a reference, or the sink was empty. */
static enum sink_verdict leave(struct shared_sinks *sinks, struct sink_user *user)
{
	bool any[TURN_ENDING + 1] = { 0 }, at_risk = false;
	struct sink_user *other;

	for_each_user(other, sinks, user) {
		any[other->state] |= other != user;
		at_risk |= other->at_risk;
	}
	if (any[TURN_RUNNING] || (any[TURN_STARTING] && at_risk))
		return SINK_WHOLE;
	if (any[TURN_STARTING]) {
		for_each_user(other, sinks, user)
			other->at_risk = other->turns;
		return SINK_WHOLE;
	}
	forget_turns(sinks, user);
	return any[TURN_ENDING] || at_risk ? SINK_LOST : SINK_WHOLE;
}

enum sink_verdict shared_sinks_stop(struct shared_sinks *sinks, struct sink_user *user,
				    const struct sink_trace *trace)
{
	user->state = TURN_ENDING;
	user->stopped = ++sinks->records;
	user->turns++;
	return trace->size ? collect(sinks, user, trace) : leave(sinks, user);
}
