// SPDX-License-Identifier: GPL-2.0
/*
 * The SoC-400 Trace Memory Controller, as an ETB or ETF (own SRAM) and an ETR (system memory); and
 * SoC-600's ETR, whose pointers and Full flag are software's to set.
 */
#include "qemu/osdep.h"
#include "qemu/units.h"
#include "exec/address-spaces.h"

#include "catu.h"
#include "flush.h"
#include "formatter.h"
#include "late_timer.h"
#include "violation.h"

#define RSZ 0x004
#define STS 0x00c
#define RRD 0x010
#define RRP 0x014
#define RWP 0x018
#define TRG 0x01c
#define CTL 0x020
#define MODE 0x028
#define CBUFLEVEL 0x030
#define BUFWM 0x034
#define RRPHI 0x038
#define RWPHI 0x03c
#define AXICTL 0x110
#define DBALO 0x118
#define DBAHI 0x11c
#define PSCR 0x308

#define STS_FULL BIT(0)
#define STS_TMCREADY BIT(2)
#define STS_FTEMPTY BIT(3)
#define STS_EMPTY BIT(4)
#define STS_MEMERR BIT(5)
#define RRD_EMPTY 0xffffffff
#define CTL_TRACECAPTEN BIT(0)
#define MODE_CIRCULAR_BUFFER 0
#define MODE_HARDWARE_FIFO 2
#define AXICTL_SCATTERGATHERMODE BIT(7)
#define DEVID_CONFIGTYPE_ETB (0 << 6)
#define DEVID_CONFIGTYPE_ETR (1 << 6)
#define DEVID_CONFIGTYPE_ETF (2 << 6)
#define DEVID_MEMWIDTH_64 (3 << 8)
#define DEVID_AXIAW_40 (BIT(16) | 40 << 17)
#define DEVID_NOSCAT BIT(24)
#define AUTHSTATUS_NS_ENABLED 0xf

#define ETF_SIZE (64 * KiB)

/*
 * Silicon takes time to stop or to disable, and the manual has software wait
 * for STS.TMCReady. Here those two states last until STS is read, so that a
 * driver that does not wait fails every time.
 */
enum tmc_state {
	TMC_DISABLED,
	TMC_RUNNING,
	TMC_STOPPING,
	TMC_STOPPED,
	TMC_DISABLING
};

struct tmc {
	struct component component;
	struct formatter formatter;
	struct flush flush;
	enum tmc_state state;
	uint8_t *sram; /* NULL in an ETR */
	uint64_t base, size;
	uint64_t read, write; /* addresses from base to base + size */
	uint64_t level;	      /* bytes not yet read */
	bool full, memory_error;
};

#define TMC_REGISTERS                                                                            \
	REGISTER(RRP, 0), REGISTER(RWP, REG_WHEN_IDLE), REGISTER(TRG, REG_WHEN_IDLE),            \
		REGISTER(CTL, 0), REGISTER(MODE, REG_WHEN_IDLE), REGISTER(BUFWM, REG_WHEN_IDLE), \
		REGISTER(FFCR, 0), REGISTER(PSCR, 0)

static const struct register_info etf_registers[] = {
	TMC_REGISTERS,
	{},
};

static const struct register_info etr_registers[] = {
	TMC_REGISTERS,
	REGISTER(RSZ, REG_WHEN_IDLE),
	/* Writable in SoC-600, so a driver for both may write it; SoC-400 ignores that. */
	REGISTER(STS, REG_WHEN_IDLE),
	REGISTER(RRPHI, 0),
	REGISTER(RWPHI, REG_WHEN_IDLE),
	REGISTER(AXICTL, REG_WHEN_IDLE),
	REGISTER(DBALO, REG_WHEN_IDLE),
	REGISTER(DBAHI, REG_WHEN_IDLE),
	{},
};

static struct tmc *to_tmc(struct component *component)
{
	return container_of(component, struct tmc, component);
}

static uint64_t tmc_advance(const struct tmc *tmc, uint64_t address, unsigned int size)
{
	return address + size < tmc->base + tmc->size ? address + size : tmc->base;
}

