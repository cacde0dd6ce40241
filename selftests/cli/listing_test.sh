#!/bin/bash
# SPDX-License-Identifier: MIT
# annotate's loops, arrows, cycles and samples, and how it behaves on a terminal.
. selftests/lib/tap.sh

sampler=$PWD/selftests/cli/code/samples.py
cd "$scratch" || exit

aarch64-linux-gnu-as -o program.o <<'END'
main:	cbz	x0, .Lcold	// 1000
.Lback:	b	.Ltest
.Lbody:	nop			// 1008
.Lspin:	cbnz	x1, .Lspin
.Ltest:	cbnz	x2, .Lbody	// 1010
	svc	#0
	ret			// 1018
.Lcold:	b	.Lback
many:	.irp	n, 1, 2, 3, 4, 5, 6, 7
	cbz	x0, \n\()f
	.endr
	.irp	n, 1, 2, 3, 4, 5, 6, 7
\n:	nop
	.endr
END
aarch64-linux-gnu-ld -e 0 -Ttext=0x1000 -o program program.o

# ETMv4 packets. An atom is E or N, and a cycle count a number: the threshold is one.
address() { bytes $(($1 >> 2 & 127)) $(($1 >> 9)) 0 0; }
trace() {
	local item

	bytes 0 0 0 0 0 0 0 0 0 0 0 0x80 0x01 0x09 0x01 0x01 0x04 0x82 && address "$1" && bytes 0x30
	for item in "${@:2}"; do
		case $item in
		E) bytes 0xf7 ;;
		N) bytes 0xf6 ;;
		*) bytes 0x0e $((item - 1)) ;;
		esac
	done
}

# Through the cold code, then twice round the outer loop, and 3 and 1 times round the inner.
trace 0x1000 E E E E E E N E N N >whole
trace 0x1000 E 5 E E E E 20 E 30 N E N N 7 >timed
trace 0x100c E E E >inside

raw=(--protocol etmv4 --unformatted --image program)
view() { "$TRACETOOL" annotate "${raw[@]}" "$@"; }

loops_and_arrows() {
	view whole main | tail -n +4 | diff - <(
		cat <<-'END'
			Count    Taken         Address  Instruction
			    1  100.00%  ,-----    1000  cbz     x0, 0x101c <main+0x1c>
			    1           |,,-->    1004  b       0x1010 <main+0x10>
			    2           |||,->    1008  nop
			                ||||   loop: 4 iterations, entered 2 times, mean trip count 2.0
			    4   50.00%  ||||->    100c  cbnz    x1, 0x100c <main+0xc>
			                ||||   loop: 2 iterations, entered once
			    3   66.67%  ||``->    1010  cbnz    x2, 0x1008 <main+0x8>
			    -           ||        1014  svc     #0
			    -           ||        1018  ret
			    1           ``--->    101c  b       0x1004 <main+0x4>
		END
	)
}

loop_entered_before() {
	view inside main | grep -F 'loop: 3 iterations, entered outside the trace'
}

too_many_arrows() {
	equal "$("$TRACETOOL" annotate program many | grep -cE '^[-|,]* *v +1038  cbz')" 1
	equal "$("$TRACETOOL" annotate program many | grep -c '> .*nop')" 6
}

cycles() {
	local query='[.functions[] | .cycles, (.instructions[] | select(.cycles > 0) | .address, .cycles)]'
	local wanted='[62,"0x1000",5,"0x100c",50,"0x1010",7]'

	equal "$(view timed --json | jq -c "$query")" "$wanted"
	equal "$(view - --json <timed | jq -c "$query")" "$wanted"
	view timed 2>notices | grep -E '^ +4 +50.00% +50 .* cbnz'
	equal "$(grep -c assuming notices)" 1
	view whole >untimed
	equal "$(grep -ci cycles untimed)" 0
}

# on_terminal [NAME=VALUE]... [OPTION]...
on_terminal() {
	local settings=()

	while [[ $1 == *=* ]]; do
		settings+=("$1")
		shift
	done
	script -qec "$(printf '%q ' env -u NO_COLOR -u LESS TERM=xterm LC_ALL=C PAGER= "${settings[@]}" \
		"$TRACETOOL" annotate "$@") 2>/dev/null" /dev/null </dev/null | tr -d '\r'
}

