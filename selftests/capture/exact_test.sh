#!/bin/bash
# SPDX-License-Identifier: MIT
# What is captured on four CPUs decodes, from the file alone, to exactly what ran.
. selftests/capture/lib.sh

# As in guest/exact.sh.
ROUNDS=50 RING_KIB=256 LOSSLESS_ROUNDS=200 FLOOD=150
TRCCONFIGR_RS=0x1000

# threads_counted CASE ROUNDS
threads_counted() {
	called "$1" worker "$THREADS"
	rounds_counted "$1" $((THREADS * $2))
}

# It has a fifth of the trace of the case "threads", which is at least four times the ring.
compressed_is_exact_and_smaller() {
	local extra

	threads_counted compressed 10
	extra=$(($(stat -c %s "$results/compressed.ttr") - $(stat -c %s "$results/options.ttr")))
	[ "$extra" -lt $((RING_KIB * 1024 / 4)) ]
}

ring_lapped_by_four_cpus() {
	local mib

	mib=$(sed -En 's/.*: ([0-9]+)\.[0-9] MiB of trace.*/\1/p' "$results/threads.err")
	echo "$mib MiB of trace"
	[ $((mib * 1024)) -ge $((4 * RING_KIB)) ]
	equal "$("$TRACETOOL" decode --format ranges "$results/threads.ttr" |
		cut -d ' ' -f 1 | uniq | sort -u | wc -l)" 4
}

options_reach_the_hardware() {
	threads_counted options 2
	"$TRACETOOL" decode --format packets "$results/options.ttr" >"$scratch/packets"
	grep -qi timestamp "$scratch/packets"
	grep -qi cycle "$scratch/packets"
	"$TRACETOOL" export --format snapshot -o "$scratch/snapshot" "$results/options.ttr"
	(($(sed -n 's/^TRCCONFIGR[^=]*=//p' "$scratch"/snapshot/*.ini | head -n 1) & TRCCONFIGR_RS))
}

# The second plugin ran where the first had been. The programs before and after are whole.
lost_mappings_confuse_nothing() {
	ended flood 0 wrote
	gap_reasons flood | grep -w sideband-lost
	logged flood --gaps any
	[ "$(calls flood work_a)" -ge "$TWIN_CALLS" ]
	equal "$(calls flood work_b)" "$TWIN_CALLS"
}

mappings_wait_for_the_reader() {
	called lossless-flood work_a $((TWIN_CALLS + FLOOD * PLUGIN_CALLS))
	equal "$(calls lossless-flood work_b)" $((TWIN_CALLS + PLUGIN_CALLS))
}

# twins_told_apart CASE: level N of the tree has 2^N runs, and the twins take turns.
twins_told_apart() {
	called "$1" work_a $(((1 + 4) * TWIN_CALLS))
	equal "$(calls "$1" work_b)" $((2 * TWIN_CALLS))
}

plugins_told_apart() {
	called replaced work_a $((2 * PLUGIN_CALLS))
	equal "$(calls replaced work_b)" "$PLUGIN_CALLS"
	equal "$(uniq -c "$results/replaced.out" | awk '{ print $1 }')" 3
}

held_without_loss() {
	twins_told_apart lossless
	rounds_counted lossless $((THREADS * LOSSLESS_ROUNDS))
}

# Only the launched thread may have run untraced, and only before its exec.
no_thread_ran_untraced() {
	local name

	for name in threads options twins lossless; do
		"$board_log" threads --part "$name" "$results.log" >"$scratch/threads"
		[ -s "$scratch/threads" ]
		equal "$(awk '$4 || $5' "$scratch/threads")" ''
		[ "$(awk '$3' "$scratch/threads" | wc -l)" -le 1 ]
	done
}

check "the programs build" build_capture_programs
for kernel in ${KERNELS:-6.1}; do
	check "$kernel: the board runs the cases" boot_logged exact.sh --kernel "$kernel" --cpus 4
	check "$kernel: threads have the logged addresses, and the call counts of their source" \
		threads_counted threads $ROUNDS
	check "$kernel: their trace is from four CPUs and laps the ring" ring_lapped_by_four_cpus
	check "$kernel: no traced thread ran untraced" no_thread_ran_untraced
	check "$kernel: timestamps, cycle counts and the return stack" options_reach_the_hardware
	check "$kernel: a compressed capture" compressed_is_exact_and_smaller
	check "$kernel: fork, vfork and exec at the same addresses" twins_told_apart twins
	check "$kernel: libraries that dlopen puts at one address in turn" plugins_told_apart
	check "$kernel: the vDSO" called clock __kernel_clock_gettime $CLOCK_CALLS
	check "$kernel: a replaced program and a deleted library" called vanish work_a $PLUGIN_CALLS
	check "$kernel: the command's status is returned" exact status 42
	check "$kernel: lost mappings are a gap, and no wrong instruction" lost_mappings_confuse_nothing
	check "$kernel: --lossless has room for them" mappings_wait_for_the_reader
	check "$kernel: --lossless loses nothing to a stalled reader" held_without_loss
done
finish
