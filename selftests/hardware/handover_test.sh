#!/bin/bash
# SPDX-License-Identifier: MIT
# Where Linux's drivers hold the devices, doing what doctor says hands them to the module.
. selftests/hardware/lib.sh

# remedy FILE: the words that doctor puts in backquotes.
remedy() {
	jq -r '.checks[] | select(.name == "drivers").remedy' "$results/$1" | tee /dev/stderr |
		grep 'loses no trace' | cut -d '`' -f 2
}

# Linux applies initcall_blacklist to a module as it does to a driver that is built in.
keeps_drivers_away() {
	local argument

	argument=$(remedy built-in.json)
	[[ $argument = initcall_blacklist=* ]]
	boot 'handover.sh blacklisted' --kernel "$1" --trace "$2" --append "$argument"
	exact handed 2
}

# hand_over KERNEL BOARD
hand_over() {
	has_linux_drivers "$1" "$1, $2" || return
	check "$1, $2: doctor's rmmod runs" boot 'handover.sh loaded' --mainline --kernel "$1" --trace "$2"
	check "$1, $2: the module then captures exactly" exact handed 2
	check "$1, $2: so it does after doctor's advice for built-in drivers" keeps_drivers_away "$@"
}

check "the programs build" build_hardware_programs
for kernel in ${KERNELS:-7.3}; do
	hand_over "$kernel" etm
	[ -z "${KERNELS:-}" ] || hand_over "$kernel" ete
done
finish
