# SPDX-License-Identifier: MIT
#
# STATIC_FLAGS link a program statically, once it has STATIC_LIBMNL as a prerequisite.

STATIC_FLAGS := -static

ifeq ($(wildcard $(shell $(CC) $(SYSROOT_FLAGS) -print-file-name=libmnl.a)),)
STATIC_LIBMNL := $(O)/libmnl/libmnl.a
STATIC_FLAGS += -L$(O)/libmnl

$(STATIC_LIBMNL): $(TOP)/scripts/static/mnl.c $(O)/flags
	@echo "  AR      $@"
	@mkdir -p $(@D)
	@rm -f $(NEW)
	@$(COMPILE) -c -o $(@D)/mnl.o $< && $(AR) rcs $(NEW) $(@D)/mnl.o && $(KEEP)
endif
