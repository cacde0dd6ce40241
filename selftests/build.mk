# SPDX-License-Identifier: MIT
#
# Tests are found by name: selftests/unit/*/*_test.c and selftests/*/*_test.sh.

SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

# Other people's recordings, which cannot be part of the project.
export TRACES ?= ../shared/traces

UNIT_SOURCES := $(wildcard selftests/unit/*/*_test.c)
UNIT_TESTS := $(UNIT_SOURCES:%.c=$(O)/%)
SUPPORT_OBJECTS := $(patsubst %.c,$(O)/%.o,$(wildcard selftests/unit/support/*.c))

HOST_TESTS := $(UNIT_SOURCES:%.c=$(O)/sanitize/%) $(wildcard selftests/cli/*_test.sh)
# The longest begins first, so that it does not end alone.
FIRST_TESTS := selftests/kmod/debug_test.sh $(HOST_TESTS)
TESTS ?= $(FIRST_TESTS) $(filter-out $(FIRST_TESTS),$(wildcard selftests/*/*_test.sh))

# The harness compares values of mixed signedness.
$(O)/selftests/%.o: WARNINGS := -Wall $(FATAL_WARNINGS)
$(O)/selftests/%.o: SOURCE_FLAGS += -Iselftests/unit -isystem "$$(scripts/provide kernel-tools)"
$(O)/flags: WARNINGS := $(WARNINGS)
$(O)/flags: SOURCE_FLAGS := $(SOURCE_FLAGS)

$(O)/selftests/support.a: $(SUPPORT_OBJECTS)
	@mkdir -p $(@D)
	@rm -f $(NEW)
	@$(AR) rcs $(NEW) $^ && $(KEEP)

$(UNIT_TESTS): %: %.o $(O)/selftests/support.a $(O)/core.a
	@echo "  LD      $@"
	@$(call link-program,$(LIBS))

unit-tests: $(UNIT_TESTS)

sanitized:
	@$(MAKE) O=$(O)/sanitize CFLAGS='$(SANITIZE)' all unit-tests

run-tests: all sanitized
	@TRACETOOL=$(abspath $(O)/tracetool) selftests/run $(TESTS)

test-host: TESTS = $(HOST_TESTS)
test-host: run-tests

-include $(UNIT_TESTS:=.d) $(SUPPORT_OBJECTS:.o=.d)
.PHONY: unit-tests sanitized run-tests test-host
