// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"

#include "encoder.h"
#include "waypoint.h"

/* Trace leaves in bursts that ignore frames, so sources interleave at every alignment. */
#define BURST_SIZE 24
#define OVERFLOW_SIZE 128

void encoder_start(struct encoder *encoder, const struct encoder_config *config)
{
	*encoder = (struct encoder){
		.output = encoder->output,
		.overflows = encoder->overflows,
		.clock = encoder->clock,
		.config = *config,
		.stream.format = config->format,
		.owes_sync = true,
	};
}

void encoder_request_sync(struct encoder *encoder)
{
	encoder->owes_sync = true;
}

static void encoder_drain(struct encoder *encoder)
{
	struct packet_stream *stream = &encoder->stream;

	if (encoder->overflowed) {
		encoder->lost += stream->size;
		stream->size = 0;
	}
	if (!stream->size)
		return;
	encoder->output(encoder, stream->fifo, stream->size);
	encoder->since_sync += stream->size;
	if (encoder->config.sync_period && encoder->since_sync >= encoder->config.sync_period)
		encoder->owes_sync = true;
	stream->size = 0;
}

/* A full stack forgets its oldest entry. */
static void return_stack_push(struct encoder *encoder, uint64_t address)
{
	encoder->returns[++encoder->returns_top % RETURN_STACK_DEPTH] = address;
	encoder->nr_returns = MIN(encoder->nr_returns + 1, RETURN_STACK_DEPTH);
}

static bool return_stack_pop(struct encoder *encoder, uint64_t address)
{
	if (!encoder->may_pop || !encoder->nr_returns ||
	    encoder->returns[encoder->returns_top % RETURN_STACK_DEPTH] != address)
		return false;
	encoder->returns_top--;
	encoder->nr_returns--;
	return true;
}

/* Every instruction takes one cycle, so that counts can be checked against the log. */
static void encoder_count_cycles(struct encoder *encoder, uint64_t end)
{
	const struct encoder_config *config = &encoder->config;
	uint64_t cycles = (end - encoder->target) / INSN_SIZE;

	encoder->since_timestamp += cycles;
	if (config->timestamp_period && encoder->since_timestamp >= config->timestamp_period)
		encoder->owes_timestamp = true;
	if (!config->format.cycle_threshold)
		return;

	cycles += encoder->cycles;
	encoder->cycles = cycles >> CYCLE_COUNTER_BITS ? CYCLES_UNKNOWN : cycles;
	if (encoder->cycles >= config->format.cycle_threshold) {
		packet_cycle_count(&encoder->stream, encoder->cycles);
		encoder->cycles = 0;
	}
}

void encoder_waypoint(struct encoder *encoder, uint64_t pc, unsigned int flags, bool taken)
{
	const struct encoder_config *config = &encoder->config;

	packet_atom(&encoder->stream, taken);
	encoder_count_cycles(encoder, pc + INSN_SIZE);
	encoder->owes_address = flags & WAYPOINT_INDIRECT || (taken && config->branch_broadcast);
	encoder->may_pop = flags == (WAYPOINT | WAYPOINT_INDIRECT) && !config->branch_broadcast;
	if (flags & WAYPOINT_LINK && config->return_stack)
		return_stack_push(encoder, pc + INSN_SIZE);
	if (flags & WAYPOINT_ERET) {
		encoder->owes_exception_return = config->exception_returns;
		encoder->owes_timestamp = true;
	}
}

static void encoder_take_exception(struct encoder *encoder, enum exception_type type, uint64_t pc,
				   bool is_target)
{
	packet_exception(&encoder->stream, type, pc, is_target);
	encoder_count_cycles(encoder, pc);
	encoder->owes_address = true;
	encoder->may_pop = false;
	encoder->owes_timestamp = true;
}

void encoder_exception(struct encoder *encoder, enum exception_type type, uint64_t pc)
{
	encoder_take_exception(encoder, type, pc, false);
}

