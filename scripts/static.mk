# SPDX-License-Identifier: MIT
#
# STATIC_FLAGS link a program statically, once it has STATIC_LIBMNL as a prerequisite.

STATIC_FLAGS := -static

# Debian 12 ships no libmnl.a, so one is compiled from Debian's source.
ifeq ($(wildcard $(shell $(CC) $(SYSROOT_FLAGS) -print-file-name=libmnl.a)),)
STATIC_LIBMNL := $(O)/libmnl/libmnl.a
STATIC_FLAGS += -L$(O)/libmnl

$(STATIC_LIBMNL): $(O)/flags
	@echo "  AR      $@"
	@mkdir -p $(@D)
	@rm -f $(NEW)
	@source=$$($(TOP)/scripts/provide libmnl) && $(CC) $(SYSROOT_FLAGS) -O2 -I"$$source/include" \
		-nostdlib -r -o $(@D)/mnl.o "$$source"/src/*.c
	@$(AR) rcs $(NEW) $(@D)/mnl.o && $(KEEP)
endif
