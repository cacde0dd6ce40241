// SPDX-License-Identifier: GPL-2.0
/* Funnels. A programmable one's ports may be switched while others carry trace. */
#include "qemu/osdep.h"

#include "component.h"

#define FUNNEL_CTRL 0x000
#define FUNNEL_PRIORITY 0x004

#define CTRL_RESET 0x300 /* all ports off, a hold time of four transactions */
#define CTRL_ALL_PORTS 0xff
#define DEVID_EIGHT_PORTS 0x38

static const struct register_info funnel_registers[] = {
	REGISTER(FUNNEL_CTRL, 0),
	REGISTER(FUNNEL_PRIORITY, 0),
	{},
};

static void funnel_reset(struct component *funnel)
{
	REG(funnel, FUNNEL_CTRL) = CTRL_RESET;
	REG(funnel, CS_DEVID) = DEVID_EIGHT_PORTS;
}

static void funnel_receive(struct component *funnel, unsigned int port, uint8_t id,
			   const uint8_t *data, size_t size)
{
	if (REG(funnel, FUNNEL_CTRL) & BIT(port))
		component_forward(funnel, 0, id, data, size);
}

static void static_funnel_reset(struct component *funnel)
{
	REG(funnel, FUNNEL_CTRL) = CTRL_ALL_PORTS;
}

const struct component_type static_funnel_type = {
	.compatible = "arm,coresight-static-funnel",
	.size = sizeof(struct component),
	.devtype = DEVTYPE_FUNNEL,
	.reset = static_funnel_reset,
	.receive = funnel_receive,
};

const struct component_type funnel_type = {
	.compatible = "arm,coresight-dynamic-funnel",
	.size = sizeof(struct component),
	.part = 0x908,
	.devtype = DEVTYPE_FUNNEL,
	.registers = funnel_registers,
	.reset = funnel_reset,
	.power_down = funnel_reset,
	.receive = funnel_receive,
};
