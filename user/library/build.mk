# SPDX-License-Identifier: MIT
#
# libtracetool. It shares its objects with the tool, and shows only the names in its map.

LIBRARY_ABI := 1
LIBRARY_MAP := user/library/libtracetool.map
# What a program that links the archive needs too. For counters alone, -lmnl is enough.
LIBRARY_LIBS := $(filter -lmnl -lzstd -lelf -lz -lm -liberty,$(LIBS)) -pthread

# Nothing inner can be interposed, so the code is as fast as a program's.
SOURCE_FLAGS += -fPIC -fno-semantic-interposition
# Clang leaves a sanitizer's functions for the program to supply.
LIBRARY_CHECK := $(if $(findstring -fsanitize,$(CFLAGS)),,-Wl,-z,defs)

PMC_OBJECTS := $(filter-out %/admission.o %/counting.o,$(filter $(O)/user/counters/%,$(CORE_OBJECTS)))
TRACE_OBJECTS := $(filter $(O)/user/library/%,$(CORE_OBJECTS))

library: $(O)/libtracetool.a $(O)/libtracetool.so

# Each header's code is one sealed object with all that it calls, so a program that uses one header
# links nothing of the other.
$(O)/libtracetool-pmc.o: $(PMC_OBJECTS)
$(O)/libtracetool-trace.o: $(TRACE_OBJECTS)
$(O)/libtracetool-%.o: $(O)/core.a
	@$(call seal,tracetool_$*_*,$(NEW),$(filter %.o,$^) $(O)/core.a) && $(KEEP)

$(O)/libtracetool.a: $(O)/libtracetool-pmc.o $(O)/libtracetool-trace.o
	@echo "  AR      $@"
	@rm -f $(NEW)
	@$(AR) rcs $(NEW) $^ && $(KEEP)

$(O)/libtracetool.so.$(LIBRARY_ABI): $(PMC_OBJECTS) $(TRACE_OBJECTS) $(O)/core.a $(LIBRARY_MAP)
	@echo "  LD      $@"
	@$(call seal,tracetool_*,$@.sealed,$(filter %.o %.a,$^))
	@$(filter-out -static,$(LINK)) -shared -Wl,-soname,$(@F) $(LIBRARY_CHECK) \
		-Wl,--version-script=$(LIBRARY_MAP) -o $(NEW) $@.sealed $(LIBRARY_LIBS)
	@rm $@.sealed && $(KEEP)

$(O)/libtracetool.so: $(O)/libtracetool.so.$(LIBRARY_ABI)
	@ln -sf $(<F) $@

.PHONY: library
