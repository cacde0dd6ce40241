// SPDX-License-Identifier: GPL-2.0
/* The tree of links from the CPUs' sources to one sink: finding it, and switching it on and off. */
#include <linux/of.h>

#include "bus.h"
#include "rivals.h"

/* Far more links than any chip has in a row. It ends the search if the device tree has a loop. */
#define PATH_DEPTH_MAX 16

/* Both belong to the holder of the bus's list. Each device is after the one that it feeds. */
static struct list_head *devices;
static LIST_HEAD(path);

static struct cs_device *output_peer(const struct cs_output *output)
{
	struct cs_device *device;

	list_for_each_entry(device, devices, link) {
		if (device->dev->of_node == output->peer)
			return device;
	}
	return NULL;
}

/* Adds @device, and what lies between it and @sink, to the path if it leads there. */
static bool path_extend(struct cs_device *device, struct cs_device *sink, int depth)
{
	if (!list_empty(&device->path_link))
		return true;
	if (device == sink) {
		list_add_tail(&device->path_link, &path);
		return true;
	}
	for (unsigned int i = 0; depth < PATH_DEPTH_MAX && i < device->output_count; i++) {
		const struct cs_output *output = &device->outputs[i];
		struct cs_device *peer = output_peer(output);

		if (!peer || !path_extend(peer, sink, depth + 1))
			continue;
		if (output->peer_port < CS_INPUTS_MAX)
			peer->route_inputs |= BIT(output->peer_port);
		device->route_output = output->port;
		list_add_tail(&device->path_link, &path);
		return true;
	}
	return false;
}

static void path_clear(void)
{
	struct cs_device *device, *next;

	list_for_each_entry_safe(device, next, &path, path_link) {
		device->route_inputs = 0;
		list_del_init(&device->path_link);
	}
}

/* Makes the path that ends at @sink, and returns the number of sources on it. */
static unsigned int path_build(struct cs_device *sink)
{
	struct cs_device *device;
	unsigned int sources = 0;

	path_clear();
	list_for_each_entry(device, devices, link) {
		if (device->source)
			sources += path_extend(device, sink, 0);
	}
	return sources;
}

static int path_fail_missing(struct tt_error *err)
{
	struct device_node *etm = of_find_compatible_node(NULL, NULL, CS_ETM4_COMPATIBLE);

	of_node_put(etm);
	if (!etm)
		return tt_fail(
			err, -ENODEV,
			"the device tree describes no CoreSight ETMv4 trace unit: boot with one that has the board's CoreSight nodes");
	return tt_fail(
		err, -ENODEV,
		"no CoreSight trace unit has a path to an ETR: check that the device tree's CoreSight nodes are enabled, and that the firmware allows trace");
}

/* Chooses the sink that the most CPUs reach. */
static int path_choose(struct tt_sink **sink, struct tt_error *err)
{
	struct cs_device *device, *best = NULL;
	unsigned int most = 0;

	list_for_each_entry(device, devices, link) {
		unsigned int sources = device->sink ? path_build(device) : 0;

		if (sources > most) {
			most = sources;
			best = device;
		}
	}
	if (!best)
		return path_fail_missing(err);
	path_build(best);
	*sink = best->sink;
	return 0;
}

/* A source is only powered here: its registers are for its own CPU to touch. */
static bool device_is_shared(const struct cs_device *device)
{
	return device->base && !device->source;
}

static int device_open(struct cs_device *device, struct tt_error *err)
{
	int ret;

	cs_unlock(device);
	ret = cs_claim(device, err);
	if (!ret && device->kind->enable && device->kind->enable(device)) {
		ret = cs_fail_timeout(device, err);
		cs_disclaim(device);
	}
	if (ret)
		cs_lock(device);
	return ret;
}

static int device_enable(struct cs_device *device, struct tt_error *err)
{
	int ret = cs_power_on(device);

	if (ret)
		return tt_fail(
			err, ret,
			"cannot power the trace device %s: check its clocks and power domain in the device tree",
			dev_name(device->dev));
	if (device_is_shared(device))
		ret = device_open(device, err);
	if (ret)
		cs_power_off(device);
	return ret;
}

static void device_disable(struct cs_device *device)
{
	if (device_is_shared(device)) {
		if (device->kind->disable)
			device->kind->disable(device);
		cs_disclaim(device);
		cs_lock(device);
	}
	cs_power_off(device);
}

/* From the sink outwards, so that no link ever feeds one that is closed. */
static int path_enable(struct tt_error *err)
{
	struct cs_device *device;
	int ret;

	list_for_each_entry(device, &path, path_link) {
		ret = device_enable(device, err);
		if (ret)
			goto undo;
	}
	return 0;

undo:
	list_for_each_entry_continue_reverse(device, &path, path_link)
		device_disable(device);
	return ret;
}

int tt_hardware_acquire(struct tt_sink **sink, struct tt_error *err)
{
	struct list_head *list;
	int ret;

	ret = cs_rivals_check(err) ?: cs_bus_rescan();
	if (ret)
		return ret;
	list = cs_bus_get();
	if (!list)
		return tt_fail(
			err, -EBUSY,
			"another capture is using the trace hardware: wait for it to end, or stop it");
	devices = list;
	ret = path_choose(sink, err) ?: path_enable(err);
	if (ret) {
		path_clear();
		cs_bus_put();
	}
	return ret;
}

void tt_hardware_release(void)
{
	struct cs_device *device;

	list_for_each_entry_reverse(device, &path, path_link)
		device_disable(device);
	path_clear();
	cs_bus_put();
}

struct tt_source *tt_hardware_source(unsigned int cpu)
{
	struct cs_device *device;

	list_for_each_entry(device, &path, path_link) {
		if (device->source && device->cpu == cpu)
			return device->source;
	}
	return NULL;
}
