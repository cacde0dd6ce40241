/* SPDX-License-Identifier: MIT */
/* What the readers of the device tree, ACPI and the CoreSight bus share. */
#ifndef PLATFORM_TOPOLOGY_SYSFS_H
#define PLATFORM_TOPOLOGY_SYSFS_H

#include <glob.h>

#include "platform/topology.h"

/* Each adds the devices that it finds. */
void topology_read_device_tree(struct topology *topology, const char *sysfs);
void topology_read_bus(struct topology *topology, const char *sysfs);
/* Skips the devices that Linux's drivers hold, which topology_read_bus() finds. */
void topology_read_acpi(struct topology *topology, const char *sysfs);

/*
 * Returns the paths under @directory that match @pattern, in natural order. Use globfree() after.
 */
glob_t sysfs_glob(const char *directory, const char *pattern);
/* Reads up to @size - 1 bytes and adds a NUL. Returns the number read, or zero on failure. */
size_t sysfs_read(const char *directory, const char *name, char *text, size_t size);
/* Returns the resolved path, which the caller frees, or NULL. */
char *sysfs_follow(const char *directory, const char *name);
/* Fills in the driver and module from a device's directory. */
void sysfs_find_driver(const char *directory, struct topology_device *device);
/* Updates the kind from tracetool.ko's sysfs file, if the module is bound to the device. */
void sysfs_refine_kind(const char *directory, struct topology_device *device);

#endif
