// SPDX-License-Identifier: MIT
/* Formats ETMv4 and ETE packets as text. */
#include "decode/etm4/etm4.h"

#include <stdarg.h>
#include <stdio.h>

#include "protocol/etm4/scanner.h"

struct etm4_lister {
	struct scanner scanner;
	packet_fn *emit;
	void *context;
	u64 offset;
	char text[320];
	size_t length;
};

static const char *const names[PACKET_KIND_COUNT] = {
	[PACKET_INVALID] = "invalid",
	[PACKET_UNSYNCED] = "unsynced",
	[PACKET_PADDING] = "padding",
	[PACKET_ASYNC] = "async",
	[PACKET_TRACE_INFO] = "trace-info",
	[PACKET_TRACE_ON] = "trace-on",
	[PACKET_ATOMS] = "atoms",
	[PACKET_ADDRESS] = "address",
	[PACKET_SOURCE_ADDRESS] = "source-address",
	[PACKET_Q] = "q",
	[PACKET_EXCEPTION] = "exception",
	[PACKET_EXCEPTION_RETURN] = "exception-return",
	[PACKET_FUNCTION_RETURN] = "function-return",
	[PACKET_TIMESTAMP] = "timestamp",
	[PACKET_TIMESTAMP_MARKER] = "timestamp-marker",
	[PACKET_CYCLE_COUNT] = "cycle-count",
	[PACKET_COMMIT] = "commit",
	[PACKET_CANCEL] = "cancel",
	[PACKET_DISCARD] = "discard",
	[PACKET_OVERFLOW] = "overflow",
	[PACKET_EVENT] = "event",
	[PACKET_INSTRUMENTATION] = "instrumentation",
	[PACKET_TRANSACTION_START] = "transaction-start",
	[PACKET_TRANSACTION_COMMIT] = "transaction-commit",
	[PACKET_TRANSACTION_FAILURE] = "transaction-failure",
	[PACKET_CONDITIONAL] = "conditional",
	[PACKET_DATA_SYNC] = "data-sync",
	[PACKET_IGNORE] = "ignore",
};

__printf(2, 3) static void append(struct etm4_lister *lister, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	lister->length += vsnprintf(lister->text + lister->length,
				    sizeof(lister->text) - lister->length, format, args);
	va_end(args);
}

static void append_context(struct etm4_lister *lister, const struct context *context)
{
	static const char *const security[] = { "secure", "non-secure", "root", "realm" };

	append(lister, " EL%u %s AArch%d", context->el, security[context->security],
	       context->aarch64 ? 64 : 32);
	if (context->has_id)
		append(lister, " id=%u", context->id);
	if (context->has_vmid)
		append(lister, " vmid=%u", context->vmid);
}

static void append_kind_fields(struct etm4_lister *lister, const struct packet *packet)
{
	switch (packet->kind) {
	case PACKET_UNSYNCED:
	case PACKET_PADDING:
		append(lister, " bytes=%u", packet->size);
		break;
	case PACKET_TRACE_INFO:
		append(lister, " info=%#x uncommitted=%u threshold=%" PRIu64, packet->number,
		       packet->count, packet->value);
		break;
	case PACKET_EXCEPTION:
		append(lister, " type=%#x%s", packet->number,
		       packet->at_target ? " at-target" : "");
		break;
	case PACKET_TIMESTAMP:
		append(lister, " %" PRIu64, packet->value);
		break;
	case PACKET_EVENT:
		append(lister, " mask=%#x", packet->number);
		break;
	case PACKET_INSTRUMENTATION:
		append(lister, " EL%u %#" PRIx64, packet->number, packet->value);
		break;
	default:
		break;
	}
}

static void append_common_fields(struct etm4_lister *lister, const struct packet *packet)
{
	for (u32 i = 0; i < packet->atoms.count; i++)
		append(lister, "%s%c", i ? "" : " ", packet->atoms.taken >> i & 1 ? 'E' : 'N');
	if (packet->has_address)
		append(lister, " %" PRIx64 "%s", packet->address & ~THUMB,
		       packet->address & THUMB ? " IS1" : "");
	if (packet->has_context)
		append_context(lister, &packet->context);
	if (packet->has_count)
		append(lister, " %s=%u", packet->kind == PACKET_Q ? "instructions" : "cycles",
		       packet->count);
	if (packet->commit || packet->cancel)
		append(lister, " %s=%u", packet->commit ? "commit" : "cancel",
		       packet->commit | packet->cancel);
	if (packet->mispredict)
		append(lister, " mispredict");
}

static void list_packet(struct etm4_lister *lister, const struct packet *packet)
{
	const u8 *bytes = lister->scanner.at - packet->size;
	bool only_context = packet->kind == PACKET_ADDRESS && !packet->has_address;

	lister->length = 0;
	append(lister, "%s", only_context ? "context" : names[packet->kind]);
	append_kind_fields(lister, packet);
	append_common_fields(lister, packet);
	for (u32 i = 0; i < min(packet->size, PACKET_SIZE_MAX); i++)
		append(lister, "%s%02x", i ? " " : " [", bytes[i]);
	append(lister, packet->size > PACKET_SIZE_MAX ? " ...]" : "]");
	lister->emit(lister->context, lister->offset, lister->text);
	lister->offset += packet->size;
}

void *etm4_create_lister(const struct source *source, packet_fn *emit, void *context)
{
	struct etm4_lister *lister = xnew(struct etm4_lister);

	scanner_init(&lister->scanner, source);
	lister->emit = emit;
	lister->context = context;
	return lister;
}

void etm4_list(void *state, u8 *piece, size_t size)
{
	struct etm4_lister *lister = state;
	struct packet packet;

	if (!piece) {
		if (scanner_finish(&lister->scanner, &packet))
			list_packet(lister, &packet);
		free(lister);
		return;
	}
	scanner_feed(&lister->scanner, piece, size);
	while (scanner_next(&lister->scanner, &packet))
		list_packet(lister, &packet);
}
