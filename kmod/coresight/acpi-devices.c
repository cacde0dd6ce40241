// SPDX-License-Identifier: GPL-2.0
/*
 * Creates the platform devices that ACPI describes but the kernel has not created. The kernel only
 * creates the TRBE's if its own driver is configured. Before Linux 6.6 it created neither that nor
 * one for a trace unit without an MMIO address.
 */
#include <linux/acpi.h>
#include <linux/platform_device.h>
#include <linux/xarray.h>

#include "firmware.h"

/* ACPI 6.5 added the TRBE's interrupt to the end of each CPU's entry in the MADT. */
struct madt_gicc {
	struct acpi_subtable_header header;
	u8 before_flags[10];
	u32 flags;
	u8 after_flags[64];
	u16 trbe_interrupt;
} __packed;

static DEFINE_XARRAY_ALLOC(our_devices);
static u16 trbe_gsi; /* if we have registered it */

static int device_keep(struct platform_device *pdev)
{
	u32 index;
	int ret;

	if (IS_ERR_OR_NULL(pdev))
		return PTR_ERR_OR_ZERO(pdev);
	ret = xa_alloc(&our_devices, &index, pdev, xa_limit_32b, GFP_KERNEL);
	if (ret)
		platform_device_unregister(pdev);
	return ret;
}

static int add_sources(void)
{
	struct acpi_device *adev;
	int ret = 0;

	for_each_acpi_dev_match(adev, CS_ACPI_SOURCE_ID, NULL, -1) {
		if (!ret && adev->status.present && !acpi_get_first_physical_node(adev))
			ret = device_keep(acpi_create_platform_device(adev, NULL));
	}
	return ret;
}

/* Returns the TRBE's interrupt, or zero unless all enabled CPUs have the same one. */
static u16 madt_trbe_gsi(const struct acpi_table_header *madt)
{
	const void *entry = (const void *)madt + sizeof(struct acpi_table_madt);
	const void *end = (const void *)madt + madt->length;
	u16 gsi = 0;

	while (entry + sizeof(struct acpi_subtable_header) <= end) {
		const struct madt_gicc *gicc = entry;

		entry += gicc->header.length;
		if (!gicc->header.length || entry > end)
			return 0;
		if (gicc->header.type != ACPI_MADT_TYPE_GENERIC_INTERRUPT)
			continue;
		if (gicc->header.length < sizeof(*gicc))
			return 0;
		if (!(gicc->flags & ACPI_MADT_ENABLED))
			continue;
		if (!gicc->trbe_interrupt || (gsi && gsi != gicc->trbe_interrupt))
			return 0;
		gsi = gicc->trbe_interrupt;
	}
	return gsi;
}

static int add_trbe_device(u16 gsi)
{
	int irq = acpi_register_gsi(NULL, gsi, ACPI_LEVEL_SENSITIVE, ACPI_ACTIVE_HIGH);
	struct resource resource = DEFINE_RES_IRQ(irq);

	if (irq < 0)
		return irq;
	trbe_gsi = gsi;
	return device_keep(platform_device_register_simple(CS_ACPI_TRBE_NAME, PLATFORM_DEVID_NONE,
							   &resource, 1));
}

static int add_trbe(void)
{
	struct device *dev = bus_find_device_by_name(&platform_bus_type, NULL, CS_ACPI_TRBE_NAME);
	struct acpi_table_header *madt;
	u16 gsi;

	put_device(dev);
	if (dev || ACPI_FAILURE(acpi_get_table(ACPI_SIG_MADT, 0, &madt)))
		return 0;
	gsi = madt_trbe_gsi(madt);
	acpi_put_table(madt);
	return gsi ? add_trbe_device(gsi) : 0;
}

int cs_acpi_add_devices(void)
{
	int ret = acpi_disabled ? 0 : add_sources() ?: add_trbe();

	if (ret)
		cs_acpi_remove_devices();
	return ret;
}

void cs_acpi_remove_devices(void)
{
	struct platform_device *pdev;
	unsigned long index;

	xa_for_each(&our_devices, index, pdev)
		platform_device_unregister(pdev);
	xa_destroy(&our_devices);
	if (trbe_gsi)
		acpi_unregister_gsi(trbe_gsi);
}
