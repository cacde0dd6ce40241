/* SPDX-License-Identifier: MIT */
/* Reports CPUs that come online. A CPU's perf events do not resume after it has been offline. */
#ifndef CAPTURE_SIDEBAND_HOTPLUG_H
#define CAPTURE_SIDEBAND_HOTPLUG_H

#include "base/procfs.h"

/* Returns a descriptor to poll and close, or -1 with errno set. */
int hotplug_open(void);
/*
 * Returns the CPUs that have come online, without blocking. If notifications were lost, it sets
 * @overrun and returns every online CPU. Free the list with vec_free().
 */
id_list hotplug_read(int fd, bool *overrun);

#endif