colours() {
	local run=("${raw[@]}" whole main) escape=$'\e'

	view whole main >plain
	on_terminal "${run[@]}" >coloured
	grep -E "$escape\[1;31m +100c  cbnz" coloured
	grep -E "$escape\[33m +1000  cbz" coloured
	grep -E "$escape\[2m +1018  ret" coloured
	sed "s/$escape\[[0-9;]*m//g" coloured | diff plain -
	on_terminal NO_COLOR=1 "${run[@]}" | diff plain -
	on_terminal NO_COLOR= "${run[@]}" | diff coloured -
	on_terminal TERM=dumb PAGER=false "${run[@]}" | diff plain -
	on_terminal LC_ALL=C.UTF-8 "${run[@]}" | grep -F '┌─'
	LC_ALL=C.UTF-8 view whole main | diff plain -
}

pager() {
	local marking='PAGER=sed s/^/paged:/'

	"$TRACETOOL" annotate program >plain
	on_terminal NO_COLOR=1 "$marking" program | diff <(sed s/^/paged:/ plain) -
	on_terminal NO_COLOR=1 "$marking" --no-pager program | diff plain -
	on_terminal "$marking" --json program | jq -e .version
	env "$marking" "$TRACETOOL" annotate program | diff plain -
	on_terminal NO_COLOR=1 PAGER=./absent program | diff plain -
	equal "$(on_terminal 'PAGER=printenv LESS' LESS=-i program)" "-R -i"
	equal "$(on_terminal 'PAGER=head -n 1' /usr/aarch64-linux-gnu/lib/libc.so.6 | wc -l)" 1
}

# sampled TARGET LINKER...: 3 samples of period 1 at f's second instruction, and 1 of 9 at its last.
sampled() {
	local machine=${1%%-*} first last

	# shellcheck disable=SC2086
	echo 'int g(int); int f(int x) { return g(x) * 3; } int g(int x) { return x; }' |
		clang --target=$1 -O0 -c -o sampled.o -xc -
	"${@:2}" -e f -o sampled sampled.o
	"$TRACETOOL" annotate --json sampled f |
		jq -r '.functions[].instructions | .[1].address, map(select(.kind == "return"))[0].address' |
		xargs >places
	read -r first last <places
	python3 "$sampler" "${machine/powerpc/ppc}" "$PWD/sampled" "$first"{,,}:1 "$last:9" \
		0x7000000000:4 >perf.data
	equal "$("$TRACETOOL" annotate --json perf.data f | jq -c '.functions[] | [.samples, .period,
		(.instructions[] | select(.count > 0) | [.address, .count, .samples, .period])]')" \
		"[4,12,[\"$first\",3,3,3],[\"$last\",1,1,9]]"
	"$TRACETOOL" annotate perf.data >listing
	grep -E '^4 samples of .* \(75.00% of all\)$' listing
	grep -E "^ +3 +25.00% +${first#0x} " listing
	grep -F 'Its code is not available' listing
	refuses 0 'g has no samples' "$TRACETOOL" annotate perf.data g
	refuses 1 'only samples' "$TRACETOOL" export --format lcov -o - perf.data
}

check "loops and arrows" loops_and_arrows
check "a loop that was entered before the trace" loop_entered_before
check "more arrows than lanes" too_many_arrows
check "cycles, from a file and from a pipe" cycles
check "colours and box characters, on a terminal only" colours
check "the pager" pager
check "samples of AArch64" sampled aarch64-linux-gnu aarch64-linux-gnu-ld
check "samples of T32" sampled 'armv7-linux-gnueabihf -mthumb' arm-linux-gnueabihf-ld
check "samples of big-endian PowerPC" sampled powerpc64-linux-gnu powerpc64-linux-gnu-ld
check "samples of little-endian PowerPC" sampled powerpc64le-linux-gnu powerpc64-linux-gnu-ld -EL
check "samples of x86-64" sampled x86_64-linux-gnu x86_64-linux-gnu-ld
finish
