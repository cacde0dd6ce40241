// SPDX-License-Identifier: GPL-2.0
/* The architected counter, which relates trace timestamps to the kernel's clock. */
#include <clocksource/arm_arch_timer.h>
#include <linux/irqflags.h>
#include <asm/arch_timer.h>

#include "clock.h"
#include "hardware.h"
#include "trf.h"

/* Firmware or a hypervisor can preempt the reads, so keep the closest of several pairs. */
#define CLOCK_TRIES 4

void tt_hardware_read_clock(struct tracetool_clock *record)
{
	u64 tightest = U64_MAX;
	unsigned long flags;

	local_irq_save(flags);
	for (int try = 0; try < CLOCK_TRIES; try++) {
		u64 before = tt_now();
		u64 counter = __arch_counter_get_cntvct();
		u64 spread = tt_now() - before;

		if (spread < tightest) {
			tightest = spread;
			record->time = before + spread / 2;
			record->counter = counter;
		}
	}
	record->frequency = arch_timer_get_cntfrq();
	record->header.flags = trf_is_present() ? TRACETOOL_CLOCK_IS_TIMESTAMP : 0;
	local_irq_restore(flags);
}
