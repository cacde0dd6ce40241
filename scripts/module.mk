# SPDX-License-Identifier: MIT
#
# tracetool.ko, by way of the kernel's own build system.

MODULE_DIR := $(abspath $(O))

KERNEL_ARCH_aarch64 := arm64
KERNEL_ARCH_powerpc64le := powerpc
KERNEL_ARCH_x86_64 := x86
ARCH ?= $(if $(CROSS_COMPILE),$(KERNEL_ARCH_$(CPU)))
KERNEL_IS_ARM64 = $(shell grep -sx CONFIG_ARM64=y $(KDIR)/include/config/auto.conf)

# The module has no BTF. This avoids needing pahole, and the warning that its version differs.
NO_BTF := CONFIG_DEBUG_INFO_BTF_MODULES= CONFIG_PAHOLE_VERSION=0 PAHOLE_VERSION=0
KBUILD = -C $(KDIR) M=$(MODULE_DIR) $(addprefix ARCH=,$(ARCH)) $(NO_BTF) \
	$(addprefix CFLAGS_MODULE=,$(FATAL_WARNINGS))

check-kernel:
	$(if $(LLVM),,$(need-compiler))
	$(if $(word 2,$(MODULE_DIR)), \
		$(error Linux cannot build in "$(MODULE_DIR)", which has a space: give O=DIRECTORY))
	$(if $(wildcard $(O)/Makefile),$(error $(O) holds sources: give O another directory))
	$(if $(wildcard $(KDIR)/Makefile),, \
		$(error $(KDIR) is not a kernel's tree: install the kernel's headers, or give KDIR))
	$(if $(wildcard $(KDIR)/Module.symvers),, \
		$(error $(KDIR) has no Module.symvers: build that kernel first, with its modules))
	$(if $(KERNEL_IS_ARM64),$(if $(filter aarch64,$(CPU))$(LLVM),, \
		$(error The kernel is for arm64 and $(CC) is not: give CROSS_COMPILE=aarch64-linux-gnu-)))
	$(if $(filter arm64,$(ARCH)),$(if $(KERNEL_IS_ARM64),, \
		$(error $(KDIR) is not configured for arm64: give the board's kernel as KDIR)))

# Kbuild before 6.13 writes beside the sources, so it gets a tree of links to them. Its writes
# are not atomic, so the output of an interrupted build is removed first.
module: check-kernel
	@[ ! -e $(O)/module.unfinished ] || rm -rf $(O)/kmod $(O)/tracetool.ko $(O)/tracetool.o \
		$(O)/tracetool.mod* $(O)/modules.order $(O)/Module.symvers
	@mkdir -p $(O)/kmod $(O)/include
	@find $(O)/kmod $(O)/include -xtype l -delete
	@cp -rsf $(foreach part,Kbuild kmod include,$(call quote,$(CURDIR)/$(part))) $(O)
	@touch $(O)/module.unfinished
	@env -u O $(MAKE) $(KBUILD) modules; status=$$?; rm -f $(O)/module.unfinished; exit $$status

INSTALL_MOD_PATH ?= $(DESTDIR)

modules_install: module
	$(call refuse-spaces,INSTALL_MOD_PATH)
	@env -u O $(MAKE) $(KBUILD) INSTALL_MOD_PATH=$(abspath $(INSTALL_MOD_PATH)) modules_install

# To Kbuild, O is the kernel's own build directory, which Debian's headers have already set.
module modules_install: MAKEOVERRIDES := $(filter-out O=%,$(MAKEOVERRIDES))

.PHONY: check-kernel module modules_install
