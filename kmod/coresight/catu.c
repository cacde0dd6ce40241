// SPDX-License-Identifier: GPL-2.0
/* The Address Translation Unit between an ETR and memory. Our blocks need no translation. */
#include "device.h"

#define CATU_CONTROL 0x000
#define CATU_MODE 0x004
#define CATU_IRQEN 0x00c
#define CATU_SLADDRLO 0x020
#define CATU_SLADDRHI 0x024
#define CATU_INADDRLO 0x028
#define CATU_INADDRHI 0x02c
#define CATU_STATUS 0x100

#define CONTROL_ENABLE BIT(0)
#define MODE_PASS_THROUGH 0
#define STATUS_READY BIT(8)

static int catu_halt(struct cs_device *catu)
{
	cs_write(catu, CATU_CONTROL, 0);
	return cs_wait(catu, CATU_STATUS, STATUS_READY, STATUS_READY);
}

static int catu_enable(struct cs_device *catu)
{
	int ret = catu_halt(catu);

	if (ret)
		return ret;
	cs_write(catu, CATU_SLADDRLO, 0);
	cs_write(catu, CATU_SLADDRHI, 0);
	cs_write(catu, CATU_INADDRLO, 0);
	cs_write(catu, CATU_INADDRHI, 0);
	cs_write(catu, CATU_IRQEN, 0);
	cs_write(catu, CATU_MODE, MODE_PASS_THROUGH);
	cs_write(catu, CATU_CONTROL, CONTROL_ENABLE);
	return 0;
}

static void catu_disable(struct cs_device *catu)
{
	catu_halt(catu);
}

const struct cs_kind cs_catu_kind = {
	.name = "catu",
	.mapped = true,
	.enable = catu_enable,
	.disable = catu_disable,
};
