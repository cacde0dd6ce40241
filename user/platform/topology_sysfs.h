/* SPDX-License-Identifier: MIT */
/* What the readers of the device tree, ACPI and the CoreSight bus share. */
#ifndef PLATFORM_TOPOLOGY_SYSFS_H
#define PLATFORM_TOPOLOGY_SYSFS_H

#include "base/file.h"
#include "platform/topology.h"

/* Each adds the devices that it finds. */
void topology_read_device_tree(struct topology *topology, const char *sysfs);
void topology_read_bus(struct topology *topology, const char *sysfs);
/* Skips the devices that Linux's drivers hold, which topology_read_bus() finds. */
void topology_read_acpi(struct topology *topology, const char *sysfs);

/* Reads up to @size - 1 bytes and adds a NUL. Returns the number read, or zero on failure. */
size_t sysfs_read(const char *directory, const char *name, char *text, size_t size);
/* Returns the resolved path, which the caller frees, or NULL. */
char *sysfs_follow(const char *directory, const char *name);
/* Whether the link at @path leads to something called @name. */
bool sysfs_leads_to(const char *path, const char *name);
/* Returns N if the last component of @path is "cpuN", or else -1. */
int sysfs_cpu_number(const char *path);
/* Fills in the driver and module from a device's directory. */
void sysfs_find_driver(const char *directory, struct topology_device *device);
/* Updates the kind from tracetool.ko's sysfs file, if the module is bound to the device. */
void sysfs_refine_kind(const char *directory, struct topology_device *device);

#endif
