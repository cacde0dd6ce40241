#!/bin/bash
# SPDX-License-Identifier: MIT
# `report` and `annotate`, on a small program and its trace.
. selftests/lib/tap.sh
. selftests/cli/code/etm4.sh

aarch64-linux-gnu-as -o "$scratch/program.o" <<'END'
main:	mov	x0, #3		// 1000
	bl	count
	adr	x1, leaf	// 1008
	blr	x1
	svc	#0		// 1010
	ret
count:	subs	x0, x0, #1	// 1018
	b.ne	count
	ret
leaf:	ret			// 1024
	.rept	20
	nop
	.endr
unused:	ret
END
aarch64-linux-gnu-ld -pie -e 0 -Ttext=0x1000 -o "$scratch/program" "$scratch/program.o"
aarch64-linux-gnu-objcopy -O binary -j .text "$scratch/program" "$scratch/program.bin"

whole_run() {
	begin 0x1000
	taken && taken && taken && not_taken
	taken && address 0x1008
	taken && address 0x1024
	taken && address 0x1010
	system_call 0x1014
}

whole_run >"$scratch/whole"
{ begin 0x900000 && taken; } >"$scratch/generated"
{ begin 0x1004 && not_taken; } >"$scratch/contradicted"
cat "$scratch"/{whole,generated,contradicted} >"$scratch/lossy"

# view COMMAND TRACE [ARGUMENTS]
view() {
	"$TRACETOOL" "$1" --protocol etmv4 --unformatted \
		--image "${image:-$scratch/program@$base}" "$scratch/$2" "${@:3}"
}

counts='[.functions[] | "\(.name) \(.instructions)/\(.calls)"] | join(", ")'

report_json() {
	view report whole --json >"$scratch/json"
	equal "$(jq -c '[.version, .instructions, .gaps]' "$scratch/json")" '[1,13,[]]'
	equal "$(jq -r "$counts" "$scratch/json")" "count 7/1, main 5/1, leaf 1/1"
}

report_text() {
	view report whole | diff - <(
		cat <<-'END'
			13 instructions in 3 functions; no gaps

			   Self  Instructions    Total  Instructions  Calls  Image    Function
			 53.85%             7   53.85%             7      1  program  count
			 38.46%             5  100.00%            13      1  program  main
			  7.69%             1    7.69%             1      1  program  leaf
		END
	)
}

report_without_symbols() {
	equal "$(image=$scratch/program.bin@0x401000 view report whole --json | jq -r "$counts")" \
		"0x401018 7/1, 0x401000 5/0, 0x401024 1/1"
	equal "$(image=$scratch/program.bin@0x401000 view report whole --json --within 0x401018 |
		jq -r "$counts" | cut -d , -f 1)" "0x401018 7/1"
}

slowest_call() {
	view report whole --function count | sed -n '/^What/,/^$/p' | diff - <(
		cat <<-'END'
			What the slowest call spent:
			  Share  Instructions  Calls  Function
			100.00%             7      1  count

		END
	)
	equal "$(view report whole --function count --json | jq -c '.functions[0].duration.slowest.tree |
		map([.depth, .name, .calls, .total_instructions, .duration])')" '[[0,"count",1,7,7]]'
	equal "$(view report whole --durations | awk '/^ +1 / { print $NF }' | xargs)" 'count leaf'
}

no_names() {
	aarch64-linux-gnu-strip -o "$scratch/bare" "$scratch/program"
	image=$scratch/bare@$base view report whole --tree >"$scratch/text"
	grep '^Functions of bare with no names cost 100%' "$scratch/text"
	grep '   bare+0x1018$' "$scratch/text"
}

report_gaps() {
	equal "$(view report lossy --json | jq -c '.gaps[] |
		[.reason, .count, (.places[] | .lowest, .lowest_symbol), (.remedy | length > 0)]')" \
		'["no-image",1,"0xd00000",null,true]
["code-mismatch",1,"0x401004","main",true]'
	view report lossy | grep -F '1 at 0x401004 <main+0x4>'
	refuses 1 . view report lossy --strict
}

