/* SPDX-License-Identifier: GPL-2.0 */
/* A CPU's trace unit, ETMv4 or ETE: its registers, and what they make the encoder do. */
#ifndef CORESIGHT_ETM_H
#define CORESIGHT_ETM_H

#include "component.h"
#include "encoder.h"
#include "trbe.h"
#include "view.h"

/*
 * A disabled unit goes on to the next waypoint (STOPPING), so its trace ends at
 * a known instruction. The manual has software wait for TRCSTATR.IDLE, so the
 * unit is not idle until that is read (DRAINED).
 */
enum etm_state {
	ETM_IDLE,
	ETM_ENABLED,
	ETM_STOPPING,
	ETM_DRAINED
};

struct etm {
	struct component component;
	struct encoder encoder;
	ARMCPU *cpu;
	struct trbe *trbe; /* NULL where trace goes to the bus */
	enum etm_state state;
	struct view view;
	uint64_t trfcr_el1, trfcr_el2;
	uint8_t trace_id;
	bool lost_power; /* since it was last enabled */
	bool sticky_power_down;
};

extern const struct component_type etm_type, a53_etm_type, sysreg_etm_type, ete_type;

/* How many units are enabled or stopping. Translated code calls the model only if any is. */
extern int etm_running_count;
/* Whether any unit has been set to trace the kernel, whose code has no such calls until then. */
extern bool etm_kernel_is_followed;
/* In hertz. If it is not zero, the memory-mapped units have a timestamp generator of their own. */
extern uint64_t etm_timestamp_rate;

static inline bool etm_has_system_registers(const struct component_type *type)
{
	return type == &sysreg_etm_type || type == &ete_type;
}

struct etm *etm_attach(struct component *component, ARMCPU *cpu);
bool etm_traces_level(const struct etm *etm, unsigned int el);
uint32_t etm_vmid(const struct etm *etm);
/* Starts or stops the unit: it runs while TRCPRGCTLR.EN is set and the OS Lock is clear. */
void etm_update(struct etm *etm);
void etm_finish_stop(struct etm *etm);
void etm_power_down(struct etm *etm);

/* Between etm.c and etm_types.c. A CPU with VHE has a Neoverse N1's ETMv4.2. */
void etm_become_neoverse(struct component *etm);
uint32_t etm_read(struct component *component, unsigned int offset);
uint32_t etm_write(struct component *component, unsigned int offset, uint32_t value);
bool etm_is_idle(const struct component *component);

#endif
