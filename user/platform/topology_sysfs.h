/* SPDX-License-Identifier: MIT */
/* The descriptions of CoreSight that sysfs can hold. */
#ifndef PLATFORM_TOPOLOGY_SYSFS_H
#define PLATFORM_TOPOLOGY_SYSFS_H

#include <glob.h>

#include "platform/topology.h"

/* Each adds the devices that it finds. */
void topology_read_device_tree(struct topology *topology, const char *sysfs);
void topology_read_bus(struct topology *topology, const char *sysfs);
/* Leaves out those that Linux's drivers hold, which are on their bus. */
void topology_read_acpi(struct topology *topology, const char *sysfs);

/* The paths under @directory that match @pattern, in natural order. End with globfree(). */
glob_t sysfs_glob(const char *directory, const char *pattern);
/* Reads up to @size - 1 bytes and a terminator, and returns their number; zero if it cannot. */
size_t sysfs_read(const char *directory, const char *name, char *text, size_t size);
/* Where a link leads, or NULL. */
char *sysfs_follow(const char *directory, const char *name);
/* Fills in the driver and module from a device's directory. */
void sysfs_find_driver(const char *directory, struct topology_device *device);
/* Takes the kind from the module, if that is bound and knows better. */
void sysfs_refine_kind(const char *directory, struct topology_device *device);

#endif
