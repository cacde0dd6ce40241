/* SPDX-License-Identifier: MIT */
/* Tells when a CPU comes online. Linux ends a CPU's perf events for good when it goes offline. */
#ifndef CAPTURE_SIDEBAND_HOTPLUG_H
#define CAPTURE_SIDEBAND_HOTPLUG_H

#include "base/procfs.h"

/* A descriptor to poll and close, or -1 with errno. */
int hotplug_open(void);
/* The CPUs that have come online, for vec_free(); all, if it sets @overrun. It does not block. */
id_list hotplug_read(int fd, bool *overrun);

#endif
