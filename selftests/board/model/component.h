/* SPDX-License-Identifier: GPL-2.0 */
/* What all CoreSight components share: identification, lock, claim tags and the trace bus. */
#ifndef CORESIGHT_COMPONENT_H
#define CORESIGHT_COMPONENT_H

#include "qemu/bitops.h"
#include "exec/memory.h"

#define COMPONENT_SIZE 0x1000
#define COMPONENT_OUTPUTS 2

#define CS_ITCTRL 0xf00
#define CS_CLAIMSET 0xfa0
#define CS_CLAIMCLR 0xfa4
#define CS_DEVAFF0 0xfa8
#define CS_LAR 0xfb0
#define CS_LSR 0xfb4
#define CS_AUTHSTATUS 0xfb8
#define CS_DEVARCH 0xfbc
#define CS_DEVID 0xfc8
#define CS_DEVTYPE 0xfcc
#define CS_PIDR4 0xfd0
#define CS_PIDR0 0xfe0
#define CS_CIDR0 0xff0

#define PIDR_DESIGNER_ARM 0xbb000

#define DEVTYPE_PORT 0x11
#define DEVTYPE_FUNNEL 0x12
#define DEVTYPE_CPU_SOURCE 0x13
#define DEVTYPE_BUFFER 0x21
#define DEVTYPE_REPLICATOR 0x22
#define DEVTYPE_FIFO 0x32
#define DEVTYPE_SOFTWARE_SOURCE 0x63

/* Each has a property of the same name in the device tree. */
enum quirk {
	QUIRK_LOSES_CONTEXT_WITH_CPU = BIT(0),
	QUIRK_SKIP_POWER_UP = BIT(1),
	QUIRK_REPLICATOR_LOSES_CONTEXT = BIT(2),
};

enum register_flags {
	REG_READ_ONLY = BIT(0),
	REG_WHEN_IDLE = BIT(1),	  /* a write is UNPREDICTABLE unless the component is idle */
	REG_REQUIRED = BIT(2),	  /* resets to an UNKNOWN value, and always has an effect */
	REG_WIDE = BIT(3),	  /* 64 bits */
	REG_MEMORY_ONLY = BIT(4), /* has no system register */
	REG_ETE_ONLY = BIT(5),
	REG_LOCK_QUIET = BIT(6), /* a write under the software lock is ignored without complaint */
	REG_ETM4_ONLY = BIT(7),
	REG_SHARED = BIT(8), /* may be written while a debugger has the device */
};

struct register_info {
	const char *name;
	unsigned int offset;
	unsigned int flags;
	unsigned int count;
};

#define REGISTER(id, ...) REGISTER_ARRAY(#id, id, 1, __VA_ARGS__)
#define REGISTER_ARRAY(label, at, n, how)                                     \
	{                                                                     \
		.name = (label), .offset = (at), .flags = (how), .count = (n) \
	}

struct component;

struct component_type {
	const char *compatible;
	size_t size; /* of the structure that begins with the component */
	unsigned int part;
	unsigned int devtype;
	unsigned int faults;		       /* a bit for each enum fault_kind that it acts out */
	const struct register_info *registers; /* ends with an empty entry */
	const char *idle_rule;		       /* how software makes the component idle */

	void (*reset)(struct component *component);
	void (*power_down)(struct component *component); /* of a link, beyond its registers */
	bool (*is_idle)(const struct component *component);
	uint32_t (*read)(struct component *component, unsigned int offset);
	/* Called before the value is stored; returns what to store. */
	uint32_t (*write)(struct component *component, unsigned int offset, uint32_t value);
	bool (*stalls)(const struct component *component); /* it is not ready for trace */
	void (*receive)(struct component *component, unsigned int port, uint8_t id,
			const uint8_t *data, size_t size);
};

struct component_link {
	struct component *to;
	unsigned int port;
};

struct component {
	const struct component_type *type;
	const char *name;
	struct component_link outputs[COMPONENT_OUTPUTS];
	MemoryRegion region;
	unsigned int quirks;
	unsigned int cluster; /* a bit for each CPU whose power domain it shares, if any */
	bool locked;
	bool debuggers; /* a debugger claimed it first */
	uint32_t registers[COMPONENT_SIZE / sizeof(uint32_t)];
	bool written[COMPONENT_SIZE / sizeof(uint32_t)];
};

#define REG(component, offset) ((component)->registers[(offset) / sizeof(uint32_t)])

extern const struct component_type etb_type, etf_type, etr_type, tmc_etb_type, tpiu_type, stm_type;
extern const struct component_type soc600_etr_type, catu_type;
extern const struct component_type funnel_type, static_funnel_type;
extern const struct component_type replicator_type, static_replicator_type;

/* Trace waits at a replicator for an output that is not ready. All that follows it is lost. */
extern bool bus_is_stalled;

static inline unsigned int register_size(const struct register_info *info)
{
	return info->flags & REG_WIDE ? sizeof(uint64_t) : sizeof(uint32_t);
}

struct component *component_new(const struct component_type *type, const char *name);
void component_map(struct component *component, hwaddr base);
uint32_t component_read(struct component *component, unsigned int offset);
void component_write(struct component *component, unsigned int offset, uint32_t value);
void component_require(const struct component *component, unsigned int offset);
void component_identify_part(struct component *component, unsigned int part);
void component_lose_context(struct component *component);
void component_power_down(struct component *link);

/* A debugger claims the devices that FAULT_CLAIMED strikes, or gives them all up. */
void components_meet_debugger(void);
void components_lose_debugger(void);

/* A source puts trace on the bus with component_emit(); links pass it on with _forward(). */
void component_emit(struct component *source, uint8_t id, const uint8_t *data, size_t size);
void component_forward(struct component *link, unsigned int output, uint8_t id, const uint8_t *data,
		       size_t size);

#endif
