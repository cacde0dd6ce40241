// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"
#include "exec/address-spaces.h"

#include "component.h"
#include "fault.h"
#include "power.h"
#include "violation.h"

#define LAR_KEY 0xc5acce55
#define LSR_SLI BIT(0)
#define LSR_SLK BIT(1)
#define CLAIM_TAGS 0xf
#define CLAIM_EXTERNAL BIT(0)
#define CLAIM_SELF_HOSTED BIT(1)
#define PIDR4_DESIGNER_ARM 0x4
#define CIDR_CLASS_CORESIGHT 0xb105900d

/* Serializes the trace bus with the registers of the links and sinks on it. */
static QemuMutex bus_lock;
bool bus_is_stalled;

static GSList *components;

static const struct register_info management_registers[] = {
	REGISTER_ARRAY("ITCTRL", CS_ITCTRL, 1, REG_WHEN_IDLE),
	REGISTER_ARRAY("CLAIMSET", CS_CLAIMSET, 1, REG_SHARED),
	REGISTER_ARRAY("CLAIMCLR", CS_CLAIMCLR, 1, REG_SHARED),
	REGISTER_ARRAY("LAR", CS_LAR, 1, REG_SHARED),
	{},
};

static void __attribute__((constructor)) bus_init(void)
{
	qemu_mutex_init(&bus_lock);
}

static const struct register_info *register_find(const struct register_info *info,
						 unsigned int offset)
{
	for (; info->name; info++)
		if (offset - info->offset < info->count * register_size(info))
			return info;
	return NULL;
}

/* Identification registers hold one byte each. */
static void component_identify(struct component *component, unsigned int first, uint32_t id)
{
	for (unsigned int i = 0; i < sizeof(id); i++)
		REG(component, first + i * sizeof(uint32_t)) = extract32(id, i * 8, 8);
}

void component_identify_part(struct component *component, unsigned int part)
{
	component_identify(component, CS_PIDR0, PIDR_DESIGNER_ARM | part);
}

struct component *component_new(const struct component_type *type, const char *name)
{
	struct component *component = g_malloc0(type->size);

	component->type = type;
	component->name = name;
	component_identify(component, CS_CIDR0, CIDR_CLASS_CORESIGHT);
	component_identify_part(component, type->part);
	REG(component, CS_PIDR4) = PIDR4_DESIGNER_ARM;
	REG(component, CS_DEVTYPE) = type->devtype;
	if (type->reset)
		type->reset(component);
	for (enum fault_kind kind = 0; kind < FAULT_KINDS; kind++)
		if (type->faults & BIT(kind) || (kind == FAULT_CLAIMED && type->registers))
			fault_offer(kind, name);
	if (type->registers)
		components = g_slist_prepend(components, component);
	return component;
}

/* A debugger puts its own tag back. */
void component_lose_context(struct component *component)
{
	uint32_t tags = REG(component, CS_CLAIMCLR) & CLAIM_EXTERNAL;

	for (const struct register_info *info = component->type->registers; info->name; info++)
		if (!(info->flags & REG_READ_ONLY))
			memset(&REG(component, info->offset), 0, info->count * register_size(info));
	memset(component->written, 0, sizeof(component->written));
	REG(component, CS_CLAIMCLR) = tags;
}

void component_power_down(struct component *link)
{
	qemu_mutex_lock(&bus_lock);
	component_lose_context(link);
	link->locked = true;
	link->type->power_down(link);
	qemu_mutex_unlock(&bus_lock);
}

/* Software that claimed the device first may go on using it. */
static void component_meet_debugger(void *data, void *unused)
{
	struct component *component = data;

	if (!fault_strikes(FAULT_CLAIMED, component->name, 1))
		return;
	component->debuggers |= !(REG(component, CS_CLAIMCLR) & CLAIM_SELF_HOSTED);
	REG(component, CS_CLAIMCLR) |= CLAIM_EXTERNAL;
}

static void component_lose_debugger(void *data, void *unused)
{
	struct component *component = data;

	component->debuggers = false;
	REG(component, CS_CLAIMCLR) &= ~CLAIM_EXTERNAL;
}

void components_meet_debugger(void)
{
	g_slist_foreach(components, component_meet_debugger, NULL);
}

void components_lose_debugger(void)
{
	g_slist_foreach(components, component_lose_debugger, NULL);
}

uint32_t component_read(struct component *component, unsigned int offset)
{
	if (offset == CS_CLAIMSET)
		return CLAIM_TAGS;
	if (offset == CS_LSR)
		return LSR_SLI | (component->locked ? LSR_SLK : 0);
	if (component->type->read)
		return component->type->read(component, offset);
	return REG(component, offset);
}

