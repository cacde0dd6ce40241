#!/bin/bash
# SPDX-License-Identifier: MIT
# Source lines, inlined frames and debug files, seen through `annotate` on ELF files.
. selftests/lib/tap.sh

a64=aarch64-linux-gnu
mkdir -p "$scratch"/{src/include,elsewhere}
cd "$scratch" || exit

cat >src/include/square.h <<'END'
static inline int square(int x)
{
	return x * x;
}
END
cat >src/sum.c <<'END'
#include "include/square.h"

static inline int norm(const volatile int *pair)
{
	return square(pair[0]) + square(pair[1]);
}

static __attribute__((noinline)) int total(const int *pairs, int count)
{
	int sum = 0;

	while (count--)
		sum +=	norm(pairs + 2 * count);
	return sum;
}

int discarded(const int *pairs)
{
	return norm(pairs) * 3;
}

int entry(const int *pairs, int count)
{
	return total(pairs, count) + 1;
}
END
$a64-gcc -O2 -g -nostdlib -e entry -o program src/sum.c

# One line for each instruction that has a source: ADDRESS, then FUNCTION FILE:LINE for each frame.
frames() {
	"$TRACETOOL" annotate --json "$@" | jq -r '.functions[].instructions[] | select(.source) |
		[.address, (.source[] | "\(.function) \(.file):\(.line)")] | join(" ")'
}

# Line zero is none, so the frame around it stands in.
agrees_with_llvm() {
	"$TRACETOOL" annotate --json "$1" | jq -r '.functions[].instructions[] |
		select(.data or (.text | test("^(nop|int3)")) | not).address' >addresses
	llvm-symbolizer-19 --output-style=JSON --obj="$1" <addresses | jq -r '.Address as $address |
		[.Symbol[] | select(.Line > 0) | "\(.FunctionName) \(.FileName):\(.Line)"] |
		select(length > 0) | [$address] + . | join(" ")' >wanted
	grep -E " norm $PWD/src/sum.c:5 total .*:13" wanted
	frames "$1" | grep -wFf addresses | diff wanted -
}

# built_agrees COMPILER...
built_agrees() {
	"$@" -O2 -nostdlib -e entry -o built src/sum.c
	agrees_with_llvm built
}

# linked_agrees TARGET LINKER...
linked_agrees() {
	# shellcheck disable=SC2086
	clang --target=$1 -O2 -g -c -o built.o "$PWD/src/sum.c"
	"${@:2}" -e entry -o built built.o
	agrees_with_llvm built
}

# Each function begins at zero in its own section, until the relocations are applied.
object_file() {
	local flags

	for flags in "$a64-gcc -gz" "clang --target=arm-linux-gnueabihf" \
		"clang --target=powerpc64-linux-gnu"; do
		$flags -O2 -g -ffunction-sections -c -o built.o src/sum.c
		equal "$("$TRACETOOL" annotate --json built.o | jq -r '.functions[] | .name as $name |
			.instructions[].source[-1].function // empty | "\($name)=\(.)"' |
			sort -u | xargs)" "discarded=discarded entry=entry total=total"
	done
}

cplusplus() {
	cat >names.cc <<-'END'
		namespace ns { template <class T> T twice(T x) { return x + x * x; } }
		long f(long x) { return ns::twice(x); }
	END
	clang --target="$a64" -O2 -g -c names.cc
	"$TRACETOOL" annotate names.o f | grep -F 'names.cc:1 (inlined long ns::twice<long>(long))'
}

text() {
	"$TRACETOOL" annotate program total >listing
	grep -Fx "from $PWD/src/sum.c" listing
	grep -F '    square.h:3 (inlined square)  return x * x;' listing
	grep -F 'sum.c:13  sum +=  norm(pairs + 2 * count);' listing
	grep -F '  sum.c:5 (inlined norm)  return square(pair[0]) + square(pair[1]);' listing
	omits '\.[ch]\b' "$TRACETOOL" annotate --no-source program
}

# finds PLACE [OPTION]...: a stripped program has its lines and names if the debug file is there.
finds() {
	install -D split/debug "$1"
	frames split/stripped "${@:2}" | diff split/wanted -
	"$TRACETOOL" annotate split/stripped total "${@:2}" | grep '^total in'
	rm "$1"
}

