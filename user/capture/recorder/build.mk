# SPDX-License-Identifier: MIT
#
# The triggers' BPF programs, as a skeleton that watch.c includes.

CLANG ?= clang
BPFTOOL ?= $(shell PATH=$$PATH:/usr/sbin command -v bpftool)
BPF_TOOLS := $(and $(shell command -v $(CLANG)),$(BPFTOOL))

# Linked statically: it is small, and a shared one would slow every command's start.
$(eval $(call optional,BPF,$(if $(BPF_TOOLS),bpf/libbpf.h,no-bpf-tools),-l:libbpf.a -lelf -lz))

ifeq ($(HAVE_BPF),1)
FEATURES += -isystem $(O)/bpf
BPF_SOURCES := $(addprefix user/capture/recorder/,watch.bpf.c watch_shared.h)

# Version 3 of the instruction set has the atomic exchange.
$(O)/bpf/watch.bpf.o: $(BPF_SOURCES)
	@echo "  CLANG   $<"
	@mkdir -p $(@D)
	@$(CLANG) -target bpf -mcpu=v3 -O2 -g -Wall $(FATAL_WARNINGS) -Iuser \
		-isystem $(SYSROOT)/usr/include \
		-isystem $(SYSROOT)/usr/include/$(or $(MULTIARCH),$$($(CROSS_COMPILE)gcc -print-multiarch)) \
		-c -o $(NEW) $< && $(KEEP)

# Linking drops the DWARF, and keeps the BTF that describes the maps.
$(O)/bpf/watch.skel.h: $(O)/bpf/watch.bpf.o
	@echo "  SKEL    $@"
	@$(BPFTOOL) gen object $(@D)/watch.o $<
	@{ echo '/* NOLINTBEGIN: the analyzer does not see libbpf free a skeleton. */' && \
		$(BPFTOOL) gen skeleton $(@D)/watch.o name watch_bpf && echo '/* NOLINTEND */'; } \
		>$(NEW) && $(KEEP)

$(O)/user/capture/recorder/watch.o print-source-flags: $(O)/bpf/watch.skel.h
endif
