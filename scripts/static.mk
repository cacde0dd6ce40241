# SPDX-License-Identifier: MIT
#
# STATIC_FLAGS link a program statically, once it has STATIC_LIBMNL as a prerequisite.

STATIC_FLAGS := -static

# Debian 12 ships no libmnl.a, so one is fetched.
ifeq ($(wildcard $(shell $(CC) $(SYSROOT_FLAGS) -print-file-name=libmnl.a)),)
STATIC_LIBMNL := $(O)/libmnl/libmnl.a
STATIC_FLAGS += -L$(O)/libmnl

$(STATIC_LIBMNL): $(O)/flags
	@echo "  COPY    $@"
	@mkdir -p $(@D)
	@from=$$($(TOP)/scripts/provide --arch $(GUEST) libmnl) && cp "$$from/libmnl.a" $(NEW) && $(KEEP)
endif
