# SPDX-License-Identifier: MIT
#
#   make            the tool, as build/tracetool, and libtracetool
#   make module     tracetool.ko, against KDIR
#   make demo       capture and annotate a program on the virtual board
#   make test       every test, on the host and on the board
#   make lint       formatting and static checks
#   make benchmark  speed and memory, beside other decoders
#   make fuzz       libFuzzer on every parser, FUZZ_SECONDS for each target
#
# O names the output directory. CROSS_COMPILE and SYSROOT build for another machine.

VERSION := 0.1.0
O ?= build
KDIR ?= /lib/modules/$(shell uname -r)/build

ifneq ($(CROSS_COMPILE),)
CC := $(CROSS_COMPILE)gcc
AR := $(CROSS_COMPILE)ar
endif
CFLAGS ?= -O2 -g
MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif
.DELETE_ON_ERROR:
.SECONDARY:

all: $(O)/tracetool library

include user/build.mk
include user/library/build.mk
include selftests/build.mk
include selftests/benchmark/build.mk
include selftests/fuzz/build.mk

# Kbuild before 6.13 writes beside the sources, so it gets a tree of links to them.
module:
	@mkdir -p $(O)
	@find $(O)/kmod $(O)/include -xtype l -delete 2>/dev/null || true
	@cp -rsf $(CURDIR)/Kbuild $(CURDIR)/kmod $(CURDIR)/include $(O)
	$(MAKE) -C $(KDIR) M=$(abspath $(O)) O= CONFIG_DEBUG_INFO_BTF_MODULES= modules
# O means something else to Kbuild.
module: MAKEOVERRIDES := $(filter-out O=%,$(MAKEOVERRIDES))

demo:
	@scripts/setup build board
	@$(MAKE) all
	@scripts/demo

# A test's output is shown when it ends, so the slow parts are made first, in view.
test:
	@scripts/setup build board board-x86_64 board-ppc64le test
	@for part in qemu kernel-6.1 kernel-6.12 guest; do scripts/provide $$part >/dev/null || exit; done
	@$(MAKE) run-tests

lint:
	@scripts/setup build board lint
	@scripts/lint

benchmark:
	@scripts/setup build board test
	@$(MAKE) all
	@$(MAKE) -k -j1 run-benchmark benchmark-snippets benchmark-capture

clean:
	rm -rf $(O)

.PHONY: all module demo test lint benchmark clean
