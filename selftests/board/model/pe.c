// SPDX-License-Identifier: GPL-2.0
/*
 * QEMU ends a translation block at each waypoint, so the start of the next
 * block, or an exception, shows where it led. Only there does trace go on or
 * off, which keeps every traced instruction inside a range that can be decoded.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "internals.h"
#include "exec/exec-all.h"
#include "exec/helper-proto.h"

#include "hooks.h"
#include "log.h"
#include "pe.h"
#include "waypoint.h"

struct pe {
	struct etm *etm;
	bool in_range; /* traced, with no waypoint or exception since the last target */
	unsigned int waypoint_flags; /* of a waypoint that is not yet known to have completed */
	uint32_t waypoint_insn;
	uint64_t waypoint_pc;
} QEMU_ALIGNED(64);

static struct pe pes[PE_MAX];

static struct pe *pe_of(CPUARMState *env)
{
	return &pes[env_cpu(env)->cpu_index];
}

void pe_attach(struct etm *etm)
{
	pe_of(&etm->cpu->env)->etm = etm;
}

struct etm *pe_etm(CPUARMState *env)
{
	return pe_of(env)->etm;
}

static struct context pe_context(CPUARMState *env)
{
	return (struct context){
		.el = arm_current_el(env),
		.context_id = env->cp15.contextidr_el[1],
		.vmid = etm_vmid(pe_etm(env)),
	};
}

static void pe_retire_waypoint(struct pe *pe, CPUARMState *env)
{
	unsigned int flags = pe->waypoint_flags;

	if (!flags)
		return;
	encoder_waypoint(&pe->etm->encoder, pe->waypoint_pc, flags,
			 !(flags & WAYPOINT_CONDITIONAL) ||
				 waypoint_condition_holds(env, pe->waypoint_insn));
	pe->waypoint_flags = 0;
}

static void pe_leave(struct pe *pe, CPUARMState *env)
{
	if (!pe->etm->encoder.on)
		return;
	encoder_leave(&pe->etm->encoder);
	etm_finish_stop(pe->etm);
	if (log_is_open())
		log_flush(env);
}

/* Between ranges: returns whether the block from first to last is traced. */
static bool pe_cross_boundary(struct pe *pe, CPUARMState *env, uint64_t first, uint64_t last)
{
	unsigned int el = arm_current_el(env);

	pe_retire_waypoint(pe, env);
	if (is_a64(env) && etm_traces_level(pe->etm, el) &&
	    view_has_block(&pe->etm->view, el, first, last))
		return true;
	pe_leave(pe, env);
	return false;
}

/* A virtual machine's user code is no part of the thread that runs it. */
static bool pe_runs_a_process(CPUARMState *env)
{
	return arm_current_el(env) == 0 && !(env->cp15.hcr_el2 & HCR_VM);
}

void HELPER(coresight_block)(CPUARMState *env, uint64_t pc, void *block)
{
	const TranslationBlock *tb = block;
	struct pe *pe = pe_of(env);

	if (pe->in_range || !pe->etm)
		return;
	if (pe_cross_boundary(pe, env, pc, pc + tb->size - INSN_SIZE)) {
		struct context context = pe_context(env);

		encoder_target(&pe->etm->encoder, pc, &context);
		pe->in_range = true;
	} else if (log_is_open() && pe_runs_a_process(env) && !etm_traces_level(pe->etm, 0)) {
		log_untraced_block(env, pc);
	}
}

void HELPER(coresight_waypoint)(CPUARMState *env, uint64_t pc, uint32_t insn, uint32_t flags)
{
	struct pe *pe = pe_of(env);

	if (!pe->in_range)
		return;
	pe->in_range = false;
	pe->waypoint_flags = flags;
	pe->waypoint_insn = insn;
	pe->waypoint_pc = pc;
}

void HELPER(coresight_instruction)(CPUARMState *env, uint64_t pc, uint32_t insn)
{
	const struct etm *etm = pe_etm(env);

	if (etm && etm->encoder.on)
		log_instruction(env, etm->trace_id, pc, insn);
}

static enum exception_type synchronous_exception_type(uint32_t syndrome)
{
	switch (syn_get_ec(syndrome)) {
	case EC_AA64_SVC:
	case EC_AA64_HVC:
	case EC_AA64_SMC:
		return EXCEPTION_CALL;
	case EC_INSNABORT:
	case EC_INSNABORT_SAME_EL:
		return EXCEPTION_INSTRUCTION_FAULT;
	case EC_DATAABORT:
	case EC_DATAABORT_SAME_EL:
		return EXCEPTION_DATA_FAULT;
	case EC_PCALIGNMENT:
	case EC_SPALIGNMENT:
		return EXCEPTION_ALIGNMENT;
	case EC_BREAKPOINT:
	case EC_BREAKPOINT_SAME_EL:
	case EC_SOFTWARESTEP:
	case EC_SOFTWARESTEP_SAME_EL:
	case EC_AA64_BKPT:
		return EXCEPTION_INSTRUCTION_DEBUG;
	case EC_WATCHPOINT:
	case EC_WATCHPOINT_SAME_EL:
		return EXCEPTION_DATA_DEBUG;
	default:
		return EXCEPTION_TRAP;
	}
}

static enum exception_type exception_type(CPUARMState *env)
{
	switch (env_cpu(env)->exception_index) {
	case EXCP_IRQ:
	case EXCP_VIRQ:
		return EXCEPTION_IRQ;
	case EXCP_FIQ:
	case EXCP_VFIQ:
		return EXCEPTION_FIQ;
	case EXCP_VSERR:
		return EXCEPTION_SYSTEM_ERROR;
	default:
		return synchronous_exception_type(env->exception.syndrome);
	}
}

/* Called before the CPU's state changes, when the PC is the preferred return address. */
void coresight_exception(CPUState *cs)
{
	CPUARMState *env = cs->env_ptr;
	enum exception_type type = exception_type(env);
	struct pe *pe = pe_of(env);
	struct context context;

	if (log_is_open())
		log_exception(env, type == EXCEPTION_TRAP);
	if (!pe->etm)
		return;
	context = pe_context(env);
	/* A waypoint that is UNDEFINED here, such as ERET at EL0, gives no atom. */
	if (pe->waypoint_flags && type == EXCEPTION_TRAP && env->pc == pe->waypoint_pc) {
		pe->waypoint_flags = 0;
		pe->in_range = true;
	}
	if (pe->in_range)
		encoder_exception(&pe->etm->encoder, type, env->pc);
	else if (pe_cross_boundary(pe, env, env->pc, env->pc))
		encoder_exception_at_target(&pe->etm->encoder, type, env->pc, &context);
	pe->in_range = false;
	if (!qatomic_read(&etm_kernel_is_followed))
		pe_leave(pe, env);
}

void pe_enter_firmware(CPUARMState *env)
{
	coresight_exception(env_cpu(env));
	pe_leave(pe_of(env), env);
}
