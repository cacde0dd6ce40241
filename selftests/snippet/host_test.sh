#!/bin/bash
# SPDX-License-Identifier: MIT
# bench on an x86-64 host: the cases, then its inputs, its JSON and its isolation.
. selftests/lib/tap.sh

if [ "$(uname -m)" != x86_64 ]; then
	skip "bench on the host" "the snippets are x86-64's"
	finish
fi
selftests/snippet/run_cases "$TRACETOOL" selftests/snippet/cases/x86_64 || tap_failed=1

bench() {
	"$TRACETOOL" bench --rounds 3 --min-instructions 20 "$@"
}

json_has_every_snippet_and_event() {
	echo 'nop; nop' >"$scratch/two.s"
	echo 'xor %eax, %eax' | bench --json -e cycles,page-faults -s 'inc {x}' "$scratch/two.s" - \
		>"$scratch/json"
	equal "$(jq -r '.measurements[] | "\(.snippet) \(.mode) \(.event)"' "$scratch/json")" "$(
		for snippet in 'inc {x} latency' 'inc {x} throughput' "$scratch/two.s as-written" \
			'stdin as-written'; do
			printf '%s\n' "$snippet cycles" "$snippet page-faults"
		done
	)"
	jq -e '.version == 1 and [.snippets[].instructions] == [1, 1, 2, 1] and
		(.measurements[4] | .per_snippet == 2 * .per_instruction)' "$scratch/json"
}

cycles_are_estimated_only_without_a_counter() {
	local absent=true

	! perf stat -x , -e cycles:u true 2>&1 | grep -q '^[0-9]' || absent=false
	equal "$(bench --json -e cycles,page-faults -s nop | jq -c '[.measurements[].estimated]')" \
		"[$absent,false]"
}

# The set-up gives each run another number of page faults to take.
an_erratic_snippet_is_noisy() {
	# shellcheck disable=SC2016 # assembly
	bench --rounds 99 -e page-faults -s '
		# LLVM-EXEGESIS-LIVEIN RDI
		# TRACETOOL-SETUP
		rdtsc; imul $0x9e3779b1, %eax, %ebx; shr $30, %ebx
		# TRACETOOL-MEASURE
		lea 1(%rbx), %ebp
		again: mov $28, %eax; mov $4096, %esi; mov $4, %edx; syscall
		mov %rax, (%rdi); dec %ebp; jnz again' | grep 'page-faults  counted   noisy'
}

a_failure_keeps_the_other_results() {
	refuses 1 'ud2:1: SIGILL' bench -s ud2 -s nop
	{ bench -s ud2 -s nop || true; } | grep '^nop: 1 instruction'
}

a_windows_file_is_the_same() {
	printf '\xef\xbb\xbf# LLVM-EXEGESIS-DEFREG rax 0x1234\r\n\r\nmov (%%rax), %%rbx' \
		>"$scratch/a \"b\".s"
	refuses 1 'a "b".s:3: SIGSEGV .* address 0x1234,' bench "$scratch/a \"b\".s"
	tail -c +4 "$scratch/a \"b\".s" | iconv -t UTF-16 >"$scratch/wide.s"
	refuses 1 'wide.s:3: SIGSEGV .* address 0x1234,' bench "$scratch/wide.s"
	refuses 1 'not text' bench /bin/true
}

# refuses_text PATTERN [OPTION...], with the snippet on standard input.
refuses_text() {
	refuses 1 "$1" prlimit --cpu=60 "$TRACETOOL" bench "${@:2}" -
}

limits() {
	head -c 2M /dev/zero | tr '\0' '\n' >"$scratch/long.s"
	refuses_text 'at most 1 MiB' <"$scratch/long.s"
	printf '# LLVM-EXEGESIS-MEM-DEF m%d 1 00\n' {0..4096} | refuses_text ':4097: .*4096 directives'
	printf '# LLVM-EXEGESIS-MEM-DEF m%d 600M 00\n' 1 2 | refuses_text ':2: .*1 GiB of memory in all'
	printf 'inc {x:%d}\n' {1..50000} | refuses_text 'too few registers'
	printf 'nop #%100000s.\n' '' | refuses_text 'over 512 MiB of text' --repetition duplicate
	printf '.rept 2000000000\nnop\n.endr\n' | refuses_text 'out of memory'
}

# Starts a snippet that spins, and sets cpu, tool and child.
start_spinning() {
	cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
	"$TRACETOOL" bench --timeout 60 --cpu "$cpu" -s 'jmp .' &
	tool=$!
	# The stack that the tool gives it is the last thing to be mapped.
	until child=$(tr -d ' ' <"/proc/$tool/task/$tool/children") && [ -n "$child" ] &&
		grep -qs '^2004000000-' "/proc/$child/maps"; do
		kill -0 "$tool"
		sleep 0.05
	done
}

the_child_is_isolated() {
	start_spinning
	trap 'kill $tool' EXIT
	equal "$(grep -Evc 'memfd:snippet|\[v' "/proc/$child/maps")" 0
	grep -q '^VmFlags:.* sl ' /proc/self/smaps || # sealed
		equal "$(grep -c '\[vdso' "/proc/$child/maps")" 0
	grep -x "Cpus_allowed_list:.$cpu" "/proc/$child/status"
	grep -x "TracerPid:.$tool" "/proc/$child/status"
	grep -E '^Max core file size +0 +0' "/proc/$child/limits"
}

the_child_dies_with_the_tool() {
	start_spinning
	kill -9 "$tool"
	for _ in {1..600}; do
		grep -Eqs '^State:.[RSt]' "/proc/$child/status" || return 0
		sleep 0.05
	done
	kill -9 "$child"
	return 1
}

check "JSON has every snippet and event" json_has_every_snippet_and_event
check "cycles are estimated only without a counter" cycles_are_estimated_only_without_a_counter
check "an erratic snippet is called noisy" an_erratic_snippet_is_noisy
check "a failure keeps the other results" a_failure_keeps_the_other_results
check "a file from Windows is the same" a_windows_file_is_the_same
check "what is beyond a limit is refused" limits
check "the child is pinned and watched, with nothing else mapped" the_child_is_isolated
check "the child dies with the tool" the_child_dies_with_the_tool
check "no assembler" refuses 1 'install binutils' env PATH=/nowhere "$TRACETOOL" bench -s nop
finish
