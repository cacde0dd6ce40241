# SPDX-License-Identifier: MIT

test-packages:
	@scripts/setup build board test test-packages
	@$(MAKE) all
	@TRACETOOL=$(abspath $(O)/tracetool) TEST_TIMEOUT=10800 TEST_JOBS=1 selftests/run \
		selftests/release/bundle selftests/release/packages

.PHONY: test-packages
