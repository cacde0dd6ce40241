#!/bin/bash
# SPDX-License-Identifier: MIT
# The counters on the Arm board. Only its exact mode counts instructions, and that has one CPU, so
# threads migrate in a second boot, which counts page faults.
. selftests/counters/checks.sh

every_spelling_agrees() {
	holds names '[.events[].count] | length == 4 and (unique | length) == 1 and .[0] > 2000000'
}

lists_what_it_has() {
	holds list '([.events[] | select(.pmu == "hardware") | .name] |
			index("instructions") and (index("branch-misses") | not)) and
		any(.events[]; .name == "armv8_pmuv3/inst_retired/" and .config == "0x8") and
		any(.pmus[]; .name == "arm_ac57")'
}

refuses_what_it_lacks() {
	said lacks 1 'branch-misses: this processor lacks it'
	said lacks-own 1 'L1D_CACHE_REFILL: this processor lacks it'
}

a_crowd_is_marked() {
	said crowd-refused 1 'too many counters: .* of these 12 at once'
	said crowd 0 'too many counters: .* estimates'
	per_mille=100 holds crowd 'all(.events[]; .state == "multiplexed" and .estimated and
		.raw_count < .count and (.count | near(200000000)))'
	said crowd-brief 0 '<not counted> +instructions:u +\(never scheduled'
	[ "$(grep -Ec '^ +0 ' "$results/crowd-brief.err")" = 0 ]
}

samples_stand_beside_trace() {
	said traced 0 'no loss seen while recording'
	"$TRACETOOL" annotate --json "$results/traced.ttr" spin_major | jq -e '
		[.functions[0].instructions[] | select(.samples > 0)] |
		all(.count == 3000) and ([.[].samples] | add - 30 | fabs) <= 1'
}

foreign_samples_are_read() {
	mkdir -p "$scratch/root/data"
	cp -r "$programs" "$scratch/root/data"
	sampled "$results/foreign.data" spin 300 100 --symfs "$scratch/root"
}

build arm64
for kernel in ${KERNELS:-6.1}; do
	label="exact, $kernel"
	boot "$label" '' 'counting following sampling hardware' 'instructions arm' \
		--exact --kernel "$kernel"
	check_instructions "$label"
	check "$label: every spelling of an event gives one count" every_spelling_agrees
	check "$label: list has what the processor does" lists_what_it_has
	check "$label: an event that it lacks is refused" refuses_what_it_lacks
	check "$label: too many counters are marked or refused" a_crowd_is_marked
	check "$label: samples split as the instructions do" sampled "$results/split.ttr" spin 300 100
	check "$label: samples stand on the lines of the trace" samples_stand_beside_trace
	check "$label: its perf.data is read on the host" foreign_samples_are_read

	boot "3 CPUs, $kernel" '' 'abi counting following sampling' common --cpus 3 --kernel "$kernel"
	check_common "3 CPUs, $kernel"
done
finish
