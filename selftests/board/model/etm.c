// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"
#include "qemu/timer.h"
#include "cpu.h"
#include "exec/exec-all.h"

#include "etm.h"
#include "etm_config.h"
#include "fault.h"
#include "violation.h"

/* In TRFCR_EL2 the first two are E0HTRE and E2TRE. */
#define TRFCR_E0TRE BIT(0)
#define TRFCR_EXTRE BIT(1)
#define TRFCR_EL2_CX BIT(3)

/* The registers from here up stay powered with the debug bus. */
#define ETM_MANAGEMENT CS_ITCTRL

/* A generator may have been counting since long before the CPUs were released. */
#define GENERATOR_HEAD_START_NS (1234 * NANOSECONDS_PER_SECOND)

uint64_t etm_timestamp_rate;
int etm_running_count;
bool etm_kernel_is_followed;

static struct etm *to_etm(struct component *component)
{
	return container_of(component, struct etm, component);
}

static bool etm_is_ete(const struct etm *etm)
{
	return etm->component.type == &ete_type;
}

static void etm_output(struct encoder *encoder, const uint8_t *data, size_t size)
{
	struct etm *etm = container_of(encoder, struct etm, encoder);

	/* Linux's commit da06d6eb523b tells of a chip that hangs then. */
	if (etm->trbe && !trbe_is_enabled(etm->trbe))
		violation(etm->component.name, "it sends trace while its TRBE is disabled");
	if (etm->trbe)
		trbe_receive(etm->trbe, data, size);
	else
		component_emit(&etm->component, etm->trace_id, data, size);
}

static bool etm_overflows(struct encoder *encoder, size_t size)
{
	const struct component *etm = &container_of(encoder, struct etm, encoder)->component;

	return fault_strikes(FAULT_OVERFLOW, etm->name, size) && !etm_config_stalls(etm);
}

/* In exact mode QEMU tells the time only to I/O instructions. */
static uint64_t etm_clock(struct encoder *encoder)
{
	const struct etm *etm = container_of(encoder, struct etm, encoder);
	ARMCPU *cpu = etm->cpu;
	uint32_t can_do_io = CPU(cpu)->can_do_io;
	int64_t ns;

	CPU(cpu)->can_do_io = true;
	ns = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
	CPU(cpu)->can_do_io = can_do_io;
	if (etm_timestamp_rate && !etm_has_system_registers(etm->component.type))
		return muldiv64(ns + GENERATOR_HEAD_START_NS, etm_timestamp_rate,
				NANOSECONDS_PER_SECOND);
	return ns / gt_cntfrq_period_ns(cpu);
}

struct etm *etm_attach(struct component *component, ARMCPU *cpu)
{
	struct etm *etm = to_etm(component);

	etm->cpu = cpu;
	etm->encoder.output = etm_output;
	etm->encoder.overflows = etm_overflows;
	etm->encoder.clock = etm_clock;
	REG(component, CS_DEVAFF0) = cpu->mp_affinity | BIT(31);
	if (!etm_has_system_registers(component->type) && cpu_isar_feature(aa64_vh, cpu))
		etm_become_neoverse(component);
	return etm;
}

/* Only the units with system registers have FEAT_TRF. Without it nothing prohibits trace. */
static bool etm_is_allowed(const struct etm *etm, unsigned int el)
{
	bool host = el == 2 || etm->cpu->env.cp15.hcr_el2 & HCR_TGE;

	return !etm_has_system_registers(etm->component.type) ||
	       (host ? etm->trfcr_el2 : etm->trfcr_el1) & (el ? TRFCR_EXTRE : TRFCR_E0TRE);
}

bool etm_traces_level(const struct etm *etm, unsigned int el)
{
	return etm->state == ETM_ENABLED && etm->view.levels & BIT(el) && etm_is_allowed(etm, el);
}

uint32_t etm_vmid(const struct etm *etm)
{
	const CPUARMState *env = &etm->cpu->env;

	if (!etm_config_vmid_is_context_id(&etm->component))
		return extract64(env->cp15.vttbr_el2, 48, 16);
	if (etm_has_system_registers(etm->component.type) && !(etm->trfcr_el2 & TRFCR_EL2_CX))
		return 0;
	return env->cp15.contextidr_el[2];
}

/* ETE shares the CPU's OS Lock. */
static bool etm_is_os_locked(const struct etm *etm)
{
	if (etm_is_ete(etm))
		return etm->cpu->env.cp15.oslsr_el1 & TRCOSLSR_OSLK;
	return REG(&etm->component, TRCOSLAR) & TRCOSLAR_OSLK;
}

/* Most runs trace user code alone, and their kernels run at QEMU's full speed. */
static void etm_follow_kernel(const struct etm *etm)
{
	unsigned int el = arm_feature(&etm->cpu->env, ARM_FEATURE_EL2) ? 2 : 1;

	if (etm->view.levels & BIT(el) && !qatomic_xchg(&etm_kernel_is_followed, true))
		tb_flush(CPU(etm->cpu));
}

