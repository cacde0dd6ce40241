// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"
#include "hw/arm/fdt.h"
#include "sysemu/device_tree.h"

#include "devicetree.h"

/* A node with an address is named for its kind: "etm@b100000" for "etm0". */
static char *node_path(const struct topology_device *device)
{
	int kind = strcspn(device->name, "0123456789");

	if (!device->base)
		return g_strdup_printf("/%.*s-%u", kind, device->name, device->cpu);
	return g_strdup_printf("/%.*s@%" HWADDR_PRIx, kind, device->name, device->base);
}

void devicetree_add_device(void *fdt, const struct topology_device *device, uint32_t clock)
{
	const char *compatible[] = { device->type->compatible, "arm,primecell" };
	g_autofree char *path = node_path(device);

	qemu_fdt_add_subnode(fdt, path);
	qemu_fdt_setprop_string_array(fdt, path, "compatible", (char **)compatible,
				      device->base ? 2 : 1);
	if (!device->base)
		return;
	qemu_fdt_setprop_sized_cells(fdt, path, "reg", 2, device->base, 2, COMPONENT_SIZE);
	qemu_fdt_setprop_cell(fdt, path, "clocks", clock);
	qemu_fdt_setprop_string(fdt, path, "clock-names", "apb_pclk");
}

void devicetree_add_cpu(void *fdt, const struct topology_device *device)
{
	g_autofree char *cpu = g_strdup_printf("/cpus/cpu@%u", device->cpu);
	g_autofree char *path = node_path(device);

	qemu_fdt_setprop_phandle(fdt, path, "cpu", cpu);
}

static char *endpoint_add(void *fdt, const struct topology_device *device, const char *group,
			  unsigned int number)
{
	g_autofree char *path = node_path(device);
	g_autofree char *ports = g_strdup_printf("%s/%s", path, group);
	g_autofree char *port = g_strdup_printf("%s/port@%u", ports, number);
	char *endpoint = g_strdup_printf("%s/endpoint", port);

	qemu_fdt_add_path(fdt, endpoint);
	qemu_fdt_setprop_cell(fdt, ports, "#address-cells", 1);
	qemu_fdt_setprop_cell(fdt, ports, "#size-cells", 0);
	qemu_fdt_setprop_cell(fdt, port, "reg", number);
	qemu_fdt_setprop_cell(fdt, endpoint, "phandle", qemu_fdt_alloc_phandle(fdt));
	return endpoint;
}

void devicetree_add_link(void *fdt, const struct topology_device *from, unsigned int output,
			 const struct topology_device *to)
{
	g_autofree char *out = endpoint_add(fdt, from, "out-ports", output);
	g_autofree char *in = endpoint_add(fdt, to, "in-ports", from->outputs[output].port);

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
