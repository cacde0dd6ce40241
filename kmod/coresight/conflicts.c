// SPDX-License-Identifier: GPL-2.0
#include <linux/amba/bus.h>
#include <linux/module.h>
#include <linux/platform_device.h>

#include "bus.h"
#include "firmware.h"
#include "conflicts.h"

struct other_drivers {
	char modules[128]; /* each name with a space before it */
	bool built_in;
};

static void others_add(struct other_drivers *others, const struct module *module)
{
	if (!module) {
		others->built_in = true;
	} else if (!strstr(others->modules, module->name)) {
		strlcat(others->modules, " ", sizeof(others->modules));
		strlcat(others->modules, module->name, sizeof(others->modules));
	}
}

static int others_visit(struct device *dev, void *others)
{
	const struct cs_kind *kind = cs_firmware_kind(dev);

	/* Linux's driver stops a TPIU as it binds, which is all that we would do. */
	if (!kind || kind == &cs_tpiu_kind)
		return 0;
	device_lock(dev);
	if (dev->driver && !cs_bus_is_ours(dev->driver))
		others_add(others, dev->driver->owner);
	device_unlock(dev);
	return 0;
}

int cs_check_conflicts(struct tt_error *err)
{
	struct other_drivers others = {};

	bus_for_each_dev(&amba_bustype, NULL, &others, others_visit);
	bus_for_each_dev(&platform_bus_type, NULL, &others, others_visit);
	if (others.built_in)
		return tt_fail(
			err, -EADDRINUSE,
			"Linux's built-in CoreSight drivers hold the trace devices: `tracetool doctor` says how to hand them over");
	if (others.modules[0])
		return tt_fail(
			err, -EADDRINUSE,
			"Linux's CoreSight drivers hold the trace devices: unload them with `rmmod%s`",
			others.modules);
	return 0;
}
