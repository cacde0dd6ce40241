#!/bin/bash
# SPDX-License-Identifier: MIT
# Code that changes or goes away, children, containers and holds give the right result or a gap.
. selftests/capture/lib.sh

# As in changer.c and guest/silence.sh. The board's timestamps count at 62.5 MHz.
CHANGER_CALLS=1000 HELD_ROUNDS=200 HELD_SECONDS=3 TICK_RATE=62500000
LINK_BASE=0x400000

build_more() {
	local address

	build_program changer -O1 -g selftests/capture/changer.c
	build_program twin_static -O1 -g -static selftests/capture/twin.c
	address=$(aarch64-linux-gnu-nm "$data/twin_static" | awk '$3 == "work_a" { print $1 }')
	printf '%#x\n' $((0x$address - LINK_BASE)) >"$data/work_a.offset"
}

# changed CASE: the file's code is not shown, and the rest of the program is.
changed() {
	ended "$1" 0 wrote
	gap_reasons "$1" | grep -Ew 'code-modified|code-replaced'
	equal "$(query "$1" '[.functions[] | select(.name == "old").instructions] | add // 0')" 0
	equal "$(calls "$1" bystander)" "$CHANGER_CALLS"
	logged "$1" --gaps any
}

# patched CASE: annotate shows the branch that ran.
patched() {
	called "$1" new "$CHANGER_CALLS"
	equal "$("$TRACETOOL" annotate --json "$results/$1.ttr" entry |
		jq -r '.functions[0].instructions[0].target_name')" new
}

# Without the module, it depends on whether the tool copies the page before the program exits.
patched_or_changed() {
	if [ "$(query "$1" '.gaps | length')" = 0 ]; then
		patched "$1"
	else
		changed "$1"
	fi
}

not_the_files() {
	exact "$1"
	equal "$(query "$1" '[.functions[] | select(.image == "[jit]").instructions] | add')" \
		$((2 * CHANGER_CALLS))
}

file_changed() {
	ended "$1" 0 wrote
	gap_reasons "$1" | grep -w code-modified
	equal "$(query "$1" '[.functions[] | select(.name == "old").instructions] | add // 0')" 0
	logged "$1" --gaps any
}

# With nothing to decode, `report` fails, and gives the gap as a warning.
privileged_command() {
	ended "$1" 0 'wrote .* 1 gap'
	refuses 1 'nothing was decoded' "$TRACETOOL" report "$results/$1.ttr"
	grep 'set-user-ID .* (1 gap)' "$scratch/stderr"
}

privileged_child() {
	ended "$1" 0 wrote
	equal "$(query "$1" '.gaps[] | select(.reason == "privileged-exec").count')" 1
	equal "$(calls "$1" work_a) $(calls "$1" work_b)" "$TWIN_CALLS 0"
}

twins_decoded() {
	ended "$1" 0 wrote
	equal "$(calls "$1" work_a) $(calls "$1" work_b)" "$TWIN_CALLS $TWIN_CALLS"
	omits 'cannot store' cat "$results/$1.err"
	logged "$1" --gaps any
}

probe_undone() {
	whole probed-late
	equal "$(calls probed-late work_a)" "$TWIN_CALLS"
}

# A pipe tells in time that there is a probe to undo only if that was found before any trace.
probe_is_a_gap_in_a_pipe() {
	# shellcheck disable=SC2002 # it must be a pipe
	equal "$(cat "$results/probed-late.ttr" | "$TRACETOOL" report --json - |
		jq -r '[(.gaps[] | select(.reason == "code-modified").count),
			(.functions[] | select(.name == "work_a").calls)] | max')" "$TWIN_CALLS"
}

daemon_is_a_gap() {
	ended daemon 0 'wrote .* 1 gap'
	equal "$(gap_reasons daemon)" outlived
	called daemon-awaited work_a "$TWIN_CALLS"
}

