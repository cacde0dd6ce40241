// SPDX-License-Identifier: GPL-2.0
/* The Embedded Trace Buffer that came before the TMC. Its pointers count words, and never reset. */
#include "qemu/osdep.h"
#include "qemu/units.h"

#include "flush.h"
#include "formatter.h"
#include "late_timer.h"
#include "violation.h"

#define RDP 0x004
#define STS 0x00c
#define RRD 0x010
#define RRP 0x014
#define RWP 0x018
#define TRG 0x01c
#define CTL 0x020
#define RWD 0x024

#define STS_FULL BIT(0)
#define STS_FTEMPTY BIT(3)
#define CTL_TRACECAPTEN BIT(0)

#define ETB_WORDS (32 * KiB / sizeof(uint32_t))

/* As in the TMC, stopping lasts until software looks: here, at FFSR.FtStopped. */
enum etb_state {
	ETB_STOPPED,
	ETB_RUNNING,
	ETB_STOPPING
};

struct etb {
	struct component component;
	struct formatter formatter;
	struct flush flush;
	enum etb_state state;
	bool full;
	uint32_t ram[ETB_WORDS];
};

static const struct register_info etb_registers[] = {
	REGISTER(RRP, REG_WHEN_IDLE),
	REGISTER(RWP, REG_WHEN_IDLE),
	REGISTER(TRG, REG_WHEN_IDLE),
	REGISTER(CTL, 0),
	REGISTER(RWD, REG_WHEN_IDLE),
	REGISTER(FFCR, 0),
	{},
};

static struct etb *to_etb(struct component *component)
{
	return container_of(component, struct etb, component);
}

/* The word at RRP or RWP, which moves on. */
static uint32_t *etb_next_word(struct etb *etb, unsigned int pointer)
{
	uint32_t index = REG(&etb->component, pointer);

	REG(&etb->component, pointer) = (index + 1) % ETB_WORDS;
	return &etb->ram[index];
}

static void etb_store_frame(struct formatter *formatter, const uint8_t *frame)
{
	struct etb *etb = container_of(formatter, struct etb, formatter);
	bool wrapped = false;

	for (unsigned int i = 0; i < FRAME_SIZE; i += sizeof(uint32_t)) {
		*etb_next_word(etb, RWP) = ldl_le_p(frame + i);
		wrapped |= !REG(&etb->component, RWP);
	}
	etb->full |= wrapped;
	late_timer_note_write(etb->component.name, FRAME_SIZE, wrapped);
}

static void etb_receive(struct component *component, unsigned int port, uint8_t id,
			const uint8_t *data, size_t size)
{
	struct etb *etb = to_etb(component);

	if (etb->state == ETB_RUNNING)
		formatter_write(&etb->formatter, id, data, size);
}

static void etb_enable(struct etb *etb)
{
	const struct component *component = &etb->component;

	if (etb->state != ETB_STOPPED)
		violation(component->name, "enabled again before FFSR.FtStopped was seen");
	component_require(component, RWP);
	if (!(REG(component, FFCR) & (FFCR_ENFT | FFCR_ENTI)))
		violation(component->name, "enabled without the formatter, which is not modelled");
	formatter_reset(&etb->formatter);
	etb->full = false;
	etb->state = ETB_RUNNING;
}

static void etb_stop(struct etb *etb)
{
	if (etb->state != ETB_RUNNING)
		return;
	formatter_pad(&etb->formatter);
	etb->flush.pending = false;
	etb->state = ETB_STOPPING;
}

/* Only stopping pads the last frame. */
static void etb_follow_flush(struct etb *etb, uint32_t ffcr)
{
	if (flush_ends(&etb->flush) && ffcr & FFCR_STOPONFL)
		etb_stop(etb);
}

static uint32_t etb_write(struct component *component, unsigned int offset, uint32_t value)
{
	struct etb *etb = to_etb(component);

	switch (offset) {
	case CTL:
		if (value & ~REG(component, CTL) & CTL_TRACECAPTEN)
			etb_enable(etb);
		if (!(value & CTL_TRACECAPTEN))
			etb_stop(etb);
		return value & CTL_TRACECAPTEN;
	case FFCR:
		if (value & FFCR_FLUSHMAN && etb->state == ETB_RUNNING)
			flush_begin(&etb->flush, component);
		etb_follow_flush(etb, value);
		return value & ~FFCR_FLUSHMAN;
	case RRP:
	case RWP:
		return value % ETB_WORDS;
	case RWD:
		*etb_next_word(etb, RWP) = value;
		return 0;
	default:
		return value;
	}
}

static uint32_t etb_read(struct component *component, unsigned int offset)
{
	struct etb *etb = to_etb(component);

	etb_follow_flush(etb, REG(component, FFCR));
	switch (offset) {
	case STS:
		return (etb->full ? STS_FULL : 0) | (etb->state == ETB_RUNNING ? 0 : STS_FTEMPTY);
	case RRD:
		if (!component->type->is_idle(component))
			violation(component->name, "RRD read while enabled: first %s",
				  component->type->idle_rule);
		return *etb_next_word(etb, RRP);
	case FFCR:
		return REG(component, FFCR) | (etb->flush.pending ? FFCR_FLUSHMAN : 0);
	case FFSR:
		if (etb->state == ETB_RUNNING || flush_is_stuck(&etb->flush))
			return etb->flush.pending ? FFSR_FLINPROG : 0;
		etb->state = ETB_STOPPED;
		return FFSR_FTSTOPPED;
	default:
		return REG(component, offset);
	}
}

static bool etb_is_idle(const struct component *component)
{
	return container_of(component, struct etb, component)->state == ETB_STOPPED &&
	       !REG(component, CTL);
}

static void etb_reset(struct component *etb)
{
	to_etb(etb)->formatter.output = etb_store_frame;
	REG(etb, RDP) = ETB_WORDS;
}

const struct component_type etb_type = {
	.compatible = "arm,coresight-etb10",
	.size = sizeof(struct etb),
	.part = 0x907,
	.devtype = DEVTYPE_BUFFER,
	.faults = FLUSH_FAULTS | BIT(FAULT_LATE_TIMER),
	.registers = etb_registers,
	.idle_rule = "clear CTL.TraceCaptEn and wait for FFSR.FtStopped",
	.reset = etb_reset,
	.is_idle = etb_is_idle,
	.read = etb_read,
	.write = etb_write,
	.receive = etb_receive,
};
