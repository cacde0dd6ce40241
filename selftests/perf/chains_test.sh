#!/bin/bash
# SPDX-License-Identifier: MIT
# Call chains that are unwound from copies of the stack, against perf's: here, and on the board.
# shellcheck disable=SC2317 # check calls the functions
. selftests/lib/tap.sh

EVENTS=(page-faults/period=1/ cpu-clock/period=2000000/)
FUNCTIONS='leaf|work|recurse|realigned|large|order|sorts|handler|signalled|thread|main'
# The buffer holds the whole run, so a busy machine loses no sample.
record=(perf record -q -m 4M --no-bpf-event --call-graph dwarf -e "${EVENTS[0]},${EVENTS[1]}")
script=(script -f --no-inline -F 'event,ip,sym')

# build COMPILER NAME OPTION...
build() {
	"$1" -O2 -fomit-frame-pointer -pthread -o "$scratch/$2" "${@:3}" selftests/perf/chains.c
}

# our_totals NAME EVENT OPTION...: how many samples have each function in their chain.
our_totals() {
	HOME=$scratch "$TRACETOOL" report --json --event "${@:2}" "$scratch/$1.data" |
		jq -r '.functions[] | "\(.name) \(.total_samples)"' | grep -E "^($FUNCTIONS) " | sort
}

# perfs_totals NAME EVENT [FUNCTION]: a chain may be empty, so the sample itself is listed apart.
perfs_totals() {
	awk -v event="$2:" -v within="${3:-}" 'NR == FNR { own[NR] = $NF; next }
		$1 == event {
			split("", seen)
			seen[own[FNR]]
			for (i = 3; i <= NF; i++)
				seen[$i]
			if (within == "" || within in seen)
				for (name in seen)
					total[name]++
		} END { for (name in total) print name, total[name] }' \
		"$scratch/$1.own" RS= "$scratch/$1.chains" | grep -E "^($FUNCTIONS) " | sort
}

# The timer may fire anywhere, such as in a PLT, where perf can fail. So only leaf() is compared.
totals_are_perfs() {
	our_totals "$1" "${EVENTS[0]}" >"$scratch/ours"
	perfs_totals "$1" "${EVENTS[0]}" | diff - "$scratch/ours"
	our_totals "$1" "${EVENTS[1]}" --within leaf >"$scratch/ours"
	perfs_totals "$1" "${EVENTS[1]}" leaf | diff - "$scratch/ours"
}

# faults_have_their_callers NAME: each of the six ways to leaf() takes twenty page faults there.
faults_have_their_callers() {
	local chain

	HOME=$scratch "$TRACETOOL" export --format folded -o "$scratch/folded" "$scratch/$1.data" \
		2>"$scratch/said"
	grep 'call chains stop short' "$scratch/said"
	HOME=$scratch refuses 1 'call chains stop short' \
		"$TRACETOOL" report --flat --strict --within recurse "$scratch/$1.data"
	for chain in '_start;.*;main(;recurse){10}' '_start;.*;main;realigned' '(main;)?large' \
		'_start;.*;main;sorts;.*;order' '_start;.*;main;signalled;.*;handler' '.*;thread'; do
		grep -E "^([^;]*;)?$chain;work;leaf 20$" "$scratch/folded"
	done
}

record_here() {
	build gcc "$@"
	HOME=$scratch "${record[@]}" -o "$scratch/$1.data" "$scratch/$1" 300000
	faults_have_their_callers "$1"
}

here() {
	HOME=$scratch perf "${script[@]}" -i "$scratch/here.data" >"$scratch/here.chains"
	HOME=$scratch perf "${script[@]}" -G -i "$scratch/here.data" >"$scratch/here.own"
	totals_are_perfs here
}

record_on_board() {
	build aarch64-linux-gnu-gcc board
	build aarch64-linux-gnu-gcc signed -mbranch-protection=pac-ret
	scripts/board --bare --cpus 1 --out "$scratch" --put "$scratch/board" --put "$scratch/signed" -- "
		export HOME=/out && ${record[*]} -o /out/board.data ./board 20000 &&
		${record[*]} -o /out/signed.data ./signed 0 &&
		perf ${script[*]} -i /out/board.data >/out/board.chains &&
		perf ${script[*]} -G -i /out/board.data >/out/board.own"
}

if perf stat -e page-faults true 2>/dev/null; then
	check 'each fault has its callers on this machine' record_here here
	check "totals are perf's" here
	check 'a program with only .debug_frame' record_here debug -g -fno-asynchronous-unwind-tables
else
	skip 'recording on this machine' 'perf_event_open() is not allowed here'
fi
check 'perf records on the board' record_on_board
check "totals are perf's on arm64" totals_are_perfs board
check 'each fault has its callers there' faults_have_their_callers board
check 'also with signed return addresses' faults_have_their_callers signed
finish
