// SPDX-License-Identifier: GPL-2.0
/*
 * Binding is what keeps Linux's drivers and ours off each other's devices, and it brings the bus
 * clock, the power domain and the IOMMU. There is no module alias, so nothing loads us by itself.
 */
#include <linux/amba/bus.h>
#include <linux/clk.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/of_graph.h>
#include <linux/platform_device.h>
#include <linux/pm_runtime.h>
#include <linux/semaphore.h>

#include "bus.h"

/* Set in every CoreSight component's peripheral ID, and in no PrimeCell's. */
#define PIDR_JEDEC BIT(19)

const struct cs_kind cs_wiring_kind;

static const struct of_device_id cs_compatibles[] = {
	{ .compatible = "arm,coresight-etm4x", .data = &cs_etm4_kind },
	{ .compatible = "arm,coresight-etm4x-sysreg", .data = &cs_etm4_sysreg_kind },
	{ .compatible = "arm,embedded-trace-extension", .data = &cs_ete_kind },
	{ .compatible = "arm,coresight-dynamic-funnel", .data = &cs_funnel_kind },
	{ .compatible = "arm,coresight-dynamic-replicator", .data = &cs_replicator_kind },
	{ .compatible = "arm,coresight-static-funnel", .data = &cs_wiring_kind },
	{ .compatible = "arm,coresight-static-replicator", .data = &cs_wiring_kind },
	{ .compatible = "arm,coresight-tmc", .data = &cs_tmc_kind },
	{ .compatible = "arm,coresight-catu", .data = &cs_catu_kind },
	{ .compatible = "arm,coresight-etb10", .data = &cs_etb_kind },
	{ .compatible = "arm,coresight-tpiu", .data = &cs_tpiu_kind },
	{ .compatible = "arm,trace-buffer-extension", .data = &cs_trbe_kind },
	/* Older names, which vendors' device trees still have. */
	{ .compatible = "arm,coresight-funnel", .data = &cs_funnel_kind },
	{ .compatible = "arm,coresight-replicator", .data = &cs_wiring_kind },
	{}
};

const struct cs_kind *cs_kind_of(const struct device_node *node)
{
	const struct of_device_id *match = of_match_node(cs_compatibles, node);

	return match ? match->data : NULL;
}

/*
 * A capture holds the list from start to stop, and any change waits for it. That is rare: sysfs
 * cannot unbind us, and a session pins the module.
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

static void output_parse(struct cs_device *device, struct device_node *endpoint)
{
	struct device_node *node = of_graph_get_remote_endpoint(endpoint);
	struct of_endpoint ours, theirs;

	if (!node)
		return;
	of_graph_parse_endpoint(endpoint, &ours);
	of_graph_parse_endpoint(node, &theirs);
	/* From the endpoint to its port, to "in-ports", and to the device. */
	node = of_get_next_parent(of_get_next_parent(of_get_next_parent(node)));
	if (device->output_count < CS_OUTPUTS_MAX)
		device->outputs[device->output_count++] = (struct cs_output){
			.port = ours.port,
			.peer = node,
			.peer_port = theirs.port,
		};
	of_node_put(node);
}

static void outputs_parse(struct cs_device *device)
{
	struct device_node *ports = of_get_child_by_name(device->dev->of_node, "out-ports");
	struct device_node *port, *endpoint;

	for_each_child_of_node(ports, port) {
		for_each_child_of_node(port, endpoint)
			output_parse(device, endpoint);
	}
	of_node_put(ports);
}

static int device_identify(struct cs_device *device)
{
	int ret;

	if (!device->kind->probe)
		return 0;
	ret = cs_power_on(device);
	if (ret)
		return ret;
	ret = device->kind->probe(device);
	cs_power_off(device);
	return ret;
}

/* @registers is NULL on the platform bus. */
static int device_probe(struct device *dev, const struct resource *registers)
{
	const struct cs_kind *kind = cs_kind_of(dev->of_node);
	struct cs_device *device;
	int ret;

	if (!kind || kind->mapped != !!registers)
		return -ENODEV;
	device = devm_kzalloc(dev, sizeof(*device), GFP_KERNEL);
	if (!device)
		return -ENOMEM;
	device->dev = dev;
	device->kind = kind;
	INIT_LIST_HEAD(&device->path_link);
	outputs_parse(device);

	device->atclk = devm_clk_get_optional(dev, "atclk");
	if (IS_ERR(device->atclk))
		return PTR_ERR(device->atclk);
	if (registers) {
		device->base = devm_ioremap_resource(dev, registers);
		if (IS_ERR(device->base))
			return PTR_ERR(device->base);
	}
	ret = device_identify(device);
	if (ret)
		return ret;
	dev_set_drvdata(dev, device);
	bus_add(device);
	return 0;
}

static int component_probe(struct amba_device *adev, const struct amba_id *id)
{
	int ret = device_probe(&adev->dev, &adev->res);

	/* The bus hands a device over powered, and expects it back so. */
	if (!ret)
		pm_runtime_put(&adev->dev);
	return ret;
}

static void component_remove(struct amba_device *adev)
{
	bus_remove(dev_get_drvdata(&adev->dev));
	pm_runtime_get_noresume(&adev->dev);
}

static int unmapped_probe(struct platform_device *pdev)
{
	struct device *dev = &pdev->dev;
	int ret = devm_pm_runtime_enable(dev) ?: device_probe(dev, NULL);

	return ret ?: devm_add_action_or_reset(dev, bus_remove, dev_get_drvdata(dev));
}

/* Each core has a part number of its own, so the device tree says what a component is. */
static const struct amba_id component_ids[] = { { .id = PIDR_JEDEC, .mask = PIDR_JEDEC }, {} };

static struct amba_driver component_driver = {
	.drv = { .name = KBUILD_MODNAME, .owner = THIS_MODULE, .suppress_bind_attrs = true },
	.probe = component_probe,
	.remove = component_remove,
	.id_table = component_ids,
};

static struct platform_driver unmapped_driver = {
	.driver = {
		.name = KBUILD_MODNAME,
		.of_match_table = cs_compatibles,
		.suppress_bind_attrs = true,
	},
	.probe = unmapped_probe,
};

bool cs_bus_is_ours(const struct device_driver *driver)
{
	return driver == &component_driver.drv || driver == &unmapped_driver.driver;
}

int cs_bus_rescan(void)
{
	return driver_attach(&component_driver.drv) ?: driver_attach(&unmapped_driver.driver);
}

int tt_hardware_init(void)
{
	int ret = amba_driver_register(&component_driver);

	if (ret)
		return ret;
	ret = platform_driver_register(&unmapped_driver);
	if (ret)
		amba_driver_unregister(&component_driver);
	return ret;
}

void tt_hardware_exit(void)
{
	platform_driver_unregister(&unmapped_driver);
	amba_driver_unregister(&component_driver);
}
