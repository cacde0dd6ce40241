# SPDX-License-Identifier: GPL-2.0
#
# The module's kselftests, built into O. CROSS_COMPILE and SYSROOT build for another machine.

ROOT := ../..
O ?= $(ROOT)/build/selftests/kmod
CC := $(CROSS_COMPILE)gcc
HARNESS := $(shell $(ROOT)/scripts/provide kernel-tools)

ifneq ($(SYSROOT),)
TRIPLE := $(shell $(CC) -dumpmachine)
CC += --sysroot=$(SYSROOT)
LDFLAGS += -L$(SYSROOT)/usr/lib/$(TRIPLE) \
	-Wl,-rpath-link=$(SYSROOT)/usr/lib/$(TRIPLE):$(SYSROOT)/lib/$(TRIPLE)
endif

# The harness compares values of mixed signedness, so there is no -Wextra.
CFLAGS += -O1 -std=gnu11 -Wall -Werror -D_GNU_SOURCE -I$(ROOT)/include -isystem $(HARNESS)
# The tests decode with their own markers as the image, so those have to stay put across exec.
LDFLAGS += -no-pie -pthread -Wl,--section-start=marker_text=0x1000000

HEADERS := $(wildcard lib/*.h) $(ROOT)/include/uapi/linux/tracetool.h
LIBRARY := $(patsubst %.c,$(O)/%.o,$(wildcard lib/*.c))
PROGRAMS := $(patsubst %.c,$(O)/bin/%,$(wildcard *.c))

all: $(PROGRAMS) $(O)/bin/after

$(O)/bin/after: $(O)/after/main.o $(O)/lib/marker.o
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -static -o $@ $^

$(O)/bin/%: $(O)/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -o $@ $^ -lmnl -lopencsd_c_api

$(O)/%.o: %.c $(HEADERS) Makefile
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -c -o $@ $<

.PHONY: all
.SECONDARY:
