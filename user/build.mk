# SPDX-License-Identifier: MIT

# LLVM's C headers suit any machine, so a cross build that names LLVM_CONFIG can use this one's.
IS_NATIVE := $(if $(CROSS_COMPILE)$(SYSROOT),,yes)
FOUND_LLVM := $(if $(IS_NATIVE)$(LLVM_CONFIG),$(shell scripts/find-llvm $(LLVM_CONFIG)))
ifneq ($(and $(TRIPLE),$(FOUND_LLVM)),)
LLVM_LIBRARY := $(word 3,$(FOUND_LLVM))
# An LLVM that is not among the system's libraries, as under /opt, is loaded by its path.
ifeq ($(IS_NATIVE) $(shell $(CC) -print-file-name=$(LLVM_LIBRARY)),yes $(LLVM_LIBRARY))
LLVM_LIBRARY := $(word 2,$(FOUND_LLVM))/$(LLVM_LIBRARY)
endif
# To name /usr/include would put it before the compiler's own headers, and a sysroot's.
LLVM_FLAGS := $(if $(filter /usr/include,$(FOUND_LLVM)),-idirafter,-isystem) \
	$(firstword $(FOUND_LLVM)) -DLLVM_LIBRARY='"$(LLVM_LIBRARY)"'
endif

hash := \#
have = $(and $(TRIPLE),$(shell echo '$(hash)if __has_include(<$1>)@y@$(hash)endif' | tr @ '\n' | \
	$(CC) $(SYSROOT_FLAGS) $(LLVM_FLAGS) $(CPPFLAGS) -E -P -x c -))

# Capturing needs these libraries alone. xxHash is used as a header.
LIBS := -lmnl -lzstd -lelf -lz -lm
MISSING := $(foreach h,libmnl/libmnl.h zstd.h libelf.h zlib.h xxhash.h,$(if $(call have,$h),,$h))

# $(call optional,NAME,HEADER,LIBRARIES) defines HAVE_NAME as 1 or 0, unless the command line has.
# One without LIBRARIES is loaded when it is needed, which a static program cannot do.
define optional
HAVE_$1 := $$(if $$(and $(or $3,$(if $(IS_STATIC),,loaded)),$$(call have,$2)),1,0)
FEATURES += -DHAVE_$1=$$(HAVE_$1)
LIBS += $$(if $$(filter 1,$$(HAVE_$1)),$3)
endef
$(eval $(call optional,JANSSON,jansson.h,-ljansson))
$(eval $(call optional,LIBIBERTY,libiberty/demangle.h,-liberty))
# These are large, so they are loaded by the commands that need them and not at start-up.
$(eval $(call optional,LIBDW,elfutils/libdw.h,))
$(eval $(call optional,DEBUGINFOD,elfutils/debuginfod.h,))
$(eval $(call optional,LZMA,lzma.h,))
$(eval $(call optional,LLVM,$(if $(LLVM_LIBRARY),llvm-c/Disassembler.h,no-llvm),))
$(eval $(call optional,OPENCSD,opencsd/c_api/opencsd_c_api.h,))
$(eval $(call optional,PFM,perfmon/pfmlib.h,))
include user/capture/bpf.mk

WARNINGS := -Wall -Wextra $(FATAL_WARNINGS) -Wshadow -Wmissing-prototypes
# On Arm, xxHash 0.8.1 by default reads its input in a way that breaks the aliasing rules.
XXHASH_FLAGS := -DXXH_INLINE_ALL -DXXH_FORCE_MEMORY_ACCESS=0
SOURCE_FLAGS := -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DVERSION='"$(VERSION)"' \
	$(FEATURES) $(XXHASH_FLAGS) -Iuser -Iinclude $(SYSROOT_FLAGS) $(LLVM_FLAGS)
# __u64 is otherwise a long on PowerPC, and a long long everywhere else.
ifneq ($(findstring powerpc,$(CPU)),)
SOURCE_FLAGS += -D__SANE_USERSPACE_TYPES__
endif
# objcopy cannot hide the names in a compiler's intermediate code.
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -pthread \
	$(if $(findstring -flto,$(CFLAGS)),-fno-lto)
LINK = $(CC) $(SYSROOT_FLAGS) $(CFLAGS) -pthread -Wl,--as-needed $(LINK_FLAGS) $(LDFLAGS)

# An archive does not say what it needs, as a shared library does.
with-dependencies = $(patsubst -lelf,-lelf -lz -lzstd,$1)
ifneq ($(IS_STATIC),)
$(O)/tracetool: private LIBS := $(call with-dependencies,$(LIBS))
# The linker warns of each function that would need a shared glibc on the board after all.
$(O)/tracetool: private LINK_FLAGS += $(STATIC_FLAGS) \
	$(if $(FATAL_WARNINGS),-Xlinker --fatal-warnings)
include scripts/static.mk
$(O)/tracetool: $(STATIC_LIBMNL)
endif

USER_SOURCES := $(sort $(shell find user -name '*.c' ! -name '*.bpf.c'))
CLI_OBJECTS := $(patsubst %.c,$(O)/%.o,$(filter user/cli/%,$(USER_SOURCES)))
CORE_OBJECTS := $(patsubst %.c,$(O)/%.o,$(filter-out user/cli/%,$(USER_SOURCES)))

# Not through core.a: from an archive, the linker takes the first of two definitions in silence.
$(O)/tracetool: $(CLI_OBJECTS) $(CORE_OBJECTS) $(O)/link-flags
	@echo "  LD      $@"
	@$(call link-program,-Xlinker --gc-sections $(LIBS))

$(O)/core.a: $(CORE_OBJECTS) $(O)/link-flags
	@rm -f $(NEW)
	@$(AR) rcs $(NEW) $(CORE_OBJECTS) && $(KEEP)

# sqrt() is then one instruction, and libm need not be loaded at start-up.
$(O)/user/analysis/counts.o: private SOURCE_FLAGS += -fno-math-errno

# With its loops unrolled, the checksum takes half as many instructions on arm64.
$(O)/user/format/record.o: private override CFLAGS += -O3

$(O)/%.o: %.c $(O)/flags
	@echo "  CC      $<"
	@mkdir -p $(@D)
	@$(CCACHE) $(COMPILE) $(TO_OBJECT)

# The assembler embeds these, so the compiler does not list them.
$(O)/user/output/html/html.o: $(wildcard user/output/html/page/*)

$(O)/flags: FORCE
	$(need-compiler)
	$(if $(strip $(MISSING)),$(error No $(strip $(MISSING)): $(if $(CROSS_COMPILE),give a \
		SYSROOT that has them; `scripts/provide sysroot` prints one,run `scripts/setup build`)))
	@$(call record,$(COMPILE))

$(O)/link-flags: FORCE
	@$(call record,$(LINK) $(LIBS) $(IS_STATIC) $(USER_SOURCES))

print-source-flags:
	@printf '%s\n' $(SOURCE_FLAGS)

-include $(CLI_OBJECTS:.o=.d) $(CORE_OBJECTS:.o=.d)
.PHONY: print-source-flags
