// SPDX-License-Identifier: MIT
/* Reads the CoreSight graph from the device tree, which works without any driver. */
#include <endian.h>
#include <fts.h>
#include <unistd.h>

#include "base/text.h"
#include "platform/topology_sysfs.h"

/* The designer and part number in a peripheral ID, without the revision. */
#define PID_MASK 0xfffff
#define PID_ARM 0xbb000

struct node {
	char *path;
	u32 phandle;
};

struct tree {
	struct topology *topology;
	const char *sysfs;
	VEC(struct node) nodes; /* that have a phandle */
	string_list paths;	/* of the devices' nodes */
};

static const struct {
	const char *compatible;
	enum topology_kind kind;
} kinds[] = {
	{ "arm,coresight-etm3x", TOPOLOGY_ETM3 },
	{ "arm,coresight-etm4x", TOPOLOGY_ETM4 },
	{ "arm,coresight-etm4x-sysreg", TOPOLOGY_ETM4_SYSREG },
	{ "arm,embedded-trace-extension", TOPOLOGY_ETE },
	{ "arm,coresight-stm", TOPOLOGY_STM },
	{ "arm,coresight-dynamic-funnel", TOPOLOGY_FUNNEL },
	{ "arm,coresight-funnel", TOPOLOGY_FUNNEL },
	{ "arm,coresight-static-funnel", TOPOLOGY_STATIC_FUNNEL },
	{ "arm,coresight-dynamic-replicator", TOPOLOGY_REPLICATOR },
	{ "arm,coresight-static-replicator", TOPOLOGY_STATIC_REPLICATOR },
	{ "arm,coresight-replicator", TOPOLOGY_STATIC_REPLICATOR },
	{ "arm,coresight-catu", TOPOLOGY_CATU },
	{ "arm,coresight-tpiu", TOPOLOGY_TPIU },
	{ "arm,coresight-etb10", TOPOLOGY_ETB },
	{ "arm,coresight-tmc", TOPOLOGY_TMC },
	{ "arm,trace-buffer-extension", TOPOLOGY_TRBE },
};

/* Arm's part numbers, for a node that says only "arm,primecell". */
static const struct {
	u32 part;
	enum topology_kind kind;
} parts[] = {
	{ 0x907, TOPOLOGY_ETB },	{ 0x908, TOPOLOGY_FUNNEL }, { 0x909, TOPOLOGY_REPLICATOR },
	{ 0x912, TOPOLOGY_TPIU },	{ 0x961, TOPOLOGY_TMC },    { 0x962, TOPOLOGY_STM },
	{ 0x963, TOPOLOGY_STM },	{ 0x9e7, TOPOLOGY_TPIU },   { 0x9e8, TOPOLOGY_ETR },
	{ 0x9e9, TOPOLOGY_ETB },	{ 0x9ea, TOPOLOGY_ETF },    { 0x9eb, TOPOLOGY_FUNNEL },
	{ 0x9ec, TOPOLOGY_REPLICATOR }, { 0x9ee, TOPOLOGY_CATU },
};

/* Returns zero if the property is missing. */
static u32 read_cell(const char *node, const char *property)
{
	union {
		u32 cell;
		char bytes[sizeof(u32) + 1];
	} value = { 0 };

	sysfs_read(node, property, value.bytes, sizeof(value.bytes));
	return be32toh(value.cell);
}

static const char *node_referred_to(const struct tree *tree, const char *node, const char *property)
{
	u32 phandle = read_cell(node, property);

	vec_for_each(other, &tree->nodes)
		if (other->phandle == phandle)
			return other->path;
	return NULL;
}

/* By convention, a TMC's node name gives its configuration. Other kinds are returned unchanged. */
static enum topology_kind refine_by_name(enum topology_kind kind, const char *node)
{
	const char *name = basename(node);

	if (kind != TOPOLOGY_TMC)
		return kind;
	if (strstr(name, "etr"))
		return TOPOLOGY_ETR;
	if (strstr(name, "etf"))
		return TOPOLOGY_ETF;
	return strstr(name, "etb@") ? TOPOLOGY_ETB : TOPOLOGY_TMC;
}

static bool node_has(const char *node, const char *name)
{
	return !access(path_of("%s/%s", node, name), F_OK);
}

/* If the result is TOPOLOGY_OTHER, *@is_primecell says whether @node is an AMBA peripheral. */
static enum topology_kind node_kind(const char *node, bool *is_primecell)
{
	char list[512];
	size_t size = sysfs_read(node, "compatible", list, sizeof(list));

	for (const char *name = list; name < list + size; name += strlen(name) + 1) {
		*is_primecell |= !strcmp(name, "arm,primecell");
		for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
			if (!strcmp(name, kinds[i].compatible))
				return refine_by_name(kinds[i].kind, node);
	}
	/* Trace units have many part numbers, but they are the only sources with a CPU. */
	return node_has(node, "cpu") && node_has(node, "out-ports") ? TOPOLOGY_ETM4 :
								      TOPOLOGY_OTHER;
}

