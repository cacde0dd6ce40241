// SPDX-License-Identifier: MIT
/* The ETMv4 and ETE engine: parses packets, resolves speculation and drives the flow decoder. */
#include "decode/etm4/etm4.h"
#include "decode/etm4/memo.h"
#include "decode/etm4/speculation.h"
#include "decode/guest.h"

struct etm4 {
	struct scanner scanner;
	struct speculation speculation;
	struct guest guest;
	struct flow flow;

	/* Nothing is decoded before a Trace Info packet. The skipped bytes become one gap. */
	bool synced;
	enum gap_reason reason;
	u64 skipped;
	bool lost; /* the skipped bytes were not all padding */
};

static enum exception_class classify_m(u32 type)
{
	if (type == M_EXCEPTION_SVC)
		return EXCEPTION_IS_CALL;
	return type > M_EXCEPTION_NMI && type < M_EXCEPTION_SVC ? EXCEPTION_IS_FAULT :
								  EXCEPTION_IS_INTERRUPT;
}

/* Classifies exceptions in the same way as perf. */
static enum exception_class classify(u32 type)
{
	switch (type) {
	case EXCEPTION_CALL:
		return EXCEPTION_IS_CALL;
	case EXCEPTION_RESET:
	case EXCEPTION_DEBUG_HALT:
	case EXCEPTION_SYSTEM_ERROR:
	case EXCEPTION_INSTRUCTION_DEBUG:
	case EXCEPTION_DATA_DEBUG:
	case EXCEPTION_IRQ:
	case EXCEPTION_FIQ:
		return EXCEPTION_IS_INTERRUPT;
	default:
		return EXCEPTION_IS_FAULT;
	}
}

static void take_exception(struct flow *flow, const struct packet *packet)
{
	bool m_profile = flow->source->profile == PROFILE_M;
	/* A reset loses the core's state, so its address means nothing. */
	bool reset = packet->number == (m_profile ? M_EXCEPTION_RESET : EXCEPTION_RESET);
	u64 return_pc = packet->has_address && !reset ? packet->address : NO_ADDRESS;

	if (packet->at_target && return_pc != NO_ADDRESS)
		flow_address(flow, return_pc);
	flow_exception(flow, m_profile ? classify_m(packet->number) : classify(packet->number),
		       packet->number, return_pc);
}

/* Handles a packet that can no longer be cancelled. */
static void apply(void *decoder, const struct packet *packet)
{
	struct guest *guest = &((struct etm4 *)decoder)->guest;
	struct flow *flow = &((struct etm4 *)decoder)->flow;
	struct log *log = flow->work->log;

	/* A Q element's context is that of its destination. */
	if (packet->kind == PACKET_Q && !guest->inside)
		flow_q(flow, packet->count, packet->address);
	if (packet->has_context)
		flow_context(flow, &packet->context);
	if (guest->possible && guest_skips(guest, flow, packet))
		return;
	switch (packet->kind) {
	case PACKET_ATOMS:
		flow_atoms(flow, packet->atoms.taken, packet->atoms.count);
		break;
	case PACKET_ADDRESS:
		if (packet->has_address)
			flow_address(flow, packet->address);
		break;
	case PACKET_SOURCE_ADDRESS:
		flow_source_address(flow, packet->address);
		break;
	case PACKET_EXCEPTION:
		take_exception(flow, packet);
		break;
	case PACKET_EXCEPTION_RETURN:
		flow_exception_return(flow);
		break;
	case PACKET_TRACE_ON:
		flow_trace_on(flow);
		break;
	case PACKET_TIMESTAMP:
		log_value(log, EVENT_TIMESTAMP, 0, packet->value);
		break;
	case PACKET_CYCLE_COUNT:
		if (packet->has_count)
			log_cycles(log, packet->count);
		break;
	case PACKET_EVENT:
		log_value(log, EVENT_SIGNAL, packet->number, 0);
		break;
	case PACKET_INSTRUMENTATION:
		log_value(log, EVENT_INSTRUMENTATION, packet->number, packet->value);
		break;
	case PACKET_TRANSACTION_START:
		log_value(log, EVENT_TRANSACTION, TRANSACTION_START, 0);
		break;
	case PACKET_TRANSACTION_COMMIT:
		log_value(log, EVENT_TRANSACTION, TRANSACTION_COMMIT, 0);
		break;
	case PACKET_TRANSACTION_FAILURE:
		log_value(log, EVENT_TRANSACTION, TRANSACTION_FAILURE, 0);
		flow_stop(flow);
		break;
	default:
		break;
	}
}

