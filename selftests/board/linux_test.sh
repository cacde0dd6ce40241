#!/bin/bash
# SPDX-License-Identifier: MIT
#
# The model, judged by what we did not write: Linux's drivers and perf record in
# the guest, and perf and libopencsd decode on the host.
. selftests/tap.sh

sysroot=$(scripts/provide sysroot)
board_log=$(scripts/provide board-log)/board-log
symfs=$scratch/symfs
mkdir -p "$symfs/data"
ln -s "$sysroot/usr" "$sysroot/lib" "$symfs"
aarch64-linux-gnu-gcc -O0 -Wall -Wextra -Werror --sysroot="$sysroot" -o "$symfs/data/workload" \
	selftests/board/workload.c

# record NAME CPU PERF_OPTION...: a line of the guest's script. Linux gives CPU n the trace
# ID 0x10 + 2n, and a per-thread recording does not name its CPU, so the file's name does.
record() {
	echo "taskset -c $2 perf record -q -B -N --no-bpf-event -m 16,16M -o /out/$1.$2 ${*:3} ./workload"
}

# boot SCRIPT BOARD_OPTION...
boot() {
	scripts/board --bare --mainline --put "$symfs/data/workload" --out "$run" --log "$run/log" \
		"${@:2}" -- "set -e; $1"
}

calls_match_source() {
	perf script --force --symfs "$symfs" -i "$run/a.0" --itrace=i1i -F ip,sym,symoff >"$run/script"
	equal "$(awk '{ calls[$2]++ } END { print calls["main+0x0"], calls["fibonacci+0x0"],
		calls["halve+0x0"], calls["triple+0x0"], calls["recover+0x0"] }' "$run/script")" \
		'1 465 200 100 3'
}

# Leaves libopencsd's listing beside each recording, for the checks that follow.
addresses_match_log() {
	local recording cpu

	for recording in "$run"/*.[01]; do
		cpu=${recording##*.}
		selftests/board/perf_to_snapshot.py "$recording" "$cpu" "$symfs" "$recording.snapshot"
		env -C "$run" trc_pkt_lister -ss_dir "$recording.snapshot" -decode -logstdout \
			>"$recording.txt"
		# ..._INSTR_RANGE(exec range=0xSTART:[0xEND] num_i(N) last_sz(4) (ISA=A64) E ...
		awk -v id=1$((2 * cpu)) '/_INSTR_RANGE/ { sub(/.*range=/, ""); gsub(/[^0-9A-Za-z_]/, " ")
			print id, $1, $2, $4, $9 }' "$recording.txt"
	done | "$board_log" compare "$run/log"
}

# has_packets RECORDING KIND...
has_packets() {
	local kind

	for kind in "${@:2}"; do
		grep -q "I_$kind :" "$1.txt" || equal "no $kind" "$kind"
	done
	! grep -E 'I_(BAD|RESERVED)' "$1.txt"
}

# Without the return stack, each of fibonacci's 465 returns needs an address.
return_stack_saves_addresses() {
	[ $(($(grep -c I_ADDR "$run/a.0.txt") - $(grep -c I_ADDR "$run/b.1.txt"))) -gt 465 ]
}

# The last stay in user space ends at exit, and nothing runs untraced after exec.
threads_are_whole() {
	equal "$("$board_log" threads "$run/log" | awk '{ print ($3 > 0), $4, $5 }')" $'1 0 0\n1 0 0\n1 0 0'
}

# comparison_refuses SED_SCRIPT PATTERN: the comparer notices a damaged listing.
comparison_refuses() {
	"$board_log" dump "$run/log" | awk '{ print $1, $2, $3, $4, "E" }' >"$scratch/ranges"
	"$board_log" compare "$run/log" <"$scratch/ranges"
	sed -i "$1" "$scratch/ranges"
	refuses 1 "$2" "$board_log" compare "$run/log" <"$scratch/ranges"
}

# test_user_trace KERNEL TRACE SINK OTHER_SINK
test_user_trace() {
	local name="$1 $2"

	run=$scratch/$1-$2
	# perf spends seconds on the kernel's symbols, which user trace does not need.
	check "$name: Linux records" boot "mount --bind /dev/null /proc/kallsyms
		$(record a 0 --per-thread -e "cs_etm/$3/u")
		$(record b 1 --per-thread -e "cs_etm/$4retstack,cycacc,timestamp/u")
		$(record c 1 -e cs_etm//u)" --kernel "$1" --trace "$2"
	check "$name: call counts are the source's" calls_match_source
	check "$name: addresses are the log's" addresses_match_log
	check "$name: trace is compressed" has_packets "$run/a.0" ATOM_F{1..6} ADDR_{S_IS0,MATCH} \
		ADDR_L_{32,64}IS0
	check "$name: cycles and time are traced" has_packets "$run/b.1" CCNT_F{1..3} TIMESTAMP
	check "$name: the return stack saves addresses" return_stack_saves_addresses
	check "$name: no thread ran untraced" threads_are_whole
}

# test_kernel_trace TRACE PACKET...
test_kernel_trace() {
	run=$scratch/kernel-$1
	check "6.1 $1: Linux records the kernel" boot \
		"$(record a 0 --per-thread --kcore -e cs_etm/retstack/)" --trace "$1" --cpus 1
	check "6.1 $1: kernel addresses are the log's" addresses_match_log
	check "6.1 $1: kernel trace has its packets" has_packets "$run/a.0" "${@:2}"
}

test_user_trace 6.1 etm @tmc_etr0 @tmc_etf0,
test_user_trace 6.12 etm @tmc_etr0 @tmc_etf0,
test_user_trace 6.1 ete '' ''
test_user_trace 6.12 ete '' ''

check "the comparer finds a missing range" comparison_refuses 100d 'line 100: .* decodes to'
check "the comparer finds a missing end" comparison_refuses "\$d" 'ends after'
check "the comparer finds a surplus" comparison_refuses "\$p" 'after all'
check "the comparer refuses a guess" comparison_refuses '7s/$/ ?/' 'line 7 is not'

test_kernel_trace etm EXCEPT EXCEPT_RTN
test_kernel_trace ete EXCEPT
finish
