#!/bin/bash
# SPDX-License-Identifier: MIT
# Branch rules, seen through `annotate` on ELF files, against binutils and LLVM's assembler.
. selftests/tap.sh

code=selftests/user/code

# One line for each instruction: ADDRESS KIND CONDITIONAL TARGET.
branches() {
	"$TRACETOOL" annotate --json "$1" | jq -r '.functions[].instructions[] |
		"\(.address) \(if .data then "data" else .kind end) \(.conditional) \(.target)"'
}

# libc_agrees TRIPLE IS_AARCH32
libc_agrees() {
	local program=$scratch/$1

	"$1-ld" -static -e 0 -o "$program" --whole-archive "/usr/$1/lib/libc.a" \
		--unresolved-symbols=ignore-all --defsym={_init,_fini,_DYNAMIC}=0
	"$1-objdump" -dz --no-show-raw-insn "$program" |
		awk -v arm="$2" -f "$code/objdump_branches.awk" >"$program.wanted"
	[ "$(wc -l <"$program.wanted")" -gt 200000 ]
	branches "$program" | diff "$program.wanted" -
}

# The comments of a file in $code, with the addresses that the assembler gave to its labels.
commented_branches() {
	llvm-nm-19 "$2" | awk '
		NR == FNR { sub(/^0*/, "", $1); address[$3] = "0x" ($1 == "" ? "0" : $1); next }
		/\t\/\/ / {
			sub(/.*\/\/ /, "")
			print $1, ($2 == "?" ? "true" : "false"),
				(NF > 1 && $NF != "?" ? address[$NF] : "null")
		}' - "$1"
}

# assembled_agrees FILE TRIPLE FEATURES LINKER...
assembled_agrees() {
	local program=$scratch/$1.elf

	llvm-mc-19 -filetype=obj -triple="$2" -mattr="$3" -o "$program.o" "$code/$1"
	"${@:4}" -e 0 -o "$program" "$program.o"
	"$TRACETOOL" annotate --json "$program" |
		jq -r '.functions[].instructions[] | select(.data | not)' >"$program.json"
	jq -r '"\(.kind) \(.conditional) \(.target)"' "$program.json" |
		diff <(commented_branches "$code/$1" "$program") -
	equal "$(jq -r 'select(.text | startswith(".inst")).text' "$program.json")" ""
	equal "$(jq -r '.target as $t | select($t and (.text | endswith($t) | not))' \
		"$program.json")" ""
}

a64=aarch64-linux-gnu-ld
a32=(arm-linux-gnueabihf-ld --use-blx)
check "all of arm64's libc agrees with objdump" libc_agrees aarch64-linux-gnu 0
check "all of armhf's libc agrees with objdump" libc_agrees arm-linux-gnueabihf 1
check "A64's branches" assembled_agrees a64.s aarch64 +v9.5a,+pauth-lr,+tme $a64
check "A32's branches" assembled_agrees a32.s armv7ve +v8,+neon "${a32[@]}"
check "T32's branches" assembled_agrees t32.s thumbv7ve +v8 "${a32[@]}"
check "Armv8.1-M's branches" assembled_agrees t32_m_profile.s thumbv8.1m.main \
	+mve,+lob,+pacbti,+8msecext "${a32[@]}"
finish
