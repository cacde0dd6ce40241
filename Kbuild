# SPDX-License-Identifier: GPL-2.0

# TRACETOOL_CORESIGHT=n leaves the trace hardware out; it is the default on other architectures.
TRACETOOL_CORESIGHT ?= $(if $(CONFIG_ARM64),$(if $(CONFIG_OF),$(CONFIG_ARM_AMBA)))

obj-m := tracetool.o

tracetool-y := $(addprefix kmod/,main.o error.o netlink.o request.o session.o ring.o)
tracetool-y += $(addprefix kmod/counters/,counters.o pmc.o samples.o)

ccflags-y := -I$(src)/include -I$(src)/include/uapi -I$(src)/kmod

ifeq ($(TRACETOOL_CORESIGHT),y)
tracetool-y += $(addprefix kmod/,trace.o follow.o probes.o filters.o lossless.o gate.o resume.o \
	power.o swap.o lane.o unit.o pace.o store.o blocks.o gaps.o switches.o drain.o)
tracetool-y += $(addprefix kmod/coresight/,bus.o device.o path.o rivals.o counter.o etm4.o \
	etm4-config.o funnel.o replicator.o tmc.o etf.o etr.o catu.o etb.o tpiu.o trbe.o)
else
tracetool-y += kmod/trace-absent.o
endif
