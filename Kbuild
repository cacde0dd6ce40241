# SPDX-License-Identifier: GPL-2.0

# TRACETOOL_CORESIGHT=n leaves the trace hardware out; it is the default on other architectures.
TRACETOOL_CORESIGHT ?= $(if $(CONFIG_ARM64),$(if $(CONFIG_OF)$(CONFIG_ACPI),$(CONFIG_ARM_AMBA)))

# A kernel that cannot run the module is refused here, and not by a page of undefined symbols.
# "make clean" reads this file too, without the kernel's configuration.
tracetool-needs = $(if $(CONFIG_$1),,$(error tracetool needs a kernel with CONFIG_$1: merge \
	kmod/tracetool.config into its configuration, and build it again$2))
ifdef CONFIG_MODULES
ifneq ($(shell expr $(VERSION) \* 1000 + $(PATCHLEVEL) \>= 6001),1)
$(error tracetool needs Linux 6.1 or later, and this is $(VERSION).$(PATCHLEVEL): use a newer \
	kernel, or capture without the module, through Linux's CoreSight drivers)
endif
$(call tracetool-needs,NET)
$(call tracetool-needs,PERF_EVENTS)
ifeq ($(TRACETOOL_CORESIGHT),y)
$(call tracetool-needs,TRACEPOINTS,. For the counters alone give TRACETOOL_CORESIGHT=n)
endif

# Stable and vendors' kernels have some of these before their series does, so kmod/compat.h asks
# for the symbol or its declaration, and not for the version.
tracetool-exports := hrtimer_setup kvm_enable_trbe perf_allow_cpu perf_allow_kernel \
	platform_get_irq_affinity
ccflags-y := $(addprefix -DHAVE_,$(shell cut -f 2 $(objtree)/Module.symvers | \
	grep -Fx $(addprefix -e ,$(tracetool-exports)) | tr a-z A-Z))
ccflags-y += $(shell grep -qs 'perf_allow_kernel.struct' $(srctree)/include/linux/perf_event.h && \
	echo -DPERF_ALLOW_TAKES_ATTR)
ccflags-y += $(if $(wildcard $(srctree)/include/linux/sched/exec_state.h),-DHAVE_EXEC_STATE_H)
ccflags-y += $(if $(wildcard $(srctree)/arch/arm64/kvm/trace_arm.h),-DHAVE_KVM_TRACE_H)
endif

ccflags-y += -I$(src)/include -I$(src)/include/uapi -I$(src)/kmod

obj-m := tracetool.o

tracetool-y := $(addprefix kmod/,main.o error.o netlink.o permission.o request.o session.o ring.o)
tracetool-y += $(addprefix kmod/counters/,counters.o pmc.o samples.o)

ifeq ($(TRACETOOL_CORESIGHT),y)
tracetool-y += $(addprefix kmod/,trace.o follow.o probes.o filters.o lossless.o gate.o resume.o \
	tickets.o code/watch.o code/scan.o code/copies.o code/log.o code/kernel.o \
	power.o swap.o lane.o unit.o pace.o store.o blocks.o gaps.o switches.o drain.o)
tracetool-y += $(addprefix kmod/coresight/,bus.o firmware.o sysfs.o device.o path.o route.o \
	conflicts.o counter.o etm4.o etm4-config.o funnel.o replicator.o tmc.o etf.o etr.o catu.o \
	etb.o tpiu.o trbe.o)
tracetool-$(CONFIG_OF) += kmod/coresight/of.o
tracetool-$(CONFIG_ACPI) += kmod/coresight/acpi.o kmod/coresight/acpi-devices.o
else
tracetool-y += kmod/trace-absent.o
endif
