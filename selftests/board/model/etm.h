/* SPDX-License-Identifier: GPL-2.0 */
/* A CPU's trace unit, ETMv4 or ETE: its registers, and what they make the encoder do. */
#ifndef CORESIGHT_ETM_H
#define CORESIGHT_ETM_H

#include "component.h"
#include "encoder.h"
#include "trbe.h"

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
	unsigned int viewed_levels; /* a bit for each exception level that ViewInst passes */
	uint64_t trfcr;
	uint8_t trace_id;
};

extern const struct component_type etm_type, ete_type;

/* How many units are enabled or stopping. Translated code calls the model only if any is. */
extern int etm_running_count;

struct etm *etm_attach(struct component *component, ARMCPU *cpu);
bool etm_traces_level(const struct etm *etm, unsigned int el);
void etm_finish_stop(struct etm *etm);

#endif
