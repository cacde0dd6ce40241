# SPDX-License-Identifier: MIT
#
# The compiler and its options, for every Makefile in the project. docs/install.md has the variables.

MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif
.DELETE_ON_ERROR:
.SECONDARY:

# A recipe writes $(NEW) and ends with $(KEEP). Make cleans up after Ctrl-C, but after SIGKILL it
# would take half a file for a finished one.
NEW = $@.new
KEEP = mv -f $(NEW) $@

quote = '$(subst ','\'',$1)'

# $(call refuse-spaces,VARIABLE...)
refuse-spaces = $(foreach name,$1,$(if $(word 2,$($(name))), \
	$(error make cannot work with the space in $(name), "$($(name))": choose another path)))
$(call refuse-spaces,O KDIR SYSROOT CROSS_COMPILE)
ifeq ($(strip $(O)),)
$(error O is empty: it names the directory to build in)
endif

ifneq ($(CROSS_COMPILE),)
CC := $(CROSS_COMPILE)gcc
AR := $(CROSS_COMPILE)ar
endif
OBJCOPY ?= $(CROSS_COMPILE)objcopy
TRIPLE := $(shell $(CC) -dumpmachine)
ifeq ($(TRIPLE),)
$(error The compiler $(CC) does not run: install it, or correct CC or CROSS_COMPILE)
endif
CPU := $(firstword $(subst -, ,$(TRIPLE)))

ifneq ($(SYSROOT),)
$(if $(wildcard $(SYSROOT)/usr/include),,$(error SYSROOT is $(SYSROOT), which has no usr/include))
SYSROOT_FLAGS := --sysroot=$(SYSROOT)
# Only Debian's compilers know Debian's directories, and those look outside the sysroot first.
MULTIARCH := $(notdir $(wildcard $(SYSROOT)/usr/lib/$(CPU)-linux-gnu))
ifneq ($(MULTIARCH),)
LINK_FLAGS += -L$(SYSROOT)/usr/lib/$(MULTIARCH) \
	-Wl,-rpath-link=$(SYSROOT)/usr/lib/$(MULTIARCH):$(SYSROOT)/lib/$(MULTIARCH)
ifneq ($(MULTIARCH),$(shell $(CC) -print-multiarch))
SYSROOT_FLAGS += -B$(SYSROOT)/usr/lib/$(MULTIARCH) -idirafter $(SYSROOT)/usr/include/$(MULTIARCH)
endif
endif
endif

WERROR ?= 1
FATAL_WARNINGS := $(if $(filter 0,$(WERROR)),,-Werror)
