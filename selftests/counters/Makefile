# SPDX-License-Identifier: MIT
#
# The counters' kselftests, built into O against the libtracetool in LIBRARY. CROSS_COMPILE and
# SYSROOT build for another machine.

ROOT := ../..
LIBRARY ?= $(ROOT)/build
O ?= $(LIBRARY)/selftests/counters
CC := $(CROSS_COMPILE)gcc
HARNESS := $(shell $(ROOT)/scripts/provide kernel-tools)

ifneq ($(SYSROOT),)
TRIPLE := $(shell $(CC) -dumpmachine)
CC += --sysroot=$(SYSROOT)
LDFLAGS += -L$(SYSROOT)/usr/lib/$(TRIPLE) \
	-Wl,-rpath-link=$(SYSROOT)/usr/lib/$(TRIPLE):$(SYSROOT)/lib/$(TRIPLE)
endif

# The harness compares values of mixed signedness, so there is no -Wextra.
CFLAGS += -O1 -std=gnu11 -Wall -Werror -D_GNU_SOURCE -fno-omit-frame-pointer \
	-I$(ROOT)/include -I$(ROOT)/user -isystem $(HARNESS)
# Binding a symbol on its first use would be counted.
LDFLAGS += -pthread -Wl,-z,now

HEADERS := $(wildcard lib/*.h $(ROOT)/include/tracetool/*.h $(ROOT)/include/uapi/linux/*.h)
TESTS := counting following sampling hardware

all: $(addprefix $(O)/bin/,$(TESTS) abi workload example)

$(addprefix $(O)/bin/,$(TESTS)): $(O)/lib/work.o $(O)/lib/counter.o $(LIBRARY)/libtracetool.a
$(O)/bin/abi: $(O)/lib/work.o $(LIBRARY)/core.a
$(O)/bin/workload: $(O)/lib/work.o

$(O)/bin/%: $(O)/%.o
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -Wl,--as-needed -o $@ $^ -lmnl

# As a user builds it: plain C, the public header, and the shared library.
$(O)/bin/example: $(ROOT)/docs/examples/pmc.c $(LIBRARY)/libtracetool.so $(HEADERS)
	@mkdir -p $(@D)
	cp $(LIBRARY)/libtracetool.so.1 $(@D)
	$(CC) -std=c99 -Wall -Wextra -pedantic -Werror -I$(ROOT)/include $(LDFLAGS) -o $@ $< \
		-L$(LIBRARY) -ltracetool -Wl,-rpath,'$$ORIGIN'

$(O)/%.o: %.c $(HEADERS) Makefile
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -c -o $@ $<

.PHONY: all
.SECONDARY:
