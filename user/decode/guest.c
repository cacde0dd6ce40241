// SPDX-License-Identifier: MIT
/*
 * When the host kernel is at EL2, all code at EL1 belongs to a guest, but EL0 may be either's. A
 * vCPU thread enters its guest through a system call, so it is back in host code only at an address
 * that a system call could return to.
 */
#include "decode/guest.h"

#include "decode/etm4/scanner.h"
#include "decode/frames/deformat.h"
#include "decode/threads/job.h"

#define A64_INSN_SIZE 4

void guest_init(struct guest *guest, const struct source *source)
{
	*guest = (struct guest){ .possible = source->guests ? source->guests->at_el1 :
							      source->tid_field == TID_IN_VMID,
				 .resumed = true };
}

static bool lists_vcpu(const struct guests *guests, s32 tid)
{
	size_t at = vec_partition(&guests->vcpus, vcpu, *vcpu < tid);

	return at < guests->vcpus.count && guests->vcpus.at[at] == tid;
}

static bool is_vcpu(const struct guest *guest, const struct guests *guests)
{
	if (guest->has_vcpu && guest->vcpu == guest->tid)
		return true;
	return guests && (lists_vcpu(guests, guest->tid) || lists_vcpu(guests, NO_TID));
}

static bool is_system_call(const struct flow *flow, u64 address)
{
	struct insn insn;

	return code_insn(flow->code, address, &insn) && insn.kind == INSN_SYSCALL;
}

static bool is_entry(const struct flow *flow, u64 pc)
{
	const struct mapping *mapping = code_mapping(flow->code, pc, NULL);

	return mapping && mapping_entry(mapping) == pc;
}

/* A system call returns after itself, to itself if restarted, or to an entry point if an exec. */
static bool returns_to_host(const struct guest *guest, const struct flow *flow, u64 pc)
{
	return pc == guest->host_return || is_system_call(flow, pc - A64_INSN_SIZE) ||
	       (pc + A64_INSN_SIZE == guest->host_return && is_system_call(flow, pc)) ||
	       is_entry(flow, pc);
}

static bool runs_guest(const struct guest *guest, const struct flow *flow, u64 pc)
{
	if (flow->context.el)
		return flow->context.el == 1;
	if (!guest->resumed)
		return guest->inside;
	return is_vcpu(guest, flow->source->guests) && !returns_to_host(guest, flow, pc);
}

/* Decides only when instructions run, since a trace unit may send contexts for untraced code. */
static void take_instructions(struct guest *guest, struct flow *flow, const struct packet *packet)
{
	bool exception = packet->kind == PACKET_EXCEPTION;
	u64 given = guest->inside ? guest->address : flow->pc;
	u64 pc = exception && packet->at_target ? packet->address : given;
	bool inside = runs_guest(guest, flow, pc);

	if (inside && !guest->inside) {
		flow_lose(flow, GAP_GUEST, 0);
		flow_stop(flow);
		guest->address = pc;
	} else if (guest->inside && !inside) {
		flow_address(flow, pc);
	}
	if (inside) {
		guest->has_vcpu = true;
		guest->vcpu = guest->tid;
	} else if (exception && !flow->context.el) {
		guest->host_return = packet->address;
	}
	guest->inside = inside;
	guest->resumed = flow->context.el > 1;
}

bool guest_skips(struct guest *guest, struct flow *flow, const struct packet *packet)
{
	s32 tid = flow_thread(flow);

	guest->resumed |= packet->kind == PACKET_TRACE_ON || flow->context.el > 1 ||
			  tid != guest->tid || !flow->has_context;
	guest->tid = tid;
	switch (packet->kind) {
	case PACKET_TIMESTAMP:
	case PACKET_CYCLE_COUNT:
		return false;
	case PACKET_ADDRESS:
		if (packet->has_address)
			guest->address = packet->address;
		break;
	case PACKET_ATOMS:
	case PACKET_EXCEPTION:
	case PACKET_SOURCE_ADDRESS:
		if (flow->has_context)
			take_instructions(guest, flow, packet);
		break;
	}
	guest->watching =
		guest->inside || flow->context.el == 1 || (!flow->context.el && guest->resumed);
	return guest->inside;
}

/* If the VMID has no thread ID, require a kernel address, so that corrupt trace is not counted. */
static void note_atoms(struct guest_search *search, const struct packet_parser *parser)
{
	const struct context *context = &parser->context;
	bool traced = parser->source->tid_field == TID_IN_VMID && context->has_vmid;
	s32 tid = traced && context->vmid ? (s32)context->vmid : search->tid;

	if (!traced && bits(parser->history[0], 63, 52) != bits(UINT64_MAX, 63, 52))
		return;
	search->ran_at_el2 |= context->el == 2;
	if (context->el == 1)
		table_get(&search->ran_at_el1, &tid);
}

static void scan(struct guest_search *search, const struct source *source, const u8 *data,
		 size_t size)
{
	struct scanner scanner;
	struct packet packet;
	u8 *piece;

	if (!size || source->protocol > PROTOCOL_ETE)
		return;
	piece = piece_copy(data, size);
	scanner_init(&scanner, source);
	scanner_feed(&scanner, piece, size);
	while (scanner_next(&scanner, &packet))
		if (packet.kind == PACKET_ATOMS && scanner.parser.context.el)
			note_atoms(search, &scanner.parser);
	piece_free(piece);
}

static void scan_frames(struct guest_search *search)
{
	struct lane lanes[LANE_COUNT] = { 0 };
	struct deformatter deformatter;

	deformatter_init(&deformatter, search->framing);
	for (size_t at = 0; at < search->size; deformatter.barrier = false)
		at += deformat(&deformatter, search->data + at, search->size - at, lanes);
	for (size_t i = 0; i < search->source_count; i++) {
		struct lane *lane = &lanes[search->sources[i].trace_id % TRACE_IDS];

		scan(search, &search->sources[i], lane->bytes.at, lane->bytes.count);
		lane->bytes.count = 0;
	}
	for (int id = 0; id < LANE_COUNT; id++) {
		vec_free(&lanes[id].bytes);
		vec_free(&lanes[id].marks);
	}
}

void guest_search_run(struct guest_search *search)
{
	const struct source *source = search->sources;

	if (search->framing != FRAMING_NONE) {
		scan_frames(search);
		return;
	}
	for (size_t i = 0; i < search->source_count; i++)
		if (search->sources[i].cpu == search->cpu)
			source = &search->sources[i];
	scan(search, source, search->data, search->size);
}
