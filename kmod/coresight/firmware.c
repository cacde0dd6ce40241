// SPDX-License-Identifier: GPL-2.0
#include <linux/acpi.h>
#include <linux/amba/bus.h>
#include <linux/bitfield.h>
#include <linux/cpu.h>

#include "etm4-regs.h"
#include "firmware.h"

static const struct {
	u32 part;
	const struct cs_kind *kind;
} arm_parts[] = {
	{ 0x907, &cs_etb_kind },
	{ 0x908, &cs_funnel_kind },
	{ 0x909, &cs_replicator_kind },
	{ 0x912, &cs_tpiu_kind },
	{ 0x961, &cs_tmc_kind },
	/* SoC-600 */
	{ 0x9e7, &cs_tpiu_kind },
	{ 0x9e8, &cs_tmc_kind },
	{ 0x9e9, &cs_tmc_kind },
	{ 0x9ea, &cs_tmc_kind },
	{ 0x9eb, &cs_funnel_kind },
	{ 0x9ec, &cs_replicator_kind },
	{ 0x9ee, &cs_catu_kind },
	/* The ETMs of Cortex-A73, A72, A53 and A57. Device trees reuse these IDs for others. */
	{ 0x959, &cs_etm4_kind },
	{ 0x95a, &cs_etm4_kind },
	{ 0x95d, &cs_etm4_kind },
	{ 0x95e, &cs_etm4_kind },
};

static const struct cs_firmware *firmware(void)
{
	if (IS_ENABLED(CONFIG_ACPI) && (!IS_ENABLED(CONFIG_OF) || !acpi_disabled))
		return &cs_acpi_firmware;
	return IS_ENABLED(CONFIG_OF) ? &cs_of_firmware : NULL;
}

/*
 * Identifies a device by its AMBA ID, which comes from the hardware or a device tree override. Each
 * core has its own part number, so a trace unit is also recognized by DEVARCH.
 */
static const struct cs_kind *amba_kind(const struct amba_device *adev)
{
	if (FIELD_GET(TRCDEVARCH_ARCHID, adev->uci.devarch) == ARCHID_ETMV4)
		return &cs_etm4_kind;
	for (size_t i = 0; i < ARRAY_SIZE(arm_parts); i++) {
		if ((adev->periphid & CS_PID_MASK) == CS_PID_ARM(arm_parts[i].part))
			return arm_parts[i].kind;
	}
	return NULL;
}

/* Some vendors' device trees say only "arm,primecell", which is all that Linux needs. */
const struct cs_kind *cs_firmware_kind(struct device *dev)
{
	const struct cs_kind *kind = firmware()->kind(dev);

	return kind || dev->bus != &amba_bustype ? kind : amba_kind(to_amba_device(dev));
}

void cs_firmware_add_output(struct cs_device *device, u32 port, struct fwnode_handle *peer,
			    u32 peer_port)
{
	if (device->output_count < CS_OUTPUTS_MAX)
		device->outputs[device->output_count++] =
			(struct cs_output){ .port = port, .peer = peer, .peer_port = peer_port };
}

static int firmware_find_cpu(struct cs_device *device)
{
	const struct fwnode_handle *node = firmware()->cpu(device->dev);
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct device *dev = get_cpu_device(cpu);

		if (node && dev && dev_fwnode(dev) == node) {
			device->cpu = cpu;
			return 0;
		}
	}
	return -ENODEV;
}

int cs_firmware_describe(struct cs_device *device)
{
	int ret = firmware()->find_outputs(device);

	return ret || !device->kind->is_source ? ret : firmware_find_cpu(device);
}

bool cs_firmware_has_sources(void)
{
	return firmware()->has_sources();
}
