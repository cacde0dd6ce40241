/* SPDX-License-Identifier: GPL-2.0 */
/* The sysfs attributes of the CoreSight devices. */
#ifndef CS_SYSFS_H
#define CS_SYSFS_H

#include <linux/sysfs.h>

/* Adds a directory named "tracetool" to each bound device. */
extern const struct attribute_group *cs_sysfs_groups[];

#endif
