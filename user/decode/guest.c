// SPDX-License-Identifier: MIT
/*
 * When the host kernel is at EL2, all code at EL1 belongs to a guest, but EL0 may be either's. A
 * vCPU thread enters its guest through a system call, so it is back in host code only at an address
 * that a system call could return to.
 */
#include "decode/guest.h"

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
