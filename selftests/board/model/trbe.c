// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "cpu.h"
#include "internals.h"
#include "hw/irq.h"

#include "fault.h"
#include "late_timer.h"
#include "trbe.h"
#include "violation.h"

#define TRBLIMITR_E BIT_ULL(0)
#define TRBLIMITR_FM(value) extract64(value, 1, 2)
#define TRBLIMITR_NVM BIT_ULL(5)
#define FM_FILL 0
#define FM_CIRCULAR 3
#define TRBSR_MSS MAKE_64BIT_MASK(0, 16)
#define TRBSR_BSC_FILLED 1
#define TRBSR_S BIT_ULL(17)
#define TRBSR_EA BIT_ULL(18)
#define TRBSR_WRAP BIT_ULL(20)
#define TRBSR_IRQ BIT_ULL(22)
#define TRBSR_EC MAKE_64BIT_MASK(26, 6)
#define TRBSR_EC_STAGE1_ABORT (0x24ULL << 26)
#define TRBSR_FSC_EXTERNAL_ABORT 0x10
#define MDCR_EL2_E2TB MAKE_64BIT_MASK(24, 2)
#define TRBIDR_F BIT_ULL(5)

#define TRBE_ALIGN_BITS 6
#define TRBE_PAGE_SIZE 4096

struct trbe *trbe_new(ARMCPU *cpu, qemu_irq irq)
{
	struct trbe *trbe = g_new0(struct trbe, 1);

	trbe->name = g_strdup_printf("trbe%d", CPU(cpu)->cpu_index);
	trbe->cpu = cpu;
	trbe->irq = irq;
	trbe->registers[TRBIDR] = TRBIDR_F | TRBE_ALIGN_BITS;
	fault_offer(FAULT_MEMORY_ERROR, trbe->name);
	fault_offer(FAULT_LATE_TIMER, trbe->name);
	return trbe;
}

bool trbe_is_enabled(const struct trbe *trbe)
{
	return trbe->registers[TRBLIMITR] & TRBLIMITR_E;
}

static uint64_t trbe_base(const struct trbe *trbe)
{
	return QEMU_ALIGN_DOWN(trbe->registers[TRBBASER], TRBE_PAGE_SIZE);
}

static uint64_t trbe_limit(const struct trbe *trbe)
{
	return QEMU_ALIGN_DOWN(trbe->registers[TRBLIMITR], TRBE_PAGE_SIZE);
}

/* Trace arrives outside I/O instructions, where QEMU neither holds its lock nor expects this. */
static void trbe_set_status(struct trbe *trbe, uint64_t status)
{
	bool locked = qemu_mutex_iothread_locked();
	CPUState *cs = CPU(trbe->cpu);
	uint32_t can_do_io = cs->can_do_io;

	trbe->registers[TRBSR] = status;
	if (!locked)
		qemu_mutex_lock_iothread();
	cs->can_do_io = true;
	qemu_set_irq(trbe->irq, !!(status & TRBSR_IRQ));
	cs->can_do_io = can_do_io;
	if (!locked)
		qemu_mutex_unlock_iothread();
}

static void trbe_stop(struct trbe *trbe, uint64_t cause)
{
	uint64_t status = trbe->registers[TRBSR] & ~(TRBSR_EC | TRBSR_MSS);

	trbe_set_status(trbe, status | cause | TRBSR_S | TRBSR_IRQ);
}

static void trbe_check_pointer(const struct trbe *trbe)
{
	uint64_t pointer = trbe->registers[TRBPTR];

	if (pointer < trbe_base(trbe) || pointer >= trbe_limit(trbe) ||
	    !QEMU_IS_ALIGNED(pointer, BIT(TRBE_ALIGN_BITS)))
		violation("trbe", "enabled with TRBPTR_EL1 misaligned or outside the buffer");
}

void trbe_write(struct trbe *trbe, enum trbe_register reg, uint64_t value)
{
	bool enabled = trbe_is_enabled(trbe);
	bool keeps_enabled = reg != TRBLIMITR || value & TRBLIMITR_E;

	/* The architecture lets the CPU ignore such a write. */
	if (enabled && keeps_enabled && value != trbe->registers[reg])
		violation("trbe", "programmed while enabled: first clear TRBLIMITR_EL1.E");
	trbe->registers[reg] = value;
	if (reg == TRBSR)
		trbe_set_status(trbe, value);
	if (!enabled && trbe_is_enabled(trbe))
		trbe_check_pointer(trbe);
}

void trbe_power_down(struct trbe *trbe)
{
	memset(trbe->registers, 0, TRBIDR * sizeof(trbe->registers[0]));
	trbe_set_status(trbe, 0);
}

static void trbe_wrap(struct trbe *trbe)
{
	unsigned int mode = TRBLIMITR_FM(trbe->registers[TRBLIMITR]);

	trbe->registers[TRBPTR] = trbe_base(trbe);
	trbe->registers[TRBSR] |= TRBSR_WRAP;
	if (mode == FM_FILL)
		trbe_stop(trbe, TRBSR_BSC_FILLED);
	else if (mode != FM_CIRCULAR)
		trbe_set_status(trbe, trbe->registers[TRBSR] | TRBSR_IRQ);
}

/* MDCR_EL2.E2TB says which exception level owns the buffer. */
static ARMMMUIdx trbe_regime(CPUARMState *env)
{
	if (!arm_feature(env, ARM_FEATURE_EL2) || env->cp15.mdcr_el2 & MDCR_EL2_E2TB)
		return ARMMMUIdx_E10_1;
	return env->cp15.hcr_el2 & HCR_E2H ? ARMMMUIdx_E20_2 : ARMMMUIdx_E2;
}

/* Uses the page tables of the moment, so KPTI breaks it here as it does on silicon. */
static void trbe_store(struct trbe *trbe, const uint8_t *data, size_t size)
{
	GetPhysAddrResult result = { .f.phys_addr = trbe->registers[TRBPTR] };
	ARMMMUFaultInfo fault = {};

	if (!(trbe->registers[TRBLIMITR] & TRBLIMITR_NVM) &&
	    get_phys_addr(&trbe->cpu->env, trbe->registers[TRBPTR], MMU_DATA_STORE,
			  trbe_regime(&trbe->cpu->env), &result, &fault)) {
		trbe_stop(trbe, TRBSR_EC_STAGE1_ABORT | arm_fi_to_lfsc(&fault));
		return;
	}
	if (fault_strikes(FAULT_MEMORY_ERROR, trbe->name, size)) {
		trbe_stop(trbe, TRBSR_EA | TRBSR_EC_STAGE1_ABORT | TRBSR_FSC_EXTERNAL_ABORT);
		return;
	}
	cpu_physical_memory_write(result.f.phys_addr, data, size);
	trbe->registers[TRBPTR] += size;
	late_timer_note_write(trbe->name, size, trbe->registers[TRBPTR] == trbe_limit(trbe));
	if (trbe->registers[TRBPTR] == trbe_limit(trbe))
		trbe_wrap(trbe);
}

void trbe_receive(struct trbe *trbe, const uint8_t *data, size_t size)
{
	while (size && trbe_is_enabled(trbe) && !(trbe->registers[TRBSR] & TRBSR_S)) {
		size_t part = MIN(size, TRBE_PAGE_SIZE - trbe->registers[TRBPTR] % TRBE_PAGE_SIZE);

		trbe_store(trbe, data, part);
		data += part;
		size -= part;
	}
}
