#!/bin/bash
# SPDX-License-Identifier: MIT
# Static keys, kprobes, modules and BPF programs decode against the code that ran.
. selftests/capture/lib.sh

build_changer() {
	cp selftests/capture/guest/cases.sh selftests/generated/kernel_guest.sh "$data"
	build_program changer -O1 -g selftests/capture/changer.c
}

nothing_is_wrong() {
	ended changes 0 wrote
	# The part of a block that leads up to a gap is marked, and not counted.
	"$TRACETOOL" decode --format ranges "$results/changes.ttr" | grep -v '?$' |
		"$board_log" compare --part changes --gaps any "$results.log"
	omits 'code-mismatch|no-image|sideband-lost' gap_reasons changes
}

# ran IMAGE PATTERN
ran() {
	query changes ".functions[] | select(.image == \"$1\").name" | grep -E "$2"
}

check "the programs build" build_changer
for kernel in ${KERNELS:-6.1}; do
	has_linux_drivers "$kernel" "$kernel" || continue
	check "$kernel: the board runs the case" boot_logged kernel_guest.sh --kernel "$kernel"
	check "$kernel: it has no instruction that did not run, and all its code" nothing_is_wrong
	check "$kernel: a static key leads to its code" ran '[kernel.kallsyms]' '^__update_stats_'
	check "$kernel: a new module has its names" ran '[configfs]' '^configfs_fill_super$'
	check "$kernel: so have the tool's own BPF programs" ran '[bpf]' '_on_mremap$'
done
finish
