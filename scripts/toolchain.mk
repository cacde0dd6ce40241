# SPDX-License-Identifier: MIT
#
# The compiler and its options, for every Makefile in the project. docs/install.md has the variables.

TOP := $(dir $(lastword $(MAKEFILE_LIST)))..
KDIR ?= /lib/modules/$(shell uname -r)/build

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
# The end of a command that compiles, and lists the headers that it read.
TO_OBJECT = -MMD -MP -MT $@ -MF $(@:.o=.d).new -c -o $(NEW) $< && \
	mv -f $(@:.o=.d).new $(@:.o=.d) && $(KEEP)

# $(call seal,PATTERN,OUTPUT,INPUTS) joins the INPUTS into one object, whose names are local unless
# they match PATTERN. A library that is linked afterwards can then neither clash with one of our
# names nor call our function in place of its own. The compiler's own symbols, which begin with an
# underscore or hold a dot, may be shared with a library, and so are left alone.
seal = $(CC) -r -nostdlib -o $2 $3 && $(OBJCOPY) --wildcard -G '$1' -G '_*' -G '*.*' $2

# $(call link-program,FLAGS[,SEAL_FLAGS[,ENTRY]]) links the target from the objects and archives
# among its prerequisites. FLAGS follow them, and name the libraries.
link-program = $(call seal,$(or $3,main),$@.sealed,$2 $(filter %.o,$^) $(filter %.a,$^)) && \
	$(LINK) -o $(NEW) $@.sealed $1 && rm $@.sealed && $(KEEP)

quote = '$(subst ','\'',$1)'

# $(call record,TEXT) writes TEXT to the target only if it differs, so that dependents rebuild.
record = mkdir -p $(@D) && text=$(call quote,$1) && \
	{ printf '%s\n' "$$text" | cmp -s - $@ || printf '%s\n' "$$text" >$@; }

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
TRIPLE := $(shell $(CC) -dumpmachine 2>/dev/null)
# For recipes only: on a fresh machine, `make demo` and its like go on to install the compiler.
need-compiler = $(if $(TRIPLE),, \
	$(error The compiler $(CC) does not run: install it, or correct CC or CROSS_COMPILE))
CPU := $(firstword $(subst -, ,$(or $(TRIPLE),$(notdir $(CROSS_COMPILE)))))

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

# For the targets that give a cross build Debian's libraries when it has no SYSROOT.
GUEST_aarch64 := arm64
GUEST_powerpc64le := ppc64le
GUEST_x86_64 := x86_64
GUEST = $(or $(GUEST_$(CPU)),$(error There is no sysroot for $(CPU): give SYSROOT))
FIND_SYSROOT = $(if $(SYSROOT),$(abspath $(SYSROOT)),$(if $(CROSS_COMPILE),$$( \
	$(TOP)/scripts/provide --arch $(GUEST) sysroot)))

IS_STATIC := $(filter 1,$(STATIC))
# A newer compiler's new warning must not stop a user's build. `make lint` and `make test` set this.
FATAL_WARNINGS := $(if $(filter 1,$(WERROR)),-Werror)

.PHONY: FORCE