static void break_sync(struct etm4 *etm4, const struct packet *packet)
{
	bool unresolved = speculation_discard(&etm4->speculation);

	if (packet->kind == PACKET_OVERFLOW)
		etm4->reason = GAP_OVERFLOW;
	else
		etm4->reason = packet->kind == PACKET_DISCARD ? GAP_DISCARDED : GAP_CORRUPT_PACKET;
	etm4->synced = false;
	etm4->skipped =
		packet->kind == PACKET_INVALID || packet->kind == PACKET_PADDING ? packet->size : 0;
	etm4->lost =
		unresolved || (packet->kind != PACKET_DISCARD && packet->kind != PACKET_PADDING);
}

static void report_skipped(struct etm4 *etm4)
{
	if (etm4->lost)
		flow_lose(&etm4->flow, etm4->reason, etm4->skipped);
	flow_stop(&etm4->flow);
	etm4->flow.has_context = false;
}

static void await_sync(struct etm4 *etm4, const struct packet *packet)
{
	switch (packet->kind) {
	case PACKET_TRACE_INFO:
		/* Zeros in the middle of a stream are not padding: they have overwritten trace. */
		etm4->lost |= etm4->reason == GAP_CORRUPT_PACKET;
		report_skipped(etm4);
		speculation_add_unseen(&etm4->speculation, packet->count);
		etm4->synced = true;
		break;
	case PACKET_ASYNC:
	case PACKET_IGNORE:
	case PACKET_TIMESTAMP:
	case PACKET_EVENT:
		break;
	default:
		etm4->lost |= packet->kind != PACKET_PADDING;
		etm4->skipped += packet->size;
	}
}

static void take_packet(struct etm4 *etm4, const struct packet *packet)
{
	if (unlikely(!etm4->synced)) {
		await_sync(etm4, packet);
		return;
	}
	switch (packet->kind) {
	case PACKET_INVALID:
	case PACKET_PADDING:
	case PACKET_DISCARD:
	case PACKET_OVERFLOW:
		break_sync(etm4, packet);
		return;
	case PACKET_CANCEL:
		/* Only a trace unit that speculates (TRCIDR8 is not zero) can cancel an atom. */
		if (!etm4->flow.source->regs[TRCIDR8]) {
			break_sync(etm4, packet);
			return;
		}
	}
	if (!etm4->flow.source->regs[TRCIDR8])
		apply(etm4, packet);
	else if (!speculation_add(&etm4->speculation, packet))
		break_sync(etm4, packet);
}

static void etm4_decode(void *decoder, struct workspace *work, u8 *piece, size_t size)
{
	struct etm4 *etm4 = decoder;
	struct scanner *scanner = &etm4->scanner;
	bool fast = !work->plain && !etm4->flow.source->regs[TRCIDR8];
	u32 offset = work->offset;
	struct batch batch;
	struct packet packet;

	flow_enter(&etm4->flow, work);
	memos_begin(&etm4->flow, &batch);
	scanner_feed(scanner, piece, size);
	for (;;) {
		if (fast && *scanner->at >= HEADER_ATOMS && etm4->synced && etm4->flow.running &&
		    !scanner->parser.aarch32 && !etm4->guest.watching)
			memos_decode(&etm4->flow, scanner, &batch);
		if (!scanner_next(scanner, &packet))
			break;
		work->offset = offset + max(scanner->at - piece, 1) - 1;
		take_packet(etm4, &packet);
	}
}

static void etm4_finish(void *decoder, struct workspace *work)
{
	struct etm4 *etm4 = decoder;
	struct packet packet;

	flow_enter(&etm4->flow, work);
	if (scanner_finish(&etm4->scanner, &packet))
		take_packet(etm4, &packet);
	if (etm4->synced)
		break_sync(etm4, &(struct packet){ .kind = PACKET_DISCARD });
	report_skipped(etm4);
}

static int etm4_accept(const struct source *source, struct error *err)
{
	if (source->protocol == PROTOCOL_ETMV4 && source->regs[TRCCONFIGR] & TRCCONFIGR_INSTP0)
		return fail(
			err,
			"it traces loads and stores as atoms, which is not supported: record with TRCCONFIGR.INSTP0 clear");
	return 0;
}

static void *etm4_create(const struct source *source)
{
	struct etm4 *etm4 = xnew(struct etm4);

	scanner_init(&etm4->scanner, source);
	etm4->speculation =
		(struct speculation){ .source = source, .release = apply, .context = etm4 };
	guest_init(&etm4->guest, source);
	flow_init(&etm4->flow, source);
	etm4->reason = GAP_UNSYNCED;
	return etm4;
}

static void etm4_destroy(void *decoder)
{
	struct etm4 *etm4 = decoder;

	speculation_free(&etm4->speculation);
	free(etm4);
}

const struct engine etm4_engine = {
	.accept = etm4_accept,
	.create = etm4_create,
	.decode = etm4_decode,
	.finish = etm4_finish,
	.destroy = etm4_destroy,
	.find_cut = etm4_find_cut,
	.create_lister = etm4_create_lister,
	.list = etm4_list,
};
