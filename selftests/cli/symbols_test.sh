#!/bin/bash
# SPDX-License-Identifier: MIT
# ELF symbols, seen through `annotate` on ELF files, against binutils.
. selftests/lib/tap.sh

a64=aarch64-linux-gnu
a32=arm-linux-gnueabihf
ppc=powerpc64-linux-gnu
x86=x86_64-linux-gnu

# One line for each function: ADDRESS NAME.
functions() {
	"$TRACETOOL" annotate "$1" --no-source |
		sed -n "N; s|^\(.*\) in $1\n[-,>^v ]*\([0-9a-f]*\) .*|\2 \1|p; D"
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
	"$1-objdump" -dC -j .plt -j .plt.sec -j .plt.got "$2" | sed -n 's/^0*\([0-9a-f]*\) <\(.*@plt\)>:$/\1 \2/p' |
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

# x86_stubs [LINKER OPTION]...: one through the PLT's own slot, and one through the GOT's.
x86_stubs() {
	printf 'f: call one@plt\ncall two@plt\nmov two@gotpcrel(%%rip), %%rax\n' |
		assemble "$x86" -shared -Ttext=0x10000 "$@"
	stubs_agree_with_objdump "$x86" "$scratch/program"
	equal "$(wc -l <"$scratch/wanted")" 2
}

# The names of what FUNCTION calls in FILE.
callees() {
	"$TRACETOOL" annotate --json "$1" "$2" |
		jq -r '[.functions[].instructions[] | select(.kind == "call").target_name] | join(" ")'
}

# ppc_calls TARGET CPU LINKER_OPTION: stripping takes ld's names for its stubs away.
ppc_calls() {
	clang --target="$1" -mcpu="$2" -O1 -fPIC -c -o "$scratch/calls.o" -xc - <<-'END'
		int one(void), two(void), counter;
		__attribute__((visibility("protected"), noinline)) int near(void) { return counter++; }
		int f(void) { int sum = near(); sum += one(); return sum + two(); }
	END
	"$ppc-ld" "$3" -shared --eh-frame-hdr -o "$scratch/program" "$scratch/calls.o"
	equal "$(callees "$scratch/program" f)" "near one@plt two@plt"
	"$TRACETOOL" annotate "$scratch/calls.o" near | grep -w blr
	"$ppc-strip" "$scratch/program"
	equal "$(callees "$scratch/program" f)" "near one@plt two@plt"
}

local_entry() {
	ppc_calls powerpc64le-linux-gnu pwr8 -EL
	"$ppc-objdump" -d "$scratch/program" | grep -E 'bl +[0-9a-f]+ <near[^>]*\+0x8>'
	equal "$("$TRACETOOL" annotate "$scratch/program" near | grep -n 'local entry' | cut -d: -f1)" 4
}

# objdump makes up a name with a dot for the code behind each descriptor.
descriptors_agree_with_objdump() {
	local library=/usr/$ppc/lib/libm.so.6

	"$ppc-objdump" -d -j .text "$library" | sed -n 's/^0*\([0-9a-f]*\) <\.[a-zA-Z_0-9]*>:$/\1/p' \
		>"$scratch/wanted"
	functions "$library" >"$scratch/got"
	[ "$(wc -l <"$scratch/wanted")" -gt 300 ]
	grep -E "^$("$ppc-objdump" -d --disassemble=.cexpl "$library" |
		sed -n 's/^0*\([0-9a-f]*\) <.cexpl>:/\1/p') cexpl$" "$scratch/got"
	grep -Ev ' 0x|@plt$' "$scratch/got" | cut -d' ' -f1 | diff "$scratch/wanted" -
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
check "so have x86-64's" x86_stubs
check "so have x86-64's with branch tracking" x86_stubs -z ibtplt
check "ELFv1's descriptors and stubs" ppc_calls $ppc pwr7 -EB
check "ppc64's libm has objdump's functions, behind their descriptors" descriptors_agree_with_objdump
check "ELFv2's local entries and stubs" local_entry
check "POWER10's stubs" ppc_calls powerpc64le-linux-gnu pwr10 -EL
check "a stripped library has readelf's FDEs" unwind_tables_agree_with_readelf
check "an IFUNC's stub is named after it" ifunc_stub
check "aliases, labels, sizes and padding" aliases_labels_and_sizes
check "C++ names" cplusplus_names
check "names stay text" names_stay_text
check "an object file is laid out as a module is" object_file
check "damaged files" damaged_files
check "a file for another processor" foreign_file
finish
