# SPDX-License-Identifier: MIT
#
# libtracetool. It shares its objects with the tool, and shows only the names in user/libtracetool.map.

LIBRARY_ABI := 1
LIBRARY_OBJECTS := $(patsubst %.c,$(O)/%.o,$(wildcard user/counters/*.c user/module/*.c) \
	$(addprefix user/base/,arena.c error.c memory.c perf_sample.c procfs.c suggest.c table.c text.c))
LIBRARY_LIBS := -lmnl

$(LIBRARY_OBJECTS): private SOURCE_FLAGS += -fPIC -fno-semantic-interposition

library: $(O)/libtracetool.a $(O)/libtracetool.so

# One object, so that its inner names can be made local and clash with none of a program's.
$(O)/libtracetool.a: $(LIBRARY_OBJECTS)
	@echo "  AR      $@"
	@$(CC) -r -nostdlib -o $(@:.a=.o) $^
	@$(CROSS_COMPILE)objcopy --wildcard --keep-global-symbol='tracetool_*' $(@:.a=.o)
	@rm -f $@
	@$(AR) rcs $@ $(@:.a=.o)

$(O)/libtracetool.so.$(LIBRARY_ABI): $(LIBRARY_OBJECTS) user/libtracetool.map
	@echo "  LD      $@"
	@$(filter-out -static,$(LINK)) -shared -Wl,-soname,$(@F) \
		-Wl,--version-script=user/libtracetool.map -o $@ $(LIBRARY_OBJECTS) $(LIBRARY_LIBS)

$(O)/libtracetool.so: $(O)/libtracetool.so.$(LIBRARY_ABI)
	@ln -sf $(<F) $@

.PHONY: library
