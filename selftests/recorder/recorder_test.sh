#!/bin/bash
# SPDX-License-Identifier: MIT
# Each trigger saves the last trace that the model logged, and the report says what led to it.
. selftests/lib/cases.sh

WINDOW=65536 DONE=42

build_recorder_programs() {
	local flags=(-O1 -g -fexceptions)

	cp selftests/recorder/guest.sh "$data"
	build_program plugin.so "${flags[@]}" -shared -fPIC selftests/recorder/plugin.c
	DRIVER=g++ build_program workload "${flags[@]}" -no-pie -static-libstdc++ -static-libgcc \
		-pthread selftests/recorder/{shapes.S,thrower.cc} -x c selftests/recorder/workload.c
}

# boot KERNEL GROUPS [BOARD_OPTION]...
boot() {
	scripts/board --kernel "$1" "${@:3}" --timeout 600 --put "$data/guest.sh" --put "$data/workload" \
		--put "$data/plugin.so" --out "$results" --log "$results.log" -- \
		"KERNEL_WINDOW=$kernel_window sh guest.sh $2"
}

# stack CASE [COUNT]: the innermost frames. One that is not from the trace ends in ?.
stack() {
	query "$1" "[.trigger.stack[:${2:-99}][] | (.function // .address) +
		(if .count > 1 then \"*\(.count)\" else \"\" end) +
		(if .source == \"trace\" then \"\" else \"?\" end)] | join(\" \")"
}

last_branch() {
	query "$1" '.trigger.branches[-1] | "\(.kind) \(.from.function) \(.to.function // .to.address)"'
}

# saved CASE STATUS KIND [REASONS]: its only other gap may be where the window cuts a segment.
saved() {
	ended "$1" "$2" '^tracetool: wrote '
	equal "$(query "$1" .trigger.kind)" "$3"
	omits . query "$1" '[.gaps[].reason] - ["before-first-sync"'"${4:+, $4}"'] | join(" ")'
}

# The entry of FUNCTION, and with a second argument its returns, as objdump sees them.
probes_in() {
	aarch64-linux-gnu-objdump "--disassemble=$1" "$data/workload" |
		awk -v exits="$2" '/^ +[0-9a-f]+:/ && (!seen++ || (exits && $3 == "ret")) { print $1 }' |
		tr -d :
}

# ends_the_log CASE [PROBED ADDRESS]...: and is a full window, with more before it than in it.
ends_the_log() {
	local matched earlier

	"$board_log" dump --part "$1" "$results.log" >"$scratch/log"
	"$TRACETOOL" decode --format ranges "$results/$1.ttr" >"$scratch/ranges"
	python3 selftests/recorder/window.py "$scratch"/{log,ranges} "${@:2}" >"$scratch/counts"
	read -r matched earlier <"$scratch/counts"
	echo "$matched instructions match, after $earlier"
	[ "$matched" -gt "$WINDOW" ]
	[ "$earlier" -gt "$matched" ]
	query "$1" .trigger.kept_bytes >"$scratch/kept"
	[ "$(<"$scratch/kept")" -le "$WINDOW" ]
	[ "$(<"$scratch/kept")" -ge $((WINDOW * 3 / 4 - 256)) ]
}

segv_is_explained() {
	saved segv 139 crash
	ends_the_log segv
	equal "$(query segv '.trigger | "\(.signal) \(.fault_address) \(.stack_complete)"')" \
		'SIGSEGV 0x10 true'
	equal "$(stack segv 5)" 'write_nowhere inner middle outer? main?'
	equal "$(last_branch segv)" 'call inner write_nowhere'
	equal "$(query segv '.trigger.stack[0].line')" "$(grep -n '\*nowhere = 1' selftests/recorder/workload.c | cut -d: -f1)"
}

segv_is_shown() {
	"$TRACETOOL" report "$results/segv.ttr" | tee "$scratch/text"
	grep -Eq '^Crash: SIGSEGV at address 0x10 in thread .* \(workload\)$' "$scratch/text"
	grep -Eq '^  #0 .* write_nowhere\+0x.* workload.c:' "$scratch/text"
	grep -Eq '^\? #4 .* main\+0x' "$scratch/text"
	grep -Eq '^  call +inner\+0x[0-9a-f]+ +=> write_nowhere$' "$scratch/text"
	"$TRACETOOL" annotate "$results/segv.ttr" write_nowhere | grep '// crashed here'
}

null_call_is_explained() {
	saved null 139 crash
	equal "$(stack null 4)" '0x0 inner middle outer?'
	equal "$(last_branch null)" 'call inner 0x0'
}

abort_is_explained() {
	saved abort 134 crash
	equal "$(query abort '.trigger | "\(.signal) \(.fault_address)"')" 'SIGABRT null'
	stack abort | grep -E 'raise abort inner middle outer\? main\?'
}

# smash_is_explained CASE CALLER ADDRESS STATUS_PATTERN: the architecture gives SIGBUS for an
# unaligned address, and QEMU 7 gives SIGSEGV if it is also unmapped.
smash_is_explained() {
	saved "$1" "$(grep -Ex "$4" "$results/$1.status")" crash
	equal "$(last_branch "$1")" "return smash $3"
	equal "$(stack "$1")" "$3 smash $2 inner middle"
	equal "$(query "$1" .trigger.stack_complete)" false
}

thread_is_explained() {
	saved thread 7 crash
	equal "$(query thread '.trigger | .tid > .pid')" true
	equal "$(stack thread 5)" 'write_nowhere inner middle outer? crash_thread?'
}

overflow_is_explained() {
	saved overflow 139 crash
	stack overflow | grep -E '^overflow overflow\*[0-9]{4} main '
	equal "$(query overflow .trigger.stack_complete)" true
}

no_crash_saves_nothing() {
	ended survive 139 'no trigger fired'
	equal "$(cat "$results/survive.ttr")" earlier
	equal "$(find "$results" -name '*survive.ttr?*')" ''
}

exit_saves_the_end() {
	saved exit "$DONE" exit
	ends_the_log exit
	[ "$(calls exit plugin_work)" -gt 100 ]
}

signal_saves_and_lets_it_run() {
	saved signal "$DONE" signal
	ends_the_log signal
	equal "$(cat "$results/signal.out")" 'done'
}

# entered CASE STATUS
entered() {
	saved "$1" "$2" entry
	ends_the_log "$1" "$(probes_in watched)"
	equal "$(stack "$1" 4)" 'watched inner middle outer?'
	equal "$(query "$1" '.functions[] | select(.name == "watched") | .instructions')" 1
	equal "$(query "$1" '.trigger | "\(.reached) \(.ran_on)"')" 'true false'
}

# saved_in_scope CASE KIND [PROBED ADDRESS]: its user code is one stretch of the log. The
# kernel's has gaps at swaps, and in the trigger's own BPF programs.
saved_in_scope() {
	local kernel_code='^[^ ]* ffff[0-9a-f]\{12\} ' reasons=''

	[[ $1 != kernel* ]] || reasons='"swap", "no-image"'
	saved "$1" 0 "$2" "$reasons"
	equal "$(query "$1" .trigger.reached)" true
	# The window grows by the trigger's segment, and one segment can hold all of a kernel trace.
	[[ $1 = kernel* ]] || [ "$(query "$1" .trigger.overwritten_bytes)" -gt 0 ]
	"$board_log" dump --part "$1" "$results.log" | grep -v "$kernel_code" >"$scratch/log"
	"$TRACETOOL" decode --format ranges "$results/$1.ttr" | grep -v "$kernel_code" >"$scratch/ranges"
	python3 selftests/recorder/window.py --anywhere "$scratch"/{log,ranges} "${@:3}"
}

# crashed_in_scope CASE
crashed_in_scope() {
	saved_in_scope "$1" crash
	equal "$(stack "$1" 3)" 'write_nowhere inner middle'
	equal "$(last_branch "$1")" 'call inner write_nowhere'
}

# Each of two CPUs may lack the log's start and its end.
crashed_with_kernel() {
	crashed_in_scope kernel_segv
	[ "$(calls kernel_segv do_mem_abort)" -gt 0 ]
	"$TRACETOOL" decode --format ranges "$results/kernel_segv.ttr" | "$board_log" compare \
		--part kernel_segv --gaps "$(query kernel_segv '[.gaps[].count] | add + 4')" "$results.log"
}

# entered_in_scope CASE
entered_in_scope() {
	saved_in_scope "$1" entry "$(probes_in watched)"
	equal "$(stack "$1" 3)" 'watched inner middle'
	equal "$(query "$1" .trigger.ran_on)" false
}

crashed_in_filter() {
	saved filtered 139 crash
	equal "$(query filtered '[.functions[].name] | sort | join(" ")')" 'inner write_nowhere'
	"$TRACETOOL" decode --format ranges "$results/filtered.ttr" |
		"$board_log" compare --part filtered "$results.log"
}

killed_tool_lets_go() {
	grep stopped "$results/killed.state"
	equal "$(cat "$results/killed.out")" 'done'
}

perf_serves_too() {
	equal "$(query perf_segv .backend)" perf
	saved perf_segv 139 crash
	ends_the_log perf_segv
	equal "$(stack perf_segv 5)" 'write_nowhere inner middle outer? main?'
	entered perf_entry "$DONE"
}

child_enters_library() {
	saved library "$DONE" entry
	stack library | grep -E '^(__)?getppid watched'
}

slow_call_alone_fires() {
	saved slow "$DONE" duration
	# shellcheck disable=SC2046 # one word for each
	ends_the_log slow $(probes_in handle exits)
	equal "$(query slow '.trigger | .duration_ns > .limit_ns and .limit_ns == 300e6')" true
	equal "$(stack slow 4)" 'handle handle*2 catches call_handle'
	equal "$(query slow '.trigger.tree[0].name')" handle
	# As in slow_call(): twenty abandoned, fifteen quick, and three slow.
	equal "$(calls slow handle)" 38
}

# sleep_is_blamed CASE
sleep_is_blamed() {
	ended "$1" "$DONE" '^tracetool: wrote '
	query "$1" '.trigger.tree[] | select(.depth < 2) | [.name, .duration, .total_instructions] | @tsv'
	equal "$(query "$1" '.trigger.tree | [.[0].name, .[1].name, .[1].duration > 0.99 * .[0].duration] | @tsv')" \
		$'request\twait_for_disk\ttrue'
}

# tail_call_is_timed CASE FUNCTION CALLEE
tail_call_is_timed() {
	saved "$1" "$DONE" duration
	equal "$(query "$1" '.trigger | [.function, .tree[0].name, .tree[1].name] | join(" ")')" "$2 $2 $3"
}

duration_is_a_minimum() {
	ended unfinished "$DONE" wrote
	grep 'slow_before_jump took at least' "$results/unfinished.err"
	equal "$(query unfinished .trigger.unfinished) $(query tail .trigger.unfinished)" 'true false'
}

loop_is_one_call() {
	saved loop "$DONE" duration
	equal "$(query loop .trigger.function)" starts_with_loop
}

# The workload's own instructions, which are below 16 MiB, in order.
own_instructions() {
	"$TRACETOOL" decode --strict --format ranges "${@:2}" "$results/$1.ttr" |
		python3 -c 'import sys
for line in sys.stdin:
    start, end = (int(word, 16) for word in line.split()[1:3])
    print(*range(start, end, 4), sep="\n") if start < 1 << 24 else None'
}

probes_change_no_instruction() {
	saved probed "$DONE" exit
	"$TRACETOOL" decode --format ranges "$results/plain.ttr" |
		"$board_log" compare --part plain "$results.log"
	own_instructions plain >"$scratch/plain"
	own_instructions probed | cmp - "$scratch/plain"
	own_instructions probed --threads 1 | cmp - "$scratch/plain"
	# The probes were there: the model saw their slot, the address space's last page.
	"$board_log" dump --part probed "$results.log" | grep -c ' fffffffff... '
}

# counts CASE: how often each instruction of the probed functions ran, and was taken.
counts() {
	"$TRACETOOL" annotate --json "$results/$1.ttr" |
		jq -c '.functions[] | select(.name | test("^(starts_with_|handle$)")) |
			[.name, (.instructions[] | [.address, .count, .taken])]' | sort
}

probes_change_no_count() {
	equal "$(counts probed | wc -l)" 5
	equal "$(counts probed)" "$(counts plain)"
	equal "$(calls probed handle)" "$(calls plain handle)"
}

check "the programs build" build_recorder_programs
for kernel in ${KERNELS:-7.3}; do
	results=$scratch/$kernel perf=through_perf kernel_window=$WINDOW
	[ "$kernel" != debug ] || perf='' kernel_window=4M
	check "$kernel: the board runs the cases" \
		boot "$kernel" "crashes ends entries attached scopes twins $perf"
	check "$kernel: a crash has its signal, stack and branches" segv_is_explained
	check "$kernel: and the text shows them" segv_is_shown
	check "$kernel: a call of NULL" null_call_is_explained
	check "$kernel: abort()" abort_is_explained
	check "$kernel: a smashed stack" smash_is_explained smash smash_aligned 0x41410000 139
	check "$kernel: and one that returns to an unaligned address" \
		smash_is_explained text smash_with_text 0x67666564636261 '135|139'
	check "$kernel: a crash in a child's thread" thread_is_explained
	check "$kernel: a stack overflow, with the exit trigger" overflow_is_explained
	check "$kernel: a handled fault and status 139 are no crash" no_crash_saves_nothing
	check "$kernel: exit, with a library from before the window" exit_saves_the_end
	check "$kernel: a signal to the tool" signal_saves_and_lets_it_run
	check "$kernel: entry to a function" entered entry "$DONE"
	check "$kernel: entry to a library's function in a new child" child_enters_library
	check "$kernel: an instruction that cannot be probed" ended refused 1 'cannot probe the instruction'
	check "$kernel: the kernel holds the target for a stopped tool" entered held "$DONE"
	check "$kernel: a held target goes on when the tool is killed" killed_tool_lets_go
	check "$kernel: entry in a process that was running" entered attached 0
	check "$kernel: a crash, with -a" crashed_in_scope all_segv
	check "$kernel: a crash, with --kernel" crashed_with_kernel
	check "$kernel: entry, with -a" entered_in_scope all_entry
	check "$kernel: entry, with --kernel" entered_in_scope kernel_entry
	check "$kernel: probes change no decoded instruction" probes_change_no_instruction
	check "$kernel: probes change no count" probes_change_no_count
	if [ -n "$perf" ]; then
		check "$kernel: the perf backend" perf_serves_too
	else
		skip "$kernel: the perf backend" "this kernel has no CoreSight drivers"
	fi
	check "$kernel: the board runs the cases that measure time" boot "$kernel" durations --exact
	check "$kernel: a slow call, after exceptions, longjmp and recursion" slow_call_alone_fires
	check "$kernel: a loop through the entry is one call" loop_is_one_call
	check "$kernel: a call that slept is blamed on the sleep" sleep_is_blamed sleep
	check "$kernel: and so with --kernel" sleep_is_blamed kernel_sleep
	check "$kernel: a call that is slow in its tail call" tail_call_is_timed tail jumps_to_loop starts_with_loop
	check "$kernel: or in a library's" tail_call_is_timed library_tail jumps_to_library usleep
	check "$kernel: a tail callee's own call does not end an earlier one" \
		ended quick "$DONE" 'no trigger fired'
	check "$kernel: a call that has not returned gives a minimum" duration_is_a_minimum
	rm -rf "$results" "$results.log"
done
in_full_matrix 'the recorder on a TRBE' || finish
for kernel in $KERNELS; do
	results=$scratch/$kernel
	check "$kernel, TRBE: the board runs the cases" boot "$kernel" 'crashes narrowed' --trace ete
	check "$kernel, TRBE: a crash has its signal, stack and branches" segv_is_explained
	check "$kernel, TRBE: entry to a function, with --lossless" entered lossless "$DONE"
	check "$kernel, TRBE: a crash, with a filter" crashed_in_filter
	rm -rf "$results" "$results.log"
done
finish
