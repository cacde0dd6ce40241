// SPDX-License-Identifier: GPL-2.0
/* The tree of links from the CPUs' sources to one sink: finding it, and switching it on and off. */
#include <linux/of.h>

#include "bus.h"
#include "rivals.h"
#include "trbe.h"

/* Far more links than any chip has in a row. It ends the search if the device tree has a loop. */
#define PATH_DEPTH_MAX 16

/* Both belong to the holder of the bus's list. Each device is after the one that it feeds. */
static struct list_head *devices;
static LIST_HEAD(path);
static atomic_t acquired;

static struct cs_device *output_peer(const struct cs_output *output)
{
	struct cs_device *device;

	list_for_each_entry(device, devices, link) {
		if (device->dev->of_node == output->peer)
			return device;
	}
	return NULL;
}

/* Whatever ports the device tree gives it. */
static bool device_takes_trace(const struct cs_device *device)
{
	return device->role == CS_ROLE_SINK || device->kind == &cs_wiring_kind ||
	       device->kind->disable;
}

/* Adds @device, and what lies between it and the path, if it leads there. */
static bool path_extend(struct cs_device *device, int depth)
{
	if (!list_empty(&device->path_link))
		return true;
	for (unsigned int i = 0; depth < PATH_DEPTH_MAX && i < device->output_count; i++) {
		const struct cs_output *output = &device->outputs[i];
		struct cs_device *peer = output_peer(output);

		if (!peer || !device_takes_trace(peer) || !path_extend(peer, depth + 1))
			continue;
		/* A loop has led back here, and found the way out. */
		if (!list_empty(&device->path_link))
			return true;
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
		device->role = CS_ROLE_LINK;
		device->route_inputs = 0;
		list_del_init(&device->path_link);
	}
}

static bool path_add_source(struct cs_device *source, struct cs_device *sink)
{
	if (!sink->sink->per_cpu)
		return source->cpu < CS_TRACE_ID_COUNT && path_extend(source, 0);
	if (source->kind != &cs_ete_kind)
		return false;
	list_add_tail(&source->path_link, &path);
	return true;
}

/* Makes the path that ends at @sink, and returns the number of sources on it. */
static unsigned int path_build(struct cs_device *sink)
{
	struct cs_device *device;
	unsigned int sources = 0;

	path_clear();
	sink->role = CS_ROLE_SINK;
	list_add(&sink->path_link, &path);
	list_for_each_entry(device, devices, link) {
		if (device->source)
			sources += path_add_source(device, sink);
	}
	return sources;
}

/*
 * A static replicator copies the trace to both outputs, and the slower sets the pace. So all that
 * could hold up the other branch joins the path, at its head.
 */
static void path_add_branches(struct cs_device *wiring, int depth)
{
	for (unsigned int i = 0; depth < PATH_DEPTH_MAX && i < wiring->output_count; i++) {
		struct cs_device *peer = output_peer(&wiring->outputs[i]);

		if (!peer || !list_empty(&peer->path_link) ||
		    (peer->kind != &cs_wiring_kind && !peer->kind->shut))
			continue;
		peer->role = CS_ROLE_ASIDE;
		list_add(&peer->path_link, &path);
		if (peer->kind == &cs_wiring_kind)
			path_add_branches(peer, depth + 1);
	}
}

static void path_add_catu(struct cs_device *sink)
{
	struct cs_device *peer = sink->output_count ? output_peer(sink->outputs) : NULL;

	if (peer && peer->kind == &cs_catu_kind && list_empty(&peer->path_link))
		list_add(&peer->path_link, &path);
}

static bool kind_is_source(const struct cs_kind *kind)
{
	return kind == &cs_etm4_kind || kind == &cs_etm4_sysreg_kind || kind == &cs_ete_kind;
}

static int path_fail_missing(struct tt_error *err)
{
	struct device_node *node = NULL;

	do
		node = of_find_all_nodes(node);
	while (node && !kind_is_source(cs_kind_of(node)));
	of_node_put(node);
	if (!node)
		return tt_fail(
			err, -ENODEV,
			"the device tree describes no CoreSight ETMv4 or ETE trace unit: boot with one that has the board's CoreSight nodes");
	return tt_fail(
		err, -ENODEV,
		"no CoreSight trace unit has a path to a sink: see `tracetool list topology`, and check that the firmware allows trace");
}

/* Per-CPU sinks stop no other CPU to swap, and on-chip memory is small and slow to read. */
static size_t sink_merit(const struct tt_sink *sink)
{
	return sink->per_cpu ? SIZE_MAX : sink->capacity ?: SIZE_MAX - 1;
}

/* The best of the sinks that the most CPUs reach. */
static struct cs_device *path_best_sink(bool per_cpu)
{
	struct cs_device *device, *best = NULL;
	unsigned int most = 0;

	list_for_each_entry(device, devices, link) {
		unsigned int sources;

		if (!device->sink || (device->sink->per_cpu && !per_cpu))
			continue;
		sources = path_build(device);
		if (sources > most || (best && sources == most &&
				       sink_merit(device->sink) > sink_merit(best->sink))) {
			most = sources;
			best = device;
		}
	}
	return best;
}

static int path_choose(struct tt_sink **sink, struct tt_error *err)
{
	struct cs_device *best = path_best_sink(true), *device;
	int refusal = best && best->sink->per_cpu ? cs_trbe_check(best, err) : 0;

	if (refusal)
		best = path_best_sink(false);
	if (!best)
		return refusal ?: path_fail_missing(err);
	if (refusal && err)
		err->text[0] = '\0';
	path_build(best);
	path_add_catu(best);
	list_for_each_entry(device, &path, path_link) {
		if (device->kind == &cs_wiring_kind)
			path_add_branches(device, 0);
	}
	*sink = best->sink;
	return 0;
}

/* A source is only powered here: its registers are for its own CPU to touch. */
static bool device_is_shared(const struct cs_device *device)
{
	return device->base && !device->source;
}

static int device_route(struct cs_device *device)
{
	device->unflushed = false;
	if (device->role != CS_ROLE_ASIDE)
		return device->kind->enable(device);
	device->kind->shut(device);
	return 0;
}

static int device_open(struct cs_device *device, struct tt_error *err)
{
	int ret;

	cs_unlock(device);
	ret = cs_claim(device, err);
	if (!ret && device_route(device)) {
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
		if (device->role == CS_ROLE_LINK)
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

static int path_open(struct tt_sink **sink, struct tt_error *err)
{
	int ret = cs_rivals_check(err) ?: cs_bus_rescan();

	if (ret)
		return ret;
	devices = cs_bus_get();
	ret = path_choose(sink, err) ?: path_enable(err);
	if (ret) {
		path_clear();
		cs_bus_put();
	}
	return ret;
}

/* A second caller must not even rescan: binding a device waits for the first to finish. */
int tt_hardware_acquire(struct tt_sink **sink, struct tt_error *err)
{
	int ret;

	if (atomic_xchg(&acquired, true))
		return tt_fail(
			err, -EBUSY,
			"another capture is using the trace hardware: wait for it to end, or stop it");
	ret = path_open(sink, err);
	if (ret)
		atomic_set_release(&acquired, false);
	return ret;
}

void tt_hardware_release(void)
{
	struct cs_device *device;

	list_for_each_entry_reverse(device, &path, path_link)
		device_disable(device);
	path_clear();
	cs_bus_put();
	atomic_set_release(&acquired, false);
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
