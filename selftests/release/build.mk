# SPDX-License-Identifier: MIT

test-packages:
	@scripts/setup build board test test-packages
	@$(MAKE) all
	@TRACETOOL=$(abspath $(O)/tracetool) TEST_TIMEOUT=10800 TEST_JOBS=1 selftests/run \
		selftests/release/bundle selftests/release/packages

test-series:
	@scripts/setup build board
	@TEST_TIMEOUT=7200 selftests/run selftests/release/series

.PHONY: test-packages test-series
