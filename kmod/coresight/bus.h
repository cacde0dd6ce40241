/* SPDX-License-Identifier: GPL-2.0 */
/* The components that the module is bound to. */
#ifndef CS_BUS_H
#define CS_BUS_H

#include "device.h"

int cs_bus_init(void);
void cs_bus_exit(void);

bool cs_bus_is_ours(const struct device_driver *driver);
/* Binds the devices that another driver has released since the module was loaded. */
int cs_bus_rescan(void);
/* Locks and returns the list of bound devices. None is added or removed until cs_bus_put(). */
struct list_head *cs_bus_get(void);
void cs_bus_put(void);

#endif
