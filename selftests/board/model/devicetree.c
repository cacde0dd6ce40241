// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"
#include "hw/arm/fdt.h"
#include "sysemu/device_tree.h"

#include "devicetree.h"
#include "power.h"

struct idle_state {
	const char *path;
	uint32_t parameter;
	uint32_t latency_us, residency_us;
};

/*
 * So short that a CPU powers down nearly every time that it idles. A core's state claims to be as
 * quick as a WFI, so that a driver meets it even if it asks for a low latency.
 */
static const struct idle_state idle_states[] = {
	{ "/cpus/idle-states/cpu-sleep", PSCI_POWER_DOWN_STATE, 1, 100 },
	{ "/cpus/idle-states/cluster-sleep", PSCI_CLUSTER_DOWN_STATE, 20, 200 },
};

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

void devicetree_add_device(void *fdt, const struct topology *topology,
			   const struct topology_device *device, uint32_t clock)
{
	const char *clock_names[] = { "apb_pclk", "atclk" };
	const uint32_t clocks[] = { cpu_to_be32(clock), cpu_to_be32(clock) };
	const char *compatible[] = { device->type->compatible, "arm,primecell" };
	g_autofree char *path = node_path(device);
	bool has_atclk = topology->has_atclk, anonymous = topology->only_primecell;

	qemu_fdt_add_subnode(fdt, path);
	qemu_fdt_setprop_string_array(fdt, path, "compatible", (char **)compatible + anonymous,
				      device->base && !anonymous ? 2 : 1);
	if (device->listed_part)
		qemu_fdt_setprop_cell(fdt, path, "arm,primecell-periphid",
				      PIDR_DESIGNER_ARM | device->listed_part);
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

/* Returns its phandle. */
static uint32_t idle_state_add(void *fdt, const struct idle_state *state)
{
	uint32_t phandle = qemu_fdt_alloc_phandle(fdt);

	qemu_fdt_add_path(fdt, state->path);
	qemu_fdt_setprop_string(fdt, state->path, "compatible", "arm,idle-state");
	qemu_fdt_setprop_cell(fdt, state->path, "arm,psci-suspend-param", state->parameter);
	qemu_fdt_setprop_cell(fdt, state->path, "entry-latency-us", 0);
	qemu_fdt_setprop_cell(fdt, state->path, "exit-latency-us", state->latency_us);
	qemu_fdt_setprop_cell(fdt, state->path, "min-residency-us", state->residency_us);
	qemu_fdt_setprop_cell(fdt, state->path, "phandle", phandle);
	return phandle;
}

void devicetree_add_idle_states(void *fdt, unsigned int nr_cpus, bool has_clusters)
{
	uint32_t phandles[ARRAY_SIZE(idle_states)];
	size_t count = 1 + has_clusters;

	for (size_t i = 0; i < count; i++)
		phandles[i] = cpu_to_be32(idle_state_add(fdt, &idle_states[i]));
	qemu_fdt_setprop_string(fdt, "/cpus/idle-states", "entry-method", "psci");
	for (unsigned int cpu = 0; cpu < nr_cpus; cpu++) {
		g_autofree char *path = g_strdup_printf("/cpus/cpu@%u", cpu);

		qemu_fdt_setprop_string(fdt, path, "enable-method", "psci");
		qemu_fdt_setprop(fdt, path, "cpu-idle-states", phandles, count * sizeof(*phandles));
	}
}
