#!/bin/bash
# SPDX-License-Identifier: MIT
# What is captured on four CPUs decodes, from the file alone, to exactly what ran.
. selftests/capture/lib.sh

# As in workload.c, twin.c and guest/exact.sh.
THREADS=6 STEPS=999 PLUGIN_CALLS=777 CLOCK_CALLS=100 TWIN_CALLS=1000 RING_MIB=1
board_log=$(scripts/provide board-log)/board-log

# threads_counted CASE ROUNDS
threads_counted() {
	whole "$1"
	equal "$(calls "$1" worker)" "$THREADS"
	equal "$(calls "$1" round_of_steps)" $((THREADS * $2))
	equal "$(calls "$1" rare)" $((THREADS * $2 * STEPS / 3))
	equal "$(calls "$1" common)" $((THREADS * $2 * STEPS * 2 / 3))
}

ring_lapped_by_four_cpus() {
	local mib

	mib=$(sed -En 's/.*: ([0-9]+)\.[0-9] MiB of trace.*/\1/p' "$results/threads.err")
	echo "$mib MiB of trace"
	[ "$mib" -ge $((4 * RING_MIB)) ]
	equal "$("$TRACETOOL" decode --format ranges "$results/threads.ttr" |
		cut -d ' ' -f 1 | uniq | sort -u | wc -l)" 4
}

options_reach_the_hardware() {
	threads_counted options 10
	"$TRACETOOL" decode --format packets "$results/options.ttr" >"$scratch/packets"
	grep -qi timestamp "$scratch/packets"
	grep -qi cycle "$scratch/packets"
}

# called CASE FUNCTION COUNT
called() {
	whole "$1"
	equal "$(calls "$1" "$2")" "$3"
}

# Level N of the tree has 2^N runs, and the twins take turns.
twins_told_apart() {
	called twins work_a $(((1 + 4 + 16) * TWIN_CALLS))
	called twins work_b $(((2 + 8) * TWIN_CALLS))
}

addresses_match_the_log() {
	local name

	while read -r name; do
		"$TRACETOOL" decode --strict --format ranges "$results/$name.ttr"
	done <"$results/order" | "$board_log" compare "$results.log"
}

# Only a launched thread may have run untraced, and only before its exec.
no_thread_ran_untraced() {
	"$board_log" threads "$results.log" >"$scratch/threads"
	equal "$(awk '$4 || $5' "$scratch/threads")" ''
	equal "$(awk '$3' "$scratch/threads" | wc -l)" "$(wc -l <"$results/order")"
}

check "the programs build" build_programs
for kernel in "${KERNELS[@]}"; do
	results=$scratch/$kernel
	check "$kernel: the board runs the cases" \
		boot exact.sh --kernel "$kernel" --cpus 4 --log "$results.log"
	check "$kernel: every address is one that the model logged" addresses_match_the_log
	check "$kernel: no traced thread ran untraced" no_thread_ran_untraced
	check "$kernel: threads have the call counts of their source" threads_counted threads 200
	check "$kernel: their trace is from four CPUs and laps the ring" ring_lapped_by_four_cpus
	check "$kernel: timestamps, cycle counts and the return stack" options_reach_the_hardware
	check "$kernel: fork, vfork and exec at the same addresses" twins_told_apart
	check "$kernel: dlopen" called plugin work_a $PLUGIN_CALLS
	check "$kernel: the vDSO" called clock __kernel_clock_gettime $CLOCK_CALLS
	check "$kernel: a replaced program and a deleted library" called vanish work_a $PLUGIN_CALLS
	check "$kernel: the command's status is returned" whole status 42
	rm -rf "$results" "$results.log"
done
finish
