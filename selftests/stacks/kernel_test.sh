#!/bin/bash
# SPDX-License-Identifier: MIT
# Calls stay whole across swaps, sleeps and filters, and an idle CPU's interrupts are traced.
. selftests/capture/lib.sh

# As in waiter.c and kernel_guest.sh.
CALLS=10 NAP_NS=5000000 READS=1000

build_waiter() {
	cp selftests/capture/guest/cases.sh selftests/stacks/kernel_guest.sh "$data"
	build_program waiter -O2 -g selftests/stacks/waiter.c
}

# holds CASE FUNCTION CONDITION
holds() {
	query "$1" ".functions[] | select(.name == \"$2\") | del(.callers, .callees)" |
		tee /dev/stderr | jq -es "length == 1 and (.[0] | $3)"
}

# slept CASE FUNCTION: each call is whole, and includes its nap.
slept() {
	equal "$(query "$1" .duration_unit)" ns
	holds "$1" "$2" ".duration.calls == $CALLS and .duration.min >= 0.9 * $NAP_NS"
}

reads_are_whole() {
	holds "$1" ksys_read ".calls >= $READS and .duration.calls >= 0.99 * .calls"
}

only_swaps() {
	ended "$1" 0 wrote
	equal "$(gap_reasons "$1")" swap
	logged "$1"
}

naps_are_whole() {
	[ "$(query "$1" '.gaps[0].count')" -ge "$CALLS" ]
	slept "$1" nap
	holds "$1" probe_mapping '.duration.calls == .calls'
	# A thread that wakes while a shared sink is being swapped loses its kernel calls.
	holds "$1" __arm64_sys_nanosleep ".duration | .calls >= $CALLS / 2 and .min >= 0.9 * $NAP_NS"
	# The slowest call may have been preempted for all of its nap, so this looks at any.
	query "$1" '.functions[] | select(.name == "do_nanosleep").callees[].name' | grep -x schedule
}

# The kernel counts from before the capture until after it.
interrupts_are_listed() {
	local cpu counted

	"$TRACETOOL" report --by cpu --json "$results/system.ttr" >"$scratch/cpus"
	for cpu in 0 1; do
		counted=$(awk -v column=$((cpu + 1)) '{ sum = $column - sum } END { print sum }' \
			"$results/ticks")
		jq -e "[.interrupts[] | select(.cpu == $cpu and (.name | test(\"^arch_timer_handler\")))] |
			debug | length == 1 and (.[0] | .kind == \"irq\" and .count >= $CALLS and
			.count <= $counted and .max > 0 and .max <= .total)" "$scratch/cpus"
	done
	"$TRACETOOL" report --by cpu "$results/system.ttr" >"$scratch/text"
	grep -E '^ +1 +irq +[0-9]+ +[0-9]+ +[0-9+]+ +[0-9.]+ +arch_timer_handler' "$scratch/text"
	omits 'gic_|traceiter' cat "$scratch/text"
}

idle_is_traced() {
	"$TRACETOOL" report --json --by cpu --tid 0 -C 1 "$results/system.ttr" |
		jq -e 'any(.interrupts[]; .kind == "irq") and any(.functions[]; .name == "do_idle")'
}

filtered_calls_are_timed() {
	exact filter
	slept filter serve
	holds filter handle ".duration.calls == $CALLS and .duration.min > 0"
	equal "$(query filter '.functions[] | select(.name == "handle").callers[].name')" serve
}

tail_call_is_explained() {
	holds filter pass_on '.duration == null and .untimed == ["left-filter"]'
	"$TRACETOOL" report --function pass_on "$results/filter.ttr" | grep 'tail call out of the filter'
	"$TRACETOOL" report --durations "$results/filter.ttr" | grep '^pass_on has no duration: .*tail'
}

check_system() {
	check "$1: the trace of the whole system is as logged" only_swaps system
	check "$1: dd's reads have durations" reads_are_whole system
	check "$1: so have calls that sleep, or end a segment" naps_are_whole system
	check "$1: each CPU's interrupts are listed" interrupts_are_listed
	check "$1: with those that strike the idle task" idle_is_traced
}

check_command() {
	check "$1: the trace of one command is as logged" only_swaps command
	check "$1: its calls are whole although its trace stops as it sleeps" naps_are_whole command
	check "$1: its reads have durations" reads_are_whole command
	check "$1: without timestamps too" reads_are_whole untimed
	check "$1: and with a filter" reads_are_whole one
}

# board KERNEL HARDWARE SCOPE...
board() {
	local name="$1, $2" scope

	check "$name: the board runs the cases" \
		boot_logged "kernel_guest.sh ${*:3}" --kernel "$1" --trace "$2" --timeout 2400
	check "$name: filtered functions have durations" filtered_calls_are_timed
	check "$name: or the reason why not" tail_call_is_explained
	for scope in "${@:3}"; do
		case $scope in
		system) check_system "$name" ;;
		command) check_command "$name" ;;
		esac
	done
}

check "the program builds" build_waiter
if in_full_matrix 'each kernel and sink, and one command'; then
	for kernel in $KERNELS; do
		scopes=(system command)
		if [ "$kernel" = debug ]; then
			skip 'debug: the whole system' 'its log grows to many GiB'
			scopes=(command)
		fi
		board "$kernel" etm "${scopes[@]}"
		board "$kernel" ete "${scopes[@]}"
	done
else
	board 6.1 ete system
fi
finish
