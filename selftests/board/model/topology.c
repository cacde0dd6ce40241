// SPDX-License-Identifier: GPL-2.0
/* The real boards' graphs are those of Linux's device trees, at addresses that QEMU has free. */
#include "qemu/osdep.h"

#include "etm.h"
#include "topology.h"

/* clang-format off */
#define SLOT(n) (0x0b000000 + (n) * 0x10000)
#define UNIT(n, kind, funnel, port, how) \
	{ "etm" #n, &(kind), SLOT(0x10 + (n)), { { (funnel), (port) } }, (n), (how) }
#define EIGHT(unit) unit(0), unit(1), unit(2), unit(3), unit(4), unit(5), unit(6), unit(7)

#define ETM(n) UNIT(n, etm_type, "funnel", n, 0)
#define ETE(n) { "ete" #n, &ete_type, .cpu = (n) }
#define SYSREG_ETM(n) { "etm" #n, &sysreg_etm_type, 0, { { "funnel", (n) } }, (n) }
#define SC7180_ETM(n) \
	UNIT(n, etm_type, "funnel0", n, QUIRK_LOSES_CONTEXT_WITH_CPU | QUIRK_SKIP_POWER_UP)

/* As on Juno, the ETR is on the replicator's second output. */
#define FUNNEL_TO_ETR \
	{ "funnel",	&funnel_type,		SLOT(0), { { "etf" } } }, \
	{ "etf",	&etf_type,		SLOT(1), { { "replicator" } } }, \
	{ "replicator",	&replicator_type,	SLOT(2), { {}, { "etr" } } }, \
	{ "etr",	&etr_type,		SLOT(3) }

#define FUNNEL_TO(sink, kind) \
	{ "funnel",	&funnel_type,		SLOT(0), { { (sink) } } }, \
	{ (sink),	&(kind),		SLOT(1) }

static const struct topology_device etm[] = { EIGHT(ETM), FUNNEL_TO_ETR, {} };
static const struct topology_device sysreg[] = { EIGHT(SYSREG_ETM), FUNNEL_TO_ETR, {} };
static const struct topology_device ete[] = { EIGHT(ETE), {} };
static const struct topology_device etf[] = { EIGHT(ETM), FUNNEL_TO("etf", etf_type), {} };
static const struct topology_device tmc_etb[] = { EIGHT(ETM), FUNNEL_TO("etb", tmc_etb_type), {} };
static const struct topology_device etb[] = { EIGHT(ETM), FUNNEL_TO("etb", etb_type), {} };
static const struct topology_device none[] = { {} };

static const struct topology_device soc600[] = {
	EIGHT(ETM),
	{ "funnel",	&funnel_type,		SLOT(0), { { "etr" } } },
	{ "etr",	&soc600_etr_type,	SLOT(3), { { "catu" } } },
	{ "catu",	&catu_type,		SLOT(5) },
	{},
};

static const struct topology_device juno[] = {
	UNIT(0, etm_type, "funnel0", 0, 0),
	UNIT(1, etm_type, "funnel0", 1, 0),
	UNIT(2, a53_etm_type, "funnel1", 0, 0),
	UNIT(3, a53_etm_type, "funnel1", 1, 0),
	UNIT(4, a53_etm_type, "funnel1", 2, 0),
	UNIT(5, a53_etm_type, "funnel1", 3, 0),
	{ "funnel0",	&funnel_type,		SLOT(0), { { "funnel2", 0 } } },
	{ "funnel1",	&funnel_type,		SLOT(5), { { "funnel2", 1 } } },
	{ "funnel2",	&funnel_type,		SLOT(6), { { "etf0" } } },
	{ "etf0",	&etf_type,		SLOT(1), { { "funnel4", 0 } } },
	{ "stm",	&stm_type,		SLOT(7), { { "funnel3", 0 } } },
	{ "funnel3",	&funnel_type,		SLOT(8), { { "etf1" } } },
	{ "etf1",	&etf_type,		SLOT(9), { { "funnel4", 1 } } },
	{ "funnel4",	&funnel_type,		SLOT(10), { { "replicator" } } },
	{ "replicator",	&replicator_type,	SLOT(2), { { "tpiu" }, { "etr" } } },
	{ "etr",	&etr_type,		SLOT(3) },
	{ "tpiu",	&tpiu_type,		SLOT(4) },
	{},
};

static const struct topology_device db410c[] = {
	UNIT(0, a53_etm_type, "funnel1", 0, QUIRK_LOSES_CONTEXT_WITH_CPU),
	UNIT(1, a53_etm_type, "funnel1", 1, QUIRK_LOSES_CONTEXT_WITH_CPU),
	UNIT(2, a53_etm_type, "funnel1", 2, QUIRK_LOSES_CONTEXT_WITH_CPU),
	UNIT(3, a53_etm_type, "funnel1", 3, QUIRK_LOSES_CONTEXT_WITH_CPU),
	{ "funnel0",	&funnel_type,		SLOT(0), { { "etf" } } },
	{ "funnel1",	&funnel_type,		SLOT(5), { { "funnel0", 4 } } },
	{ "stm",	&stm_type,		SLOT(7), { { "funnel0", 7 } } },
	{ "etf",	&etf_type,		SLOT(1), { { "replicator" } } },
	{ "replicator",	&replicator_type,	SLOT(2), { { "etr" }, { "tpiu" } } },
	{ "etr",	&etr_type,		SLOT(3) },
	{ "tpiu",	&tpiu_type,		SLOT(4) },
	{},
};

static const struct topology_device hikey960[] = {
	UNIT(0, a53_etm_type, "funnel0", 0, 0),
	UNIT(1, a53_etm_type, "funnel0", 1, 0),
	UNIT(2, a53_etm_type, "funnel0", 2, 0),
	UNIT(3, a53_etm_type, "funnel0", 3, 0),
	UNIT(4, etm_type, "funnel1", 0, 0),
	UNIT(5, etm_type, "funnel1", 1, 0),
	UNIT(6, etm_type, "funnel1", 2, 0),
	UNIT(7, etm_type, "funnel1", 3, 0),
	{ "funnel0",	&funnel_type,		SLOT(0), { { "etf0" } },	  .cluster = 0x0f },
	{ "etf0",	&etf_type,		SLOT(1), { { "funnel2", 0 } }, .cluster = 0x0f },
	{ "funnel1",	&funnel_type,		SLOT(5), { { "etf1" } },	  .cluster = 0xf0 },
	{ "etf1",	&etf_type,		SLOT(6), { { "funnel2", 1 } }, .cluster = 0xf0 },
	{ "funnel2",	&static_funnel_type,	0,	 { { "funnel3", 0 } } },
	{ "funnel3",	&funnel_type,		SLOT(7), { { "etf2" } } },
	{ "etf2",	&etf_type,		SLOT(8), { { "replicator" } } },
	{ "replicator",	&static_replicator_type, 0,	 { { "etr" }, { "tpiu" } } },
	{ "etr",	&etr_type,		SLOT(3) },
	{ "tpiu",	&tpiu_type,		SLOT(4) },
	{},
};

static const struct topology_device sc7180[] = {
	EIGHT(SC7180_ETM),
	{ "funnel0",	&funnel_type,		SLOT(0), { { "funnel1", 0 } } },
	{ "funnel1",	&funnel_type,		SLOT(5), { { "funnel2", 4 } } },
	{ "funnel2",	&funnel_type,		SLOT(6), { { "funnel4", 1 } } },
	{ "stm",	&stm_type,		SLOT(7), { { "funnel3", 7 } } },
	{ "funnel3",	&funnel_type,		SLOT(8), { { "funnel4", 0 } } },
	{ "funnel4",	&funnel_type,		SLOT(9), { { "funnel5", 7 } } },
	{ "funnel5",	&funnel_type,		SLOT(10), { { "etf" } } },
	{ "etf",	&etf_type,		SLOT(1), { { "replicator0" } } },
	{ "replicator0", &replicator_type,	SLOT(2), { { "replicator1" } },
	  .quirks = QUIRK_REPLICATOR_LOSES_CONTEXT },
	{ "replicator1", &replicator_type,	SLOT(11), { { "etr" } } },
	{ "etr",	&etr_type,		SLOT(3) },
	{},
};

/*
 * No real board, but the traps of phones' chips together. The device tree calls every device only
 * a PrimeCell, and gives some an older part's ID. The others are of a core that no driver lists.
 */
#define PHONE_ETM(n, funnel, port, ...) \
	{ "etm" #n, &etm_type, SLOT(0x10 + (n)), { { (funnel), (port) } }, (n), \
	  QUIRK_LOSES_CONTEXT_WITH_CPU, .part = 0xdfe, __VA_ARGS__ }

static const struct topology_device phone[] = {
	PHONE_ETM(0, "funnel0", 0, .listed_part = 0x95d),
	PHONE_ETM(1, "funnel1", 0),
	PHONE_ETM(2, "funnel1", 1),
	PHONE_ETM(3, "funnel1", 2),
	{ "funnel0",	&funnel_type,		SLOT(0), { { "etf0" } },	  .cluster = 0x1 },
	{ "etf0",	&etf_type,		SLOT(1), { { "funnel2", 0 } }, .cluster = 0x1 },
	{ "funnel1",	&funnel_type,		SLOT(5), { { "etf1" } },	  .cluster = 0xe },
	{ "etf1",	&etf_type,		SLOT(6), { { "funnel2", 1 } }, .cluster = 0xe },
	{ "funnel2",	&funnel_type,		SLOT(7), { { "etr" } } },
	{ "etr",	&soc600_etr_type,	SLOT(3), .listed_part = 0x961 },
	{},
};

static const struct topology topologies[] = {
	{ .name = "etm", .devices = etm },
	{ .name = "ete", .devices = ete },
	{ .name = "sysreg", .devices = sysreg },
	{ .name = "etf", .devices = etf },
	{ .name = "tmc-etb", .devices = tmc_etb },
	{ .name = "etb", .devices = etb },
	{ .name = "soc600", .devices = soc600 },
	{ .name = "juno", .devices = juno },
	{ .name = "db410c", .devices = db410c, .has_atclk = true },
	{ .name = "hikey960", .devices = hikey960 },
	{ .name = "sc7180", .devices = sc7180 },
	{ .name = "phone", .devices = phone, .only_primecell = true },
	{ .name = "none", .devices = none },
};
/* clang-format on */

const struct topology *topology_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(topologies); i++)
		if (!strcmp(topologies[i].name, name))
			return &topologies[i];
	return NULL;
}

const struct topology_device *topology_peer(const struct topology_device *devices,
					    const struct topology_output *output)
{
	for (; output->to && devices->name; devices++)
		if (!strcmp(devices->name, output->to))
			return devices;
	return NULL;
}

/* The trace units come first. */
const struct component_type *topology_unit_type(const struct topology *topology)
{
	return topology->devices[0].type;
}

unsigned int topology_count_units(const struct topology *topology)
{
	unsigned int count = 0;

	for (const struct topology_device *device = topology->devices; device->name; device++)
		count += device->type->devtype == DEVTYPE_CPU_SOURCE;
	return count;
}
