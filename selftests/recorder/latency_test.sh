#!/bin/bash
# SPDX-License-Identifier: MIT
# Triggers in the kernel, --skip and --keep save the right call, as the model logged it.
. selftests/lib/cases.sh

DONE=42

build_requests() {
	cp selftests/capture/guest/cases.sh selftests/recorder/latency_guest.sh "$data"
	build_program requests -O1 -g selftests/recorder/requests.c
}

# boot GROUPS BOARD_OPTION...
boot() {
	rm -rf "$results" "$results.log"
	scripts/board "${@:2}" --timeout 1800 --put "$data/cases.sh" --put "$data/latency_guest.sh" \
		--put "$data/requests" --out "$results" --log "$results.log" -- "sh latency_guest.sh $1"
}

# is_request CAPTURE NAME: the stack and the duration are those of the request that waits for NAME.
is_request() {
	local -A sleeps=([disk]=200e6 [peer]=300e6 [lock]=400e6)

	equal "$(query "$1" '.trigger | "\(.reached) \(.ran_on)"')" 'true false'
	query "$1" '.trigger.stack[].function' | grep -x "serve_$2"
	equal "$(query "$1" ".trigger | [.duration_ns, .tree[0].duration] | min > ${sleeps[$2]}")" true
}

# is_in_log CAPTURE CASE: its instructions are one stretch of the log, but for the probes' own.
is_in_log() {
	"$board_log" dump --part "$2" "$results.log" >"$scratch/log"
	"$TRACETOOL" decode --format ranges "$results/$1.ttr" >"$scratch/ranges"
	# shellcheck disable=SC2046 # one word for each
	python3 selftests/recorder/window.py --anywhere "$scratch"/{log,ranges} $(query "$1" \
		'.trigger.stack[0].address, (.trigger.stack[0] | .address + "-" + .offset)' |
		while read -r sum; do printf '%x\n' $((sum)); done)
}

slowest_are_kept() {
	local rank=0 name

	ended keep "$DONE" 'wrote /out/keep.3.ttr: a call of handle took 20[0-9.]+ ms'
	grep -E 'kept the slowest 3 of [0-9]{2,} calls' "$results/keep.err"
	for name in lock peer disk; do
		is_request "keep.$((++rank))" "$name"
		equal "$(query "keep.$rank" '.trigger.tree[1].name')" "wait_for_$name"
		is_in_log "keep.$rank" keep
	done
	equal "$(cd "$results" && echo keep.*ttr* .[!.]*)" \
		'keep.1.ttr keep.2.ttr keep.2.ttr.old keep.3.ttr .[!.]*'
	equal "$(cat "$results/keep.2.ttr.old")" earlier
}

third_fires() {
	ended skip "$DONE" wrote
	is_request skip peer
}

# equals_log CASE [CAPTURE]: each of two CPUs may lack the log's start and its end.
equals_log() {
	omits . query "${2:-$1}" '[.gaps[].reason] - ["swap", "before-first-sync"] | join(" ")'
	"$TRACETOOL" decode --format ranges "$results/${2:-$1}.ttr" | "$board_log" compare --part "$1" \
		--gaps "$(query "${2:-$1}" '[.gaps[].count] | add + 4')" "$results.log"
}

# reaches_schedule CAPTURE NAME: nearly all of the system call's time is there.
reaches_schedule() {
	is_request "$1" "$2"
	query "$1" '.trigger.tree[] | [.depth, .name, .duration] | @tsv'
	equal "$(query "$1" '.trigger | [.function, .tree[0].name] | unique[]')" __arm64_sys_clock_nanosleep
	equal "$(query "$1" '.trigger.tree | any(.name == "schedule" and .duration > 190e6)')" true
}

# system_call_is_explained CASE STATUS
system_call_is_explained() {
	ended "$1" "$2" wrote
	reaches_schedule "$1" lock
	equals_log "$1"
}

