# SPDX-License-Identifier: MIT
#
# What the collections share. Each sets O and these, whose names are kselftest's, then includes this:
#
#   TEST_GEN_PROGS           the programs that are installed and run
#   TEST_GEN_PROGS_EXTENDED  those that are only installed
#   TEST_CFLAGS, TEST_LDFLAGS and TEST_LIBS

include ../../scripts/toolchain.mk
include ../kselftest/harness.mk

.DEFAULT_GOAL := all
COLLECTION := $(lastword $(subst /, ,$(CURDIR)))
INSTALLED := $(addprefix $(O)/bin/,$(TEST_GEN_PROGS) $(TEST_GEN_PROGS_EXTENDED))

ifneq ($(IS_STATIC),)
include ../../scripts/static.mk
endif

# The tests count instructions and calls, so they take none of a distribution's CFLAGS. The harness
# compares values of mixed signedness, so there is no -Wextra.
COMPILE = $(CC) $(SYSROOT_FLAGS) -O1 -std=gnu11 -Wall $(FATAL_WARNINGS) -D_GNU_SOURCE \
	-I../../include $(TEST_CFLAGS) -idirafter $(call quote,$(KSELFTEST))
LINK = $(CC) $(SYSROOT_FLAGS) -pthread -Wl,--as-needed $(LINK_FLAGS) $(STATIC_FLAGS) $(TEST_LDFLAGS)

all kselftests: $(INSTALLED)

install: kselftests
	@install -D -t $(call quote,$(INSTALL_PATH)/$(COLLECTION)) $(INSTALLED)
	@install -m 644 -t $(call quote,$(INSTALL_PATH)/$(COLLECTION)) config settings

emit_tests:
	@printf '$(COLLECTION):%s\n' $(TEST_GEN_PROGS)

$(O)/bin/%: $(O)/%.o $(STATIC_LIBMNL)
	@echo "  LD      $@"
	@mkdir -p $(@D)
	@$(LINK) -o $(NEW) $(filter %.o,$^) $(filter %.a,$^) $(TEST_LIBS) && $(KEEP)

$(O)/%.o: %.c $(O)/flags
	@echo "  CC      selftests/$(COLLECTION)/$<"
	@mkdir -p $(@D)
	@$(CCACHE) $(COMPILE) $(TO_OBJECT)

$(O)/flags: FORCE
	$(need-compiler)
	@$(call record,$(COMPILE) $(LINK) $(TEST_LIBS))

-include $(wildcard $(O)/*.d $(O)/*/*.d)
.PHONY: all kselftests install emit_tests
