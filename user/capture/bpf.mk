# SPDX-License-Identifier: MIT
#
# BPF programs. NAME.bpf.c becomes a skeleton that NAME.c includes.

CLANG ?= clang
BPFTOOL ?= $(shell PATH=$$PATH:/usr/sbin command -v bpftool)
BPF_TOOLS := $(and $(shell command -v $(CLANG)),$(BPFTOOL))

# Prefer the static libbpf: it is small, and loading the shared one slows every start.
BPF_ARCHIVE := $(or $(wildcard $(SYSROOT)/usr/lib/$(MULTIARCH)/libbpf.a), \
	$(wildcard $(if $(TRIPLE),$(shell $(CC) $(SYSROOT_FLAGS) -print-file-name=libbpf.a))))
BPF_LIBS := $(if $(BPF_ARCHIVE),-l:libbpf.a -lelf -lz,$(if $(IS_STATIC),,-lbpf))
# This header came with libbpf 0.8, which is the first to have all the functions that we call.
BPF_HEADER := $(if $(and $(BPF_TOOLS),$(BPF_LIBS)),bpf/usdt.bpf.h,no-bpf)
$(eval $(call optional,BPF,$(BPF_HEADER),$(BPF_LIBS)))

ifeq ($(HAVE_BPF),1)
FEATURES += -isystem $(O)/bpf
BPF_PROGRAMS := user/capture/sideband/rewrites user/capture/recorder/watch \
	user/capture/backends/perf/sink_lock user/capture/sideband/waits
BPF_SKELETONS := $(patsubst %,$(O)/bpf/%.skel.h,$(notdir $(BPF_PROGRAMS)))
# Debian keeps <asm/types.h> in a multiarch directory, which clang does not search for BPF.
BPF_MULTIARCH = $(or $(MULTIARCH),$(shell $(CC) -print-multiarch 2>/dev/null),$(CPU)-linux-gnu)

# Version 3 of the instruction set has the atomic exchange.
$(BPF_PROGRAMS:%=$(O)/%.bpf.o): $(O)/%.bpf.o: %.bpf.c $(wildcard $(BPF_PROGRAMS:=_shared.h)) \
		user/capture/descendants.bpf.h
	@echo "  CLANG   $<"
	@mkdir -p $(@D)
	@$(CLANG) -target bpf -mcpu=v3 -O2 -g -Wall $(FATAL_WARNINGS) -Iuser \
		-isystem $(SYSROOT)/usr/include \
		-isystem $(SYSROOT)/usr/include/$(BPF_MULTIARCH) \
		-c -o $(NEW) $< && $(KEEP)

# Linking drops the DWARF, and keeps the BTF that describes the maps.
$(BPF_SKELETONS): $(O)/bpf/%.skel.h:
	@echo "  SKEL    $@"
	@mkdir -p $(@D)
	@$(BPFTOOL) gen object $(@D)/$*.o $^
	@{ echo '/* NOLINTBEGIN: the analyzer does not see libbpf free a skeleton. */' && \
		$(BPFTOOL) gen skeleton $(@D)/$*.o name $*_bpf && echo '/* NOLINTEND */'; } \
		>$(NEW) && $(KEEP)

$(foreach p,$(BPF_PROGRAMS),$(eval $(O)/bpf/$(notdir $p).skel.h: $(O)/$p.bpf.o))
$(BPF_PROGRAMS:%=$(O)/%.o) print-source-flags: $(BPF_SKELETONS)
endif
