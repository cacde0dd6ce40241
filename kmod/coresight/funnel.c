// SPDX-License-Identifier: GPL-2.0
/* The programmable funnel, which merges trace. */
#include <linux/bitfield.h>

#include "device.h"

#define FUNNEL_CTRL 0x000
#define FUNNEL_PRIORITY 0x004

#define CTRL_ENS GENMASK(7, 0)
#define CTRL_HT GENMASK(11, 8)
/* Hold each input for eight transfers, because a change of source costs the formatter a byte. */
#define HT_8_TRANSFERS 7

static int funnel_enable(struct cs_device *funnel)
{
	u32 ctrl = cs_read(funnel, FUNNEL_CTRL) & ~(CTRL_ENS | CTRL_HT);

	/* Priorities may change only while the inputs are off. Equal ones take turns. */
	cs_write(funnel, FUNNEL_CTRL, ctrl);
	cs_write(funnel, FUNNEL_PRIORITY, 0);
	cs_write(funnel, FUNNEL_CTRL, ctrl | FIELD_PREP(CTRL_HT, HT_8_TRANSFERS));
	return 0;
}

static void funnel_set_input(struct cs_device *funnel, u32 port, bool open)
{
	u32 ctrl = cs_read(funnel, FUNNEL_CTRL) & ~BIT(port);

	cs_write(funnel, FUNNEL_CTRL, open ? ctrl | BIT(port) : ctrl);
	/* The write may be posted, and has to arrive before the source starts. */
	readl(funnel->base + FUNNEL_CTRL);
}

static void funnel_disable(struct cs_device *funnel)
{
	cs_write(funnel, FUNNEL_CTRL, cs_read(funnel, FUNNEL_CTRL) & ~CTRL_ENS);
}

const struct cs_kind cs_funnel_kind = {
	.name = "funnel",
	.mapped = true,
	.enable = funnel_enable,
	.disable = funnel_disable,
	.set_input = funnel_set_input,
};