report_of_nothing() {
	refuses 1 . view report generated
	equal "$(view report generated --json | jq -c '[.instructions, .functions, .gaps[].reason]')" \
		'[0,[],"no-image"]'
}

annotate_json() {
	view annotate whole --json >"$scratch/json"
	equal "$(jq -r '[.functions[].name] | join(" ")' "$scratch/json")" "count main leaf"
	jq -r '.functions[:2][].instructions[] | [.address, .kind, .conditional, .target, .count,
		.taken, (.targets[]? | .name, .count)] | map(tostring) | join(" ")' "$scratch/json" |
		diff - <(
			cat <<-'END'
				0x1018 none false null 3 0
				0x101c jump true 0x1018 3 2
				0x1020 return false null 1 1 main+0x8 1
				0x1000 none false null 1 0
				0x1004 call false 0x1018 1 1
				0x1008 none false null 1 0
				0x100c call false null 1 1 leaf 1
				0x1010 syscall false null 1 1
				0x1014 return false null 0 0
			END
		)
}

annotate_text() {
	view annotate whole count | diff - <(
		cat <<-END
			count in $scratch/program, mapped at 0x401018
			7 instructions (53.85% of all), 1 call

			Count    Taken     Address  Instruction
			                   loop: 3 iterations, entered once
			    3           ,>    1018  subs    x0, x0, #0x1
			    3   66.67%  \`-    101c  b.ne    0x1018 <count>
			    1                 1020  ret
			                              1 to 0x1008 <main+0x8>
		END
	)
	view annotate whole main | grep -E '1008  adr +x1, 0x1024$'
}

folding() {
	view annotate whole | grep -F '1028  ... 80 bytes that never ran'
	equal "$(view annotate whole leaf | grep -cE '^ +- +10..  ')" 20
}

choosing_a_function() {
	refuses 0 'unused never ran' view annotate whole unused
	refuses 1 'no function cuont: did you mean count' view annotate whole cuont
	refuses 0 'cuont was not seen.*did you mean count' view decode whole --function cuont
	for format in branches instructions ranges calls; do
		view decode whole --format "$format" --function count >"$scratch/by-name"
		grep -Ev '^#' "$scratch/by-name"
		view decode whole --format "$format" --function 0x40101c | diff "$scratch/by-name" -
	done
	refuses 0 'no function was seen to run at 0x10;' view decode whole --function 0x10
	refuses 1 'no function zebra: .*report' view annotate whole zebra
	equal "$(view annotate whole 0x40101c --json | jq -r '.functions[].name')" count
}

without_llvm() {
	mkdir "$scratch/lib"
	touch "$scratch/lib/$(scripts/find-llvm | cut -d ' ' -f 3)"
	export LD_LIBRARY_PATH=$scratch/lib
	refuses 0 'cannot load libLLVM.*: install libllvm[0-9]+$' view annotate whole
	view annotate whole count | grep -F '0x54ffffe1 // conditional jump to 0x1018 <count>'
}

into_full_disk() { view "$@" >/dev/full; }

write_errors() {
	for command in report annotate; do
		refuses 1 'No space left' into_full_disk "$command" whole
		refuses 1 'No space left' into_full_disk "$command" whole --json
	done
}

check "report's JSON" report_json
check "report's text" report_text
check "report on a dump with no symbols" report_without_symbols
check "what the slowest call spent" slowest_call
check "a function with no name is called after its image" no_names
check "report lists gaps with their places" report_gaps
check "report lists its gaps when nothing decoded" report_of_nothing
check "annotate's JSON" annotate_json
check "annotate's text" annotate_text
check "code that never ran is folded, unless its function is named" folding
check "choosing a function" choosing_a_function
check "annotate when LLVM does not load" without_llvm
check "a failed write fails the command" write_errors
check "report takes one input" refuses 2 'one INPUT' "$TRACETOOL" report a b
check "annotate takes one function" refuses 2 'one FUNCTION' "$TRACETOOL" annotate a b c
finish
