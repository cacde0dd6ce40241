#!/bin/bash
# SPDX-License-Identifier: MIT
# A kernel that cannot run the module stops its build, with the remedy.
. selftests/release/lib.sh

# is_refused PATTERN VARIABLE=VALUE...: which take the place of the kernel's own.
is_refused() {
	local status=0

	make -s module O="$scratch/module" KDIR="$(scripts/provide headers-6.1)/build" \
		CROSS_COMPILE="$cross" "${@:2}" 2>"$scratch/stderr" || status=$?
	cat "$scratch/stderr"
	equal "$status" 2
	grep -q "$1" "$scratch/stderr"
	[ ! -e "$scratch/module/kmod/main.o" ]
}

# Its stable releases take interfaces from mainline, and no other test of the default set builds it.
compiles_for_debian_13() {
	make -s O="$scratch/6.12" KDIR="$(scripts/provide headers-6.12)/build" CROSS_COMPILE="$cross" \
		module
}

check "Linux 6.12 is not refused" compiles_for_debian_13
check "Linux 5.15" is_refused 'needs Linux 6.1 or later, and this is 5.15: use' VERSION=5 PATCHLEVEL=15
check "Linux 6.0" is_refused 'needs Linux 6.1 or later' PATCHLEVEL=0
for option in TRACEPOINTS PERF_EVENTS NET; do
	check "no CONFIG_$option" is_refused "CONFIG_$option: merge kmod/tracetool.config" "CONFIG_$option="
done
finish
