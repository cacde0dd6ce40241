// SPDX-License-Identifier: GPL-2.0
#include <linux/amba/bus.h>
#include <linux/module.h>
#include <linux/platform_device.h>

#include "bus.h"
#include "firmware.h"
#include "rivals.h"

struct rivals {
	char modules[128]; /* each name with a space before it */
	bool built_in;
};

static void rivals_add(struct rivals *rivals, const struct module *module)
{
	if (!module) {
		rivals->built_in = true;
	} else if (!strstr(rivals->modules, module->name)) {
		strlcat(rivals->modules, " ", sizeof(rivals->modules));
		strlcat(rivals->modules, module->name, sizeof(rivals->modules));
	}
}

static int rivals_visit(struct device *dev, void *rivals)
{
	const struct cs_kind *kind = cs_firmware_kind(dev);

	/* Linux's driver stops a TPIU as it binds, which is all that we would do. */
	if (!kind || kind == &cs_tpiu_kind)
		return 0;
	device_lock(dev);
	if (dev->driver && !cs_bus_is_ours(dev->driver))
		rivals_add(rivals, dev->driver->owner);
	device_unlock(dev);
	return 0;
}

int cs_rivals_check(struct tt_error *err)
{
	struct rivals rivals = {};

	bus_for_each_dev(&amba_bustype, NULL, &rivals, rivals_visit);
	bus_for_each_dev(&platform_bus_type, NULL, &rivals, rivals_visit);
	if (rivals.built_in)
		return tt_fail(
			err, -EADDRINUSE,
			"Linux's built-in CoreSight drivers hold the trace devices: `tracetool doctor` says how to hand them over");
	if (rivals.modules[0])
		return tt_fail(
			err, -EADDRINUSE,
			"Linux's CoreSight drivers hold the trace devices: unload them with `rmmod%s`",
			rivals.modules);
	return 0;
}
