#!/bin/bash
# SPDX-License-Identifier: MIT
# Coverage of optimised code beside gcov's, wherever its DWARF is kept, and through both lcovs.
. selftests/lib/tap.sh
. selftests/debian13.sh

root=$PWD
a64=aarch64-linux-gnu
clang="clang --target=$a64"
cp selftests/cli/code/{covered.c,covered.cc,joins.c} "$scratch"
cd "$scratch" || exit

# traced NAME COMPILER...: builds NAME, and writes the trace of a run to NAME.etm.
traced() {
	"${@:2}" -g -static -o "$1"
	"$root/selftests/cli/code/emulate.py" "$1.etm" "./$1" 420
}

# coverage PROGRAM [OPTION]...
coverage() {
	"$TRACETOOL" export --format lcov -o - --protocol etmv4 --unformatted --image "$1" \
		"${@:2}" "${1##*/}.etm"
}

# Both give LINE COUNT and NAME CALLS.
counts() {
	coverage "$@" | awk -F '[:,]' '$1 == "DA" { print $2, $3 } $1 == "FNDA" { print $3, $2 }' | sort
}

# by_gcov NAME ARGUMENT: the same for a run of NAME.c.
by_gcov() {
	"$a64-gcc" --coverage -static -o counted "$1.c"
	rm -f "counted-$1.gcda"
	qemu-aarch64 ./counted "$2" >/dev/null
	"$a64-gcov" --json-format --stdout "counted-$1.gcda" | jq -r '.files[] |
		(.functions[] | "\(.name) \(.execution_count)"),
		(.lines[] | "\(.line_number) \(.count)")' | sort
}

gcov_counts() {
	by_gcov covered 420 >gcov.counts
	grep -x 'square 840' gcov.counts
}

# as_gcov LINES COMPILER...: every function's count is gcov's, and so are those of LINES lines.
# The first test of a loop may be optimised away, gcov gives spin()'s first line the count of its
# loop, and Clang leaves nothing of fold()'s return in the copy that runs. No other line differs.
as_gcov() {
	traced optimised "${@:2}" covered.c
	counts optimised >got
	equal "$(grep '^[a-z]' got)" "$(grep '^[a-z]' gcov.counts)"
	equal "$(join got gcov.counts | awk '$2 != $3 { print $1 "p" }' | sed -nf - covered.c |
		grep -Ev 'for \(|void spin|return value;')" ''
	[ "$(comm -12 got gcov.counts | grep -c '^[0-9]')" -ge "$1" ]
}

# Each run takes other paths to the statements that have no code, as two threads might.
parts_add_up() {
	local run

	sed -n '/no code \*/=' joins.c | sort >lines
	equal "$(wc -l <lines)" 3
	"$a64-gcc" -O2 -g -static -o joins joins.c
	for run in 0 1; do
		"$root/selftests/cli/code/emulate.py" joins.etm ./joins "$run"
		cat joins.etm >>both.etm
		counts joins >"part$run"
		equal "$(join lines "part$run")" "$(by_gcov joins "$run" | join lines -)"
	done
	mv both.etm joins.etm
	join -a 1 -a 2 part0 part1 | awk '{ print $1, NF == 3 ? $2 + $3 : "in one part" }' |
		diff - <(counts joins)
}

# Two units, so that the second's parts of each section do not begin at zero.
units=(covered.c other.c)
echo 'static int twice(int x) { return 2 * x; } int other(int x) { return twice(x); }' >other.c

# packaged PACKER COMPILER...
packaged() {
	rm -f ./*.dwo
	traced split "${@:2}" -O2 -gsplit-dwarf other.c covered.c
	counts split >wanted
	grep -x 'square 840' wanted
	timeout 60 "$1" -o split.dwp ./*.dwo
	rm ./*.dwo
	counts split | diff wanted -
	mkdir -p away && mv split.dwp away
	counts split --debug away | diff wanted -
	rm away/split.dwp
	refuses 0 'neither here nor in a .dwp file' coverage split
}

# shared OPTION...: of dwz.
shared() {
	traced one "$a64-gcc" -O2 "${units[@]}"
	counts one >wanted
	mkdir -p bin && cp one bin/one && cp one bin/two
	(cd bin && dwz "$@" -m common one two)
	counts bin/one | diff wanted -
	rm bin/common
	refuses 0 'is in bin/common, which is not here' coverage bin/one
}

# both_lcovs COMPILER...
both_lcovs() {
	local found hit

	traced nested "$@" covered.cc
	coverage nested >nested.info
	grep -E '^FNDA:26,.*(operator\(\)|cl)' nested.info
	grep -E '^FNDA:0,.*idle' nested.info
	found=$(grep -c ^FNDA: nested.info)
	hit=$(grep -c '^FNDA:[1-9]' nested.info)
	genhtml --branch-coverage -o html nested.info | grep -F "($hit of $found functions)"
	debian13 genhtml --branch-coverage -o html nested.info | grep -F "($hit of $found functions)"
}

check "gcov counts the program" gcov_counts
check "GCC at -O1 gives gcov's counts" as_gcov 27 $a64-gcc -O1
check "so does GCC at -O2" as_gcov 27 $a64-gcc -O2
check "so does GCC at -Os, with DWARF 4" as_gcov 27 $a64-gcc -Os -gdwarf-4
check "parts list the same lines, and add up to the whole" parts_add_up
# shellcheck disable=SC2086
{
	check "so does Clang at -O2" as_gcov 25 $clang -O2
	check "a .dwp of GCC's DWARF 4" packaged dwp $a64-gcc -gdwarf-4
	check "a .dwp of Clang's DWARF 5" packaged llvm-dwp-19 $clang
	check "lcov 1.16 and 2.3 read C++ from Clang" both_lcovs $clang --driver-mode=g++ -O0
}
check "and from GCC" both_lcovs $a64-g++ -O0
check "and from GCC at -O2" both_lcovs $a64-g++ -O2
check "dwz's shared file" shared
check "dwz's supplementary file of DWARF 5" shared -5
finish
