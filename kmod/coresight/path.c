// SPDX-License-Identifier: GPL-2.0
/* Finds the path, which is the tree of links from the CPUs' sources to one sink, and powers it. */
#include <linux/cpu.h>
#include <linux/pm_qos.h>

#include "bus.h"
#include "firmware.h"
#include "conflicts.h"
#include "route.h"
#include "trbe.h"

/* Far more links than any chip has in a row. It ends the search if the graph has a loop. */
#define PATH_DEPTH_MAX 16
/* cpuidle's exit latency for WFI. Every state that powers a cluster down has a far longer one. */
#define WAKE_LATENCY_US 1

/* Both are protected by cs_bus_get(). In @path, each device follows the one that it feeds. */
static struct list_head *devices;
static LIST_HEAD(path);
static atomic_t acquired;
static struct pm_qos_request wake_latency;

/*
 * Links inside a cluster lose their power, their registers and the trace that they hold when all
 * its CPUs are in a deep idle state. No firmware says which links those are.
 */
static void clusters_keep_awake(void)
{
	cpu_latency_qos_add_request(&wake_latency, WAKE_LATENCY_US);
	/* The request wakes the CPUs that are already asleep, but does not wait for them. */
	kick_all_cpus_sync();
}

static void clusters_let_sleep(void)
{
	if (cpu_latency_qos_request_active(&wake_latency))
		cpu_latency_qos_remove_request(&wake_latency);
}

static struct cs_device *output_peer(const struct cs_output *output)
{
	struct cs_device *device;

	list_for_each_entry(device, devices, link) {
		if (dev_fwnode(device->dev) == output->peer)
			return device;
	}
	return NULL;
}

static void identify_downstream(struct cs_device *device, int depth)
{
	cs_identify(device);
	for (unsigned int i = 0; depth < PATH_DEPTH_MAX && i < device->output_count; i++) {
		struct cs_device *peer = output_peer(&device->outputs[i]);

		if (peer)
			identify_downstream(peer, depth + 1);
	}
}

/*
 * Call with the clusters awake. Devices that no online CPU feeds may be off, so they are skipped.
 */
static void identify_devices(void)
{
	struct cs_device *device;

	cpus_read_lock();
	list_for_each_entry(device, devices, link) {
		if (device->source && cpu_online(device->cpu))
			identify_downstream(device, 0);
	}
	cpus_read_unlock();
}

/* Whether trace can be routed into @device, regardless of the ports that the firmware lists. */
static bool device_takes_trace(const struct cs_device *device)
{
	return device->role == CS_ROLE_SINK || device->kind == &cs_wiring_kind ||
	       device->kind->disable;
}

/* If @device leads to the path, adds it and the links in between. */
static bool path_extend(struct cs_device *device, int depth)
{
	if (!list_empty(&device->path_link))
		return true;
	for (unsigned int i = 0; depth < PATH_DEPTH_MAX && i < device->output_count; i++) {
		const struct cs_output *output = &device->outputs[i];
		struct cs_device *peer = output_peer(output);

		if (!peer || !device_takes_trace(peer) || !path_extend(peer, depth + 1))
			continue;
		/* The graph has a loop, and a nested call has already added @device. */
		if (!list_empty(&device->path_link))
			return true;
		device->route = output;
		device->next = peer;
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
		device->next = NULL;
		list_del_init(&device->path_link);
	}
}

