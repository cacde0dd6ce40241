#!/bin/bash
# SPDX-License-Identifier: MIT
# Where the names of a stripped or absent file come from, seen through `report` on samples.
. selftests/lib/tap.sh

a64=aarch64-linux-gnu
code=$PWD/selftests/cli/code
id=00112233445566778899aabbccddeeff
cd "$scratch" || exit
export DEBUGINFOD_CACHE_PATH=$scratch/cache PERF_BUILDID_DIR=$scratch/none

cat >app.c <<'END'
static __attribute__((noinline)) int hidden(int x) { return x * FACTOR + 1; }
int entry(int x) { return hidden(x) + 2; }
END

# build NAME OPTION...: the program NAME, and NAME.debug.
build() {
	$a64-gcc -O1 -g -nostdlib -e entry -DFACTOR=3 "${@:2}" -o "$1" app.c
	$a64-objcopy --only-keep-debug "$1" "$1.debug"
}

build with_id -Wl,--build-id=0x$id
build other_id -Wl,--build-id=0x${id//0/1}
build no_id -Wl,--build-id=none
build same_size -Wl,--build-id=none -UFACTOR -DFACTOR=5 -gdwarf-4
build larger -Wl,--build-id=none -O0

# record PROGRAM [OPTION]...: empties root, and writes a sample in hidden() of /bin/app.
record() {
	rm -rf root cache buildid requests broken
	mkdir -p root/bin
	python3 "$code/samples.py" --path /bin/app --base $((1 << 32)) "${@:2}" aarch64 "$1" \
		"0x$("$a64"-nm "$1" | sed -n 's/ t hidden//p'):1" >perf.data
}

# stripped PROGRAM [OPTION]...: records it, and puts it in root after objcopy with those options.
stripped() {
	record "$1"
	"$a64"-objcopy -S "${@:2}" "$1" root/bin/app
}

report() {
	${serve:+python3 "$code/debuginfod.py"} "$TRACETOOL" report --symfs root "$@" >text 2>said
	cat text said
}

named() {
	report "$@"
	grep ' hidden$' text
}

unnamed() {
	report "$@"
	omits ' hidden$' cat text
}

# quietly COMMAND...
quietly() {
	"$@"
	equal "$(cat said)" ''
}

debug_link() {
	local place

	for place in bin/.debug/app bin/app.dbg usr/lib/debug/bin/app.dbg; do
		mkdir -p link
		cp no_id.debug "link/${place##*/}"
		stripped no_id --add-gnu-debuglink="link/${place##*/}"
		install -D no_id.debug "root/$place"
		quietly named perf.data
		cp same_size.debug "root/$place"
		unnamed perf.data
		grep "$place is not used: it does not have the CRC that /bin/app gives" said
	done
	grep 'cost 100%: it has no build ID, so give --debug its debug file, app.dbg\.$' text
	quietly named perf.data --debug no_id.debug
	quietly named perf.data --debug no_id
	unnamed perf.data --debug same_size.debug
	grep -- '--debug same_size.debug is not used: .* does not have the CRC' said
}

nothing_to_match() {
	stripped no_id
	cp no_id.debug root/bin/app.debug
	unnamed perf.data
	grep 'cost 100%: it has no build ID, so give --debug its unstripped build\.$' text
	quietly named perf.data --debug no_id
	named perf.data --debug no_id.debug
	grep "no_id.debug is matched only by its sections' addresses and sizes" said
	for file in same_size larger.debug; do
		unnamed perf.data --debug "$file"
		grep -- "--debug $file is not used: .* differs in its sections or code" said
	done
}

package() {
	local place

	stripped with_id
	for place in ".build-id/00/${id#00}.debug" bin/app bin/app.debug; do
		rm -rf package
		install -D with_id.debug "package/usr/lib/debug/$place"
		quietly named perf.data --debug package
		cp other_id.debug "package/usr/lib/debug/$place"
		unnamed perf.data --debug package
		grep "package is not used: .* is build ${id//0/1}, and /bin/app is build $id" said
	done
}

# unused PATH REASON [OPTION]...
unused() {
	report perf.data "${@:3}" --debug "$1"
	grep -- "--debug $1 is not used: $2" said
	equal "$(wc -l <said)" 1
}

reasons() {
	stripped with_id
	mkdir empty
	unused empty "it has nothing for .* /bin/app, which is build $id"
	unused other_id "it fits no file that needed one: it is build ${id//0/1}, and"
	unused no_id '.* it has no build ID, and /bin/app is build'
	unused app.c 'app.c is not an ELF file'
	unused root/bin/app '.* adds no symbols or source lines'
	unused with_id 'with_id.debug was found first' --debug with_id.debug
	"$a64"-objcopy -g with_id symbols_only
	cp with_id.debug root/bin/app.debug
	unused symbols_only '.*app.debug has more'
	cp with_id root/bin/app
	unused with_id.debug 'no file needed it'
}

hint() {
	stripped with_id
	unnamed perf.data
	grep "cost 100%: .*, set DEBUGINFOD_URLS, or give --debug the debug file of build $id\.$" text
}

# only_debug_file LINKER OPTION...
only_debug_file() {
	build laid_out -Wl,--build-id=0x"$id" "$@"
	record laid_out
	cp laid_out.debug root/bin/app
	quietly named perf.data
	"$TRACETOOL" annotate --symfs root perf.data | grep '^hidden in'
	record laid_out --build-id "$id"
	quietly named perf.data --debug laid_out.debug
	cp other_id.debug root/bin/app
	unnamed perf.data
	install -D laid_out.debug "root/usr/lib/debug/.build-id/00/${id#00}.debug"
	named perf.data
}

# with_mini FILE
with_mini() {
	stripped with_id --add-section .gnu_debugdata="$1"
}

mini_debug_info() {
	"$a64"-objcopy -S --keep-symbol=hidden with_id.debug mini
	xz -k mini
	with_mini mini.xz
	quietly named perf.data
	head -c -30 mini.xz >cut.xz
	head -c 40M /dev/zero | xz -0 >large.xz
	xz <app.c >text.xz
	for fault in 'cut:it is damaged' 'large:it exceeds the limit of 100 times' 'text:.*not an ELF'; do
		with_mini "${fault%%:*}.xz"
		unnamed perf.data
		grep "leaving out the names in .gnu_debugdata of /bin/app: ${fault#*:}" said
	done
}

# zstd_dwarf BINUTILS TARGET
zstd_dwarf() {
	local file start

	clang --target="$2" -O1 -g -DFACTOR=3 -c -o plain.o "$PWD/app.c"
	"$1-ld" -e entry -o plain plain.o
	for file in plain.o plain; do
		llvm-objcopy-19 --compress-debug-sections=zstd "$file" packed
		readelf -tW packed | grep -c ZSTD
		"$TRACETOOL" annotate "$file" entry | tail -n +2 >wanted
		grep 'return hidden' wanted
		"$TRACETOOL" annotate packed entry | tail -n +2 | diff wanted -
	done
	start=$(LC_ALL=C grep -obUaP '\x28\xb5\x2f\xfd' packed | LC_ALL=C sed -n '1s/:.*//p')
	bytes 0 | dd of=packed bs=1 seek="$start" conv=notrunc
	refuses 0 'a compressed section of packed is damaged' "$TRACETOOL" annotate packed --source .
}

served_debug_file() {
	local serve=yes

	stripped with_id
	quietly unnamed perf.data
	grep 'install its debug package, or give --debug' text
	rm -r cache requests
	install -D other_id.debug buildid/"$id"/debuginfo
	unnamed perf.data
	rm -r cache requests
	cp with_id.debug buildid/"$id"/debuginfo
	quietly named perf.data --debug with_id.debug
	[ ! -e requests ]
	quietly named perf.data
	quietly named perf.data
	equal "$(cat requests)" /buildid/"$id"/debuginfo
}

served_executable() {
	record with_id --build-id "$id"
	install -D with_id buildid/"$id"/executable
	python3 "$code/debuginfod.py" "$TRACETOOL" annotate perf.data | grep -F 'return x * FACTOR'
	equal "$(cat requests)" /buildid/"$id"/executable
}

server_trouble() {
	record with_id --build-id "$id"
	touch broken
	serve=yes unnamed perf.data
	equal "$(grep -c "giving up on DEBUGINFOD_URLS: cannot fetch build $id" said)" 1
	equal "$(sort -u requests)" /buildid/"$id"/executable
	mkdir lib
	touch lib/libdebuginfod.so.1
	LD_LIBRARY_PATH=lib serve=yes unnamed perf.data
	grep 'install libdebuginfod1' said
}

no_servers() {
	stripped with_id
	DEBUGINFOD_URLS='' LD_DEBUG=files unnamed perf.data
	grep libelf said
	omits libdebuginfod cat said
}

# archive FILE METHOD
archive() {
	mkdir -p "${1%/*}"
	python3 -c 'import sys, zipfile
with zipfile.ZipFile(sys.argv[1], "w", int(sys.argv[2])) as apk:
    apk.comment = b"a comment"
    apk.write("other_id", "lib/x.so.1")
    apk.write("with_id", "lib/x.so")' "$@"
}

apk() {
	record with_id --path '/data/base.apk!/lib/x.so' --build-id "$id"
	archive root/base.apk 0
	quietly named perf.data
	rm root/base.apk
	archive root/data/base.apk 0
	"$TRACETOOL" annotate --symfs root perf.data | grep -F 'return x * FACTOR'
	truncate -s -1 root/data/base.apk
	unnamed perf.data
	grep 'cannot read x.so from .*base.apk: that is not a zip archive, or is cut short' said
	archive root/data/base.apk 8
	unnamed perf.data
	grep 'cannot read x.so from .*: it is compressed' said
	record with_id --path '/data/base.apk!/lib/y.so'
	archive root/data/base.apk 0
	unnamed perf.data
	grep 'no such member' said
}

# simpleperf_names SECTION [VARIANT]
simpleperf_names() {
	python3 -B "$code/simpleperf.py" "$@" >perf.data
	"$TRACETOOL" report --json perf.data 2>said | jq -r '[.functions[].name] | join(" ")'
}

simpleperf() {
	equal "$(simpleperf_names "$1")" 'native() A.interpreted A.compiled in_kernel in_module'
	equal "$(cat said)" ''
	equal "$(simpleperf_names "$1" damaged)" 'native() [unknown] A.compiled in_kernel in_module'
	grep "simpleperf's symbols are damaged" said
	simpleperf_names "$1" copies >/dev/null
	equal "$(grep -c 'exceed the limit of 8 copies' said)" 1
}

check ".gnu_debuglink is followed, and its CRC checked" debug_link
check "with no ID or link, only --debug is tried, and its sections compared" nothing_to_match
check "an unpacked debug package" package
check "an unused --debug says why" reasons
check "the hint gives the build ID" hint
check "a debug file alone names the samples" only_debug_file
check "so it does if the code has its own segment" only_debug_file -Wl,-z,separate-code
check "and if that begins inside a page" only_debug_file -Wl,-z,separate-code,-Ttext=0x234560 -static
check "MiniDebugInfo, whole and damaged" mini_debug_info
check "DWARF that zstd compressed" zstd_dwarf $a64 $a64
check "the same in 32 bits" zstd_dwarf arm-linux-gnueabihf armv7-linux-gnueabihf
check "the same, big-endian" zstd_dwarf powerpc64-linux-gnu powerpc64-linux-gnu
check "debuginfod is asked last, and its file is checked and kept" served_debug_file
check "it gives a program that is absent" served_executable
check "its failure is a warning, once" server_trouble
check "with no servers, its library is not loaded" no_servers
check "a library in an APK" apk
check "simpleperf's symbols" simpleperf 128
check "the same, as protocol buffers" simpleperf 132
finish
