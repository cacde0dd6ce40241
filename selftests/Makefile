# SPDX-License-Identifier: MIT
#
# The kernel selftests, with the targets and variables of Linux's tools/testing/selftests:
#
#   make -C selftests            build, install and run them
#   make -C selftests validate   the same, with the module built and loaded for the run
#
# docs/install.md has the rest.

O ?= ../build
TARGETS ?= kmod counters
INSTALL_PATH ?= $(O)/kselftest_install
FORMAT ?= .gz

include ../scripts/toolchain.mk
include kselftest/harness.mk

.DEFAULT_GOAL := run_tests
COLLECTIONS := $(filter-out $(SKIP_TARGETS),$(TARGETS))
$(foreach name,$(COLLECTIONS),$(if $(wildcard $(name)/settings),, \
	$(error TARGETS has $(name), which is not a collection: there are kmod and counters)))

# The top directory's name for O, so that its build and this one share their objects.
O_AT_TOP := $(shell realpath -m --relative-base=.. $(O))
O_IN_COLLECTION := $(if $(filter /%,$(O_AT_TOP)),,../../)$(O_AT_TOP)
INSTALLED := $(abspath $(INSTALL_PATH))
ARCHIVE = $(INSTALLED)/kselftest-packages/kselftest.tar$(FORMAT)

# $(call make-in,DIRECTORY)
make-in = sysroot=$(FIND_SYSROOT) && $(MAKE) -C $1 SYSROOT="$$sysroot" KDIR=$(abspath $(KDIR))
make-collection = $(call make-in,$1) O=$(O_IN_COLLECTION)/selftests/$1 LIBRARY=$(O_IN_COLLECTION) \
	KSELFTEST=$(call quote,$(KSELFTEST))

all: $(addprefix build-,$(COLLECTIONS))

build-counters: archives
build-%: FORCE
	+@$(call make-collection,$*) kselftests

archives:
	+@$(call make-in,..) O=$(O_AT_TOP) $(addprefix $(O_AT_TOP)/,libtracetool.a core.a)

module:
	+@$(call make-in,..) O=$(O_AT_TOP) module

install: all
	$(if $(word 2,$(INSTALLED)), \
		$(error Linux's runner fails in "$(INSTALLED)", which has a space: give INSTALL_PATH))
	@install -D -t $(INSTALLED) $(call quote,$(KSELFTEST))/run_kselftest.sh kselftest/validate.sh
	@cp -R $(call quote,$(KSELFTEST))/kselftest $(INSTALLED)
	@cat kselftest/busybox.sh >>$(INSTALLED)/kselftest/runner.sh
	@: >$(INSTALLED)/kselftest-list.txt
	+@$(foreach name,$(COLLECTIONS),$(call make-collection,$(name)) install emit_tests \
		INSTALL_PATH=$(INSTALLED) >>$(INSTALLED)/kselftest-list.txt &&) true

gen_tar: install
	@mkdir -p $(INSTALLED)/kselftest-packages
	@tar -caf $(ARCHIVE) -C $(INSTALLED) run_kselftest.sh validate.sh kselftest-list.txt kselftest \
		$(COLLECTIONS)
	@echo Created $(ARCHIVE)

KSFT_SKIP := 4

run_tests: install
	@$(INSTALLED)/validate.sh || [ $$? = $(KSFT_SKIP) ]

validate: install module
	@$(INSTALLED)/validate.sh $(O)/tracetool.ko

clean:
	rm -rf $(addprefix $(O)/selftests/,$(COLLECTIONS)) $(O)/kselftest_install

.PHONY: all archives module install gen_tar run_tests validate clean