debug_files() {
	local id

	mkdir split
	"$a64-objcopy" --only-keep-debug --compress-debug-sections program split/debug
	"$a64-strip" -o split/stripped program
	frames program >split/wanted
	id=$(readelf -n program | sed -n 's/.*Build ID: \(..\)/\1\//p')
	omits . frames split/stripped
	finds elsewhere/any --debug elsewhere/any
	finds "elsewhere/.build-id/$id.debug" --debug elsewhere
	finds elsewhere/stripped.debug --debug elsewhere
	finds "elsewhere/usr/lib/debug/.build-id/$id.debug" --symfs elsewhere
	finds split/.debug/stripped.debug
	PERF_BUILDID_DIR=elsewhere finds "elsewhere/.build-id/$id/debug"
}

another_build() {
	"$a64-gcc" -O1 -g -nostdlib -e entry -o other src/sum.c
	omits . frames split/stripped --debug other
	refuses 0 '--debug other is not used' "$TRACETOOL" annotate split/stripped --debug other
	grep -E 'no source lines: .* of build [0-9a-f]{40}$' stderr
	refuses 2 '--debug absent: No such file' "$TRACETOOL" annotate program --debug absent
}

moved_sources() {
	"$TRACETOOL" annotate program >wanted
	mv src moved
	trap 'mv moved src' EXIT
	"$TRACETOOL" annotate program total | grep 'sum.c, which is not here: give --source'
	"$TRACETOOL" annotate program total | grep 'sum.c:13$'
	"$TRACETOOL" annotate program --source moved | diff wanted -
}

# with_source COMMAND...: the listing, if the source has been through COMMAND.
with_source() {
	mkdir -p saved/include
	"$@" <src/sum.c >saved/sum.c
	"$@" <src/include/square.h >saved/include/square.h
	"$TRACETOOL" annotate program --source saved --json
}

sources_as_saved() {
	"$TRACETOOL" annotate program --json >wanted
	with_source sed 's/$/\r/; 1s/^/\xef\xbb\xbf/' | cmp - wanted
	with_source tr '\n' '\r' | cmp - wanted
	with_source head -c -1 | cmp - wanted
	with_source iconv -t UTF-16 | cmp - wanted
	with_source sed 's/x \* x/\x1b[2J\xff\xc3\xa9/' | grep -F 'return ?[2J?é;'
	equal "$(with_source head -n 1 | jq -c '[.. | .source? // empty | .[].text] | unique')" '[null]'
}

latin1_directory() {
	mkdir $'caf\xe9'
	echo 'int kept(void) { return 1; }' >$'caf\xe9/a.c'
	"$a64-gcc" -g -c -o latin1.o $'caf\xe9/a.c'
	"$TRACETOOL" annotate latin1.o | grep -F 'int kept(void)'
}

without_libdw() {
	mkdir lib
	touch lib/libdw.so.1
	export LD_LIBRARY_PATH=lib
	refuses 0 'install libdw1' "$TRACETOOL" annotate program --source src
	"$TRACETOOL" annotate program | grep -w ret
}

damaged_dwarf() {
	local start size

	read -r start size < <("$a64-objdump" -h program |
		awk '$2 == ".debug_info" { print "0x" $6, "0x" $3 }')
	RANDOM=1
	for _ in {1..20}; do
		cp program damaged
		for _ in 1 2 3; do
			printf '%b' "\\$((RANDOM % 4))$((RANDOM % 8))1" |
				dd of=damaged bs=1 seek=$((start + RANDOM % (2 * size))) conv=notrunc
		done
		"$TRACETOOL" annotate damaged | grep -c -w ret
	done
}

check "GCC's DWARF 5 gives llvm-symbolizer's frames" agrees_with_llvm program
check "so does Clang's DWARF 4" built_agrees clang --target=$a64 -gdwarf-4
check "so does split DWARF" built_agrees $a64-gcc -g -gsplit-dwarf
check "so does x86-64, with discarded code" built_agrees gcc -g -ffunction-sections -Wl,--gc-sections
check "so does big-endian PowerPC" linked_agrees powerpc64-linux-gnu powerpc64-linux-gnu-ld
check "so does T32" linked_agrees 'armv7-linux-gnueabihf -mthumb' arm-linux-gnueabihf-ld
check "object files are relocated" object_file
check "inlined C++ names are demangled" cplusplus
check "the text has the source" text
check "debug files are found by build ID" debug_files
check "another build's is not used" another_build
check "sources that have moved" moved_sources
check "sources as editors save them, and as text only" sources_as_saved
check "a directory whose name is not UTF-8" latin1_directory
check "annotate when libdw does not load" without_libdw
check "damaged DWARF leaves the disassembly" damaged_dwarf
finish
