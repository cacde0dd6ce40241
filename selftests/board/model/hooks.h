/* SPDX-License-Identifier: GPL-2.0 */
/* All that QEMU's own files call; qemu.patch adds the calls. */
#ifndef CORESIGHT_HOOKS_H
#define CORESIGHT_HOOKS_H

#include "cpu.h"
#include "tcg/tcg.h"

struct Aml;
struct DisasContext;

void coresight_class_init(ObjectClass *machine_class);
void coresight_cpu_init(ARMCPU *cpu);
void coresight_board_init(MachineState *machine, uint32_t clock, DeviceState *gic, int nr_spis);
void coresight_describe_in_acpi(struct Aml *dsdt, MachineState *machine);
unsigned int coresight_trbe_interrupt(void);
void coresight_fetch_begin(CPUState *cs, target_ulong pc);
void coresight_fetch_end(CPUState *cs);
void coresight_translate(struct DisasContext *dc, TCGv_i64 cpu_pc);
void coresight_exception(CPUState *cs);
void coresight_psci_call(ARMCPU *cpu);

#endif
