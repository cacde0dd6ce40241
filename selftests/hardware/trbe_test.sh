#!/bin/bash
# SPDX-License-Identifier: MIT
# Where a TRBE cannot work, capture says why.
. selftests/lib/tap.sh

# is_refused PATTERN BOARD_OPTION...
is_refused() {
	refuses 1 "$1" scripts/board --trace ete --cpus 1 --timeout 120 "${@:2}" -- \
		'insmod /tracetool.ko && tracetool capture --backend module -- true'
}

for kernel in ${KERNELS:-6.1}; do
	check "$kernel: under KPTI" is_refused 'kpti=off' --kernel "$kernel" --append kpti=on
	check "$kernel: on a Cortex-A510 r0p1" \
		is_refused 'erratum 1902691' --kernel "$kernel" --midr 0x410fd461
done
finish
