#!/bin/bash
# SPDX-License-Identifier: MIT
# Names and source that would upset a terminal or a parser, through every command and format.
. selftests/lib/tap.sh
. selftests/cli/code/etm4.sh

export LC_ALL=C
sampler=$PWD/selftests/cli/code/samples.py
cd "$scratch" || exit

# C0, DEL, C1 as a byte and as UTF-8, and a surrogate; then what the formats give a meaning to.
controls=$'\e[2J\a\r\n\t\x7f\x9b\xc2\x9b\xed\xa0\x80'
syntax=$'é"\\;,%s\'<script><!-- 7'
odd=$controls$syntax
clean="?[2J???????????$syntax"

# rename FILE PLAIN ODD: the first is padded to the length of the second with underscores.
padded() { printf '%-*s' "${#2}" "$1" | tr ' ' _; }
rename() { from=$(padded "$2" "$3") to=$3 perl -0777 -pi -e 's/\Q$ENV{from}/$ENV{to}/g' "$1"; }

build() {
	local callee

	callee=$(padded callee "f$odd")
	printf 'main: bl %s /* %s</script> */\nb .\n.size main, 8\n' "$callee" "${odd//[$'\r\n\t']/}" \
		>main.s
	cat >callee.c <<-END
		#line 1 "/$(padded file "s$odd")"
		void $callee(void) { asm volatile("nop"); }
		void $(padded namesake "f$odd")(void) {}
	END
	aarch64-linux-gnu-gcc -g -O2 -falign-functions=4 -nostdlib -static -Wl,-e0,-Ttext=0x401000 \
		-o program main.s callee.c
	rename program namesake "f$odd"
	rename program callee "f$odd"
	rename program file "s$odd"
	cp program "$(padded image "i$odd")"
	cp program "i$odd"
}

# The trace ends by contradicting the code, so that a gap has the names too.
record() {
	{
		begin 0x1000 && taken && taken && address 0x1004 && taken
		begin 0x1008 && not_taken
	} >dump
	"$TRACETOOL" export --format perf -o trace --protocol etmv4 --unformatted \
		--image "$scratch/$(padded image "i$odd")" dump
	python3 "$sampler" aarch64 "$scratch/$(padded image "i$odd")" 0x401008:5 >samples
	rename trace image "i$odd"
	rename samples image "i$odd"
	rename trace trace $'\e\n"\x9b\\'
	mv trace "t$odd"
}

prepare() {
	build
	record
}

# printable FILE...: valid UTF-8, with no control character but the line feed.
printable() {
	iconv -f UTF-8 -t UTF-16 "$@" >/dev/null
	! grep -aP '[\x00-\x09\x0b-\x1f\x7f]|\xc2[\x80-\x9f]' "$@"
}

# shows TEXT ARGUMENT...: the tool's output has TEXT, and is printable, as are its messages.
shows() {
	"$TRACETOOL" "${@:2}" >out 2>messages
	printable out messages
	grep -F -- "$1" out messages >/dev/null
}

# has JQ_PATH VALUE ARGUMENT...
has() {
	shows '"version": 1' "${@:3}" --json
	equal "$(jq -r "$1" out)" "$2"
}

exported() { shows "$2" export --format "$1" -o - "t$odd"; }

report() {
	for view in --flat --tree --durations --sort=total; do
		shows "f$clean" report "$view" "t$odd"
	done
	shows "<f$clean+0x4>  $scratch/i$clean" report "t$odd"
	shows $'(??"?\\)' report --function 0x401008 "t$odd"
	shows "i$clean  f$clean" report samples
	has '.functions[1] | .name + .image' "f$clean$scratch/i$clean" report --tree "t$odd"
	has '.gaps[0].places[0].lowest_symbol' "f$clean" report "t$odd"
}

annotate() {
	for input in "t$odd" samples "i$odd"; do
		shows "from /s$clean" annotate "$input"
		has '.functions[] | select(.address == "0x401008") | .name + .instructions[0].source[0].file' \
			"f$clean/s$clean" annotate "$input"
	done
	shows "/* ?[2J????????$syntax</script> */" annotate "t$odd"
}

decode() {
	shows "=> f$clean+0x0" decode "t$odd"
	shows "f$clean+0x4: " decode --format instructions "t$odd"
	shows "in $scratch/i$clean" decode --format ranges "t$odd"
	shows '' decode --format packets "t$odd"
}

messages() {
	refuses 1 'no function' "$TRACETOOL" annotate "t$odd" "g$odd"
	grep -F "did you mean f$clean" stderr
	printable stderr
	refuses 1 . "$TRACETOOL" report "absent$odd"
	printable stderr
	refuses 2 . "$TRACETOOL" "$odd"
	printable stderr
}

pages() {
	exported timeline traceEvents
	equal "$(jq -r 'last(.traceEvents[] | select(.dur)) | .name + .cat' out)" "f${clean}i$clean"
	equal "$(jq -r 'last(.traceEvents[]).args.name[:5]' out)" $'??"?\\'
	"$TRACETOOL" export --format html -o page "t$odd"
	equal "$(grep -Eoi '</?script|<!--' page | xargs)" '<script </script <script </script'
	grep -oP '"application/json">\K.*(?=</script>)' page >data
	printable data
	equal "$(jq -r '.functions[1].name + .input' data)" "f${clean}t$clean"
}

lines() {
	local name=f${clean/;/:}

	exported blocks "401008 401010 1 1 $scratch/i$clean"
	exported folded ''
	equal "$(cat out)" $'main 2\n'"main;${name/ /_} 2"
	exported callgrind "f$clean"
	callgrind_annotate --auto=no --show-percs=no out 2>&1 | grep -F "2  /s$clean:f$clean ["
	mv main.s away.s
	exported lcov "SF:/s$clean"
	mv away.s main.s
	equal "$(grep FNDA out)" "FNDA:1,f${clean/,/;}"$'\n'"FNDA:0,f${clean/,/;}:2"
	for format in autofdo llvm-profgen bolt; do
		exported "$format" ''
		equal "$(tr -d '0-9a-fBFX>: \n-' <out)" ''
	done
}

copies() {
	shows "--symfs p$clean.symfs" export --format perf -o "p$odd" "t$odd"
	shows "i$clean  f$clean" report --symfs "p$odd.symfs" "p$odd"
	shows '' export --format snapshot -o snapshot "t$odd"
	printable snapshot/*.ini
	has .instructions 4 report snapshot
}

counts() {
	cp /bin/true "c$odd"
	for format in --json --csv --output=-; do
		shows 'c?[2J??' stat "$format" --per-thread -e page-faults:u -- "./c$odd"
	done
}

snippets() {
	printf '# TRACETOOL-SETUP\n"l\x9b\xc2\x9b":\n# TRACETOOL-MEASURE\nnop\n' >"b$odd"
	shows "b$clean: 1 instruction" bench --rounds 1 "b$odd"
	has '.snippets[] | .snippet + (.code | match("<l.*>").string)' "b$clean<l???>" \
		bench --rounds 1 --dump "b$odd"
	echo "$odd" >"b$odd"
	refuses 1 Error "$TRACETOOL" bench "b$odd"
	printable stderr
}

check "a program is given odd names" prepare
check "report" report
check "annotate" annotate
check "decode" decode
check "messages" messages
check "timeline and html" pages
check "the formats of lines" lines
check "perf and snapshot" copies
check "bench" snippets
if perf stat -e page-faults:u true 2>/dev/null; then
	check "stat" counts
else
	skip "stat" 'perf_event_open() is not allowed here'
fi
finish
