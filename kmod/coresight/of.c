// SPDX-License-Identifier: GPL-2.0
/* CoreSight in a device tree, by Linux's bindings. */
#include <linux/of.h>
#include <linux/of_graph.h>

#include "firmware.h"

const struct of_device_id cs_of_ids[] = {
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

static const struct cs_kind *node_kind(const struct device_node *node)
{
	const struct of_device_id *match = of_match_node(cs_of_ids, node);

	return match ? match->data : NULL;
}

static const struct cs_kind *cs_of_kind(struct device *dev)
{
	return node_kind(dev->of_node);
}

static void endpoint_add(struct cs_device *device, struct device_node *endpoint)
{
	struct device_node *node = of_graph_get_remote_endpoint(endpoint);
	struct of_endpoint ours, theirs;

	if (!node)
		return;
	of_graph_parse_endpoint(endpoint, &ours);
	of_graph_parse_endpoint(node, &theirs);
	/* From the endpoint to its port, to "in-ports", and to the device. */
	node = of_get_next_parent(of_get_next_parent(of_get_next_parent(node)));
	cs_firmware_add_output(device, ours.port, of_fwnode_handle(node), theirs.port);
	of_node_put(node);
}

static int cs_of_find_outputs(struct cs_device *device)
{
	struct device_node *ports = of_get_child_by_name(device->dev->of_node, "out-ports");
	struct device_node *port, *endpoint;

	for_each_child_of_node(ports, port) {
		for_each_child_of_node(port, endpoint)
			endpoint_add(device, endpoint);
	}
	of_node_put(ports);
	return 0;
}

static const struct fwnode_handle *cs_of_cpu(struct device *dev)
{
	struct device_node *node = of_parse_phandle(dev->of_node, "cpu", 0);

	of_node_put(node);
	return of_fwnode_handle(node);
}

/* A unit whose node says only "arm,primecell" is known by having both a CPU and an output. */
static bool node_is_source(struct device_node *node)
{
	struct device_node *ports = of_get_child_by_name(node, "out-ports");
	const struct cs_kind *kind = node_kind(node);

	of_node_put(ports);
	return kind ? kind->is_source : ports && of_find_property(node, "cpu", NULL);
}

static bool cs_of_has_sources(void)
{
	struct device_node *node = NULL;

	do
		node = of_find_all_nodes(node);
	while (node && !node_is_source(node));
	of_node_put(node);
	return node;
}

const struct cs_firmware cs_of_firmware = {
	.kind = cs_of_kind,
	.find_outputs = cs_of_find_outputs,
	.cpu = cs_of_cpu,
	.has_sources = cs_of_has_sources,
};
