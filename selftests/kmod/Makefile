# SPDX-License-Identifier: GPL-2.0
#
# The module's kselftests, built into O/bin.

O = ../../build/selftests/kmod

# These change the machine until it boots again, so only the virtual board runs them.
BOARD_ONLY := board lockdown
TEST_GEN_PROGS := $(filter-out $(BOARD_ONLY),$(sort $(basename $(wildcard *.c))))
TEST_GEN_PROGS_EXTENDED := after

# The tests decode with their own markers as the image, so those have to stay put across exec.
TEST_LDFLAGS := -no-pie -Wl,--section-start=marker_text=0x1000000
TEST_LIBS = -lmnl -lopencsd_c_api $(if $(IS_STATIC),-lopencsd -lstdc++ -lm)

include ../kselftest/lib.mk

all: $(addprefix $(O)/bin/,$(BOARD_ONLY))

$(addprefix $(O)/bin/,$(TEST_GEN_PROGS) $(BOARD_ONLY)): $(patsubst %.c,$(O)/%.o,$(wildcard lib/*.c))

$(O)/bin/after: $(O)/after/main.o $(O)/lib/marker.o
	@echo "  LD      $@"
	@mkdir -p $(@D)
	@$(LINK) -static -o $(NEW) $^ && $(KEEP)