# was_held CASE
was_held() {
	local seconds

	seconds=$(sed -n 's/.*was held for \([0-9]*\)\.[0-9]* s.*/\1/p' "$results/$1.err")
	[ "$seconds" -ge "$HELD_SECONDS" ]
}

held_by_default() {
	was_held held
	omits ring-full gap_reasons held
	rounds_counted held $((THREADS * HELD_ROUNDS))
}

hold_is_in_no_duration() {
	local longest

	longest=$(query held '.functions[] | select(.name == "round_of_steps").duration.max')
	echo "$longest ticks"
	[ "$longest" -lt $((HELD_SECONDS * TICK_RATE)) ]
}

hold_fires_no_trigger() {
	ended held-trigger 0 'was held'
	was_held held-trigger
	grep 'no trigger fired' "$results/held-trigger.err"
}

scheduler_decodes() {
	ended all-kernel 0 wrote
	omits code-mismatch gap_reasons all-kernel
	query all-kernel '.functions[].name' | grep finish_task_switch
}

# The workers take turns with no sign of it in the trace, and the main thread runs no round.
container_threads_not_confused() {
	gap_reasons container | grep -w unknown-thread
	equal "$(calls container round_of_steps)" "$THREADS"
	"$TRACETOOL" decode "$results/container.ttr" >"$scratch/branches"
	awk '$NF ~ /^main\+0x0$/ { main[$7] } $NF ~ /^round_of_steps\+0x0$/ { rounds[$7] }
		END { for (tid in rounds) if (tid != "-" && tid in main) exit 1 }' "$scratch/branches"
}

window_after_exec() {
	[ "$(query window .trigger.overwritten_bytes)" -gt 0 ]
	[ "$(calls window rare)" -gt 0 ]
	omits no-image gap_reasons window
}

check "the programs build" build_capture_programs
check "so do the others" build_more
for kernel in ${KERNELS:-6.1}; do
	has_linux_drivers "$kernel" "$kernel" || continue
	check "$kernel: the board runs the cases" boot_logged silence.sh --kernel "$kernel"
	for way in writable flipped written; do
		check "$kernel, module: code that is $way decodes" patched "module-$way"
	done
	for way in moved moved-into-hole; do
		check "$kernel, module: code that is $way decodes, without the file's names" \
			not_the_files "module-$way"
	done
	check "$kernel, module: an exact copy keeps them" called module-copied old "$CHANGER_CALLS"
	for way in writable moved moved-into-hole written; do
		check "$kernel, perf: code that is $way is a gap" changed "perf-$way"
	done
	check "$kernel, perf: code that is flipped decodes or is a gap" patched_or_changed perf-flipped
	for backend in module perf; do
		check "$kernel, $backend: code that is only made writable for a while decodes" \
			called "$backend-untouched" old "$CHANGER_CALLS"
		check "$kernel, $backend: code whose file is written to is a gap" file_changed "$backend-file"
		check "$kernel, $backend: a set-user-ID command is a gap" privileged_command "$backend-setuid"
		check "$kernel, $backend: so is a set-user-ID child" privileged_child "$backend-setuid-child"
		check "$kernel, $backend: programs in a chroot and in a mount namespace" \
			twins_decoded "$backend-roots"
		check "$kernel, $backend: a program that is overwritten between two runs" \
			twins_decoded "$backend-overwritten"
	done
	check "$kernel: another tool's uprobe is undone" probe_undone
	check "$kernel: or each hit is a gap" probe_is_a_gap_in_a_pipe
	check "$kernel: a child that outlives the command is a gap, unless it waits" daemon_is_a_gap
	check "$kernel: a command is held by default, and the tool says how long" held_by_default
	check "$kernel: that time is in no call's duration" hold_is_in_no_duration
	check "$kernel: and fires no trigger" hold_fires_no_trigger
	check "$kernel: an earlier capture does not patch the scheduler" scheduler_decodes
	check "$kernel, perf: a container's threads are not confused" container_threads_not_confused
	check "$kernel, perf: a flight recording has its code after an exec" window_after_exec
done
finish
