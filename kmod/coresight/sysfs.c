// SPDX-License-Identifier: GPL-2.0
/* What `tracetool list topology` cannot learn from the firmware's part of sysfs. */
#include <linux/acpi.h>

#include "device.h"
#include "sysfs.h"

/* Only a TMC's registers say whether it is an ETB, an ETF or an ETR. */
static ssize_t kind_show(struct device *dev, struct device_attribute *attr, char *text)
{
	struct cs_device *device = dev_get_drvdata(dev);

	return sysfs_emit(text, "%s\n", READ_ONCE(device->kind)->name);
}

/* Sysfs shows a device tree whole, but nothing of ACPI's _DSD. A line is "PORT PEER INPUT". */
static ssize_t outputs_show(struct device *dev, struct device_attribute *attr, char *text)
{
	struct cs_device *device = dev_get_drvdata(dev);
	int length = 0;

	for (unsigned int i = 0; i < device->output_count; i++) {
		const struct cs_output *output = &device->outputs[i];

		length += sysfs_emit_at(text, length, "%u %s %u\n", output->port,
					acpi_dev_name(to_acpi_device_node(output->peer)),
					output->peer_port);
	}
	return length;
}

static DEVICE_ATTR_RO(kind);
static DEVICE_ATTR_RO(outputs);

static struct attribute *attributes[] = { &dev_attr_kind.attr, &dev_attr_outputs.attr, NULL };

static umode_t attribute_mode(struct kobject *kobj, struct attribute *attr, int index)
{
	return attr != &dev_attr_outputs.attr || has_acpi_companion(kobj_to_dev(kobj)) ?
		       attr->mode :
		       0;
}

static const struct attribute_group group = {
	.name = KBUILD_MODNAME,
	.attrs = attributes,
	.is_visible = attribute_mode,
};

const struct attribute_group *cs_sysfs_groups[] = { &group, NULL };
