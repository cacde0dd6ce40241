/* SPDX-License-Identifier: MIT */
/* Tells when a CPU comes online. Linux ends a CPU's perf events for good when it goes offline. */
#ifndef CAPTURE_HOTPLUG_H
#define CAPTURE_HOTPLUG_H

#include "base/types.h"

/* A descriptor to poll and close, or -1 with errno. */
int hotplug_open(void);
/* The next CPU that has come online, or -1. It does not block. */
s32 hotplug_next(int fd);

#endif
