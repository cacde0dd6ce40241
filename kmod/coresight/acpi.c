// SPDX-License-Identifier: GPL-2.0
/*
 * CoreSight in ACPI, as "ACPI for CoreSight" (Arm DEN0067) describes it. A trace unit is a child of
 * its CPU, and each component lists its links in _DSD:
 *
 *	ToUUID(graphs), Package { revision, count, GRAPH... }
 *	GRAPH: Package { ID, ToUUID(CoreSight), count, LINK... }
 *	LINK:  Package { our port, the peer's port, the peer, 1 if it is our output }
 */
#include <linux/acpi.h>
#include <linux/platform_device.h>

#include "etm4-config.h"
#include "firmware.h"

#define GRAPHS_HEADER 2
#define GRAPH_HEADER 3
#define GRAPH_UUID 1

enum link_field {
	LINK_PORT,
	LINK_PEER_PORT,
	LINK_PEER,
	LINK_IS_OUTPUT,
	LINK_FIELDS
};

static const guid_t graphs_guid =
	GUID_INIT(0xab02a46b, 0x74c7, 0x45a2, 0xbd, 0x68, 0xf7, 0xd3, 0x44, 0xef, 0x21, 0x53);
static const guid_t coresight_guid =
	GUID_INIT(0x3ecbc8b6, 0x1d0e, 0x4fb3, 0x81, 0x07, 0xe6, 0x27, 0xf8, 0x05, 0xc6, 0xcd);

const struct acpi_device_id cs_acpi_ids[] = {
	{ .id = CS_ACPI_SOURCE_ID, .driver_data = (kernel_ulong_t)&cs_etm4_kind },
	{ .id = "ARMHC501", .driver_data = (kernel_ulong_t)&cs_tmc_kind },
	{ .id = "ARMHC979", .driver_data = (kernel_ulong_t)&cs_tpiu_kind },
	{ .id = "ARMHC97C", .driver_data = (kernel_ulong_t)&cs_tmc_kind },
	{ .id = "ARMHC985", .driver_data = (kernel_ulong_t)&cs_wiring_kind },
	{ .id = "ARMHC98D", .driver_data = (kernel_ulong_t)&cs_replicator_kind },
	{ .id = "ARMHC9CA", .driver_data = (kernel_ulong_t)&cs_catu_kind },
	{ .id = "ARMHC9FE", .driver_data = (kernel_ulong_t)&cs_wiring_kind },
	{ .id = "ARMHC9FF", .driver_data = (kernel_ulong_t)&cs_funnel_kind },
	{}
};

static const struct cs_kind *cs_acpi_kind(struct device *dev)
{
	const struct acpi_device_id *match = acpi_match_device(cs_acpi_ids, dev);
	const struct cs_kind *kind = match ? (const struct cs_kind *)match->driver_data : NULL;

	if (!dev_is_platform(dev))
		return kind;
	if (!strcmp(to_platform_device(dev)->name, CS_ACPI_TRBE_NAME))
		return &cs_trbe_kind;
	/* All trace units have the same ACPI ID. One without MMIO uses system registers. */
	if (kind && kind->is_source &&
	    !platform_get_resource(to_platform_device(dev), IORESOURCE_MEM, 0))
		return cs_etm4_cpu_has_ete() ? &cs_ete_kind : &cs_etm4_sysreg_kind;
	return kind;
}

static bool is_guid(const union acpi_object *object, const guid_t *guid)
{
	return object->type == ACPI_TYPE_BUFFER && object->buffer.length == sizeof(*guid) &&
	       !memcmp(object->buffer.pointer, guid, sizeof(*guid));
}

/* Returns zero if @object is not a package. */
static u32 package_size(const union acpi_object *object)
{
	return object->type == ACPI_TYPE_PACKAGE ? object->package.count : 0;
}

static bool link_is_valid(const union acpi_object *link)
{
	if (package_size(link) != LINK_FIELDS)
		return false;
	for (int i = 0; i < LINK_FIELDS; i++) {
		if (link->package.elements[i].type !=
		    (i == LINK_PEER ? ACPI_TYPE_LOCAL_REFERENCE : ACPI_TYPE_INTEGER))
			return false;
	}
	return true;
}

static void link_add(struct cs_device *device, const union acpi_object *link)
{
	const union acpi_object *fields = link->package.elements;
	struct acpi_device *peer;

	if (!link_is_valid(link)) {
		dev_warn(device->dev, FW_BUG "a link of its CoreSight graph is malformed\n");
		return;
	}
	peer = acpi_fetch_acpi_dev(fields[LINK_PEER].reference.handle);
	if (peer && fields[LINK_IS_OUTPUT].integer.value == 1)
		cs_firmware_add_output(device, fields[LINK_PORT].integer.value,
				       acpi_fwnode_handle(peer),
				       fields[LINK_PEER_PORT].integer.value);
}

static void graphs_add(struct cs_device *device, const union acpi_object *graphs)
{
	for (u32 i = GRAPHS_HEADER; i < package_size(graphs); i++) {
		const union acpi_object *graph = &graphs->package.elements[i];

		if (package_size(graph) < GRAPH_HEADER ||
		    !is_guid(&graph->package.elements[GRAPH_UUID], &coresight_guid))
			continue;
		for (u32 link = GRAPH_HEADER; link < package_size(graph); link++)
			link_add(device, &graph->package.elements[link]);
	}
}

static int cs_acpi_find_outputs(struct cs_device *device)
{
	struct acpi_buffer buffer = { .length = ACPI_ALLOCATE_BUFFER };
	acpi_handle handle = ACPI_HANDLE(device->dev);
	const union acpi_object *dsd;
	acpi_status status;

	/* A TRBE has no node, and an ETE that feeds only its TRBE needs no _DSD. */
	if (!handle)
		return 0;
	status = acpi_evaluate_object_typed(handle, "_DSD", NULL, &buffer, ACPI_TYPE_PACKAGE);
	if (ACPI_FAILURE(status))
		return status == AE_NO_MEMORY ? -ENOMEM : 0;
	dsd = buffer.pointer;
	for (u32 i = 0; i + 1 < package_size(dsd); i += 2) {
		if (is_guid(&dsd->package.elements[i], &graphs_guid))
			graphs_add(device, &dsd->package.elements[i + 1]);
	}
	ACPI_FREE(buffer.pointer);
	return 0;
}

static const struct fwnode_handle *cs_acpi_cpu(struct device *dev)
{
	struct acpi_device *cpu = acpi_dev_parent(ACPI_COMPANION(dev));

	return cpu ? acpi_fwnode_handle(cpu) : NULL;
}

static bool cs_acpi_has_sources(void)
{
	return acpi_dev_found(CS_ACPI_SOURCE_ID);
}

const struct cs_firmware cs_acpi_firmware = {
	.kind = cs_acpi_kind,
	.find_outputs = cs_acpi_find_outputs,
	.cpu = cs_acpi_cpu,
	.has_sources = cs_acpi_has_sources,
};