/* An ETR's only possible output is to a CATU. */
static uint64_t etr_locate(const struct tmc *tmc, uint64_t address)
{
	const struct component *catu = tmc->component.outputs[0].to;

	return catu ? catu_translate(catu, address) : address;
}

static void tmc_store_frame(struct formatter *formatter, const uint8_t *frame)
{
	struct tmc *tmc = container_of(formatter, struct tmc, formatter);

	if (!tmc->sram && !tmc->memory_error &&
	    fault_strikes(FAULT_MEMORY_ERROR, tmc->component.name, FRAME_SIZE)) {
		tmc->memory_error = true;
		tmc->flush.pending = false;
		tmc->state = TMC_STOPPING;
	}
	if (tmc->memory_error)
		return;
	if (tmc->sram)
		memcpy(tmc->sram + tmc->write, frame, FRAME_SIZE);
	else
		cpu_physical_memory_write(etr_locate(tmc, tmc->write), frame, FRAME_SIZE);
	tmc->write = tmc_advance(tmc, tmc->write, FRAME_SIZE);
	tmc->level = MIN(tmc->level + FRAME_SIZE, tmc->size);
	if (tmc->level == tmc->size) {
		tmc->full = true;
		tmc->read = tmc->write;
	}
	late_timer_note_write(tmc->component.name, FRAME_SIZE, tmc->write == tmc->base);
}

static void tmc_receive(struct component *component, unsigned int port, uint8_t id,
			const uint8_t *data, size_t size)
{
	struct tmc *tmc = to_tmc(component);

	if (tmc->state != TMC_RUNNING)
		return;
	if (REG(component, MODE) == MODE_HARDWARE_FIFO)
		component_forward(component, 0, id, data, size);
	else
		formatter_write(&tmc->formatter, id, data, size);
}

static bool range_is_ram(uint64_t base, uint64_t size)
{
	MemoryRegionSection section = memory_region_find(get_system_memory(), base, size);
	bool ram = section.mr && memory_region_is_ram(section.mr) &&
		   int128_get64(section.size) == size;

	memory_region_unref(section.mr);
	return ram;
}

static void etr_load_buffer(struct tmc *tmc)
{
	const struct component *etr = &tmc->component;

	component_require(etr, RSZ);
	component_require(etr, DBALO);
	if (REG(etr, AXICTL) & AXICTL_SCATTERGATHERMODE)
		violation(etr->name,
			  "scatter-gather enabled, though DEVID says that there is none");
	tmc->base = deposit64(REG(etr, DBALO), 32, 32, REG(etr, DBAHI));
	tmc->size = REG(etr, RSZ) * sizeof(uint32_t);
	if (!tmc->size || !QEMU_IS_ALIGNED(tmc->base | tmc->size, FRAME_SIZE) ||
	    !range_is_ram(etr_locate(tmc, tmc->base), etr->outputs[0].to ? FRAME_SIZE : tmc->size))
		violation(etr->name,
			  "the buffer of %#" PRIx64 " bytes at %#" PRIx64
			  " is not whole frames of RAM",
			  tmc->size, tmc->base);
}

static void tmc_reset_pointers(struct tmc *tmc)
{
	const struct component *component = &tmc->component;

	if (component->type != &soc600_etr_type) {
		tmc->read = tmc->base;
		tmc->write = tmc->base;
		tmc->full = false;
	}
	if (tmc->write != tmc->base || tmc->read != tmc->base)
		violation(
			component->name,
			"enabled with RWP or RRP away from the buffer's base, which is not modelled");
	tmc->level = 0;
}

static void tmc_enable(struct tmc *tmc)
{
	const struct component *component = &tmc->component;
	uint32_t mode = REG(component, MODE);

	if (tmc->state != TMC_DISABLED)
		violation(component->name, "enabled again before STS.TMCReady was seen");
	component_require(component, MODE);
	if (mode != MODE_CIRCULAR_BUFFER &&
	    !(mode == MODE_HARDWARE_FIFO && component->type == &etf_type))
		violation(component->name, "mode %u is reserved or not modelled", mode);
	if (!(REG(component, FFCR) & (FFCR_ENFT | FFCR_ENTI)))
		violation(component->name, "enabled without the formatter, which is not modelled");
	if (!tmc->sram)
		etr_load_buffer(tmc);

	tmc_reset_pointers(tmc);
	tmc->memory_error = false;
	formatter_reset(&tmc->formatter);
	tmc->state = TMC_RUNNING;
}

