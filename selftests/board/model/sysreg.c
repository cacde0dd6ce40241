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

#define OP1_EL2 4
#define OP1_EL12 5

static CPWriteFn *qemu_oslar_write;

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

/* With VHE, a kernel at EL2 reaches TRFCR_EL2 by TRFCR_EL1's name. */
static uint64_t *trfcr_of(CPUARMState *env, const ARMCPRegInfo *info)
{
	bool redirected = !info->opc1 && arm_current_el(env) == 2 && env->cp15.hcr_el2 & HCR_E2H;

	return redirected || info->opc1 == OP1_EL2 ? &pe_etm(env)->trfcr_el2 :
						     &pe_etm(env)->trfcr_el1;
}

static uint64_t trfcr_read(CPUARMState *env, const ARMCPRegInfo *info)
{
	return *trfcr_of(env, info);
}

static void trfcr_write(CPUARMState *env, const ARMCPRegInfo *info, uint64_t value)
{
	*trfcr_of(env, info) = value;
}

static void sysreg_define(ARMCPU *cpu, ARMCPRegInfo info, bool read_only)
{
	info.state = ARM_CP_STATE_AA64;
	info.type = ARM_CP_NO_RAW | ARM_CP_IO;
	info.access = info.opc1 >= OP1_EL2 ? PL2_RW : read_only ? PL1_R : PL1_RW;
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

static void sysreg_define_trfcr(ARMCPU *cpu, const char *name, unsigned int opc1)
{
	ARMCPRegInfo info = {
		.name = name,
		.opc0 = 3,
		.opc1 = opc1,
		.crn = 1,
		.crm = 2,
		.opc2 = 1,
		.readfn = trfcr_read,
		.writefn = trfcr_write,
	};

	sysreg_define(cpu, info, false);
}

void sysreg_define_all(ARMCPU *cpu, const struct component_type *unit)
{
	unsigned int absent = REG_MEMORY_ONLY | (unit == &ete_type ? REG_ETM4_ONLY : REG_ETE_ONLY);
	uint64_t *features = &cpu->isar.id_aa64dfr0;

	*features = FIELD_DP64(*features, ID_AA64DFR0, TRACEVER, 1);
	*features = FIELD_DP64(*features, ID_AA64DFR0, TRACEFILT, 1);
	for (const struct register_info *reg = unit->registers; reg->name; reg++)
		for (unsigned int i = 0; i < reg->count && !(reg->flags & absent); i++)
			sysreg_define_trace(cpu, reg, i);
	sysreg_define_trfcr(cpu, "TRFCR_EL1", 0);
	sysreg_define_trfcr(cpu, "TRFCR_EL2", OP1_EL2);
	sysreg_define_trfcr(cpu, "TRFCR_EL12", OP1_EL12);
	if (unit == &ete_type) {
		*features = FIELD_DP64(*features, ID_AA64DFR0, TRACEBUFFER, 1);
		sysreg_define_buffer(cpu);
	}
}

static void oslar_write(CPUARMState *env, const ARMCPRegInfo *info, uint64_t value)
{
	qemu_oslar_write(env, info, value);
	etm_update(pe_etm(env));
}

void sysreg_share_os_lock(ARMCPU *cpu)
{
	uint32_t key = ENCODE_AA64_CP_REG(CP_REG_ARM64_SYSREG_CP, 1, 0, 2, 0, 4);
	ARMCPRegInfo *oslar = (ARMCPRegInfo *)get_arm_cp_reginfo(cpu->cp_regs, key);

	qemu_oslar_write = oslar->writefn;
	oslar->writefn = oslar_write;
}
