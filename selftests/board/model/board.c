// SPDX-License-Identifier: GPL-2.0
/* Builds a topology into QEMU's "virt" machine: -M virt,coresight=NAME. */
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "hw/boards.h"
#include "hw/intc/arm_gic_common.h"

#include "acpi.h"
#include "control.h"
#include "devicetree.h"
#include "hooks.h"
#include "late_ipi.h"
#include "late_timer.h"
#include "log.h"
#include "pe.h"
#include "power.h"
#include "sysreg.h"

#define TRBE_PPI 6

static const struct topology *topology;
static char *log_path;
static char **faults;
static bool has_idle_state, infers_threads;

struct board {
	MachineState *machine;
	uint32_t clock;
	DeviceState *gic;
	int nr_spis;
	struct component **components; /* parallel to the topology's devices */
};

static void board_set_topology(Object *machine, const char *name, Error **errp)
{
	topology = topology_find(name);
	if (!topology)
		error_setg(errp, "there is no CoreSight topology named '%s'", name);
}

static void board_set_log(Object *machine, const char *path, Error **errp)
{
	log_path = g_strdup(path);
}

static void board_set_faults(Object *machine, const char *specs, Error **errp)
{
	faults = g_strsplit(specs, " ", 0);
}

static void board_set_timestamp_rate(Object *machine, const char *hertz, Error **errp)
{
	etm_timestamp_rate = g_ascii_strtoull(hertz, NULL, 10);
}

static void board_set_idle(Object *machine, bool value, Error **errp)
{
	has_idle_state = value;
}

static void board_set_infer_threads(Object *machine, bool value, Error **errp)
{
	infers_threads = value;
}

void coresight_class_init(ObjectClass *machine_class)
{
	object_class_property_add_str(machine_class, "coresight", NULL, board_set_topology);
	object_class_property_add_str(machine_class, "coresight-log", NULL, board_set_log);
	object_class_property_add_str(machine_class, "coresight-faults", NULL, board_set_faults);
	object_class_property_add_str(machine_class, "coresight-tick-rate", NULL,
				      board_set_timestamp_rate);
	object_class_property_add_bool(machine_class, "coresight-idle", NULL, board_set_idle);
	object_class_property_add_bool(machine_class, "coresight-infer-threads", NULL,
				       board_set_infer_threads);
}

void coresight_cpu_init(ARMCPU *cpu)
{
	int limit = topology ? topology_count_units(topology) ?: PE_MAX : 0;

	if (!topology)
		error_setg(&error_fatal, "the board needs coresight=NAME");
	else if (CPU(cpu)->cpu_index >= limit)
		error_setg(&error_fatal, "%s has at most %d CPUs", topology->name, limit);
	else if (etm_has_system_registers(topology_unit_type(topology)))
		sysreg_define_all(cpu, topology_unit_type(topology));
	control_define_register(cpu);
}

/* The GIC's inputs are the shared interrupts, then the private ones of each CPU. */
static qemu_irq board_ppi(const struct board *board, unsigned int cpu, unsigned int ppi)
{
	return qdev_get_gpio_in(board->gic,
				board->nr_spis + cpu * GIC_INTERNAL + GIC_NR_SGIS + ppi);
}

static void board_add_source(const struct board *board, const struct topology_device *device,
			     struct component *component)
{
	struct etm *etm = etm_attach(component, ARM_CPU(qemu_get_cpu(device->cpu)));

	if (device->type == &ete_type) {
		etm->trbe = trbe_new(etm->cpu, board_ppi(board, device->cpu, TRBE_PPI));
		sysreg_share_os_lock(etm->cpu);
	}
	pe_attach(etm);
	devicetree_add_cpu(board->machine->fdt, device);
}

static struct component *board_add_device(const struct board *board,
					  const struct topology_device *device)
{
	struct component *component;

	if (device->cpu >= board->machine->smp.cpus)
		return NULL;
	component = component_new(device->type, device->name);
	component->quirks = device->quirks;
	if (device->part)
		component_identify_part(component, device->part);
	if (device->cluster)
		power_add_to_cluster(component, device->cluster);
	if (device->base)
		component_map(component, device->base);
	devicetree_add_device(board->machine->fdt, topology, device, board->clock);
	if (device->type->devtype == DEVTYPE_CPU_SOURCE)
		board_add_source(board, device, component);
	return component;
}

static void board_link(const struct board *board, size_t from, unsigned int output)
{
	const struct topology_device *devices = topology->devices;
	const struct topology_output *wire = &devices[from].outputs[output];
	const struct topology_device *to = topology_peer(devices, wire);

	if (!board->components[from] || !to)
		return;
	board->components[from]->outputs[output] =
		(struct component_link){ board->components[to - devices], wire->port };
	devicetree_add_link(board->machine->fdt, &devices[from], output, to);
}

void coresight_describe_in_acpi(struct Aml *dsdt, MachineState *machine)
{
	/* QEMU makes the tables at every boot, but only firmware hands them to the guest. */
	if (machine->firmware)
		acpi_describe(dsdt, topology, machine->smp.cpus);
}

unsigned int coresight_trbe_interrupt(void)
{
	return topology_unit_type(topology) == &ete_type ? GIC_NR_SGIS + TRBE_PPI : 0;
}

void coresight_board_init(MachineState *machine, uint32_t clock, DeviceState *gic, int nr_spis)
{
	struct board board = { .machine = machine, .clock = clock, .gic = gic, .nr_spis = nr_spis };
	size_t count = 0;

	while (topology->devices[count].name)
		count++;
	board.components = g_new(struct component *, count);
	/* A new node goes in front of its siblings, and Linux numbers devices in tree order. */
	for (size_t i = count; i-- > 0;)
		board.components[i] = board_add_device(&board, &topology->devices[i]);
	for (size_t i = 0; i < count; i++)
		for (unsigned int output = 0; output < COMPONENT_OUTPUTS; output++)
			board_link(&board, i, output);
	g_free(board.components);

	if (topology_unit_type(topology) == &ete_type)
		devicetree_add_trbe(machine->fdt, TRBE_PPI);
	if (has_idle_state)
		devicetree_add_idle_states(machine->fdt, machine->smp.cpus, power_has_clusters());
	if (log_path)
		log_open(log_path, machine->smp.cpus, infers_threads);
	late_timer_init();
	late_ipi_init();
	for (char **spec = faults; spec && *spec; spec++)
		control_arm(*spec);
}