/* Without a flush first, this loses the frame that the formatter holds. */
static void tmc_disable(struct tmc *tmc)
{
	tmc->state = tmc->state == TMC_STOPPED ? TMC_DISABLED : TMC_DISABLING;
	tmc->flush.pending = false;
}

static void tmc_follow_flush(struct tmc *tmc, uint32_t ffcr)
{
	if (!flush_ends(&tmc->flush))
		return;
	formatter_pad(&tmc->formatter);
	if (ffcr & FFCR_STOPONFL)
		tmc->state = TMC_STOPPING;
}

static void tmc_write_ffcr(struct tmc *tmc, uint32_t value)
{
	if (tmc->state != TMC_RUNNING)
		return;
	if ((value ^ REG(&tmc->component, FFCR)) & (FFCR_ENFT | FFCR_ENTI))
		violation(tmc->component.name, "FFCR changes the formatting while enabled");
	if (value & FFCR_FLUSHMAN)
		flush_begin(&tmc->flush, &tmc->component);
	tmc_follow_flush(tmc, value);
}

static bool tmc_is_ready(const struct tmc *tmc)
{
	return tmc->state == TMC_DISABLED || tmc->state == TMC_STOPPED;
}

static void tmc_check_ready(const struct tmc *tmc, const char *access)
{
	if (!tmc_is_ready(tmc))
		violation(tmc->component.name,
			  "%s while running: first stop capture and wait for STS.TMCReady", access);
}

static void tmc_seek(struct tmc *tmc, uint64_t address)
{
	tmc_check_ready(tmc, "RRP written");
	tmc->read = address;
	if (tmc->sram) {
		tmc->read = QEMU_ALIGN_DOWN(address % tmc->size, sizeof(uint32_t));
		tmc->level = (tmc->write - tmc->read) % tmc->size;
	}
}

static uint32_t tmc_write(struct component *component, unsigned int offset, uint32_t value)
{
	struct tmc *tmc = to_tmc(component);

	switch (offset) {
	case CTL:
		if (value & ~REG(component, CTL) & CTL_TRACECAPTEN)
			tmc_enable(tmc);
		if (~value & REG(component, CTL) & CTL_TRACECAPTEN)
			tmc_disable(tmc);
		return value & CTL_TRACECAPTEN;
	case FFCR:
		tmc_write_ffcr(tmc, value);
		return value & ~FFCR_FLUSHMAN;
	case STS:
		if (component->type == &soc600_etr_type)
			tmc->full = value & STS_FULL;
		break;
	case RRP:
	case RRPHI:
		tmc_seek(tmc, deposit64(tmc->read, offset == RRPHI ? 32 : 0, 32, value));
		break;
	case RWP:
	case RWPHI:
		tmc->write = deposit64(tmc->write, offset == RWPHI ? 32 : 0, 32, value);
		break;
	}
	return value;
}

static uint32_t tmc_read_status(struct tmc *tmc)
{
	if (tmc->state == TMC_STOPPING)
		tmc->state = TMC_STOPPED;
	if (tmc->state == TMC_DISABLING && !flush_is_stuck(&tmc->flush))
		tmc->state = TMC_DISABLED;
	return (tmc->full ? STS_FULL : 0) | (tmc->level ? 0 : STS_EMPTY) |
	       (tmc->memory_error ? STS_MEMERR : 0) |
	       (tmc_is_ready(tmc) ? STS_TMCREADY | STS_FTEMPTY : 0);
}

static uint32_t tmc_read_data(struct tmc *tmc)
{
	uint32_t word;

	tmc_check_ready(tmc, "RRD read");
	if (!tmc->level)
		return RRD_EMPTY;
	if (tmc->sram)
		word = ldl_le_p(tmc->sram + tmc->read);
	else
		violation(tmc->component.name, "reading an ETR through RRD is not modelled");
	tmc->read = tmc_advance(tmc, tmc->read, sizeof(word));
	tmc->level -= sizeof(word);
	return word;
}