# Every call ends at a probe, and none of them may lose its caller.
probes_keep_stacks() {
	local callers='[.functions[] | select(.name == "__arm64_sys_clock_nanosleep")][0].callers'

	equal "$(query syscall "[${callers}[].name] | unique | length")" 1
	equal "$(query syscall '.trigger | [.stack_complete, all(.stack[]; .source == "trace")] | all')" true
	equal "$(calls syscall __arm64_sys_clock_nanosleep)" "$(calls syscall common_nsleep)"
}

# two_are_kept CASE
two_are_kept() {
	is_request "$1.1" lock
	is_request "$1.2" peer
	"$TRACETOOL" report --strict "$results/$1.1.ttr"
	"$TRACETOOL" report --strict "$results/$1.2.ttr"
}

other_trigger_ends_it() {
	equal "$(query both .trigger.kind)" exit
	is_request both.1 lock
}

slowest_system_calls_are_kept() {
	local rank=0 name

	for name in lock peer disk; do
		reaches_schedule "kernel_keep.$((++rank))" "$name"
		equals_log kernel_keep "kernel_keep.$rank"
	done
}

fifth_entry_fires() {
	ended entry "$DONE" wrote
	equal "$(query entry '.trigger | "\(.function) \(.reached) \(.ran_on)"')" 'hrtimer_nanosleep true false'
	query entry '.trigger.stack[].function' | grep -x serve_disk
	equals_log entry
}

module_fires() {
	ended module 0 wrote
	equal "$(query module '.trigger.tree[0] | "\(.name) \(.image)"')" 'session_open [tracetool]'
	equals_log module
}

# is_filtered CASE FUNCTION IMAGE_PATTERN
is_filtered() {
	equal "$(calls "$1" "$2")" 1
	equal "$(query "$1" "[.functions[].image | select(test(\"$3\") | not)] | unique[]")" ''
	equals_log "$1"
}

check_basics() {
	check "$1: --keep 3 keeps the three slow requests of 1,000" slowest_are_kept
	check "$1: --skip passes over firings" third_fires
	check "$1: a slow system call has its tree down to schedule" system_call_is_explained syscall "$DONE"
	check "$1: kprobes do not break stacks" probes_keep_stacks
	check "$1: a function that cannot be probed" ended noinstr 1 'no kprobe there: it is marked noinstr'
}

check_endings() {
	check "$1: SIGTERM leaves the kept calls" two_are_kept terminated
	check "$1: and so does SIGKILL" two_are_kept killed
	check "$1: --skip says what it passed over" ended never "$DONE" 'after the 3 that --skip passed'
	check "$1: --keep beside another trigger" other_trigger_ends_it
	check "$1: --keep in the kernel" slowest_system_calls_are_kept
}

check_scopes() {
	check "$1: entry to a function of the kernel" fifth_entry_fires
	check "$1: a slow system call, with -a" system_call_is_explained all "$DONE"
	check "$1: and with -p" system_call_is_explained attached 0
	check "$1: a function of a module" module_fires
	check "$1: a filter of a module" is_filtered in_module session_open tracetool
	check "$1: a filter of the kernel" is_filtered in_kernel __arm64_sys_clock_nanosleep '^.(kernel|tracetool|kprobes|bpf)'
	check "$1: a function that does not exist" ended no_function 1 'the kernel has no function'
	check "$1: a function that was freed" ended freed 1 '__init code'
}

check "the program builds" build_requests
if ! in_full_matrix 'kernel triggers on each sink and in each scope'; then
	check "the board runs the cases" boot basics --exact
	check_basics 6.1
	finish
fi
for kernel in $KERNELS; do
	for board in etm ete; do
		groups=basics
		[[ $kernel,$board != @(6.1,etm|7.3,ete) ]] || groups+=' endings scopes modules'
		check "$kernel, $board: the board runs the cases" \
			boot "$groups" --exact --kernel "$kernel" --trace $board
		check_basics "$kernel, $board"
		[ "$groups" != basics ] || continue
		check_endings "$kernel, $board"
		check_scopes "$kernel, $board"
	done
done
finish
