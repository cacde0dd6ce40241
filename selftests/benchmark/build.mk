# SPDX-License-Identifier: MIT
#
# BENCHMARK holds the harness's options: make benchmark BENCHMARK='--only profile --rounds 5'

BENCHMARK_TOOLS := $(addprefix $(O)/selftests/benchmark/,opencsd_count lengthen)

$(BENCHMARK_TOOLS): %: %.o $(O)/core.a
	@echo "  LD      $@"
	@$(call link-program,$(LIBS) -lopencsd_c_api)

run-benchmark: all $(BENCHMARK_TOOLS)
	@python3 -B selftests/benchmark/benchmark.py --build $(O) $(BENCHMARK)

benchmark-snippets: all
	@python3 -B selftests/benchmark/snippets.py $(O)/tracetool

benchmark-spe: all
	@python3 -B selftests/benchmark/spe.py $(O)/tracetool

benchmark-capture:
	@selftests/benchmark/cost

include selftests/benchmark/growth.mk

-include $(BENCHMARK_TOOLS:=.d)
.PHONY: run-benchmark benchmark-spe benchmark-snippets benchmark-capture
