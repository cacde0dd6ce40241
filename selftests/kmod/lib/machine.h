/* SPDX-License-Identifier: GPL-2.0 */
/* What a test program needs of the machine. Each returns why it cannot run here, or NULL. */
#ifndef KMOD_MACHINE_H
#define KMOD_MACHINE_H

/* The module is loaded, and this is root. */
const char *machine_has_module(void);
/* And the module can take the trace hardware. */
const char *machine_traces(void);
/* And its sink writes to memory, so that a busy target loses no trace. */
const char *machine_traces_to_memory(void);

#endif
