// SPDX-License-Identifier: GPL-2.0
/*
 * QEMU takes IC IVAU for a no-op, and drops an instruction's translations just before a store to
 * it. A CPU that translates the old one meanwhile keeps it for good, so Linux may turn a tracepoint
 * on and never see it fire. Here IC IVAU drops them again, if its address can be read. Linux
 * patches a tracepoint with no other such instruction, so those remain no-ops.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/exec-all.h"
#include "exec/helper-proto.h"

#include "hooks.h"
#include "pe.h"

/* CTR_EL0.IminLine, on each of the board's CPUs. */
#define LINE_BYTES 64

/* The last byte of the page that each CPU is translating, or 0. An A64 block stays in its page. */
static ram_addr_t fetching[PE_MAX];

static ram_addr_t page_last(ram_addr_t address)
{
	return address | ~TARGET_PAGE_MASK;
}

void coresight_fetch_begin(CPUState *cs, target_ulong pc)
{
	/* Either this CPU reads the new instruction, or the writer sees that it must wait. */
	qatomic_set(&fetching[cs->cpu_index], page_last(get_page_addr_code(cs->env_ptr, pc)));
	smp_mb();
}

void coresight_fetch_end(CPUState *cs)
{
	qatomic_store_release(&fetching[cs->cpu_index], 0);
}

void HELPER(coresight_ic_ivau)(CPUARMState *env, uint64_t address)
{
	void *host = tlb_vaddr_to_host(env, QEMU_ALIGN_DOWN(address, LINE_BYTES), MMU_DATA_LOAD,
				       cpu_mmu_index(env, false));
	ram_addr_t line;

	if (!host)
		return;
	line = qemu_ram_addr_from_host_nofail(host);
	smp_mb();
	for (int cpu = 0; cpu < PE_MAX; cpu++)
		while (qatomic_load_acquire(&fetching[cpu]) == page_last(line))
			g_thread_yield();
	tb_invalidate_phys_range(line, line + LINE_BYTES);
}
