# SPDX-License-Identifier: MIT
#
# The counters' kselftests, built into O/bin against the libtracetool in LIBRARY.

LIBRARY ?= ../../build
O = $(LIBRARY)/selftests/counters

OF_THE_LIBRARY := counting following sampling hardware
TEST_GEN_PROGS := abi $(OF_THE_LIBRARY)

TEST_CFLAGS := -fno-omit-frame-pointer -I../../user
# Binding a symbol on its first use would be counted.
TEST_LDFLAGS := -Wl,-z,now
TEST_LIBS := -lmnl

include ../kselftest/lib.mk

all: $(O)/bin/workload $(O)/bin/example

$(addprefix $(O)/bin/,$(OF_THE_LIBRARY)): $(O)/lib/work.o $(O)/lib/counter.o $(LIBRARY)/libtracetool.a
$(O)/bin/abi: $(O)/lib/work.o $(LIBRARY)/core.a
$(O)/bin/workload: $(O)/lib/work.o

# As a user builds it: plain C, the public header, and the shared library.
$(O)/bin/example: ../../docs/examples/pmc.c $(LIBRARY)/libtracetool.so $(O)/flags
	@echo "  CC      $<"
	@mkdir -p $(@D)
	@cp $(LIBRARY)/libtracetool.so.1 $(@D)
	@$(LINK) -std=c99 -Wall -Wextra -pedantic $(FATAL_WARNINGS) -I../../include -o $(NEW) $< \
		-L$(LIBRARY) -ltracetool -Wl,-rpath,'$$ORIGIN' && $(KEEP)
