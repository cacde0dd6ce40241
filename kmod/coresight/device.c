// SPDX-License-Identifier: GPL-2.0
#include <linux/clk.h>
#include <linux/delay.h>
#include <linux/pm_runtime.h>

#include "device.h"

#define CS_CLAIMSET 0xfa0
#define CS_CLAIMCLR 0xfa4
#define CS_LAR 0xfb0
#define CS_PIDR(n) (0xfe0 + 4 * (n))

#define LAR_KEY 0xc5acce55
/* PSCI gives the claim tags these meanings. */
#define CLAIM_EXTERNAL BIT(0)
#define CLAIM_SELF_HOSTED BIT(1)

const struct cs_kind cs_wiring_kind = { .name = "wiring" };
static const struct cs_kind cs_unusable_kind = { .name = "other" };

int cs_wait(struct cs_device *device, u32 offset, u32 mask, u32 value)
{
	for (int waited = 0; waited < CS_TIMEOUT_US; waited++) {
		if ((cs_read(device, offset) & mask) == value)
			return 0;
		udelay(1);
	}
	return -ETIMEDOUT;
}

/* Trace that a failed flush leaves upstream arrives in the next segment, so that one is bad too. */
int cs_check_flush(struct cs_device *device, int result)
{
	bool leftovers = device->unflushed;

	device->unflushed = result;
	return result || leftovers ? -EIO : 0;
}

int cs_fail_timeout(struct cs_device *device, struct tt_error *err)
{
	return tt_fail(err, -ETIMEDOUT,
		       "the trace device %s does not become ready: reset the board",
		       dev_name(device->dev));
}

/* On some boards an access to a device without power hangs the bus. */
int cs_power_on(struct cs_device *device)
{
	int ret = pm_runtime_resume_and_get(device->dev);

	if (ret)
		return ret;
	ret = clk_prepare_enable(device->atclk);
	if (ret)
		pm_runtime_put(device->dev);
	return ret;
}

void cs_power_off(struct cs_device *device)
{
	clk_disable_unprepare(device->atclk);
	pm_runtime_put(device->dev);
}

/* Reads the hardware, because a device tree can override the AMBA ID to select a driver. */
static u32 cs_read_part(struct cs_device *device)
{
	u32 pid = 0;

	for (int n = 0; n < 3; n++)
		pid |= (cs_read(device, CS_PIDR(n)) & 0xff) << 8 * n;
	return (pid & CS_PID_MASK & ~CS_PID_PART) == CS_PID_ARM(0) ? pid & CS_PID_PART : 0;
}

void cs_identify(struct cs_device *device)
{
	if (device->identified || !device->kind->identify || cs_power_on(device))
		return;
	device->identified = true;
	device->part = cs_read_part(device);
	if (device->kind->identify(device)) {
		device->sink.ops = NULL;
		WRITE_ONCE(device->kind, &cs_unusable_kind);
	}
	cs_power_off(device);
}

/* The software lock does not apply to system registers. */
void cs_unlock(struct cs_device *device)
{
	if (!device->base)
		return;
	cs_write(device, CS_LAR, LAR_KEY);
	/* The key must arrive before later writes, or they are ignored. */
	mb();
}

void cs_lock(struct cs_device *device)
{
	if (!device->base)
		return;
	/* Earlier writes must arrive before the lock is set. */
	mb();
	cs_write(device, CS_LAR, 0);
}

static bool cs_has_debugger(struct cs_device *device)
{
	isb();
	return cs_unit_read(device, CS_CLAIMCLR) & CLAIM_EXTERNAL;
}

/*
 * No other driver can be using a device that we are bound to, so a self-hosted tag that is already
 * set is our own, or was left by an earlier kernel.
 */
int cs_claim(struct cs_device *device, struct tt_error *err)
{
	if (!cs_has_debugger(device)) {
		cs_unit_write(device, CS_CLAIMSET, CLAIM_SELF_HOSTED);
		/* A debugger may have set its tag at the same moment. */
		if (!cs_has_debugger(device))
			return 0;
		cs_disclaim(device);
	}
	return tt_fail(
		err, -EBUSY,
		"an external debugger has claimed the trace device %s: stop its trace, or disconnect it",
		dev_name(device->dev));
}

void cs_disclaim(struct cs_device *device)
{
	cs_unit_write(device, CS_CLAIMCLR, CLAIM_SELF_HOSTED);
}
