/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CS_SYSFS_H
#define CS_SYSFS_H

#include <linux/sysfs.h>

/* The directory "tracetool" in each bound device's. */
extern const struct attribute_group *cs_sysfs_groups[];

#endif
