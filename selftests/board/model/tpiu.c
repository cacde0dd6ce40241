// SPDX-License-Identifier: GPL-2.0
/* A trace port with nothing plugged in. It runs from reset, and takes no trace until stopped. */
#include "qemu/osdep.h"

#include "flush.h"

#define SUPPORTED_PORT_SIZES 0x000
#define CURRENT_PORT_SIZE 0x004
#define FSCR 0x308

static const struct register_info tpiu_registers[] = {
	REGISTER(CURRENT_PORT_SIZE, 0),
	REGISTER(FFCR, 0),
	REGISTER(FSCR, 0),
	{},
};

static void tpiu_reset(struct component *tpiu)
{
	REG(tpiu, SUPPORTED_PORT_SIZES) = UINT32_MAX;
	REG(tpiu, CURRENT_PORT_SIZE) = 1;
}

/* The formatter runs again once the reason for its stop is withdrawn. */
static uint32_t tpiu_write(struct component *tpiu, unsigned int offset, uint32_t value)
{
	if (offset != FFCR)
		return value;
	if (!(value & FFCR_STOPONFL)) {
		REG(tpiu, FFSR) = 0;
	} else if (value & FFCR_FLUSHMAN) {
		REG(tpiu, FFSR) = FFSR_FTSTOPPED;
		bus_is_stalled = false;
	}
	return value & ~FFCR_FLUSHMAN;
}

static bool tpiu_stalls(const struct component *tpiu)
{
	return !(REG(tpiu, FFSR) & FFSR_FTSTOPPED);
}

static void tpiu_receive(struct component *tpiu, unsigned int port, uint8_t id, const uint8_t *data,
			 size_t size)
{
}

const struct component_type tpiu_type = {
	.compatible = "arm,coresight-tpiu",
	.size = sizeof(struct component),
	.part = 0x912,
	.devtype = DEVTYPE_PORT,
	.registers = tpiu_registers,
	.reset = tpiu_reset,
	.write = tpiu_write,
	.stalls = tpiu_stalls,
	.receive = tpiu_receive,
};
