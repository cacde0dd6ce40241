/* SPDX-License-Identifier: GPL-2.0 */
/* The CoreSight registers as a debugger would see them, through /dev/mem. */
#ifndef KMOD_HARDWARE_H
#define KMOD_HARDWARE_H

#include <stdbool.h>
#include <stdint.h>

#define HARDWARE_UNSEEN "there are no registers to map, or it takes booting with iomem=relaxed"
#define COMPONENTS_MAX 512

struct component {
	char name[64];
	volatile uint32_t *registers;
};

struct hardware {
	struct component components[COMPONENTS_MAX];
	unsigned int count;
};

/* Maps the components that the module is bound to, and keeps them powered. */
bool hardware_map(struct hardware *hardware);
/* The number that are enabled, claimed by software, or unlocked. */
unsigned int hardware_in_use(const struct hardware *hardware);
void component_set_debugger(const struct component *component, bool attached);
/* Whether a shell command succeeds. */
bool shell(const char *command);
bool set_last_cpu_online(bool online);
bool module_unload(void);

#endif
