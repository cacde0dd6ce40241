/* SPDX-License-Identifier: GPL-2.0 */
/* What all CoreSight components have in common. */
#ifndef CS_DEVICE_H
#define CS_DEVICE_H

#include <linux/device.h>
#include <linux/io.h>

#include "hardware.h"

#define CS_OUTPUTS_MAX 2 /* a replicator's */
#define CS_INPUTS_MAX 8	 /* a programmable funnel's */

#define CS_AUTHSTATUS 0xfb8
#define CS_DEVID 0xfc8

struct cs_device;

/* A kind with no operations is only wiring. */
struct cs_kind {
	/* When the module binds, with the registers powered. It may change the device's kind. */
	int (*probe)(struct cs_device *device);
	/* While it is powered, unlocked and claimed: lets trace through the ports of its route. */
	int (*enable)(struct cs_device *device);
	void (*disable)(struct cs_device *device);
};

struct cs_output {
	u32 port;
	struct device_node *peer; /* only ever compared */
	u32 peer_port;
};

struct cs_device {
	struct list_head link;
	struct device *dev;
	const struct cs_kind *kind;
	void __iomem *base;
	struct clk *atclk;
	struct cs_output outputs[CS_OUTPUTS_MAX];
	unsigned int output_count;

	struct tt_source *source; /* if it is one, of @cpu */
	unsigned int cpu;
	struct tt_sink *sink; /* if it is one */

	/* Its part in the path that is in use; @path_link is empty if it has none. */
	struct list_head path_link;
	u32 route_inputs; /* a bit for each port */
	u32 route_output;
};

extern const struct cs_kind cs_etm4_kind, cs_funnel_kind, cs_replicator_kind, cs_tmc_kind;

static inline u32 cs_read(struct cs_device *device, u32 offset)
{
	return readl_relaxed(device->base + offset);
}

static inline void cs_write(struct cs_device *device, u32 offset, u32 value)
{
	writel_relaxed(value, device->base + offset);
}

/* Spins until the bits of @mask equal @value, or returns -ETIMEDOUT. */
int cs_wait(struct cs_device *device, u32 offset, u32 mask, u32 value);

int cs_power_on(struct cs_device *device);
void cs_power_off(struct cs_device *device);
void cs_unlock(struct cs_device *device);
void cs_lock(struct cs_device *device);
/* Both need the device unlocked. */
int cs_claim(struct cs_device *device, struct tt_error *err);
void cs_disclaim(struct cs_device *device);
int cs_fail_timeout(struct cs_device *device, struct tt_error *err);

#endif
