/* SPDX-License-Identifier: GPL-2.0 */
/* What all CoreSight components have in common. */
#ifndef CS_DEVICE_H
#define CS_DEVICE_H

#include <linux/device.h>
#include <linux/io.h>
#include <asm/sysreg.h>

#include "hardware.h"

#define CS_OUTPUTS_MAX 2 /* a replicator's */
#define CS_INPUTS_MAX 8	 /* a programmable funnel's */

#define CS_AUTHSTATUS 0xfb8
#define CS_DEVID 0xfc8

/* Of a peripheral ID: the designer and the part, without the revision. */
#define CS_PID_MASK GENMASK(19, 0)
#define CS_PID_PART GENMASK(11, 0)
#define CS_PID_ARM(part) (0xbb000 | (part))

/* IDs from 0x70 are reserved, and firmware tends to give the lowest to other kinds of source. */
#define CS_TRACE_ID_FIRST 0x10
#define CS_TRACE_ID_COUNT 0x60

/* Counted in delays and not by the clock, so that time when this CPU was away is not charged. */
#define CS_TIMEOUT_US 10000

struct cs_device;

/* A kind with no operations is only wiring. */
struct cs_kind {
	const char *name; /* as `tracetool list topology` spells it */
	/* When the module binds. The device may have no power, so its registers are not read. */
	int (*probe)(struct cs_device *device);
	/* Once, when its registers can first be read. It may change the device's kind. */
	int (*identify)(struct cs_device *device);
	/* While it is powered, unlocked and claimed: lets trace through to its route's output. */
	int (*enable)(struct cs_device *device);
	void (*disable)(struct cs_device *device); /* only as a link */
	/* Of an enabled device with several inputs, while the others may carry trace. */
	void (*set_input)(struct cs_device *device, u32 port, bool open);
	/* In place of all three, where it is sent a copy of the trace: it must not hold that up. */
	void (*shut)(struct cs_device *device);
	bool mapped; /* it has memory-mapped registers */
	bool is_source;
};

struct cs_output {
	u32 port;
	struct fwnode_handle *peer; /* no reference is held: the firmware's nodes outlive us */
	u32 peer_port;
};

enum cs_role {
	CS_ROLE_LINK, /* or a source */
	CS_ROLE_SINK,
	CS_ROLE_ASIDE, /* on a branch that leads elsewhere */
};

struct cs_device {
	struct list_head link;
	struct device *dev;
	const struct cs_kind *kind;
	void __iomem *base;
	struct clk *atclk;
	struct cs_output outputs[CS_OUTPUTS_MAX];
	unsigned int output_count;

	bool identified;
	u32 part; /* of Arm's, by its own registers; zero for another designer's */

	struct tt_source *source; /* if it is one, of @cpu */
	unsigned int cpu;
	struct tt_sink sink; /* with no operations unless it can be one */
	void *private;	     /* its kind's */
	bool unflushed;	     /* its last flush did not end */

	/* Its part in the path that is in use; @path_link is empty if it has none. */
	struct list_head path_link;
	enum cs_role role;
	const struct cs_output *route; /* towards the sink, if @next is there */
	struct cs_device *next;
	unsigned int users; /* it is open while there are any */
};

extern const struct cs_kind cs_etm4_kind, cs_etm4_sysreg_kind, cs_ete_kind;
extern const struct cs_kind cs_funnel_kind, cs_replicator_kind, cs_wiring_kind;
extern const struct cs_kind cs_tmc_kind, cs_catu_kind, cs_etb_kind, cs_tpiu_kind, cs_trbe_kind;

static inline struct cs_device *cs_device_of(struct tt_sink *sink)
{
	return container_of(sink, struct cs_device, sink);
}

static inline u32 cs_read(struct cs_device *device, u32 offset)
{
	return readl_relaxed(device->base + offset);
}

static inline void cs_write(struct cs_device *device, u32 offset, u32 value)
{
	writel_relaxed(value, device->base + offset);
}

/*
 * A trace unit with no @base is the calling CPU's own, and each register's offset is part of the
 * instruction that reaches it. So @offset has to be a constant.
 */
#define CS_SYSREG(offset) \
	sys_reg(2, 1, ((offset) >> 9) & 7, ((offset) >> 2) & 15, ((offset) >> 6) & 7)
#define cs_unit_read(device, offset) \
	((device)->base ? cs_read(device, offset) : (u32)read_sysreg_s(CS_SYSREG(offset)))
#define cs_unit_write(device, offset, value)                \
	((device)->base ? cs_write(device, offset, value) : \
			  ({ write_sysreg_s((u32)(value), CS_SYSREG(offset)); }))

/* Spins until the bits of @mask equal @value, or returns -ETIMEDOUT. */
int cs_wait(struct cs_device *device, u32 offset, u32 mask, u32 value);
/* Given how a sink's flush has ended, returns -EIO unless the segment before it is sound. */
int cs_check_flush(struct cs_device *device, int result);

/* Reads what kind it is, unless that is known. One that cannot be used becomes of no kind. */
void cs_identify(struct cs_device *device);
int cs_power_on(struct cs_device *device);
void cs_power_off(struct cs_device *device);
void cs_unlock(struct cs_device *device);
void cs_lock(struct cs_device *device);
/* Both need the device unlocked. */
int cs_claim(struct cs_device *device, struct tt_error *err);
void cs_disclaim(struct cs_device *device);
int cs_fail_timeout(struct cs_device *device, struct tt_error *err);

#endif
