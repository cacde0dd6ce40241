// SPDX-License-Identifier: GPL-2.0
/*
 * The AMBA and platform drivers. Binding keeps Linux's CoreSight drivers and ours off each other's
 * devices, and sets up the bus clock, power domain and IOMMU. There is no module alias, so the
 * module is never loaded automatically.
 */
#include <linux/acpi.h>
#include <linux/amba/bus.h>
#include <linux/clk.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/platform_device.h>
#include <linux/pm_runtime.h>
#include <linux/semaphore.h>

#include "bus.h"
#include "firmware.h"
#include "sysfs.h"

/* Set in every CoreSight component's peripheral ID, and in no PrimeCell's. */
#define PIDR_JEDEC BIT(19)

/*
 * A capture holds this semaphore from start to stop, so probe and remove wait for it. That is rare:
 * sysfs cannot unbind the devices, and a session pins the module.
 */
static LIST_HEAD(devices);
static struct semaphore devices_free = __SEMAPHORE_INITIALIZER(devices_free, 1);

static void bus_add(struct cs_device *device)
{
	down(&devices_free);
	list_add_tail(&device->link, &devices);
	up(&devices_free);
}

static void bus_remove(void *data)
{
	struct cs_device *device = data;

	down(&devices_free);
	list_del(&device->link);
	up(&devices_free);
}

struct list_head *cs_bus_get(void)
{
	down(&devices_free);
	return &devices;
}

void cs_bus_put(void)
{
	up(&devices_free);
}

/* @registers is NULL if it has none. */
static int device_probe(struct device *dev, const struct resource *registers)
{
	const struct cs_kind *kind = cs_firmware_kind(dev);
	struct cs_device *device;
	int ret;

	if (!kind || kind->mapped != !!registers)
		return -ENODEV;
	device = devm_kzalloc(dev, sizeof(*device), GFP_KERNEL);
	if (!device)
		return -ENOMEM;
	device->dev = dev;
	device->kind = kind;
	device->sink.dev = dev;
	INIT_LIST_HEAD(&device->path_link);
	ret = cs_firmware_describe(device);
	if (ret)
		return ret;

	device->atclk = devm_clk_get_optional(dev, "atclk");
	if (IS_ERR(device->atclk))
		return PTR_ERR(device->atclk);
	if (registers) {
		device->base = devm_ioremap_resource(dev, registers);
		if (IS_ERR(device->base))
			return PTR_ERR(device->base);
	}
	ret = kind->probe ? kind->probe(device) : 0;
	if (ret)
		return ret;
	dev_set_drvdata(dev, device);
	bus_add(device);
	return 0;
}

static int component_probe(struct amba_device *adev, const struct amba_id *id)
{
	int ret = device_probe(&adev->dev, &adev->res);

	/* The AMBA bus holds a runtime PM reference during probe, and expects one at remove. */
	if (!ret)
		pm_runtime_put(&adev->dev);
	return ret;
}

static void component_remove(struct amba_device *adev)
{
	bus_remove(dev_get_drvdata(&adev->dev));
	pm_runtime_get_noresume(&adev->dev);
}

/* With a device tree, only components without registers are platform devices. With ACPI, any is. */
static int platform_probe(struct platform_device *pdev)
{
	struct device *dev = &pdev->dev;
	struct resource *registers = platform_get_resource(pdev, IORESOURCE_MEM, 0);
	int ret;

	if (dev->of_node && registers)
		return -ENODEV;
	ret = devm_pm_runtime_enable(dev) ?: device_probe(dev, registers);
	return ret ?: devm_add_action_or_reset(dev, bus_remove, dev_get_drvdata(dev));
}

/* Each core has a part number of its own, so the probe decides which components are ours. */
static const struct amba_id component_ids[] = { { .id = PIDR_JEDEC, .mask = PIDR_JEDEC }, {} };

static struct amba_driver component_driver = {
	.drv = {
		.name = KBUILD_MODNAME,
		.owner = THIS_MODULE,
		.dev_groups = cs_sysfs_groups,
		.suppress_bind_attrs = true,
	},
	.probe = component_probe,
	.remove = component_remove,
	.id_table = component_ids,
};

static const struct platform_device_id platform_ids[] = { { .name = CS_ACPI_TRBE_NAME }, {} };

static struct platform_driver platform_driver = {
	.driver = {
		.name = KBUILD_MODNAME,
		.of_match_table = of_match_ptr(cs_of_ids),
		.acpi_match_table = ACPI_PTR(cs_acpi_ids),
		.dev_groups = cs_sysfs_groups,
		.suppress_bind_attrs = true,
	},
	.probe = platform_probe,
	.id_table = platform_ids,
};

bool cs_bus_is_ours(const struct device_driver *driver)
{
	return driver == &component_driver.drv || driver == &platform_driver.driver;
}

int cs_bus_rescan(void)
{
	return driver_attach(&component_driver.drv) ?: driver_attach(&platform_driver.driver);
}

int cs_bus_init(void)
{
	int ret = cs_acpi_add_devices();

	if (ret)
		return ret;
	ret = amba_driver_register(&component_driver);
	if (ret)
		goto remove_devices;
	ret = platform_driver_register(&platform_driver);
	if (ret)
		goto unregister;
	return 0;

unregister:
	amba_driver_unregister(&component_driver);
remove_devices:
	cs_acpi_remove_devices();
	return ret;
}

void cs_bus_exit(void)
{
	platform_driver_unregister(&platform_driver);
	amba_driver_unregister(&component_driver);
	cs_acpi_remove_devices();
}
