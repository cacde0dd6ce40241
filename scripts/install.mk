# SPDX-License-Identifier: MIT
#
# Installation, Debian packages, and the bundle to copy to a board.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/tracetool
PKGCONFIGDIR ?= $(LIBDIR)/pkgconfig
COMPLETIONDIR ?= $(DATADIR)/bash-completion/completions
DKMSDIR ?= /usr/src/tracetool-$(VERSION)

INSTALL_VARIABLES := O VERSION LIBRARY_ABI STATIC_LIBS MAN_PAGES DESTDIR PREFIX BINDIR LIBDIR \
	INCLUDEDIR MANDIR DOCDIR PKGCONFIGDIR COMPLETIONDIR DKMSDIR
STATIC_LIBS = $(call with-dependencies,$(LIBRARY_LIBS))

install: all
# Uninstalling reads the man pages to find the links to them.
uninstall: man
install uninstall dkms_install:
	@$(foreach name,$(INSTALL_VARIABLES),$(name)=$(call quote,$($(name)))) scripts/install $@

deb:
	@scripts/deb $(O)/deb $(VERSION) $(if $(CROSS_COMPILE),$(GUEST))

bundle: check-kernel
	@sysroot=$(FIND_SYSROOT) && \
		$(MAKE) O=$(O)/static STATIC=1 SYSROOT="$$sysroot" $(O)/static/tracetool module
	@rm -rf $(O)/bundle $(O)/bundle.new
	@mkdir $(O)/bundle.new
	@$(OBJCOPY) --strip-all $(O)/static/tracetool $(O)/bundle.new/tracetool
	@$(OBJCOPY) --strip-debug $(O)/static/tracetool.ko $(O)/bundle.new/tracetool.ko
	@mv $(O)/bundle.new $(O)/bundle
	@$(if $(BPF_TOOLS),,echo "The bundle has no function triggers: building them needs clang and bpftool.")
	@echo "Copy $(O)/bundle to the board. There: insmod tracetool.ko && ./tracetool doctor"

.PHONY: install uninstall dkms_install deb bundle
