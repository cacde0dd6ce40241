/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the description of the CoreSight components from the device tree or ACPI. */
#ifndef CS_FIRMWARE_H
#define CS_FIRMWARE_H

#include <linux/mod_devicetable.h>
#include <linux/property.h>

#include "device.h"

/* Returns NULL unless the module has a driver for @dev. */
const struct cs_kind *cs_firmware_kind(struct device *dev);
/* Fills in the device's outputs and, for a trace unit, its CPU. */
int cs_firmware_describe(struct cs_device *device);
/* Whether the firmware describes any trace unit, even one that no driver could bind. */
bool cs_firmware_has_sources(void);

/* The rest is the interface between firmware.c and its device tree and ACPI implementations. */
struct cs_firmware {
	const struct cs_kind *(*kind)(struct device *dev);
	/* Calls cs_firmware_add_output() for each output. */
	int (*find_outputs)(struct cs_device *device);
	/* Returns the node of a trace unit's CPU, for comparison only: no reference is held. */
	const struct fwnode_handle *(*cpu)(struct device *dev);
	bool (*has_sources)(void);
};

void cs_firmware_add_output(struct cs_device *device, u32 port, struct fwnode_handle *peer,
			    u32 peer_port);

extern const struct cs_firmware cs_of_firmware, cs_acpi_firmware;
extern const struct of_device_id cs_of_ids[];
extern const struct acpi_device_id cs_acpi_ids[];

#define CS_ACPI_SOURCE_ID "ARMHC500"
/* ACPI has no node for the TRBE. This is the platform device that stands for the MADT's entries. */
#define CS_ACPI_TRBE_NAME "arm,trbe"

#ifdef CONFIG_ACPI
/* Add and remove the platform devices that the kernel has not created. */
int cs_acpi_add_devices(void);
void cs_acpi_remove_devices(void);
#else
static inline int cs_acpi_add_devices(void)
{
	return 0;
}

static inline void cs_acpi_remove_devices(void)
{
}
#endif

#endif
