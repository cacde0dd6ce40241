#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The module's kselftests on the debug kernel, which is slow enough to be a job of its own.
if [[ ${KERNELS:-debug} != *debug* ]]; then
	printf '1..1\nok 1 the debug kernel # SKIP KERNELS does not name it\n'
	exit
fi
exec selftests/kmod/kmod_test.sh debug
