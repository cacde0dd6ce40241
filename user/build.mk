# SPDX-License-Identifier: MIT

ifneq ($(SYSROOT),)
SYSROOT_FLAGS := --sysroot=$(SYSROOT)
TRIPLE := $(shell $(CC) -dumpmachine)
LINK_FLAGS += -L$(SYSROOT)/usr/lib/$(TRIPLE) \
	-Wl,-rpath-link=$(SYSROOT)/usr/lib/$(TRIPLE):$(SYSROOT)/lib/$(TRIPLE)
else ifeq ($(CROSS_COMPILE),)
LLVM_CONFIG ?= llvm-config-19
LLVM_FLAGS := $(addprefix -isystem ,$(shell $(LLVM_CONFIG) --includedir 2>/dev/null))
endif

hash := \#
have = $(shell echo '$(hash)if __has_include(<$1>)@y@$(hash)endif' | tr @ '\n' | \
	$(CC) $(SYSROOT_FLAGS) $(LLVM_FLAGS) $(CPPFLAGS) -E -P -x c -)

# Capturing needs these libraries alone. xxHash is used as a header.
LIBS := -lmnl -lzstd -lelf -lm
MISSING := $(foreach h,libmnl/libmnl.h zstd.h libelf.h xxhash.h,$(if $(call have,$h),,$h))

# $(call optional,NAME,HEADER,LIBRARIES) defines HAVE_NAME as 1 or 0.
define optional
HAVE_$1 := $$(if $$(call have,$2),1,0)
FEATURES += -DHAVE_$1=$$(HAVE_$1)
LIBS += $$(if $$(filter 1,$$(HAVE_$1)),$3)
endef
$(eval $(call optional,INIH,ini.h,-linih))
$(eval $(call optional,JANSSON,jansson.h,-ljansson))
$(eval $(call optional,LIBIBERTY,libiberty/demangle.h,-liberty))
# These are large, so they are loaded by the commands that need them and not at start-up.
$(eval $(call optional,LIBDW,elfutils/libdw.h,))
$(eval $(call optional,LLVM,llvm-c/Disassembler.h,))
$(eval $(call optional,OPENCSD,opencsd/c_api/opencsd_c_api.h,))
$(eval $(call optional,PFM,perfmon/pfmlib.h,))
include user/capture/recorder/build.mk

WARNINGS := -Wall -Wextra -Werror -Wshadow -Wmissing-prototypes
# On Arm, xxHash 0.8.1 by default reads its input in a way that breaks the aliasing rules.
XXHASH_FLAGS := -DXXH_INLINE_ALL -DXXH_FORCE_MEMORY_ACCESS=0
SOURCE_FLAGS := -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DVERSION='"$(VERSION)"' \
	$(FEATURES) $(XXHASH_FLAGS) -Iuser -Iinclude $(SYSROOT_FLAGS) $(LLVM_FLAGS)
# __u64 is otherwise a long on PowerPC, and a long long everywhere else.
ifneq ($(findstring powerpc,$(shell $(CC) -dumpmachine)),)
SOURCE_FLAGS += -D__SANE_USERSPACE_TYPES__
endif
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -pthread -MMD -MP
LINK = $(CC) $(SYSROOT_FLAGS) $(CFLAGS) -pthread -Wl,--as-needed $(LINK_FLAGS) $(LDFLAGS)

USER_SOURCES := $(sort $(shell find user -name '*.c' ! -name '*.bpf.c'))
CLI_OBJECTS := $(patsubst %.c,$(O)/%.o,$(filter user/cli/%,$(USER_SOURCES)))
CORE_OBJECTS := $(patsubst %.c,$(O)/%.o,$(filter-out user/cli/%,$(USER_SOURCES)))

$(O)/tracetool: $(CLI_OBJECTS) $(O)/core.a
	@echo "  LD      $@"
	@$(LINK) -o $@ $^ $(LIBS)

$(O)/core.a: $(CORE_OBJECTS)
	@rm -f $@
	@$(AR) rcs $@ $^

# sqrt() is then one instruction, and libm need not be loaded at start-up.
$(O)/user/analysis/counts.o: private SOURCE_FLAGS += -fno-math-errno

$(O)/%.o: %.c $(O)/flags
	@echo "  CC      $<"
	@mkdir -p $(@D)
	@$(COMPILE) -c -o $@ $<

# The assembler embeds these, so the compiler does not list them.
$(O)/user/output/html.o: $(wildcard user/output/page/*)

# Rewritten when the flags change, as when a library has been installed.
$(O)/flags: FORCE
	$(if $(strip $(MISSING)),$(error No $(strip $(MISSING)): run `scripts/setup build`))
	@mkdir -p $(@D)
	@echo '$(COMPILE)' | cmp -s - $@ || echo '$(COMPILE)' >$@

print-source-flags:
	@printf '%s\n' $(SOURCE_FLAGS)

-include $(CLI_OBJECTS:.o=.d) $(CORE_OBJECTS:.o=.d)
.PHONY: FORCE print-source-flags