static bool path_add_source(struct cs_device *source, struct cs_device *sink)
{
	if (!sink->sink.per_cpu)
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
 * A static replicator copies the trace to both outputs, and runs at the speed of the slower. So add
 * the devices on the unused branch to the head of the path, to make them discard trace.
 */
static void path_add_branches(struct cs_device *wiring, int depth)
{
	for (unsigned int i = 0; depth < PATH_DEPTH_MAX && i < wiring->output_count; i++) {
		struct cs_device *peer = output_peer(&wiring->outputs[i]);

		if (!peer || !list_empty(&peer->path_link) ||
		    (peer->kind != &cs_wiring_kind && !peer->kind->discard))
			continue;
		peer->role = CS_ROLE_UNUSED;
		list_add(&peer->path_link, &path);
		if (peer->kind == &cs_wiring_kind)
			path_add_branches(peer, depth + 1);
	}
}

static void path_add_catu(struct cs_device *sink)
{
	struct cs_device *peer = sink->output_count ? output_peer(sink->outputs) : NULL;

	if (!peer || peer->kind != &cs_catu_kind || !list_empty(&peer->path_link))
		return;
	sink->route = sink->outputs;
	sink->next = peer;
	list_add(&peer->path_link, &path);
}

static int path_fail_missing(struct tt_error *err)
{
	if (!cs_firmware_has_sources())
		return tt_fail(
			err, -ENODEV,
			"the firmware describes no CoreSight ETMv4 or ETE trace unit: boot with a device tree or ACPI tables that have the board's CoreSight devices");
	return tt_fail(
		err, -ENODEV,
		"no CoreSight trace unit has a path to a sink: see `tracetool list topology`, and check that the firmware allows trace");
}

/* Per-CPU sinks are best, as a swap stops no other CPU. On-chip memory is worst: small and slow. */
static size_t sink_rank(const struct tt_sink *sink)
{
	return sink->per_cpu ? SIZE_MAX : sink->capacity ?: SIZE_MAX - 1;
}

/* Returns the highest-ranked sink among those that the most CPUs reach. */
static struct cs_device *path_best_sink(bool per_cpu)
{
	struct cs_device *device, *best = NULL;
	unsigned int most = 0;

	list_for_each_entry(device, devices, link) {
		unsigned int sources;

		if (!device->sink.ops || (device->sink.per_cpu && !per_cpu))
			continue;
		sources = path_build(device);
		if (sources > most || (best && sources == most &&
				       sink_rank(&device->sink) > sink_rank(&best->sink))) {
			most = sources;
			best = device;
		}
	}
	return best;
}

static int path_choose(struct tt_sink **sink, struct tt_error *err)
{
	struct cs_device *best = path_best_sink(true), *device;
	int refusal = best && best->sink.per_cpu ? cs_trbe_check(best, err) : 0;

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
	*sink = &best->sink;
	return 0;
}

/* Links are opened later, by the CPUs that feed them: see route.c. */
static bool device_opens_with_path(const struct cs_device *device)
{
	return device->role != CS_ROLE_LINK;
}

static int device_enable(struct cs_device *device, struct tt_error *err)
{
	int ret = cs_power_on(device);

	if (ret)
		return tt_fail(
			err, ret,
			"cannot power the trace device %s: check its clocks and power domain in the firmware's description",
			dev_name(device->dev));
	if (device_opens_with_path(device))
		ret = cs_route_open(device, err);
	if (ret)
		cs_power_off(device);
	return ret;
}

static void device_disable(struct cs_device *device)
{
	if (device_opens_with_path(device))
		cs_route_close(device);
	cs_power_off(device);
}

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
	int ret = cs_check_conflicts(err) ?: cs_bus_rescan();

	if (ret)
		return ret;
	devices = cs_bus_get();
	identify_devices();
	ret = path_choose(sink, err) ?: path_enable(err);
	if (ret) {
		path_clear();
		cs_bus_put();
	}
	return ret;
}

/* A second caller must fail before it rescans, since a probe would block until the first ends. */
int tt_hardware_acquire(struct tt_sink **sink, struct tt_error *err)
{
	int ret;

	if (atomic_xchg(&acquired, true))
		return tt_fail(
			err, -EBUSY,
			"another capture is using the trace hardware: wait for it to end, or stop it");
	clusters_keep_awake();
	ret = path_open(sink, err);
	/* Per-CPU sinks need no links, and are stopped and started with their CPUs. */
	if (ret || (*sink)->per_cpu)
		clusters_let_sleep();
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
	clusters_let_sleep();
	atomic_set_release(&acquired, false);
}

static struct cs_device *path_source(unsigned int cpu)
{
	struct cs_device *device;

	list_for_each_entry(device, &path, path_link) {
		if (device->source && device->cpu == cpu)
			return device;
	}
	return NULL;
}

struct tt_source *tt_hardware_connect(unsigned int cpu, struct tt_error *err)
{
	struct cs_device *device = path_source(cpu);
	int ret;

	if (!device)
		return NULL;
	ret = cs_route_open(device, err);
	return ret ? ERR_PTR(ret) : device->source;
}

void tt_hardware_disconnect(unsigned int cpu)
{
	struct cs_device *device = path_source(cpu);

	if (device && device->users)
		cs_route_close(device);
}

/* The AMBA bus may read a device's ID as a driver registers, so the clusters are awake for that. */
int tt_hardware_init(void)
{
	int ret;

	clusters_keep_awake();
	ret = cs_bus_init();
	if (!ret) {
		devices = cs_bus_get();
		identify_devices();
		cs_bus_put();
	}
	clusters_let_sleep();
	return ret;
}

void tt_hardware_exit(void)
{
	cs_bus_exit();
}
