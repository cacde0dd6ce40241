#!/bin/bash
# SPDX-License-Identifier: MIT
# bench on AArch64 and ppc64le, where the board's exact mode counts instructions.
. selftests/lib/tap.sh

status=0

# run ARCHITECTURE OPTION...
run() {
	echo "# $1"
	scripts/board --exact "${@:2}" --put selftests/snippet/run_cases \
		--put "selftests/snippet/cases/$1" -- "./run_cases tracetool $1" || status=1
}

# This board's CPU has SVE.
run aarch64 --trace ete
! in_full_matrix ppc64le || run ppc64le --arch ppc64le
tap_plan
exit $status
