# SPDX-License-Identifier: MIT
#
# KSELFTEST is a kernel's tools/testing/selftests: KDIR's if it has one, or else Debian's, which is
# fetched only when a recipe first asks for it.

ifeq ($(KSELFTEST),)
KSELFTEST := $(patsubst %/run_kselftest.sh,%,$(firstword $(wildcard \
	$(addsuffix /tools/testing/selftests/run_kselftest.sh,$(KDIR) $(KDIR)/source))))
endif
ifeq ($(KSELFTEST),)
KSELFTEST = $(eval KSELFTEST := $$(or $$(shell $(TOP)/scripts/provide kselftest),$$(error \
	Give KSELFTEST, the tools/testing/selftests of any recent Linux)))$(KSELFTEST)
endif
