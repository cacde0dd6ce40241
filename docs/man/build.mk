# SPDX-License-Identifier: MIT
#
# The man pages: section 1 from the texts of --help, and section 3 from the headers and templates.

HELP_TEXTS := $(wildcard user/cli/help/*.txt)
MAN_COMMANDS := $(basename $(notdir $(shell grep -l '^usage: tracetool [a-z]' $(HELP_TEXTS))))
MAN_PAGES := $(O)/man/tracetool.1 $(MAN_COMMANDS:%=$(O)/man/tracetool-%.1) \
	$(patsubst docs/man/%.in,$(O)/man/%,$(wildcard docs/man/*.3.in))
MAN_SCRIPTS := $(wildcard docs/man/*.awk)

# The assembler embeds these, so the compiler does not list them.
$(O)/user/cli/help.o: $(HELP_TEXTS)

man: $(MAN_PAGES)

$(O)/man/%.1: $(HELP_TEXTS) $(MAN_SCRIPTS)
	@mkdir -p $(@D)
	@awk -f docs/man/roff.awk -f docs/man/command.awk -v name=$(*:tracetool-%=%) \
		-v help=user/cli/help >$(NEW) && $(KEEP)

$(O)/man/tracetool_%.3: include/tracetool/%.h docs/man/tracetool_%.3.in $(MAN_SCRIPTS)
	@mkdir -p $(@D)
	@awk -f docs/man/roff.awk -f docs/man/library.awk -v name=tracetool_$* \
		$(filter-out %.awk,$^) >$(NEW) && $(KEEP)

.PHONY: man
