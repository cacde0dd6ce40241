#!/bin/bash
# SPDX-License-Identifier: MIT
#
# What scripts/board promises its callers.
. selftests/tap.sh

board() {
	scripts/board --bare --cpus 1 "$@"
}

passes_everything_through() {
	local status=0

	seq 100000 >"$scratch/a, b"
	board --put "$scratch/a, b" --out "$scratch/out" --package xz-utils -- '
		sleep 1000 &
		cat "a, b"; echo complaint >/dev/stderr; echo "<3>noise" >/dev/kmsg
		xz -0 <"a, b" >/out/packed; exit 42' >"$scratch/1" 2>"$scratch/2" || status=$?
	equal "$status" 42
	cmp "$scratch/a, b" "$scratch/1"
	equal "$(grep -Ev '^(provide|setup):|^  QEMU' "$scratch/2")" complaint
	xzcat "$scratch/out/packed" | cmp - "$scratch/a, b"
}

exact_mode_repeats() {
	local run

	for run in 1 2; do
		board --exact --mainline --log "$scratch/log$run" -- '
			mount --bind /dev/null /proc/kallsyms
			perf record -q -B -N --no-bpf-event --per-thread -e cs_etm/timestamp/ -o x true'
	done
	[ "$(stat -c %s "$scratch/log1")" -gt 10000 ]
	cmp "$scratch/log1" "$scratch/log2"
}

check "output, errors, files and status arrive" passes_everything_through
check "exact mode repeats" exact_mode_repeats
check "a model violation fails the run" refuses 125 'model violation: etr: RWP read' \
	board --mainline -- 'cd /sys/bus/coresight/devices
		echo 1 >tmc_etr0/enable_sink; echo 1 >etm0/enable_source; cat tmc_etr0/mgmt/rwp'
check "a kernel panic fails the run" refuses 125 'complained: .*Kernel panic' \
	board -- 'echo c >/proc/sysrq-trigger'
check "a time-out fails the run" refuses 125 'still running after 1 s' \
	board --timeout 1 -- 'sleep 1000'
check "a wrong value is refused" refuses 2 "takes 6.1, 6.12 or debug, not '5.4'" board --kernel 5.4 -- true
check "a missing file is refused" refuses 2 'no file' board --put "$scratch/absent" -- true
check "a missing command is refused" refuses 2 'no command' board
finish
