// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "hardware.h"
#include "need.h"

#define BOUND_DEVICES "/sys/bus/amba/drivers/tracetool/*.*"
#define COMPONENT_SIZE 4096
#define REGISTER(component, offset) ((component)->registers[(offset) / sizeof(uint32_t)])

#define FUNNEL_CTRL 0x000
#define TRCPRGCTLR 0x004
#define TMC_CTL 0x020
#define CLAIMSET 0xfa0
#define CLAIMCLR 0xfa4
#define LAR 0xfb0
#define LSR 0xfb4
#define DEVTYPE 0xfcc

#define CTRL_ENS 0xff
#define ENABLED 1
#define CLAIM_EXTERNAL 1
#define CLAIM_SELF_HOSTED 2
#define LAR_KEY 0xc5acce55
#define LSR_UNLOCKED 1 /* there is a lock, and it is not set */
#define DEVTYPE_FUNNEL 0x12
#define DEVTYPE_CPU_TRACE 0x13
#define DEVTYPE_BUFFER 0x21
#define DEVTYPE_FIFO 0x32

bool shell(const char *command)
{
	return system(command) == 0;
}

bool set_last_cpu_online(bool online)
{
	char command[64];

	snprintf(command, sizeof(command), "echo %d >/sys/devices/system/cpu/cpu%ld/online", online,
		 sysconf(_SC_NPROCESSORS_CONF) - 1);
	return shell(command);
}

bool module_unload(void)
{
	return !syscall(SYS_delete_module, "tracetool", O_NONBLOCK);
}

/* A device's name begins with its address. */
static bool component_map(struct component *component, const char *path, int memory)
{
	snprintf(component->name, sizeof(component->name), "%s", strrchr(path, '/') + 1);
	component->registers = mmap(NULL, COMPONENT_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED,
				    memory, strtoull(component->name, NULL, 16));
	return component->registers != MAP_FAILED;
}

bool hardware_map(struct hardware *hardware)
{
	bool mapped = true;
	glob_t devices;
	int memory;

	if (glob(BOUND_DEVICES, 0, NULL, &devices))
		return false;
	NEED(devices.gl_pathc <= COMPONENTS_MAX);
	NEED(shell("for d in " BOUND_DEVICES "; do echo on >$d/power/control; done"));
	memory = open("/dev/mem", O_RDWR | O_SYNC);
	hardware->count = devices.gl_pathc;
	for (unsigned int i = 0; mapped && i < hardware->count; i++)
		mapped = component_map(&hardware->components[i], devices.gl_pathv[i], memory);
	globfree(&devices);
	close(memory);
	return mapped;
}

static bool component_is_enabled(const struct component *component)
{
	switch (REGISTER(component, DEVTYPE)) {
	case DEVTYPE_CPU_TRACE:
		return REGISTER(component, TRCPRGCTLR) & ENABLED;
	case DEVTYPE_FUNNEL:
		return REGISTER(component, FUNNEL_CTRL) & CTRL_ENS;
	case DEVTYPE_BUFFER:
	case DEVTYPE_FIFO:
		return REGISTER(component, TMC_CTL) & ENABLED;
	default:
		return false;
	}
}

unsigned int hardware_in_use(const struct hardware *hardware)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < hardware->count; i++) {
		const struct component *component = &hardware->components[i];

		count += component_is_enabled(component) ||
			 REGISTER(component, CLAIMCLR) & CLAIM_SELF_HOSTED ||
			 REGISTER(component, LSR) == LSR_UNLOCKED;
	}
	return count;
}

void component_set_debugger(const struct component *component, bool attached)
{
	REGISTER(component, LAR) = LAR_KEY;
	REGISTER(component, attached ? CLAIMSET : CLAIMCLR) = CLAIM_EXTERNAL;
	REGISTER(component, LAR) = 0;
}