/* @directory is the sysfs directory of the AMBA device for @node. */
static enum topology_kind part_kind(const char *directory, const char *node)
{
	char id[16];

	sysfs_read(directory, "id", id, sizeof(id));
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if ((strtoul(id, NULL, 16) & PID_MASK) == (PID_ARM | parts[i].part))
			return refine_by_name(parts[i].kind, node);
	return TOPOLOGY_OTHER;
}

static bool node_is_disabled(const char *node)
{
	char status[16];

	return sysfs_read(node, "status", status, sizeof(status)) && strncmp(status, "ok", 2) != 0;
}

static void visit_node(struct tree *tree, const char *node)
{
	bool is_primecell = false;
	struct topology_device device = { .kind = node_kind(node, &is_primecell), .cpu = -1 };
	u32 phandle = read_cell(node, "phandle");

	if (phandle)
		vec_push(&tree->nodes, (struct node){ xstrdup(node), phandle });
	/* Vendor-specific sources and links can be recognised only by their CoreSight ports. */
	if (device.kind == TOPOLOGY_OTHER && !node_has(node, "out-ports") &&
	    !(is_primecell && node_has(node, "in-ports")))
		return;
	device.name = text_clean(xstrdup(basename(node)));
	device.disabled = node_is_disabled(node);
	vec_push(&tree->topology->devices, device);
	vec_push(&tree->paths, xstrdup(node));
}

static int name_order(const FTSENT **a, const FTSENT **b)
{
	return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static void visit_nodes(struct tree *tree, char *root)
{
	FTS *walk = allocated(
		fts_open((char *[]){ root, NULL }, FTS_PHYSICAL | FTS_NOCHDIR, name_order));

	for (FTSENT *entry; (entry = fts_read(walk));)
		if (entry->fts_info == FTS_D)
			visit_node(tree, entry->fts_path);
	fts_close(walk);
}

/* Returns the index of the device at @node or at its nearest ancestor, or SIZE_MAX. */
static size_t device_holding(const struct tree *tree, const char *node)
{
	for (size_t i = tree->paths.count; i--;) {
		size_t length = strlen(tree->paths.at[i]);

		if (!strncmp(node, tree->paths.at[i], length) && strchr("/", node[length]))
			return i;
	}
	return SIZE_MAX;
}

static void find_outputs(struct tree *tree, size_t index)
{
	string_list endpoints __free(strings) =
		directory_find(tree->paths.at[index], "out-ports/port*/endpoint*");

	vec_for_each(ours, &endpoints) {
		const char *theirs = node_referred_to(tree, *ours, "remote-endpoint");
		size_t peer = theirs ? device_holding(tree, theirs) : SIZE_MAX;

		if (peer != SIZE_MAX)
			vec_push(&tree->topology->devices.at[index].outputs,
				 (struct topology_link){ read_cell(*ours, "../reg"), peer,
							 read_cell(theirs, "../reg") });
	}
}

static void match_cpu(struct tree *tree, const char *directory, const char *node)
{
	for (size_t i = 0; i < tree->paths.count; i++) {
		const char *cpu = node_referred_to(tree, tree->paths.at[i], "cpu");

		if (cpu && !strcmp(cpu, node))
			tree->topology->devices.at[i].cpu = sysfs_cpu_number(directory);
	}
}

static void match_device(struct tree *tree, const char *directory, const char *node)
{
	size_t index = device_holding(tree, node);
	struct topology_device *device;

	if (index == SIZE_MAX || strcmp(node, tree->paths.at[index]) != 0)
		return;
	device = &tree->topology->devices.at[index];
	if (device->driver)
		return;
	free(device->name);
	device->name = text_clean(xstrdup(basename(directory)));
	if (device->kind == TOPOLOGY_OTHER)
		device->kind = part_kind(directory, node);
	sysfs_find_driver(directory, device);
	sysfs_refine_kind(directory, device);
}

/* Calls @match on each of Linux's devices that has a node. */
static void match_all(struct tree *tree, const char *pattern,
		      void (*match)(struct tree *tree, const char *directory, const char *node))
{
	string_list found __free(strings) = directory_find(tree->sysfs, pattern);

	vec_for_each(directory, &found) {
		char *node __free(memory) = sysfs_follow(*directory, "of_node");

		if (node)
			match(tree, *directory, node);
	}
}

void topology_read_device_tree(struct topology *topology, const char *sysfs)
{
	char *root __free(memory) = sysfs_follow(sysfs, "firmware/devicetree/base");
	struct tree tree = { .topology = topology, .sysfs = sysfs };

	if (!root)
		return;
	visit_nodes(&tree, root);
	for (size_t i = 0; i < tree.paths.count; i++)
		find_outputs(&tree, i);
	match_all(&tree, "devices/system/cpu/cpu[0-9]*", match_cpu);
	match_all(&tree, "bus/amba/devices/*", match_device);
	match_all(&tree, "bus/platform/devices/*", match_device);

	vec_for_each(node, &tree.nodes)
		free(node->path);
	vec_free(&tree.nodes);
	strings_free(&tree.paths);
}
