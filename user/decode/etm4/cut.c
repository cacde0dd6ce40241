// SPDX-License-Identifier: MIT
/*
 * Finds where a stream can be split between two decoders.
 *
 * After an A-sync the trace unit sends its whole state again, but not at once. Atoms can come
 * before the first address, and only the earlier decoder can follow them. So the handover is where
 * the address and the context are both known. If any other packet that depends on earlier state
 * comes before that, the A-sync is not used.
 */
#include "decode/etm4/etm4.h"

#include "protocol/etm4/packet.h"

#define HANDOVER_PACKETS_MAX 32

struct progress {
	bool info, address, context;
};

static bool names_thread(const struct source *source, const struct context *context)
{
	if (source->tid_field == TID_NOT_TRACED)
		return true;
	return source->tid_field == TID_IN_VMID ? context->has_vmid : context->has_id;
}

/* Returns false if @packet depends on state that only the earlier decoder has. */
static bool advance(const struct source *source, struct progress *seen, const struct packet *packet)
{
	if (!seen->info) {
		seen->info = true;
		return packet->kind == PACKET_TRACE_INFO && !packet->count;
	}
	switch (packet->kind) {
	case PACKET_ADDRESS:
		seen->address |= packet->has_address;
		seen->context |= packet->has_context;
		return !packet->has_context || names_thread(source, &packet->context);
	case PACKET_ATOMS:
		return !seen->address && !source->regs[TRCIDR8] &&
		       !(source->regs[TRCCONFIGR] & TRCCONFIGR_RS);
	case PACKET_TRACE_ON:
		return !seen->address;
	case PACKET_TIMESTAMP:
	case PACKET_TIMESTAMP_MARKER:
	case PACKET_CYCLE_COUNT:
	case PACKET_IGNORE:
		return true;
	default:
		return false;
	}
}

static const u8 *find_handover(const struct source *source, const u8 *at, const u8 *end)
{
	struct packet_parser parser = { .source = source };
	struct progress seen = { 0 };
	struct packet packet;

	for (int i = 0; i < HANDOVER_PACKETS_MAX && end - at >= PACKET_SIZE_MAX; i++) {
		packet_parse(&parser, at, &packet);
		if (!advance(source, &seen, &packet))
			break;
		at += packet.size;
		if (seen.address && seen.context)
			return at;
	}
	return NULL;
}

bool etm4_find_cut(const struct source *source, const u8 *data, size_t size, struct cut *cut)
{
	const u8 *end = data + size, *sync, *handover;

	/* The state after a sync does not show whether EL0 belongs to a guest or to the host. */
	if (source->guests && source->guests->vcpus.count)
		return false;
	for (const u8 *at = data; (sync = memmem(at, end - at, ASYNC_BYTES, ASYNC_SIZE));) {
		at = sync + ASYNC_SIZE;
		handover = find_handover(source, at, end);
		if (handover) {
			*cut = (struct cut){ sync - data, handover - data };
			return true;
		}
	}
	return false;
}
