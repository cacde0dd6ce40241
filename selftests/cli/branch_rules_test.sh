#!/bin/bash
# SPDX-License-Identifier: MIT
# Branch rules, seen through `annotate` on ELF files, against binutils and LLVM's assembler.
. selftests/lib/tap.sh

code=selftests/cli/code
ppc=powerpc64-linux-gnu
x86=x86_64-linux-gnu

# One line for each instruction: ADDRESS KIND CONDITIONAL TARGET.
branches() {
	"$TRACETOOL" annotate --json "$1" | jq -r '.functions[].instructions[] |
		"\(.address) \(if .data then "data" else .kind end) \(.conditional) \(.target)"'
}

# libc_agrees TOOLS ISA DIRECTORY [LINKER OPTION]...
libc_agrees() {
	local program=$scratch/libc

	"$1-ld" -static -e 0 -o "$program" --whole-archive "$3/libc.a" "${@:4}" \
		--unresolved-symbols=ignore-all --defsym={_start,_init,_fini,_DYNAMIC}=0
	"$1-objdump" -dz --no-show-raw-insn "$program" |
		awk -v isa="$2" -f "$code/objdump_branches.awk" >"$program.wanted"
	[ "$(wc -l <"$program.wanted")" -gt 200000 ]
	branches "$program" | diff "$program.wanted" -
}

# The comments of a file in $code, with the addresses that the assembler gave to its labels.
commented_branches() {
	llvm-nm-19 "$2" | awk '
		NR == FNR { sub(/^0*/, "", $1); address[$3] = "0x" ($1 == "" ? "0" : $1); next }
		/\t(\/\/|#) / {
			sub(/.*\t(\/\/|#) /, "")
			print $1, ($2 == "?" ? "true" : "false"),
				(NF > 1 && $NF != "?" ? address[$NF] : "null")
		}' - "$1"
}

texts_end_in_targets() {
	# shellcheck disable=SC2016 # jq's variable
	omits . jq -r '.target as $t | select($t and (.text | endswith($t) | not))' "$1"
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
	omits '^\.inst' jq -r .text "$program.json"
	texts_end_in_targets "$program.json"
}

# gas_agrees FILE TOOLS ASSEMBLER_OPTIONS [LINKER OPTION]...: it leaves the lines in $scratch/lines.
gas_agrees() {
	local program=$scratch/program

	# shellcheck disable=SC2086
	"$2-as" $3 -o "$program.o" "$code/$1"
	"$2-ld" "${@:4}" -e 0 -o "$program" "$program.o"
	"$TRACETOOL" annotate --json "$program" | jq -c '.functions[].instructions[] |
		select(.text | test("^(nop|.inst +0x00000000)$") | not)' >"$scratch/lines"
	jq -r '"\(.kind) \(.conditional) \(.target)"' "$scratch/lines" |
		diff <(commented_branches "$code/$1" "$program") -
	texts_end_in_targets "$scratch/lines"
}

texts() {
	jq -r .text "$scratch/lines" | tr -s ' '
}

# ppc_agrees ASSEMBLER_OPTION EMULATION
ppc_agrees() {
	gas_agrees ppc64.s "$ppc" "-a64 -mpower10 -many $1" -m "$2"
	texts | grep -Fx '.inst 0x4e800460 // jump'
	texts | grep -Fx '.inst 0x4c0000a4 // exception-return'
	texts | grep -Fx 'pld r4, 8(r5), 0'
	diff <(texts | grep -Eo '^b(lt|le|eq|ge|gt|ne|so|ns)[a-z]*[+-]?( cr.)?') <(
		"$ppc-objdump" -d "$scratch/program" | cut -f3 | tr -s ' ' | grep -v tar |
			grep -Eo '^b(lt|le|eq|ge|gt|ne|so|ns)[a-z]*[+-]?( cr.)?'
	)
}

x86_agrees() {
	gas_agrees x86_64.s "$x86" '--64 -march=+mpx'
	texts | grep -Fx 'lock cmpxchgl %edx, (%rdi)'
	texts | grep -Fx 'wait fnstcw (%rsp)'
	omits '\.byte' texts
}

# Where the second instruction of each label begins, unless objdump finds the first one bad.
x86_lengths_agree() {
	awk -f "$code/x86_opcodes.awk" | "$x86-as" -o "$scratch/opcodes.o"
	"$x86-objdump" -d --no-show-raw-insn "$scratch/opcodes.o" | awk '
		/>:$/ { label = substr($2, 2, length($2) - 3); row = 0; next }
		++row == 1 { valid = !/bad|\.byte|rex[.WRXB]* *$|fwait/ }
		row == 2 && valid && label { sub(/:/, "", $1); print label, $1 }' | sort >"$scratch/wanted"
	[ "$(wc -l <"$scratch/wanted")" -gt 7000 ]
	"$TRACETOOL" annotate "$scratch/opcodes.o" | awk '
		/^c.* in / { label = $1; row = 0; next }
		++row == 2 { sub(/^[-^v>|+,` ]*/, ""); print label, $1 }' | sort >"$scratch/got"
	equal "$(comm -23 "$scratch/wanted" "$scratch/got")" ""
}

# The archive has callers of these, and nothing by their names.
ppc_lacks=(--defsym={__memcpy_ppc,__strcmp_ppc,__strlen_ppc}"=abort")
a64=aarch64-linux-gnu-ld
a32=(arm-linux-gnueabihf-ld --use-blx)
check "all of arm64's libc agrees with objdump" libc_agrees aarch64-linux-gnu a64 \
	/usr/aarch64-linux-gnu/lib
check "all of armhf's libc agrees with objdump" libc_agrees arm-linux-gnueabihf arm \
	/usr/arm-linux-gnueabihf/lib
check "all of ppc64's libc agrees with objdump" libc_agrees $ppc ppc /usr/$ppc/lib "${ppc_lacks[@]}"
check "all of ppc64el's libc agrees with objdump" libc_agrees $ppc ppc \
	/usr/powerpc64le-linux-gnu/lib -m elf64lppc "${ppc_lacks[@]}"
check "all of amd64's libc agrees with objdump" libc_agrees $x86 x86 /usr/lib/$x86 \
	--defsym=_start=abort
check "A64's branches" assembled_agrees a64.s aarch64 +v9.5a,+pauth-lr,+tme $a64
check "A32's branches" assembled_agrees a32.s armv7ve +v8,+neon "${a32[@]}"
check "T32's branches" assembled_agrees t32.s thumbv7ve +v8 "${a32[@]}"
check "Armv8.1-M's branches" assembled_agrees t32_m_profile.s thumbv8.1m.main \
	+mve,+lob,+pacbti,+8msecext "${a32[@]}"
check "PowerPC's branches, big-endian" ppc_agrees -mbig elf64ppc
check "PowerPC's branches, little-endian" ppc_agrees -mlittle elf64lppc
check "x86-64's branches and prefixes" x86_agrees
check "every x86-64 opcode has objdump's length" x86_lengths_agree
finish