/* Cortex-A cores put these after the target's address. */
static void encoder_settle(struct encoder *encoder)
{
	if (encoder->owes_exception_return)
		packet_exception_return(&encoder->stream);
	if (encoder->owes_timestamp && encoder->config.timestamps) {
		packet_timestamp(&encoder->stream, encoder->clock(encoder), encoder->cycles);
		encoder->since_timestamp = 0;
	}
	encoder->owes_address = false;
	encoder->owes_exception_return = false;
	encoder->owes_timestamp = false;
}

static bool encoder_has_context(const struct encoder *encoder, const struct context *context)
{
	const struct packet_format *format = &encoder->config.format;

	return context->el == encoder->context.el &&
	       (!format->context_id_size || context->context_id == encoder->context.context_id) &&
	       (!format->vmid_size || context->vmid == encoder->context.vmid);
}

static void encoder_continue(struct encoder *encoder, uint64_t pc, const struct context *context)
{
	if (!encoder_has_context(encoder, context)) {
		if (encoder->owes_address)
			packet_address_with_context(&encoder->stream, pc, context);
		else
			packet_context(&encoder->stream, context);
		encoder->context = *context;
	} else if (encoder->owes_address &&
		   (encoder->owes_sync || !return_stack_pop(encoder, pc))) {
		packet_address(&encoder->stream, pc);
	}
	encoder_settle(encoder);
}

/* A point from which a decoder can follow: after a sync, a gap in the trace, or both. */
static void encoder_restart(struct encoder *encoder, uint64_t pc, const struct context *context)
{
	if (encoder->owes_sync) {
		encoder_drain(encoder);
		packet_sync(&encoder->stream);
		encoder->owes_sync = false;
		encoder->since_sync = 0;
	}
	if (!encoder->on) {
		packet_trace_on(&encoder->stream);
		encoder->cycles = CYCLES_UNKNOWN;
		encoder->on = true;
	}
	packet_address_with_context(&encoder->stream, pc, context);
	encoder->context = *context;
	encoder->nr_returns = 0;
	encoder->owes_timestamp = true;
	encoder_settle(encoder);
}

static void encoder_recover(struct encoder *encoder)
{
	packet_overflow(&encoder->stream);
	encoder->overflowed = false;
	encoder->lost = 0;
	encoder->owes_sync = true;
	encoder->on = false;
}

void encoder_target(struct encoder *encoder, uint64_t pc, const struct context *context)
{
	if (encoder->on)
		encoder_continue(encoder, pc, context);
	if (encoder->lost >= OVERFLOW_SIZE)
		encoder_recover(encoder);
	if (!encoder->on || encoder->owes_sync)
		encoder_restart(encoder, pc, context);
	encoder->target = pc;
	if (encoder->stream.size < BURST_SIZE)
		return;
	if (!encoder->overflowed)
		encoder->overflowed = encoder->overflows(encoder, encoder->stream.size);
	encoder_drain(encoder);
}

/*
 * The exception's address can stand for the target's too, unless a decoder
 * would take the missing address for a hit in the return stack.
 */
void encoder_exception_at_target(struct encoder *encoder, enum exception_type type, uint64_t pc,
				 const struct context *context)
{
	bool shared = encoder->on && !encoder->overflowed && !encoder->owes_sync &&
		      !encoder->owes_exception_return && encoder_has_context(encoder, context) &&
		      !(encoder->owes_address && encoder->config.return_stack);

	if (shared)
		encoder->owes_address = false;
	encoder_target(encoder, pc, context);
	encoder_take_exception(encoder, type, pc, shared);
}

void encoder_leave(struct encoder *encoder)
{
	encoder_settle(encoder);
	packet_flush_atoms(&encoder->stream);
	if (encoder->overflowed)
		encoder_recover(encoder);
	encoder_drain(encoder);
	encoder->on = false;
}
