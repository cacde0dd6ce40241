/* SPDX-License-Identifier: GPL-2.0 */
/* The Trace Buffer Extension: writes one CPU's unformatted trace to virtual addresses. */
#ifndef CORESIGHT_TRBE_H
#define CORESIGHT_TRBE_H

#include "cpu.h"

/* The values are op2 of each register's encoding. */
enum trbe_register {
	TRBLIMITR,
	TRBPTR,
	TRBBASER,
	TRBSR,
	TRBMAR,
	TRBTRG = 6,
	TRBIDR,
	TRBE_REGISTERS,
};

struct trbe {
	char *name;
	ARMCPU *cpu;
	qemu_irq irq;
	uint64_t registers[TRBE_REGISTERS];
};

struct trbe *trbe_new(ARMCPU *cpu, qemu_irq irq);
bool trbe_is_enabled(const struct trbe *trbe);
void trbe_write(struct trbe *trbe, enum trbe_register reg, uint64_t value);
void trbe_power_down(struct trbe *trbe);
void trbe_receive(struct trbe *trbe, const uint8_t *data, size_t size);

#endif
