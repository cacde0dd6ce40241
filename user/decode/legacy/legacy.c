// SPDX-License-Identifier: MIT
/* The ETMv3 and PTM engine: passes libopencsd's elements to the flow decoder. */
#include "decode/flow/flow.h"

#if HAVE_OPENCSD
#include "decode/legacy/opencsd.h"

/* The exception numbers of the A and R profiles that are not faults. */
enum {
	LEGACY_DEBUG_HALT = 1,
	LEGACY_SMC = 2,
	LEGACY_ASYNC_ABORT = 4,
	LEGACY_RESET = 8,
	LEGACY_SVC = 10,
	LEGACY_IRQ = 14,
	LEGACY_FIQ = 15,
};

/* The exception numbers of the M profile. */
enum {
	LEGACY_M_USAGE = 9,
	LEGACY_M_SVC = 11,
	LEGACY_M_MEMORY = 13,
	LEGACY_M_HARD = 19,
	LEGACY_M_BUS = 21
};

/* Skipping only the A-sync before the first I-sync is not a gap. */
#define SYNC_SIZE_MAX 6

struct legacy {
	struct opencsd *opencsd;
	struct flow flow;
	u64 offset; /* the current piece's offset in the stream */
	u32 piece_offset;
	bool synced;
	enum gap_reason reason;
	u64 lost_at;
};

static enum exception_class classify(const struct source *source, u32 number)
{
	u64 calls = BIT(LEGACY_SMC) | BIT(LEGACY_SVC);
	u64 interrupts = BIT(LEGACY_DEBUG_HALT) | BIT(LEGACY_ASYNC_ABORT) | BIT(LEGACY_RESET) |
			 BIT(LEGACY_IRQ) | BIT(LEGACY_FIQ);

	if (source->profile == PROFILE_M) {
		calls = BIT(LEGACY_M_SVC);
		interrupts = ~(BIT(LEGACY_M_USAGE) | BIT(LEGACY_M_MEMORY) | BIT(LEGACY_M_HARD) |
			       BIT(LEGACY_M_BUS));
	}
	if (calls >> min(number, 63) & 1)
		return EXCEPTION_IS_CALL;
	return interrupts >> min(number, 63) & 1 ? EXCEPTION_IS_INTERRUPT : EXCEPTION_IS_FAULT;
}

static u64 pc_of(const ocsd_generic_trace_elem *element, u64 address)
{
	return address | (element->isa == ocsd_isa_thumb2);
}

static void take_context(struct flow *flow, const ocsd_pe_context *from)
{
	struct context context = flow->context;

	context.security =
		from->security_level == ocsd_sec_secure ? SECURITY_SECURE : SECURITY_NON_SECURE;
	context.el = from->exception_level == ocsd_EL2 ? 2 : 0;
	if (from->ctxt_id_valid) {
		context.id = from->context_id;
		context.has_id = true;
	}
	flow_context(flow, &context);
}

static void lose_sync(struct legacy *legacy, u64 offset)
{
	if (!legacy->synced)
		return;
	legacy->synced = false;
	legacy->reason = GAP_CORRUPT_PACKET;
	legacy->lost_at = offset;
}

static void report_skipped(struct legacy *legacy, u64 offset)
{
	u64 skipped = offset - min(offset, legacy->lost_at);

	if (legacy->reason != GAP_UNSYNCED || skipped > SYNC_SIZE_MAX)
		flow_lose(&legacy->flow, legacy->reason, skipped);
	flow_stop(&legacy->flow);
	legacy->synced = true;
}

static void take_flow(struct flow *flow, const ocsd_generic_trace_elem *element)
{
	switch (element->elem_type) {
	case OCSD_GEN_TRC_ELEM_TRACE_ON:
		if (element->trace_on_reason == TRACE_ON_OVERFLOW)
			flow_lose(flow, GAP_OVERFLOW, 0);
		flow_trace_on(flow);
		break;
	case OCSD_GEN_TRC_ELEM_PE_CONTEXT:
		take_context(flow, &element->context);
		break;
	case OCSD_GEN_TRC_ELEM_INSTR_RANGE:
		if (element->isa != ocsd_isa_arm && element->isa != ocsd_isa_thumb2)
			flow_missing_code(flow, element->st_addr);
		else if (element->en_addr > element->st_addr)
			flow_range(flow, pc_of(element, element->st_addr), element->en_addr,
				   element->last_instr_exec);
		break;
	case OCSD_GEN_TRC_ELEM_ADDR_NACC:
		/*
		 * For ETMv3 this element repeats for every instruction, so report only the first.
		 */
		if (flow->position != LOST)
			flow_missing_code(flow, element->st_addr);
		break;
	case OCSD_GEN_TRC_ELEM_EXCEPTION:
		log_add(flow->work->log,
			(struct log_entry){
				.kind = EVENT_EXCEPTION,
				.flag = classify(flow->source, element->exception_number),
				.number = element->exception_number,
				.value = element->excep_ret_addr ?
						 element->en_addr | (flow->pc & THUMB) :
						 NO_ADDRESS });
		flow->position = AT_RETURN_ADDRESS;
		break;
	case OCSD_GEN_TRC_ELEM_EXCEPTION_RET:
		flow_exception_return(flow);
		break;
	case OCSD_GEN_TRC_ELEM_TIMESTAMP:
		log_value(flow->work->log, EVENT_TIMESTAMP, 0, element->timestamp);
		break;
	case OCSD_GEN_TRC_ELEM_EVENT:
		log_value(flow->work->log, EVENT_SIGNAL, 1, 0);
		break;
	default:
		break;
	}
}