/* Returns whether the write takes effect. */
static bool component_check_write(const struct component *component, unsigned int offset)
{
	const struct component_type *type = component->type;
	const struct register_info *info = register_find(type->registers, offset);

	if (!info)
		info = register_find(management_registers, offset);
	if (!info || info->flags & REG_READ_ONLY)
		violation(component->name, "write to offset %#x, which is read-only or reserved",
			  offset);
	if (component->locked && offset != CS_LAR) {
		if (info->flags & REG_LOCK_QUIET)
			return false;
		violation(component->name, "%s written while the software lock is set", info->name);
	}
	if (component->debuggers && !(info->flags & REG_SHARED))
		violation(component->name, "%s written while a debugger has claimed the device",
			  info->name);
	if (info->flags & REG_WHEN_IDLE && type->is_idle && !type->is_idle(component))
		violation(component->name, "%s written while enabled: first %s", info->name,
			  type->idle_rule);
	return true;
}

static void component_clear_tags(struct component *component, uint32_t tags)
{
	if (component->debuggers && tags & CLAIM_EXTERNAL)
		violation(component->name, "the debugger's claim tag was cleared");
	REG(component, CS_CLAIMCLR) &= ~tags;
	/* On the chip it is when its clock stops, which the model cannot see. */
	if (component->quirks & QUIRK_REPLICATOR_LOSES_CONTEXT && !REG(component, CS_CLAIMCLR))
		component_lose_context(component);
}

void component_write(struct component *component, unsigned int offset, uint32_t value)
{
	if (!component_check_write(component, offset))
		return;

	switch (offset) {
	case CS_LAR:
		component->locked = value != LAR_KEY;
		break;
	case CS_CLAIMSET:
		REG(component, CS_CLAIMCLR) |= value & CLAIM_TAGS;
		break;
	case CS_CLAIMCLR:
		component_clear_tags(component, value);
		break;
	default:
		if (component->type->write)
			value = component->type->write(component, offset, value);
		REG(component, offset) = value;
		component->written[offset / sizeof(uint32_t)] = true;
	}
}

void component_require(const struct component *component, unsigned int offset)
{
	if (!component->written[offset / sizeof(uint32_t)])
		violation(component->name, "enabled while %s has its UNKNOWN reset value",
			  register_find(component->type->registers, offset)->name);
}

/* A source has no input, and takes the lock itself when a write makes it emit. */
static QemuMutex *component_access_lock(const struct component *component, hwaddr offset,
					unsigned int size)
{
	if (size != sizeof(uint32_t))
		violation(component->name, "%u-byte access to offset %#x: the bus carries words",
			  size, (unsigned int)offset);
	/* Linux's bus reads every device's ID as it boots, whatever the CPUs are doing. */
	if (offset < CS_PIDR4 && power_cluster_is_off(component->cluster))
		violation(component->name, "offset %#x accessed while its cluster has no power",
			  (unsigned int)offset);
	return component->type->receive ? &bus_lock : NULL;
}

static uint64_t component_mmio_read(void *opaque, hwaddr offset, unsigned int size)
{
	QemuMutex *lock = component_access_lock(opaque, offset, size);
	uint32_t value;

	if (lock)
		qemu_mutex_lock(lock);
	value = component_read(opaque, offset);
	if (lock)
		qemu_mutex_unlock(lock);
	return value;
}

static void component_mmio_write(void *opaque, hwaddr offset, uint64_t value, unsigned int size)
{
	QemuMutex *lock = component_access_lock(opaque, offset, size);

	if (lock)
		qemu_mutex_lock(lock);
	component_write(opaque, offset, value);
	if (lock)
		qemu_mutex_unlock(lock);
}

static const MemoryRegionOps component_ops = {
	.read = component_mmio_read,
	.write = component_mmio_write,
	.endianness = DEVICE_LITTLE_ENDIAN,
	.valid = { .min_access_size = 1, .max_access_size = sizeof(uint64_t) },
	.impl = { .min_access_size = 1, .max_access_size = sizeof(uint32_t) },
};

void component_map(struct component *component, hwaddr base)
{
	component->locked = true;
	memory_region_init_io(&component->region, NULL, &component_ops, component, component->name,
			      COMPONENT_SIZE);
	memory_region_add_subregion(get_system_memory(), base, &component->region);
}

void component_forward(struct component *link, unsigned int output, uint8_t id, const uint8_t *data,
		       size_t size)
{
	const struct component_link *next = &link->outputs[output];

	if (next->to)
		next->to->type->receive(next->to, next->port, id, data, size);
}

void component_emit(struct component *source, uint8_t id, const uint8_t *data, size_t size)
{
	qemu_mutex_lock(&bus_lock);
	component_forward(source, 0, id, data, size);
	qemu_mutex_unlock(&bus_lock);
}
