// SPDX-License-Identifier: GPL-2.0
/* Puts the model's calls in front of A64 instructions as QEMU translates them. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/exec-all.h"
#include "tcg/tcg-op.h"
#include "tcg/tcg-op-gvec.h"
#include "translate.h"
#include "translate-a64.h"
#include "exec/helper-proto.h"
#include "exec/helper-gen.h"

#include "etm.h"
#include "hooks.h"
#include "log.h"
#include "waypoint.h"

#define INSN_YIELD 0xd503203f
#define INSN_WFE 0xd503205f
#define INSN_IC_IVAU 0xd50b7520
#define INSN_RT_MASK 0x1f

/* Translated code may run at several virtual addresses, so the PC is not a constant. */
static TCGv_i64 gen_current_pc(const DisasContext *dc, TCGv_i64 cpu_pc)
{
	TCGv_i64 pc = tcg_temp_new_i64();

	QEMU_BUILD_BUG_ON(!TARGET_TB_PCREL);
	tcg_gen_addi_i64(pc, cpu_pc, dc->pc_curr - dc->pc_save);
	return pc;
}

static void gen_skip_unless_running(TCGLabel *skip)
{
	TCGv_i32 count = tcg_temp_new_i32();

	tcg_gen_ld_i32(count, tcg_constant_ptr(&etm_running_count), 0);
	tcg_gen_brcondi_i32(TCG_COND_EQ, count, 0, skip);
	tcg_temp_free_i32(count);
}

/* Instructions that QEMU takes for no-ops, which they are only while one CPU runs. */
static void gen_for_other_cpus(DisasContext *dc)
{
	if (dc->insn == INSN_YIELD || dc->insn == INSN_WFE)
		gen_helper_coresight_spin();
	else if ((dc->insn & ~INSN_RT_MASK) == INSN_IC_IVAU)
		gen_helper_coresight_ic_ivau(cpu_env, cpu_reg(dc, dc->insn & INSN_RT_MASK));
}

void coresight_translate(DisasContext *dc, TCGv_i64 cpu_pc)
{
	unsigned int flags = waypoint_classify(dc->insn);
	bool first = dc->base.num_insns == 1;
	TCGLabel *skip;
	TCGv_i64 pc;

	if (tb_cflags(dc->base.tb) & CF_PARALLEL)
		gen_for_other_cpus(dc);
	if (dc->current_el && !qatomic_read(&etm_kernel_is_followed))
		return;
	if (!first && !flags && !log_is_open())
		return;

	skip = gen_new_label();
	/* The log wants to know of user code that runs while every trace unit is off. */
	if (!(first && dc->current_el == 0 && log_is_open()))
		gen_skip_unless_running(skip);
	pc = gen_current_pc(dc, cpu_pc);
	if (first)
		gen_helper_coresight_block(cpu_env, pc, tcg_constant_ptr(dc->base.tb));
	if (log_is_open())
		gen_helper_coresight_instruction(cpu_env, pc, tcg_constant_i32(dc->insn));
	if (flags)
		gen_helper_coresight_waypoint(cpu_env, pc, tcg_constant_i32(dc->insn),
					      tcg_constant_i32(flags));
	tcg_temp_free_i64(pc);
	gen_set_label(skip);
}
