// SPDX-License-Identifier: MIT
#include "decode/etm4/speculation.h"

#define QUEUE_MAX 65536

static bool packet_is_p0(const struct source *source, const struct packet *packet)
{
	switch (packet->kind) {
	case PACKET_ATOMS:
	case PACKET_SOURCE_ADDRESS:
	case PACKET_Q:
	case PACKET_EXCEPTION:
	case PACKET_FUNCTION_RETURN:
	case PACKET_TRANSACTION_FAILURE:
		return true;
	case PACKET_EXCEPTION_RETURN:
		return source->profile == PROFILE_M;
	case PACKET_TRANSACTION_START:
		return !(source->regs[TRCIDR0] & TRCIDR0_COMMTRANS);
	default:
		return false;
	}
}

/*
 * Timestamps, cycle counts and events stay valid when the instructions around them are cancelled.
 */
static bool survives_cancel(const struct packet *packet)
{
	return packet->kind == PACKET_TIMESTAMP || packet->kind == PACKET_TIMESTAMP_MARKER ||
	       packet->kind == PACKET_CYCLE_COUNT || packet->kind == PACKET_EVENT;
}

static void push(struct speculation *s, const struct packet *packet)
{
	vec_push(&s->queue, *packet);
	s->depth += packet_is_p0(s->source, packet);
}

/* Releases @count P0 elements, and all other packets up to the next P0 element. */
static void commit(struct speculation *s, u64 count)
{
	for (; s->oldest < s->queue.count; s->oldest++) {
		const struct packet *packet = &s->queue.at[s->oldest];

		if (packet_is_p0(s->source, packet)) {
			if (!count--)
				break;
			s->depth--;
		}
		s->release(s->context, packet);
	}
	if (s->oldest && s->oldest >= s->queue.count / 2) {
		s->queue.count -= s->oldest;
		memmove(s->queue.at, s->queue.at + s->oldest,
			s->queue.count * sizeof(*s->queue.at));
		s->oldest = 0;
	}
}

static void cancel(struct speculation *s, u64 count)
{
	size_t from = s->queue.count, kept;

	count = min(count, s->depth);
	s->depth -= count;
	while (count)
		count -= packet_is_p0(s->source, &s->queue.at[--from]);
	for (kept = from; from < s->queue.count; from++)
		if (survives_cancel(&s->queue.at[from]))
			s->queue.at[kept++] = s->queue.at[from];
	s->queue.count = kept;
}

/* Inverts the newest atom, and drops any later address, which was for the wrong outcome. */
static void mispredict(struct speculation *s)
{
	for (size_t i = s->queue.count; i-- > s->oldest;) {
		struct packet *packet = &s->queue.at[i];

		if (packet->kind == PACKET_ATOMS) {
			packet->atoms.taken ^= 1;
			return;
		}
		if (packet->kind == PACKET_ADDRESS)
			packet->has_address = false;
	}
}

bool speculation_add(struct speculation *s, const struct packet *packet)
{
	u32 limit = s->source->regs[TRCIDR8];

	for (u32 i = 0; i < packet->atoms.count; i++)
		push(s, &(struct packet){ .kind = PACKET_ATOMS,
					  .atoms = { packet->atoms.taken >> i & 1, 1 } });
	/* Elements beyond the maximum speculation depth are also committed, implicitly. */
	commit(s, packet->commit);
	if (!packet->atoms.count && packet->kind != PACKET_COMMIT && packet->kind != PACKET_CANCEL)
		push(s, packet);
	commit(s, s->depth - min(s->depth, limit));
	cancel(s, packet->cancel);
	if (packet->mispredict)
		mispredict(s);
	commit(s, 0);
	return s->queue.count - s->oldest <= QUEUE_MAX;
}

void speculation_add_unseen(struct speculation *s, u32 count)
{
	count = min(count, min(s->source->regs[TRCIDR8], QUEUE_MAX));
	while (count--)
		push(s, &(struct packet){ .kind = PACKET_ATOMS, .atoms = { 0, 1 } });
}

bool speculation_discard(struct speculation *s)
{
	bool any = s->depth;

	cancel(s, s->depth);
	commit(s, 0);
	return any;
}

void speculation_free(struct speculation *s)
{
	vec_free(&s->queue);
}
