#!/bin/bash
# SPDX-License-Identifier: MIT
# `make install`, as a distribution runs it, and programs that are built against what it installed.
. selftests/release/lib.sh

root=$scratch/root
prefix=$root/opt/tracetool
where=(O="$build" DESTDIR="$root" PREFIX=/opt/tracetool LIBDIR=/opt/tracetool/lib64)
export PKG_CONFIG_PATH=$prefix/lib64/pkgconfig PKG_CONFIG_SYSROOT_DIR=$root

installs() {
	umask 077
	make install "${where[@]}"
	equal "$(find "$root" ! -type l ! -perm -o=r)" ''
	equal "$(find "$root" -xtype l)" ''
	equal "$(grep -rl "$root" "$prefix/lib64/pkgconfig")" ''
	[ -s "$prefix/share/bash-completion/completions/tracetool" ]
	[ -s "$prefix/share/doc/tracetool/docs/install.md" ]
}

has_one_version() {
	equal "$("$prefix/bin/tracetool" --version | sed -n 1p)" "tracetool $version"
	equal "$(pkg-config --modversion tracetool)" "$version"
	equal "$(readlink "$prefix/lib64/libtracetool.so.1")" "libtracetool.so.$version"
	equal "$(cc -E -P -I"$prefix/include" -include tracetool/version.h - <<<TRACETOOL_VERSION |
		tail -n 1)" "\"$version\""
}

headers_stand_alone() {
	for header in "$prefix"/include/*/*.h; do
		cc -std=c99 -Wall -Werror -I"$prefix/include" -fsyntax-only -x c "$header"
	done
}

each_call_has_a_page() {
	local names

	names=$(nm -D --defined-only "$prefix/lib64/libtracetool.so" | grep -o 'tracetool_[a-z_0-9]*')
	for name in $names; do
		grep -q "$name" "$prefix/share/man/man3/$name.3"
	done
	[ -s "$prefix/share/man/man1/tracetool-capture.1" ]
}

# examples_run LINKER_FLAG...
examples_run() {
	for example in "$prefix"/share/doc/tracetool/docs/examples/*.c; do
		# shellcheck disable=SC2046 # one word per flag
		cc $(pkg-config --cflags tracetool) -o "$scratch/$(basename "$example" .c)" "$example" "$@"
	done
	"$scratch/trace" selftests/compat/v1/etm.ttr >"$scratch/calls"
	grep -m1 ' calls leaf$' "$scratch/calls"
	# Where counting is forbidden, the library's own refusal shows that it ran.
	"$scratch/pmc" page-faults:u >"$scratch/count" 2>&1 || ! perf stat -e page-faults:u true
	grep -E '^[0-9]+ page-faults:u$|perf_event' "$scratch/count"
}

with_shared_library() {
	export LD_LIBRARY_PATH=$prefix/lib64
	# shellcheck disable=SC2046 # one word per flag
	examples_run $(pkg-config --libs tracetool)
	readelf -d "$scratch/trace" | grep -F '[libtracetool.so.1]'
}

with_static_library() {
	# shellcheck disable=SC2046 # one word per flag
	examples_run $(pkg-config --static --libs tracetool | sed 's/-ltracetool/-l:libtracetool.a/')
	omits libtracetool readelf -d "$scratch/trace"
}

uninstalls() {
	touch "$prefix/include/linux/another.h"
	make uninstall "${where[@]}"
	equal "$(find "$root" ! -type d)" "$prefix/include/linux/another.h"
	equal "$(find "$prefix" -mindepth 1 -name '*tracetool*')" ''
}

spaces_work_or_are_refused() {
	make install O="$build" DESTDIR="$scratch/a b" PREFIX="/it's here"
	"$scratch/a b/it's here/bin/tracetool" --version
	refuses 2 'the space in O' make O="$scratch/a b"
	refuses 2 'the space in KDIR' make module KDIR="$scratch/a b"
}

wrong_kernels_are_refused() {
	mkdir "$scratch/linux"
	set -- make module O="$scratch/module" KDIR="$scratch/linux"
	refuses 2 "is not a kernel's tree" "$@"
	touch "$scratch/linux/Makefile"
	refuses 2 'build that kernel first' "$@"
	touch "$scratch/linux/Module.symvers"
	refuses 2 'not configured for arm64' "$@" CROSS_COMPILE="$cross"
	refuses 2 'compiler nonesuch-gcc does not run' "$@" CROSS_COMPILE=nonesuch-
}

check 'it installs, readable by all' installs
check 'everything has one version' has_one_version
check 'each header stands alone' headers_stand_alone
check 'each call has a man page' each_call_has_a_page
check 'the examples run with the shared library' with_shared_library
check 'and with the static one' with_static_library
check "uninstall removes all of it, and nobody else's" uninstalls
check 'a path with a space works or is refused' spaces_work_or_are_refused
check 'a wrong kernel or compiler is refused' wrong_kernels_are_refused
finish
