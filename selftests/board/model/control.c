// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"
#include "cpu.h"
#include "cpregs.h"

#include "../guest/boardctl.h"
#include "component.h"
#include "control.h"
#include "fault.h"
#include "late_ipi.h"
#include "late_timer.h"
#include "log.h"
#include "violation.h"

void control_arm(const char *spec)
{
	if (fault_arm(spec) == FAULT_CLAIMED)
		components_meet_debugger();
}

static void control_clear(const char *name)
{
	for (enum fault_kind kind = 0; kind < FAULT_KINDS; kind++) {
		if (*name && kind != fault_kind_named(name))
			continue;
		fault_clear(kind);
		if (kind == FAULT_CLAIMED)
			components_lose_debugger();
		if (kind == FAULT_LATE_IPI)
			late_ipi_release_all();
		if (kind == FAULT_LATE_TIMER)
			late_timer_release_soon();
	}
}

static uint64_t control_run(const char *verb, const char *argument)
{
	if (!strcmp(verb, "fired"))
		return fault_times_fired(fault_kind_named(argument));
	if (!strcmp(verb, "lapsed"))
		return fault_times_lapsed(fault_kind_named(argument));
	if (!strcmp(verb, "arm"))
		control_arm(argument);
	else if (!strcmp(verb, "clear"))
		control_clear(argument);
	else if (!strcmp(verb, "part"))
		log_begin_part(argument);
	else
		violation("boardctl", "there is no command '%s'", verb);
	return 0;
}

static void control_copy(CPUARMState *env, uint64_t address, struct boardctl_message *message,
			 bool to_guest)
{
	if (cpu_memory_rw_debug(env_cpu(env), address, message, sizeof(*message), to_guest))
		violation("boardctl", "there is no message at %#" PRIx64, address);
}

static void control_write(CPUARMState *env, const ARMCPRegInfo *info, uint64_t address)
{
	struct boardctl_message message;
	g_autofree char *verb = NULL;
	char *argument;

	control_copy(env, address, &message, false);
	verb = g_strndup(message.command, sizeof(message.command));
	argument = verb + strcspn(verb, " ");
	if (*argument)
		*argument++ = '\0';
	message.result = control_run(verb, argument);
	control_copy(env, address, &message, true);
}

void control_define_register(ARMCPU *cpu)
{
	static const ARMCPRegInfo info = {
		.name = "BOARDCTL",
		.state = ARM_CP_STATE_AA64,
		.opc0 = 3,
		.opc1 = 3,
		.crn = 11,
		.type = ARM_CP_NO_RAW | ARM_CP_IO,
		.access = PL0_W,
		.writefn = control_write,
	};

	define_one_arm_cp_reg(cpu, &info);
}
