// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "hw/acpi/aml-build.h"

#include "acpi.h"
#include "etm.h"

#define UUID_GRAPHS "AB02A46B-74C7-45A2-BD68-F7D344EF2153"
#define UUID_CORESIGHT "3ECBC8B6-1D0E-4FB3-8107-E627F805C6CD"

struct description {
	const struct topology_device *devices;
	unsigned int nr_cpus;
};

static const struct {
	const struct component_type *type;
	const char *id;
} hardware_ids[] = {
	{ &etm_type, "ARMHC500" },
	{ &a53_etm_type, "ARMHC500" },
	{ &sysreg_etm_type, "ARMHC500" },
	{ &ete_type, "ARMHC500" },
	{ &soc600_etr_type, "ARMHC501" },
	{ &stm_type, "ARMHC502" },
	{ &tpiu_type, "ARMHC979" },
	{ &etf_type, "ARMHC97C" },
	{ &etr_type, "ARMHC97C" },
	{ &tmc_etb_type, "ARMHC97C" },
	{ &static_replicator_type, "ARMHC985" },
	{ &replicator_type, "ARMHC98D" },
	{ &catu_type, "ARMHC9CA" },
	{ &static_funnel_type, "ARMHC9FE" },
	{ &funnel_type, "ARMHC9FF" },
};

static const char *hardware_id(const struct topology_device *device)
{
	for (size_t i = 0; !device->quirks && i < ARRAY_SIZE(hardware_ids); i++)
		if (hardware_ids[i].type == device->type)
			return hardware_ids[i].id;
	error_setg(&error_fatal, "ACPI cannot describe this board's %s", device->name);
	return NULL;
}

static bool is_present(const struct description *board, const struct topology_device *device)
{
	return device->cpu < board->nr_cpus;
}

/* A trace unit is a child of its CPU, which QEMU has named. */
static char *scope_of(const struct topology_device *device)
{
	if (device->type->devtype == DEVTYPE_CPU_SOURCE)
		return g_strdup_printf("\\_SB.C%03X", device->cpu);
	return g_strdup("\\_SB");
}

static void links_add(const struct description *board, GPtrArray *links, unsigned int port,
		      const struct topology_device *peer, unsigned int peer_port, bool is_output)
{
	g_autofree char *scope = scope_of(peer);
	Aml *link = aml_package(4);

	aml_append(link, aml_int(port));
	aml_append(link, aml_int(peer_port));
	aml_append(link, aml_name("%s.CS%02X", scope, (unsigned int)(peer - board->devices)));
	aml_append(link, aml_int(is_output));
	g_ptr_array_add(links, link);
}

/* Each link is listed at both its ends. */
static GPtrArray *links_of(const struct description *board, const struct topology_device *device)
{
	GPtrArray *links = g_ptr_array_new();

	for (const struct topology_device *from = board->devices; from->name; from++) {
		for (unsigned int port = 0; port < COMPONENT_OUTPUTS; port++) {
			const struct topology_output *wire = &from->outputs[port];
			const struct topology_device *to = topology_peer(board->devices, wire);

			if (to && from == device)
				links_add(board, links, port, to, wire->port, true);
			else if (to == device && is_present(board, from))
				links_add(board, links, wire->port, from, port, false);
		}
	}
	return links;
}

static void add_graph(Aml *node, const GPtrArray *links)
{
	Aml *dsd = aml_package(2), *graphs = aml_package(3), *graph = aml_package(3 + links->len);

	aml_append(graph, aml_int(1));
	aml_append(graph, aml_touuid(UUID_CORESIGHT));
	aml_append(graph, aml_int(links->len));
	for (unsigned int i = 0; i < links->len; i++)
		aml_append(graph, links->pdata[i]);
	aml_append(graphs, aml_int(0)); /* the revision */
	aml_append(graphs, aml_int(1));
	aml_append(graphs, graph);
	aml_append(dsd, aml_touuid(UUID_GRAPHS));
	aml_append(dsd, graphs);
	aml_append(node, aml_name_decl("_DSD", dsd));
}

static Aml *describe_device(const struct description *board, const struct topology_device *device)
{
	unsigned int index = device - board->devices;
	g_autoptr(GPtrArray) links = links_of(board, device);
	Aml *node = aml_device("CS%02X", index);

	aml_append(node, aml_name_decl("_HID", aml_string("%s", hardware_id(device))));
	aml_append(node, aml_name_decl("_UID", aml_int(index)));
	if (device->base) {
		Aml *resources = aml_resource_template();

		aml_append(resources,
			   aml_memory32_fixed(device->base, COMPONENT_SIZE, AML_READ_WRITE));
		aml_append(node, aml_name_decl("_CRS", resources));
	}
	/* Linux allows no DMA unless this says whether it is coherent. */
	if (device->type == &etr_type || device->type == &soc600_etr_type ||
	    device->type == &catu_type)
		aml_append(node, aml_name_decl("_CCA", aml_int(1)));
	if (links->len)
		add_graph(node, links);
	return node;
}

void acpi_describe(Aml *dsdt, const struct topology *topology, unsigned int nr_cpus)
{
	const struct description board = { topology->devices, nr_cpus };

	for (const struct topology_device *device = board.devices; device->name; device++) {
		g_autofree char *name = scope_of(device);
		Aml *scope;

		if (!is_present(&board, device))
			continue;
		scope = aml_scope("%s", name);
		aml_append(scope, describe_device(&board, device));
		aml_append(dsdt, scope);
	}
}