static uint32_t tmc_read(struct component *component, unsigned int offset)
{
	struct tmc *tmc = to_tmc(component);

	tmc_follow_flush(tmc, REG(component, FFCR));
	switch (offset) {
	case STS:
		return tmc_read_status(tmc);
	case RRD:
		return tmc_read_data(tmc);
	case RRP:
	case RRPHI:
		return extract64(tmc->read, offset == RRPHI ? 32 : 0, 32);
	case RWP:
	case RWPHI:
		tmc_check_ready(tmc, "RWP read");
		return extract64(tmc->write, offset == RWPHI ? 32 : 0, 32);
	case CBUFLEVEL:
		return tmc->level / sizeof(uint32_t);
	case FFCR:
		return REG(component, FFCR) | (tmc->flush.pending ? FFCR_FLUSHMAN : 0);
	case FFSR:
		return (tmc->state == TMC_RUNNING ? 0 : FFSR_FTSTOPPED) |
		       (tmc->flush.pending ? FFSR_FLINPROG : 0);
	default:
		return REG(component, offset);
	}
}

static bool tmc_is_idle(const struct component *component)
{
	return container_of(component, struct tmc, component)->state == TMC_DISABLED;
}

static void etf_reset(struct component *etf)
{
	struct tmc *tmc = to_tmc(etf);

	tmc->formatter.output = tmc_store_frame;
	tmc->sram = g_malloc0(ETF_SIZE);
	tmc->size = ETF_SIZE;
	REG(etf, RSZ) = ETF_SIZE / sizeof(uint32_t);
	REG(etf, CS_DEVID) = DEVID_CONFIGTYPE_ETF | DEVID_MEMWIDTH_64;
}

static void etf_power_down(struct component *etf)
{
	to_tmc(etf)->state = TMC_DISABLED;
	to_tmc(etf)->flush.pending = false;
}

static void tmc_etb_reset(struct component *etb)
{
	etf_reset(etb);
	REG(etb, CS_DEVID) = DEVID_CONFIGTYPE_ETB | DEVID_MEMWIDTH_64;
}

static void etr_reset(struct component *etr)
{
	to_tmc(etr)->formatter.output = tmc_store_frame;
	REG(etr, CS_DEVID) =
		DEVID_CONFIGTYPE_ETR | DEVID_MEMWIDTH_64 | DEVID_AXIAW_40 | DEVID_NOSCAT;
	REG(etr, CS_AUTHSTATUS) = AUTHSTATUS_NS_ENABLED;
}

#define TMC_TYPE                                                                                \
	.compatible = "arm,coresight-tmc", .size = sizeof(struct tmc),                          \
	.idle_rule = "clear CTL.TraceCaptEn and wait for STS.TMCReady", .is_idle = tmc_is_idle, \
	.read = tmc_read, .write = tmc_write, .receive = tmc_receive

#define TMC_FAULTS (FLUSH_FAULTS | BIT(FAULT_LATE_TIMER))

const struct component_type tmc_etb_type = {
	TMC_TYPE,
	.part = 0x961,
	.devtype = DEVTYPE_BUFFER,
	.faults = TMC_FAULTS,
	.registers = etf_registers,
	.reset = tmc_etb_reset,
};

const struct component_type etf_type = {
	TMC_TYPE,
	.part = 0x961,
	.devtype = DEVTYPE_FIFO,
	.faults = TMC_FAULTS,
	.registers = etf_registers,
	.reset = etf_reset,
	.power_down = etf_power_down,
};

const struct component_type etr_type = {
	TMC_TYPE,
	.part = 0x961,
	.devtype = DEVTYPE_BUFFER,
	.faults = TMC_FAULTS | BIT(FAULT_MEMORY_ERROR),
	.registers = etr_registers,
	.reset = etr_reset,
};

const struct component_type soc600_etr_type = {
	TMC_TYPE,
	.part = 0x9e8,
	.devtype = DEVTYPE_BUFFER,
	.faults = TMC_FAULTS | BIT(FAULT_MEMORY_ERROR),
	.registers = etr_registers,
	.reset = etr_reset,
};
