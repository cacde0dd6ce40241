// SPDX-License-Identifier: GPL-2.0
/*
 * CPUs share translated code, and with it one CPU's ARMCPRegInfo. So each
 * access finds its trace unit from the CPU that runs it, never from the info.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "cpregs.h"

#include "pe.h"
#include "sysreg.h"

/* A trace register's encoding is its word offset in the memory-mapped view. */
FIELD(WORD, CRM, 0, 4)
FIELD(WORD, OP2, 4, 3)
FIELD(WORD, CRN, 7, 3)

static unsigned int trace_offset(const ARMCPRegInfo *info)
{
	return (info->crn << R_WORD_CRN_SHIFT | info->opc2 << R_WORD_OP2_SHIFT | info->crm) *
	       sizeof(uint32_t);
}

static uint64_t trace_read(CPUARMState *env, const ARMCPRegInfo *info)
{
	struct component *etm = &pe_etm(env)->component;
	const struct register_info *reg = info->opaque;
	uint64_t value = component_read(etm, trace_offset(info));

	if (reg->flags & REG_WIDE)
		value |= (uint64_t)component_read(etm, trace_offset(info) + sizeof(uint32_t)) << 32;
	return value;
}

static void trace_write(CPUARMState *env, const ARMCPRegInfo *info, uint64_t value)
{
	struct component *etm = &pe_etm(env)->component;
	const struct register_info *reg = info->opaque;

	component_write(etm, trace_offset(info), value);
	if (reg->flags & REG_WIDE)
		component_write(etm, trace_offset(info) + sizeof(uint32_t), value >> 32);
}

static uint64_t buffer_read(CPUARMState *env, const ARMCPRegInfo *info)
{
	return pe_etm(env)->trbe->registers[info->opc2];
}

/* Enabling the buffer asks the trace unit for a sync, so each buffer decodes alone. */
static void buffer_write(CPUARMState *env, const ARMCPRegInfo *info, uint64_t value)
{
	struct etm *etm = pe_etm(env);
	bool was_enabled = trbe_is_enabled(etm->trbe);

	trbe_write(etm->trbe, info->opc2, value);
	if (!was_enabled && trbe_is_enabled(etm->trbe))
		encoder_request_sync(&etm->encoder);
}

static uint64_t trfcr_read(CPUARMState *env, const ARMCPRegInfo *info)
{
	return pe_etm(env)->trfcr;
}

static void trfcr_write(CPUARMState *env, const ARMCPRegInfo *info, uint64_t value)
{
	pe_etm(env)->trfcr = value;
}

static void sysreg_define(ARMCPU *cpu, ARMCPRegInfo info, bool read_only)
{
	info.state = ARM_CP_STATE_AA64;
	info.type = ARM_CP_NO_RAW | ARM_CP_IO;
	info.access = read_only ? PL1_R : PL1_RW;
	define_one_arm_cp_reg(cpu, &info);
}

static void sysreg_define_trace(ARMCPU *cpu, const struct register_info *reg, unsigned int index)
{
	unsigned int word = (reg->offset + index * register_size(reg)) / sizeof(uint32_t);
	ARMCPRegInfo info = {
		.name = reg->name,
		.opc0 = 2,
		.opc1 = 1,
		.crn = FIELD_EX32(word, WORD, CRN),
		.crm = FIELD_EX32(word, WORD, CRM),
		.opc2 = FIELD_EX32(word, WORD, OP2),
		.opaque = (void *)reg,
		.readfn = trace_read,
		.writefn = trace_write,
	};

	sysreg_define(cpu, info, reg->flags & REG_READ_ONLY);
}

static void sysreg_define_buffer(ARMCPU *cpu)
{
	static const char *const names[TRBE_REGISTERS] = {
		[TRBLIMITR] = "TRBLIMITR_EL1", [TRBPTR] = "TRBPTR_EL1", [TRBBASER] = "TRBBASER_EL1",
		[TRBSR] = "TRBSR_EL1",	       [TRBMAR] = "TRBMAR_EL1", [TRBTRG] = "TRBTRG_EL1",
		[TRBIDR] = "TRBIDR_EL1",
	};
	ARMCPRegInfo info = {
		.opc0 = 3, .crn = 9, .crm = 11, .readfn = buffer_read, .writefn = buffer_write
	};

	for (info.opc2 = 0; info.opc2 < TRBE_REGISTERS; info.opc2++) {
		info.name = names[info.opc2];
		if (info.name)
			sysreg_define(cpu, info, info.opc2 == TRBIDR);
	}
}

void sysreg_define_all(ARMCPU *cpu)
{
	static const ARMCPRegInfo trfcr = {
		.name = "TRFCR_EL1",
		.opc0 = 3,
		.crn = 1,
		.crm = 2,
		.opc2 = 1,
		.readfn = trfcr_read,
		.writefn = trfcr_write,
	};
	uint64_t *features = &cpu->isar.id_aa64dfr0;

	*features = FIELD_DP64(*features, ID_AA64DFR0, TRACEVER, 1);
	*features = FIELD_DP64(*features, ID_AA64DFR0, TRACEFILT, 1);
	*features = FIELD_DP64(*features, ID_AA64DFR0, TRACEBUFFER, 1);
	for (const struct register_info *reg = ete_type.registers; reg->name; reg++)
		for (unsigned int i = 0; i < reg->count && !(reg->flags & REG_MEMORY_ONLY); i++)
			sysreg_define_trace(cpu, reg, i);
	sysreg_define_buffer(cpu);
	sysreg_define(cpu, trfcr, false);
}
