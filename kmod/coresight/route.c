// SPDX-License-Identifier: GPL-2.0
/*
 * A funnel or an ETF can be inside a cluster of CPUs, and lose its power when the last of them goes
 * offline. Touching it then hangs the bus, and it comes back with its registers reset. So a link is
 * open only while an online CPU uses it, and is opened and closed by such a CPU.
 */
#include "route.h"

/* Only a source's own CPU may touch its registers, and a static link has none. */
static bool device_is_shared(const struct cs_device *device)
{
	return device->base && !device->source;
}

static int device_enable(struct cs_device *device)
{
	device->unflushed = false;
	if (device->role != CS_ROLE_UNUSED)
		return device->kind->enable(device);
	device->kind->discard(device);
	return 0;
}

static int device_open(struct cs_device *device, struct tt_error *err)
{
	int ret;

	if (!device_is_shared(device))
		return 0;
	cs_unlock(device);
	ret = cs_claim(device, err);
	if (!ret && device_enable(device)) {
		ret = cs_fail_timeout(device, err);
		cs_disclaim(device);
	}
	if (ret)
		cs_lock(device);
	return ret;
}

static void device_close(struct cs_device *device)
{
	if (!device_is_shared(device))
		return;
	if (device->role == CS_ROLE_LINK)
		device->kind->disable(device);
	cs_disclaim(device);
	cs_lock(device);
}

/* An open input with nothing powered behind it might never answer a flush. */
static void route_set_input(struct cs_device *device, bool open)
{
	struct cs_device *next = device->next;

	if (next->kind->set_input && device->route->peer_port < CS_INPUTS_MAX)
		next->kind->set_input(next, device->route->peer_port, open);
}

static void route_leave(struct cs_device *device)
{
	if (!device->next)
		return;
	route_set_input(device, false);
	cs_route_close(device->next);
}

/* Opens the devices nearest the sink first, so that no link ever feeds one that is closed. */
int cs_route_open(struct cs_device *device, struct tt_error *err)
{
	int ret;

	if (device->users) {
		device->users++;
		return 0;
	}
	if (device->next) {
		ret = cs_route_open(device->next, err);
		if (ret)
			return ret;
		route_set_input(device, true);
	}
	ret = device_open(device, err);
	if (ret)
		route_leave(device);
	else
		device->users = 1;
	return ret;
}

void cs_route_close(struct cs_device *device)
{
	if (--device->users)
		return;
	device_close(device);
	route_leave(device);
}
