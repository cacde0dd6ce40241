# SPDX-License-Identifier: MIT
#
# Debian ships no libmnl.a, so a static build that finds none makes it from Debian's source.

ifeq ($(wildcard $(shell $(CC) $(SYSROOT_FLAGS) -print-file-name=libmnl.a)),)
$(O)/tracetool: private LINK_FLAGS += -L$(O)/libmnl
$(O)/tracetool: $(O)/libmnl/libmnl.a

$(O)/libmnl/libmnl.a: $(O)/flags
	@echo "  AR      $@"
	@rm -rf $(@D)
	@mkdir $(@D)
	@touch $(@D)/config.h
	@source=$$(scripts/provide libmnl) && \
		$(CC) $(SYSROOT_FLAGS) $(CFLAGS) -I$(@D) -I"$$source/include" -r -nostdlib \
			-o $(@D)/libmnl.o "$$source"/src/*.c
	@$(AR) rcs $(NEW) $(@D)/libmnl.o && $(KEEP)
endif
