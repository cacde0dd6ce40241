# SPDX-License-Identifier: MIT
#
# GROWTH holds the harness's options: make benchmark-growth GROWTH='--on threads --only report'

CROWD := $(O)/selftests/benchmark/crowd

$(CROWD): %: %.o $(addprefix $(O)/selftests/unit/support/,encoder.o perf_data.o story.o) $(O)/core.a
	@echo "  LD      $@"
	@$(call link-program,$(LIBS))

benchmark-growth: all $(CROWD)
	@python3 -B selftests/benchmark/growth.py --build $(O) $(GROWTH)

-include $(CROWD).d
.PHONY: benchmark-growth
