# SPDX-License-Identifier: MIT

FUZZ_SECONDS ?= 600
FUZZ_TARGETS ?= trace capture perf spe files
FUZZ_CFLAGS := -O1 -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link \
	-fno-sanitize-recover=all -fno-sanitize-coverage=stack-depth

FUZZ_OBJECTS := $(patsubst %.c,$(O)/%.o,$(wildcard selftests/fuzz/*.c))
FUZZERS := $(FUZZ_TARGETS:%=$(O)/fuzz-%)
FUZZ_SHARED := $(addprefix $(O)/selftests/,fuzz/parts.o fuzz/trace_case.o unit/support/story.o \
	unit/support/perf_data.o)
# sandbox.c stands in for these.
FUZZ_WRAPPED := open64 fopen64 stat64 access opendir mmap64 munmap huge_alloc huge_free \
	arena_alloc

$(FUZZERS): $(O)/fuzz-%: $(addprefix $(O)/selftests/fuzz/,%.o sandbox.o views.o) $(FUZZ_SHARED) \
		$(O)/core.a
	@echo "  LD      $@"
	@$(call link-program,-fsanitize=fuzzer $(LIBS),$(FUZZ_WRAPPED:%=-Xlinker --wrap=%),LLVMFuzzer*)

$(O)/seeds: $(O)/selftests/fuzz/seeds.o $(FUZZ_SHARED) $(O)/core.a
	@echo "  LD      $@"
	@$(call link-program,$(LIBS))

fuzz-programs: $(FUZZERS) $(O)/seeds

fuzzers:
	@$(MAKE) O=$(O)/fuzz CC=clang CFLAGS='$(FUZZ_CFLAGS)' fuzz-programs

fuzz:
	@scripts/setup build board test
	@$(MAKE) fuzzers
	@selftests/fuzz/seed $(O)/fuzz $(O)/fuzz/corpus
	@for target in $(FUZZ_TARGETS); do \
		selftests/fuzz/run $(O)/fuzz $(O)/fuzz/corpus $$target \
			-max_total_time=$(FUZZ_SECONDS) || exit; \
	done

-include $(FUZZ_OBJECTS:.o=.d)
.PHONY: fuzz-programs fuzzers fuzz