static void etm_enable(struct etm *etm)
{
	const struct component *component = &etm->component;
	struct encoder_config config;

	if (etm->state != ETM_IDLE)
		violation(component->name, "enabled again before TRCSTATR.IDLE was seen");
	etm_config_check(component);

	config = etm_config_encoder(component);
	config.exception_returns = !etm_is_ete(etm);
	encoder_start(&etm->encoder, &config);
	etm->view = view_from_registers(component);
	etm->trace_id = TRCTRACEIDR_TRACEID(REG(component, TRCTRACEIDR));
	etm->state = ETM_ENABLED;
	etm->lost_power = false;
	qatomic_inc(&etm_running_count);
	etm_follow_kernel(etm);
}

void etm_finish_stop(struct etm *etm)
{
	if (etm->state != ETM_STOPPING)
		return;
	etm->state = ETM_DRAINED;
	qatomic_dec(&etm_running_count);
}

void etm_update(struct etm *etm)
{
	bool enable = REG(&etm->component, TRCPRGCTLR) & TRCPRGCTLR_EN && !etm_is_os_locked(etm);

	if (enable == (etm->state == ETM_ENABLED))
		return;
	/* The encoder takes no lock, because only its own CPU's thread runs it. */
	if (current_cpu != CPU(etm->cpu))
		violation(etm->component.name, "switching it from another CPU is not modelled");
	if (enable) {
		etm_enable(etm);
		return;
	}
	etm->state = ETM_STOPPING;
	if (!etm->encoder.on)
		etm_finish_stop(etm);
}

static bool etm_keeps_power(const struct etm *etm)
{
	const struct component *component = &etm->component;

	return !fault_strikes(FAULT_POWER_DOWN, component->name, 1) &&
	       REG(component, TRCPDCR) & TRCPDCR_PU &&
	       !(component->quirks & QUIRK_LOSES_CONTEXT_WITH_CPU);
}

void etm_power_down(struct etm *etm)
{
	struct component *component = &etm->component;

	if (component->quirks & QUIRK_LOSES_CONTEXT_WITH_CPU &&
	    REG(component, TRCPDCR) & TRCPDCR_PU)
		violation(component->name, "its CPU powers down while TRCPDCR.PU asks for power");
	if (etm_keeps_power(etm))
		return;
	component_lose_context(component);
	component->locked = !etm_has_system_registers(component->type);
	REG(component, TRCOSLAR) = TRCOSLAR_OSLK;
	etm_update(etm);
	etm->state = ETM_IDLE;
	etm->lost_power = true;
	etm->sticky_power_down = true;
	etm->trfcr_el1 = 0;
	etm->trfcr_el2 = 0;
	if (etm->trbe)
		trbe_power_down(etm->trbe);
}

static bool etm_is_powered(const struct etm *etm)
{
	return !etm->lost_power || etm->cpu->power_state != PSCI_OFF;
}

/* On some boards such an access hangs the bus. */
static void etm_check_power(const struct etm *etm, unsigned int offset)
{
	if (!etm_is_powered(etm) && offset < ETM_MANAGEMENT && offset != TRCPDCR &&
	    offset != TRCPDSR)
		violation(etm->component.name, "offset %#x accessed while its CPU is off", offset);
}

uint32_t etm_write(struct component *component, unsigned int offset, uint32_t value)
{
	struct etm *etm = to_etm(component);

	etm_check_power(etm, offset);
	if (offset == TRCPDCR && value & TRCPDCR_PU && component->quirks & QUIRK_SKIP_POWER_UP)
		violation(component->name, "TRCPDCR.PU set in spite of qcom,skip-power-up");
	/* Only restoring a unit that lost its power does this on purpose. */
	if (offset == TRCPRGCTLR && value & ~REG(component, TRCPRGCTLR) & TRCPRGCTLR_EN &&
	    etm_is_os_locked(etm) && !etm->lost_power)
		violation(component->name, "enabled while the OS Lock is set");
	if (offset == TRCPRGCTLR || offset == TRCOSLAR) {
		REG(component, offset) = value;
		etm_update(etm);
	}
	return value;
}

static uint32_t etm_read_power_status(struct etm *etm)
{
	uint32_t status = (etm->sticky_power_down ? TRCPDSR_STICKYPD : 0) |
			  (etm_is_os_locked(etm) ? TRCPDSR_OSLK : 0);

	if (!etm_is_powered(etm))
		return status;
	etm->sticky_power_down = false;
	return status | TRCPDSR_POWER;
}

uint32_t etm_read(struct component *component, unsigned int offset)
{
	struct etm *etm = to_etm(component);

	etm_check_power(etm, offset);
	switch (offset) {
	case TRCSTATR:
		if (etm->state == ETM_DRAINED)
			etm->state = ETM_IDLE;
		return etm->state == ETM_IDLE ? TRCSTATR_IDLE | TRCSTATR_PMSTABLE : 0;
	case TRCOSLSR:
		return (etm_is_ete(etm) ? TRCOSLSR_OSLM_PE : TRCOSLSR_OSLM_OWN) |
		       (etm_is_os_locked(etm) ? TRCOSLSR_OSLK : 0);
	case TRCPDSR:
		return etm_read_power_status(etm);
	default:
		return REG(component, offset);
	}
}

bool etm_is_idle(const struct component *component)
{
	return container_of(component, struct etm, component)->state == ETM_IDLE;
}
