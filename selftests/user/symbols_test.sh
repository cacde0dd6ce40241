#!/bin/bash
# SPDX-License-Identifier: MIT
# ELF symbols, seen through `annotate` on ELF files, against binutils.
. selftests/tap.sh

a64=aarch64-linux-gnu
a32=arm-linux-gnueabihf

# One line for each function: ADDRESS NAME.
functions() {
	"$TRACETOOL" annotate "$1" | sed -n "N; s|^\(.*\) in $1\n *\([0-9a-f]*\) .*|\2 \1|p; D"
}

# The names of the functions in $scratch/program, each with its length in lines.
lengths() {
	"$TRACETOOL" annotate --json "$scratch/program" |
		jq -r '[.functions[] | "\(.name):\(.instructions | length)"] | join(" ")'
}

# assemble TRIPLE [LINKER OPTIONS]: standard input becomes $scratch/program.
assemble() {
	"$1-as" -o "$scratch/program.o"
	"$1-ld" -e 0 -Ttext=0x1000 "${@:2}" -o "$scratch/program" "$scratch/program.o"
}

# Every function that nm knows begins one of ours, under one of the names that nm has for it.
library_agrees_with_nm() {
	local library=/usr/$1/lib/$2

	"$1-nm" -DC --defined-only --without-symbol-versions "$library" |
		sed -n 's/^0*\([0-9a-f]*\) [TWi] /\1 /p' | sort >"$scratch/wanted"
	functions "$library" | grep -Ev '^[0-9a-f]+ (0x|\.plt$)|@plt$' | sort >"$scratch/got"
	[ "$(wc -l <"$scratch/got")" -gt 300 ]
	equal "$(comm -13 "$scratch/wanted" "$scratch/got")" ""
	diff <(cut -d' ' -f1 "$scratch/wanted" | uniq) <(cut -d' ' -f1 "$scratch/got")
}

# stubs_agree_with_objdump TRIPLE FILE
stubs_agree_with_objdump() {
	"$1-objdump" -dC -j .plt "$2" | sed -n 's/^0*\([0-9a-f]*\) <\(.*@plt\)>:$/\1 \2/p' |
		grep -v ABS >"$scratch/wanted"
	functions "$2" | grep -Fx -f "$scratch/wanted" | diff "$scratch/wanted" -
}

# Every FDE begins one of our functions, though most of them have no symbol.
unwind_tables_agree_with_readelf() {
	local library=/usr/$a64/lib/libc.so.6

	"$a64-readelf" --debug-dump=frames,no-follow-links "$library" |
		sed -n 's/.* FDE .* pc=0*\([0-9a-f]*\)\.\..*/\1/p' | sort -u >"$scratch/wanted"
	functions "$library" | cut -d' ' -f1 | sort >"$scratch/got"
	[ "$(wc -l <"$scratch/wanted")" -gt 3000 ]
	equal "$(comm -23 "$scratch/wanted" "$scratch/got")" ""
}

protected_stubs() {
	printf 'f: bl one\nbl two\n' | assemble "$a64" -shared -z force-bti -z pac-plt
	stubs_agree_with_objdump "$a64" "$scratch/program"
}

ifunc_stub() {
	printf '.type choose, %%gnu_indirect_function\nchoose: ret\nf: bl choose\n' | assemble "$a64"
	"$TRACETOOL" annotate "$scratch/program" f | grep -E 'bl +0x[0-9a-f]+ <choose@plt>$'
}

aliases_labels_and_sizes() {
	assemble "$a64" <<-'END'
		.global __libc_read, __read
		.weak read
		.irp name, __libc_read, read, __read
		.type \name, %function
		.size \name, 8
		\name:
		.endr
			nop
		inner:	ret
			nop
		unsized: nop
			ret
			.word 1
		.type sized, %function
		.size sized, 4
		sized:	ret
			ret
	END
	equal "$(lengths)" "read:3 unsized:3 sized:1 0x101c:1"
	"$TRACETOOL" annotate "$scratch/program" __libc_read | grep '^read in '
	"$TRACETOOL" annotate "$scratch/program" unsized | grep -E '1014  \.word +0x00000001$'
}

cplusplus_names() {
	printf '_ZN2ns1fEi: ret\n_ZN2ns1fEd: ret\n' | assemble "$a64"
	equal "$(lengths)" "ns::f(int):1 ns::f(double):1"
	equal "$("$TRACETOOL" annotate "$scratch/program" ns::f | grep -c '^ns::f')" 2
	equal "$("$TRACETOOL" annotate "$scratch/program" 'ns::f(int)' | grep -c '^ns::f')" 1
	equal "$("$TRACETOOL" annotate "$scratch/program" _ZN2ns1fEd | grep -c '^ns::f')" 1
}

names_stay_text() {
	printf '"a\033[2J\377": ret\n' | assemble "$a64"
	equal "$(lengths)" "a?[2J?:1"
}

object_file() {
	assemble "$a64" <<-'END'
		.section .init.text, "ax"
		early:	ret
		.text
		first:	nop
			ret
		.section .text.other, "ax"
		.balign 16
		second:	ret
	END
	equal "$(functions "$scratch/program.o" | sort -n | xargs)" "0 first 10 second 14 early"
}

# Whatever is overwritten or cut off, it ends with status 0 or 1.
damaged_files() {
	local size status

	printf 'f: bl one\n.word 0\ng: ret\n' | assemble "$a64" -shared -z max-page-size=16
	size=$(stat -c %s "$scratch/program")
	RANDOM=1
	for round in {1..40}; do
		cp "$scratch/program" "$scratch/damaged"
		for at in $((RANDOM % 256)) $((size - RANDOM % 1024)) $((size - RANDOM % 1024)); do
			printf '\377\377' | dd of="$scratch/damaged" bs=1 seek="$at" conv=notrunc
		done
		[ $((round % 8)) != 0 ] || truncate -s $((RANDOM % size)) "$scratch/damaged"
		status=0
		"$TRACETOOL" annotate "$scratch/damaged" >/dev/null || status=$?
		[ "$status" -le 1 ]
	done
}

foreign_file() {
	echo ret | assemble "$a64"
	printf '\363\0' | dd of="$scratch/program" bs=1 seek=18 conv=notrunc # e_machine
	refuses 1 'for another processor' "$TRACETOOL" annotate "$scratch/program"
}

check "arm64's libc has nm's functions" library_agrees_with_nm "$a64" libc.so.6
check "armhf's libm has nm's functions, without the Thumb bit" library_agrees_with_nm "$a32" libm.so.6
check "arm64's PLT stubs have objdump's names" stubs_agree_with_objdump "$a64" "/usr/$a64/lib/libm.so.6"
check "armhf's PLT stubs have objdump's names" stubs_agree_with_objdump "$a32" "/usr/$a32/lib/libm.so.6"
check "so have stubs with branch protection" protected_stubs
check "a stripped library has readelf's FDEs" unwind_tables_agree_with_readelf
check "an IFUNC's stub is named after it" ifunc_stub
check "aliases, labels, sizes and padding" aliases_labels_and_sizes
check "C++ names" cplusplus_names
check "names stay text" names_stay_text
check "an object file is laid out as a module is" object_file
check "damaged files" damaged_files
check "a file for another processor" foreign_file
finish
