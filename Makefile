# SPDX-License-Identifier: MIT
#
#   make                  the tool, as build/tracetool, and libtracetool
#   make install          those with their headers and manual, under DESTDIR and PREFIX
#   make module           tracetool.ko, against KDIR
#   make modules_install  that, among the kernel's modules
#   make dkms_install     or its source, for DKMS to build
#   make deb              Debian's packages, with the module's source for DKMS
#   make bundle           a static tool and the module, for the board of KDIR and CROSS_COMPILE
#   make -C selftests     the kernel selftests, on this machine
#   make demo             capture and annotate a program on the virtual board
#   make test             the tests, on the host and on the board
#   make test-packages    install the packages and the bundle on the board, and capture there
#   make test-series      compile the module against every series of Linux that Debian offers
#   make lint             the compiler's warnings, formatting and static checks
#   make benchmark        speed and memory, beside other decoders
#   make fuzz             libFuzzer on every parser, FUZZ_SECONDS for each target
#
# O names the output directory. docs/install.md has the other variables.

VERSION := $(shell sed -n 's/.*define TRACETOOL_VERSION "\(.*\)"/\1/p' include/tracetool/version.h)
O ?= build
CFLAGS ?= -O2 -g

include scripts/toolchain.mk

all: $(O)/tracetool library man

include user/build.mk
include user/library/build.mk
include docs/man/build.mk
include scripts/module.mk
include scripts/install.mk
include selftests/build.mk
include selftests/benchmark/build.mk
include selftests/fuzz/build.mk
include selftests/release/build.mk

demo:
	@scripts/setup build board
	@$(MAKE) all
	@scripts/demo $(O)

test lint: export WERROR := 1

# A test has a time limit, and its output is shown when it ends, so the slow parts are made first.
test:
	@scripts/setup build board board-x86_64 $(if $(KERNELS),board-ppc64le) test
	@for part in qemu $(addprefix kernel-,$(sort 6.1 7.3 debug $(KERNELS))) guest firmware; do \
		scripts/provide $$part >/dev/null || exit; done
	@$(MAKE) run-tests

lint:
	@scripts/setup build board lint
	@$(MAKE) all
	@scripts/lint

benchmark:
	@scripts/setup build board test
	@$(MAKE) all
	@$(MAKE) -k -j1 run-benchmark benchmark-spe benchmark-snippets benchmark-growth benchmark-capture

help:
	@sed -n '3,/^$$/s/^# \?//p' Makefile

clean:
	$(if $(wildcard $(O)/Makefile),$(error $(O) holds sources, so it is not removed))
	rm -rf $(O)

.PHONY: all demo test lint benchmark help clean