static void take_element(void *context, u64 offset, const ocsd_generic_trace_elem *element)
{
	struct legacy *legacy = context;
	struct workspace *work = legacy->flow.work;

	if (element->elem_type == OCSD_GEN_TRC_ELEM_NO_SYNC)
		lose_sync(legacy, offset);
	if (element->elem_type == OCSD_GEN_TRC_ELEM_NO_SYNC ||
	    element->elem_type == OCSD_GEN_TRC_ELEM_EO_TRACE)
		return;
	work->offset = legacy->piece_offset + offset - min(offset, legacy->offset);
	if (!legacy->synced)
		report_skipped(legacy, offset);
	take_flow(&legacy->flow, element);
	if (element->has_cc)
		log_cycles(work->log, element->cycle_count);
}

static size_t read_code(void *context, u64 address, u8 *to, size_t size)
{
	const struct legacy *legacy = context;

	return code_read(legacy->flow.code, address, to, size);
}

static void *legacy_create(const struct source *source)
{
	struct legacy *legacy = xnew(struct legacy);

	flow_init(&legacy->flow, source);
	legacy->reason = GAP_UNSYNCED;
	legacy->opencsd = opencsd_new(
		source, &(struct opencsd_client){ take_element, read_code, NULL, legacy });
	return legacy;
}

static void legacy_destroy(void *decoder)
{
	struct legacy *legacy = decoder;

	if (legacy->opencsd)
		opencsd_free(legacy->opencsd);
	free(legacy);
}

static int legacy_accept(const struct source *source, struct error *err)
{
	struct legacy *trial;
	bool refused;

	if (opencsd_load(err))
		return -1;
	trial = legacy_create(source);
	refused = !trial->opencsd;
	legacy_destroy(trial);
	return refused ? fail(err,
			      "libopencsd rejects its register values: record without data trace") :
			 0;
}

static void legacy_decode(void *decoder, struct workspace *work, u8 *piece, size_t size)
{
	struct legacy *legacy = decoder;

	flow_enter(&legacy->flow, work);
	legacy->piece_offset = work->offset;
	for (size_t done = 0; done < size; done++) {
		done += opencsd_feed(legacy->opencsd, piece + done, size - done);
		if (done < size)
			lose_sync(legacy, legacy->offset + done);
	}
	legacy->offset += size;
}

static void legacy_finish(void *decoder, struct workspace *work)
{
	struct legacy *legacy = decoder;

	flow_enter(&legacy->flow, work);
	opencsd_finish(legacy->opencsd);
	if (!legacy->synced)
		report_skipped(legacy, legacy->offset);
	flow_stop(&legacy->flow);
}

static void *legacy_create_lister(const struct source *source, packet_fn *emit, void *context)
{
	return opencsd_new(source, &(struct opencsd_client){ NULL, NULL, emit, context });
}

static void legacy_list(void *lister, u8 *piece, size_t size)
{
	for (size_t done = 0; done < size; done++)
		done += opencsd_feed(lister, piece + done, size - done);
	if (!piece) {
		opencsd_finish(lister);
		opencsd_free(lister);
	}
}

const struct engine legacy_engine = {
	.accept = legacy_accept,
	.create = legacy_create,
	.decode = legacy_decode,
	.finish = legacy_finish,
	.destroy = legacy_destroy,
	.create_lister = legacy_create_lister,
	.list = legacy_list,
};

#else
static int legacy_accept(const struct source *source __maybe_unused, struct error *err)
{
	return fail_unbuilt(err, "ETMv3 or PTM decoder", "libopencsd-dev");
}

const struct engine legacy_engine = { .accept = legacy_accept };
#endif
