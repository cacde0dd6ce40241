// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"
#include "hw/arm/fdt.h"
#include "sysemu/device_tree.h"

#include "devicetree.h"
#include "power.h"

/* So short that a CPU powers down nearly every time that it idles. */
#define IDLE_LATENCY_US 10
#define IDLE_RESIDENCY_US 100

static const struct {
	enum quirk quirk;
	const char *property;
} quirk_properties[] = {
	{ QUIRK_LOSES_CONTEXT_WITH_CPU, "arm,coresight-loses-context-with-cpu" },
	{ QUIRK_SKIP_POWER_UP, "qcom,skip-power-up" },
	{ QUIRK_REPLICATOR_LOSES_CONTEXT, "qcom,replicator-loses-context" },
};

/* A node with an address is named for its kind: "etm@b100000" for "etm0". */
static char *node_path(const struct topology_device *device)
{
	int kind = strcspn(device->name, "0123456789");

	if (!device->base && device->type->devtype == DEVTYPE_CPU_SOURCE)
		return g_strdup_printf("/%.*s-%u", kind, device->name, device->cpu);
	if (!device->base)
		return g_strdup_printf("/static-%.*s", kind, device->name);
	return g_strdup_printf("/%.*s@%" HWADDR_PRIx, kind, device->name, device->base);
}

void devicetree_add_device(void *fdt, const struct topology_device *device, uint32_t clock,
			   bool has_atclk)
{
	const char *clock_names[] = { "apb_pclk", "atclk" };
	const uint32_t clocks[] = { cpu_to_be32(clock), cpu_to_be32(clock) };
	const char *compatible[] = { device->type->compatible, "arm,primecell" };
	g_autofree char *path = node_path(device);

	qemu_fdt_add_subnode(fdt, path);
	qemu_fdt_setprop_string_array(fdt, path, "compatible", (char **)compatible,
				      device->base ? 2 : 1);
	for (size_t i = 0; i < ARRAY_SIZE(quirk_properties); i++)
		if (device->quirks & quirk_properties[i].quirk)
			qemu_fdt_setprop(fdt, path, quirk_properties[i].property, NULL, 0);
	if (!device->base)
		return;
	qemu_fdt_setprop_sized_cells(fdt, path, "reg", 2, device->base, 2, COMPONENT_SIZE);
	qemu_fdt_setprop(fdt, path, "clocks", clocks, (1 + has_atclk) * sizeof(clocks[0]));
	qemu_fdt_setprop_string_array(fdt, path, "clock-names", (char **)clock_names,
				      1 + has_atclk);
}

void devicetree_add_cpu(void *fdt, const struct topology_device *device)
{
	g_autofree char *cpu = g_strdup_printf("/cpus/cpu@%u", device->cpu);
	g_autofree char *path = node_path(device);

	qemu_fdt_setprop_phandle(fdt, path, "cpu", cpu);
}

/* Only a funnel's inputs and a replicator's outputs have numbers. */
static char *endpoint_add(void *fdt, const struct topology_device *device, const char *group,
			  unsigned int number, bool numbered)
{
	g_autofree char *path = node_path(device);
	g_autofree char *ports = g_strdup_printf("%s/%s", path, group);
	g_autofree char *port = numbered ? g_strdup_printf("%s/port@%u", ports, number) :
					   g_strdup_printf("%s/port", ports);
	char *endpoint = g_strdup_printf("%s/endpoint", port);

	qemu_fdt_add_path(fdt, endpoint);
	if (numbered) {
		qemu_fdt_setprop_cell(fdt, ports, "#address-cells", 1);
		qemu_fdt_setprop_cell(fdt, ports, "#size-cells", 0);
		qemu_fdt_setprop_cell(fdt, port, "reg", number);
	}
	qemu_fdt_setprop_cell(fdt, endpoint, "phandle", qemu_fdt_alloc_phandle(fdt));
	return endpoint;
}

void devicetree_add_link(void *fdt, const struct topology_device *from, unsigned int output,
			 const struct topology_device *to)
{
	g_autofree char *out = endpoint_add(fdt, from, "out-ports", output,
					    from->type->devtype == DEVTYPE_REPLICATOR);
	g_autofree char *in = endpoint_add(fdt, to, "in-ports", from->outputs[output].port,
					   to->type->devtype == DEVTYPE_FUNNEL);

	qemu_fdt_setprop_phandle(fdt, out, "remote-endpoint", in);
	qemu_fdt_setprop_phandle(fdt, in, "remote-endpoint", out);
}

void devicetree_add_trbe(void *fdt, unsigned int ppi)
{
	qemu_fdt_add_subnode(fdt, "/trbe");
	qemu_fdt_setprop_string(fdt, "/trbe", "compatible", "arm,trace-buffer-extension");
	qemu_fdt_setprop_cells(fdt, "/trbe", "interrupts", GIC_FDT_IRQ_TYPE_PPI, ppi,
			       GIC_FDT_IRQ_FLAGS_LEVEL_HI);
}

void devicetree_add_idle_state(void *fdt, unsigned int nr_cpus)
{
	const char *state = "/cpus/idle-states/cpu-sleep";

	qemu_fdt_add_path(fdt, state);
	qemu_fdt_setprop_string(fdt, "/cpus/idle-states", "entry-method", "psci");
	qemu_fdt_setprop_string(fdt, state, "compatible", "arm,idle-state");
	qemu_fdt_setprop_cell(fdt, state, "arm,psci-suspend-param", PSCI_POWER_DOWN_STATE);
	qemu_fdt_setprop_cell(fdt, state, "entry-latency-us", IDLE_LATENCY_US);
	qemu_fdt_setprop_cell(fdt, state, "exit-latency-us", IDLE_LATENCY_US);
	qemu_fdt_setprop_cell(fdt, state, "min-residency-us", IDLE_RESIDENCY_US);
	qemu_fdt_setprop_cell(fdt, state, "phandle", qemu_fdt_alloc_phandle(fdt));
	for (unsigned int cpu = 0; cpu < nr_cpus; cpu++) {
		g_autofree char *path = g_strdup_printf("/cpus/cpu@%u", cpu);

		qemu_fdt_setprop_string(fdt, path, "enable-method", "psci");
		qemu_fdt_setprop_phandle(fdt, path, "cpu-idle-states", state);
	}
}
