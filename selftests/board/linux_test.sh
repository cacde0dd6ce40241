#!/bin/bash
# SPDX-License-Identifier: MIT
#
# What the trace units say, under Linux's drivers.
. selftests/board/lib.sh

build_workload -no-pie

# How often perf finds each function entered.
calls() {
	perf script --force --symfs "$symfs" -i "$run/$1" --itrace=i1i -F ip,sym,symoff >"$run/script"
	awk '{ calls[$2]++ } END { print calls["main+0x0"] + 0, calls["fibonacci+0x0"],
		calls["halve+0x0"] + 0, calls["triple+0x0"], calls["recover+0x0"] + 0 }' "$run/script"
}

calls_match_source() {
	equal "$(calls plain.0)" '1 465 200 100 3'
}

# Without the return stack, each of fibonacci's 465 returns needs an address.
return_stack_saves_addresses() {
	[ $(($(grep -c I_ADDR "$run/plain.0.txt") - $(grep -c I_ADDR "$run/rich.1.txt"))) -gt 465 ]
}

# filter FUNCTION: in perf's words, less the last instruction, since a range's end is inclusive.
filter() {
	local address size

	read -r address size _ < <(aarch64-linux-gnu-nm -S "$symfs/data/workload" | grep " $1$")
	printf 'filter %#x/%#x@/data/workload' $((0x$address - 0x400000)) $((0x$size - 4))
}

filter_keeps_its_functions() {
	are_whole filtered.0
	equal "$(calls filtered.0)" '0 465 0 100 0'
}

overflow_is_a_gap() {
	local fired

	fired=$(cat "$run/fired")
	[ "$fired" -gt 1 ]
	decode overflow.0 >"$run/ranges"
	equal "$(grep -c 'I_OVERFLOW :' "$run/overflow.0.txt")" "$fired"
	"$board_log" compare --gaps "$fired" --part overflow.0 "$run/log" <"$run/ranges"
	refuses 1 'more gaps' "$board_log" compare --gaps 1 --part overflow.0 "$run/log" <"$run/ranges"
}

# test_unit KERNEL TRACE SINK OTHER_SINK
test_unit() {
	local name="$1 $2"

	run=$scratch/$1-$2
	check "$name: Linux records" boot "
		$(record plain.0 --per-thread -e "cs_etm/$3/u")
		$(record rich.1 --per-thread -e "cs_etm/$4retstack,cycacc,timestamp=1/u")
		$(record wide.1 -e cs_etm//u)
		$(record filtered.0 --per-thread -e cs_etm//u --filter "'$(filter fibonacci),$(filter triple)'")
		boardctl arm overflow,after=1000
		$(record overflow.0 --per-thread -e cs_etm//u)
		boardctl fired overflow >/out/fired
		boardctl clear" --kernel "$1" --trace "$2"
	check "$name: call counts are the source's" calls_match_source
	check "$name: addresses are the log's" are_whole plain.0 rich.1 wide.1
	check "$name: trace is compressed" has_packets plain.0 ATOM_F{1..6} ADDR_{S_IS0,MATCH} \
		ADDR_L_{32,64}IS0
	check "$name: cycles and time are traced" has_packets rich.1 CCNT_F{1..3} TIMESTAMP
	check "$name: the return stack saves addresses" return_stack_saves_addresses
	check "$name: address ranges keep their functions alone" filter_keeps_its_functions
	check "$name: an overflow leaves a gap, and nothing wrong" overflow_is_a_gap
}

# test_kernel_trace TRACE PACKET...
test_kernel_trace() {
	run=$scratch/kernel-$1
	check "$1: Linux records the kernel" boot "umount /proc/kallsyms
		$(record kernel.0 --per-thread --kcore -e cs_etm/retstack/)" --trace "$1" --cpus 1
	check "$1: kernel addresses are the log's" match_log kernel.0
	check "$1: kernel trace has its packets" has_packets kernel.0 "${@:2}"
}

for kernel in $(kernels 6.1); do
	test_unit "$kernel" etm @tmc_etr0 @tmc_etf0,
done
for kernel in $(kernels 7.3); do
	test_unit "$kernel" ete '' ''
done
test_kernel_trace etm EXCEPT EXCEPT_RTN
if in_full_matrix "the kernel's trace from an ETE"; then
	test_kernel_trace ete EXCEPT
fi
finish
