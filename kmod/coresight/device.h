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

/* The designer and part fields of a peripheral ID, without the revision. */
#define CS_PID_MASK GENMASK(19, 0)
#define CS_PID_PART GENMASK(11, 0)
#define CS_PID_ARM(part) (0xbb000 | (part))

/* IDs from 0x70 are reserved, and firmware tends to give the lowest to other kinds of source. */
#define CS_TRACE_ID_FIRST 0x10
#define CS_TRACE_ID_COUNT 0x60

/* Counted in udelay() calls, so that time during which a vCPU is preempted does not count. */
#define CS_TIMEOUT_US 10000

struct cs_device;

/* A type of component. One with no operations needs no programming, like a static funnel. */
struct cs_kind {
	const char *name; /* as `tracetool list topology` spells it */
	/* Called at bind time. The device may be powered off, so do not touch its registers. */
	int (*probe)(struct cs_device *device);
	/* Called once, when the registers can first be read. It may change the device's kind. */
	int (*identify)(struct cs_device *device);
	/* Lets trace through to the route's output. The device is powered, unlocked and claimed. */
	int (*enable)(struct cs_device *device);
	void (*disable)(struct cs_device *device); /* called for links only */
	/* Opens or closes one input of an enabled device, while the others may carry trace. */
	void (*set_input)(struct cs_device *device, u32 port, bool open);
	/* Used instead of those three on an unused branch, so that it cannot stall the trace. */
	void (*discard)(struct cs_device *device);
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
	CS_ROLE_UNUSED, /* gets a copy of the trace, but does not lead to the sink */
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
	u32 part; /* the part number in its registers; zero if not designed by Arm */

	struct tt_source *source; /* set if this is the trace unit of @cpu */
	unsigned int cpu;
	struct tt_sink sink; /* sink.ops is NULL unless it can be a sink */
	void *private;	     /* data of the kind's driver */
	bool unflushed;	     /* its last flush timed out */

	/* Its place in the active path. @path_link is empty if it is not on the path. */
	struct list_head path_link;
	enum cs_role role;
	const struct cs_output *route; /* the output that leads to @next */
	struct cs_device *next;
	unsigned int users; /* the device is open while this is nonzero */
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
 * A trace unit with no @base is reached through the calling CPU's system registers. The register is
 * encoded in the instruction, so @offset must be a constant.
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
/* Takes the @result of a sink's flush. Returns -EIO if this flush or the previous one failed. */
int cs_check_flush(struct cs_device *device, int result);

/* Reads the device's kind from its registers, once. An unusable device gets the kind "other". */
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
