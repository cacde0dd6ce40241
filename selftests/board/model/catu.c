// SPDX-License-Identifier: GPL-2.0
/* SoC-600's Address Translation Unit, through which an ETR writes to memory. */
#include "qemu/osdep.h"
#include "qemu/units.h"
#include "exec/address-spaces.h"

#include "catu.h"
#include "violation.h"

#define CONTROL 0x000
#define MODE 0x004
#define AXICTRL 0x008
#define IRQEN 0x00c
#define SLADDRLO 0x020
#define SLADDRHI 0x024
#define INADDRLO 0x028
#define INADDRHI 0x02c
#define STATUS 0x100

#define CONTROL_ENABLE BIT(0)
#define MODE_TRANSLATE BIT(0)
#define STATUS_READY BIT(8)
#define DEVID_AXIAW_40 40

/* A table is a page with an entry for each page of one MiB, and ends with a link to the next. */
#define PAGE (4 * KiB)
#define TABLE_SPAN MiB
#define ENTRY_NEXT (PAGE / sizeof(uint64_t) - 1)
#define ENTRY_VALID BIT(0)

static const struct register_info catu_registers[] = {
	REGISTER(CONTROL, 0),
	REGISTER(MODE, REG_WHEN_IDLE),
	REGISTER(AXICTRL, REG_WHEN_IDLE),
	REGISTER(IRQEN, REG_WHEN_IDLE),
	REGISTER(SLADDRLO, REG_WHEN_IDLE),
	REGISTER(SLADDRHI, REG_WHEN_IDLE),
	REGISTER(INADDRLO, REG_WHEN_IDLE),
	REGISTER(INADDRHI, REG_WHEN_IDLE),
	{},
};

static bool catu_is_idle(const struct component *catu)
{
	return !(REG(catu, CONTROL) & CONTROL_ENABLE);
}

static uint64_t catu_follow(const struct component *catu, uint64_t table, unsigned int index)
{
	uint64_t entry = ldq_le_phys(&address_space_memory, table + index * sizeof(entry));

	if (!(entry & ENTRY_VALID))
		violation(catu->name, "entry %u of the table at %#" PRIx64 " is not valid", index,
			  table);
	return QEMU_ALIGN_DOWN(entry, PAGE);
}

uint64_t catu_translate(const struct component *catu, uint64_t address)
{
	uint64_t table = deposit64(REG(catu, SLADDRLO), 32, 32, REG(catu, SLADDRHI));
	uint64_t offset = address - deposit64(REG(catu, INADDRLO), 32, 32, REG(catu, INADDRHI));

	if (catu_is_idle(catu))
		violation(catu->name, "the ETR writes while it is disabled");
	component_require(catu, MODE);
	if (!(REG(catu, MODE) & MODE_TRANSLATE))
		return address;
	for (; offset >= TABLE_SPAN; offset -= TABLE_SPAN)
		table = catu_follow(catu, table, ENTRY_NEXT);
	return catu_follow(catu, table, offset / PAGE) + offset % PAGE;
}

static uint32_t catu_read(struct component *catu, unsigned int offset)
{
	if (offset == STATUS)
		return catu_is_idle(catu) ? STATUS_READY : 0;
	return REG(catu, offset);
}

static void catu_reset(struct component *catu)
{
	REG(catu, CS_DEVID) = DEVID_AXIAW_40;
}

const struct component_type catu_type = {
	.compatible = "arm,coresight-catu",
	.size = sizeof(struct component),
	.part = 0x9ee,
	.registers = catu_registers,
	.idle_rule = "clear CONTROL.ENABLE",
	.is_idle = catu_is_idle,
	.reset = catu_reset,
	.read = catu_read,
};
