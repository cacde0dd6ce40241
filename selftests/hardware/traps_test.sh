#!/bin/bash
# SPDX-License-Identifier: MIT
# What real machines do to a driver that assumes too much. The phone in boards_test.sh adds its
# device tree's traps, and faults_test.sh an ETE whose TRBE has failed.
. selftests/hardware/lib.sh

# The default sink is eight blocks of 4 MiB, the last column of /proc/buddyinfo.
is_fragmented() {
	cat "$results/buddyinfo"
	[ "$(awk '{ blocks += $NF } END { print blocks }' "$results/buddyinfo")" -lt 8 ]
}

# guests KERNEL BOARD BOARD_OPTION...
guests() {
	local name="$1, ${*:2}"

	check "$name: a program runs a KVM guest" boot 'traps.sh guest' --kernel "$1" --el2 --trace "${@:2}"
	check "$name: the guest is not in the program's trace" exact guest
	check "$name: in kernel trace it is a gap" reports guest-kernel guest
}

check "the programs build" build_hardware_programs
for kernel in ${KERNELS:-7.3}; do
	check "$kernel: a board whose clusters lose power runs the cases" \
		boot 'traps.sh clusters' --kernel "$kernel" --trace phone --idle
	check "$kernel: a cluster that comes and goes is exact" struck exact hotplug 2
	check "$kernel: so is one that was asleep" struck exact asleep 2
	if [ "$kernel" = debug ]; then
		skip "$kernel: fragmented memory, and guests" "this kernel has no compaction and no KVM"
		continue
	fi
	check "$kernel: a board with little memory runs a capture" boot 'traps.sh fragments' \
		--kernel "$kernel" --memory 512M --append 'cma=0 transparent_hugepage=never'
	check "$kernel: too few large blocks were free" is_fragmented
	check "$kernel: the capture is exact" exact fragments 2
	guests "$kernel" etm
	if in_full_matrix "$kernel: guests beside a TRBE"; then
		guests "$kernel" ete
		guests "$kernel" ete --append kvm-arm.mode=nvhe
	fi
done
finish
