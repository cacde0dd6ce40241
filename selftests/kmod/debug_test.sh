#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The module's kselftests on the debug kernel, which is slow enough to be a job of its own.
if [[ ${KERNELS:-debug} != *debug* ]]; then
	. selftests/lib/tap.sh
	skip 'the debug kernel' 'KERNELS does not name it'
	finish
fi
exec selftests/kmod/kmod_test.sh debug
