#!/bin/bash
# SPDX-License-Identifier: MIT
# Every view gives a function one name and one count of calls, with or without symbols.
. selftests/lib/tap.sh
. selftests/cli/code/etm4.sh

DEPTH=600
agree=$PWD/selftests/stacks/agree.py
cd "$scratch" || exit

build() {
	cat >program.s <<-'END'
		main:	.cfi_startproc
			bl	deep
			b	last		// 1004
			.cfi_endproc
		deep:	.cfi_startproc
			cbz	x0, 1f		// 1008
			bl	deep
		1:	ret			// 1010
			.cfi_endproc
		last:	.cfi_startproc
			ret			// 1014
			.cfi_endproc
	END
	aarch64-linux-gnu-as -o program.o program.s
	aarch64-linux-gnu-ld -e 0 -Ttext=0x401000 -o named program.o
	aarch64-linux-gnu-strip -o stripped named
	aarch64-linux-gnu-objcopy -R .eh_frame stripped bare
	{ not_taken && taken; } >down
	{ taken && address 0x1010; } >up
	{ begin 0x1000 && taken && repeat down && taken && climb; } >whole
	{ begin 0x1010 && climb; } >window
}

repeat() { for ((i = 0; i < DEPTH; i++)); do echo "$1"; done | xargs cat; }
climb() { repeat up && taken && address 0x1004; }

# with COMMAND... IMAGE TRACE
with() { "${@:1:$#-2}" --protocol etmv4 --unformatted --image "${*: -2:1}" "${*: -1}"; }

# named IMAGE NAME: the listing and the report call the recursive function so.
named() {
	with "$agree" "$TRACETOOL" "$1" whole
	equal "$(with "$TRACETOOL" decode "$1" whole | awk '$3 == "call" { print $NF }' | sort -u)" "$2"
	equal "$(with "$TRACETOOL" report --durations "$1" whole | awk 'END { print $1, $NF }')" \
		"$((DEPTH + 1)) ${2%+0x0}"
}

# tracks TRACE: Perfetto would drop none of the calls, and none is left out.
tracks() {
	with "$agree" "$TRACETOOL" named "$1"
	with "$TRACETOOL" export --format timeline -o - named "$1" >events
	equal "$(jq -c '[.traceEvents[] | select(.ph == "X")] | group_by(.tid) | map(length)' events)" "$2"
	equal "$(jq -r '.traceEvents[].args.name // empty' events | grep -o 'from depth [0-9]*' | xargs)" \
		'from depth 250 from depth 500'
}

# Only the unwind tables show that the jump at the end of main leaves it.
tail_call() {
	{ cat whole && taken && taken; } >longer
	with "$agree" "$TRACETOOL" stripped longer
	with "$TRACETOOL" export --format folded -o - stripped longer |
		grep -x 'stripped+0x401000;stripped+0x401014 1'
}

check "the program builds" build
check "with symbols" named named deep+0x0
check "with unwind tables and no index of them" named stripped stripped+0x401008
check "and those show a tail call" tail_call
check "with neither" named bare bare+0x401008
check "a deep timeline goes on in further tracks" tracks whole '[250,250,102]'
check "and so does one whose callers are found later" tracks window '[250,250,101]'
finish
