#!/bin/bash
# SPDX-License-Identifier: MIT
# That the build, and what it makes, hold on machines that are not like this one.
# shellcheck disable=SC2317 # check calls the functions
. selftests/release/lib.sh

mapfile -t flags < <(make O="$build" print-source-flags | grep -v '^ ')

# The library's helper() has a neighbour that the program needs, and calls the library's own.
write_rivals() {
	echo 'int helper(void) { return 1; }' >"$scratch/ours.c"
	echo 'int helper(void) { return 2; } int theirs(void) { return helper(); }' >"$scratch/rival.c"
	echo 'int helper(void), theirs(void); int main(void) { return helper() * 10 + theirs(); }' \
		>"$scratch/main.c"
	mkdir -p "$scratch"/{archive,shared}
	cc -fPIC -c -o "$scratch/rival.o" "$scratch/rival.c"
	ar rcs "$scratch/archive/librival.a" "$scratch/rival.o"
	cc -shared -o "$scratch/shared/librival.so" "$scratch/rival.o"
}

# each_has_its_own LIBRARY [VARIABLE...]
each_has_its_own() {
	local status=0

	write_rivals
	make O="$scratch/rivals" USER_SOURCES="$scratch/main.c $scratch/ours.c" WERROR=0 \
		LIBS="$scratch/$1" "${@:2}" "$scratch/rivals/tracetool"
	"$scratch/rivals/tracetool" || status=$?
	equal "$status" 12
}

globals() {
	nm --extern-only --defined-only --just-symbols "$@" | grep -Ev '^(_|$)|[.:]' | sort -u
}

# Where a library has one of our names, both are in the file, and ours is the local one.
names_are_local() {
	local file

	globals "$build/core.a" | grep -v '^tracetool_' >"$scratch/inner"
	grep -x xcalloc "$scratch/inner"
	for file; do
		nm --defined-only "$file" | awk '$2 ~ /[a-z]/ { print $3 }' | sort -u >"$scratch/local"
		grep -x xcalloc "$scratch/local"
		equal "$(globals "$file" | comm -12 - "$scratch/inner" | comm -23 - "$scratch/local")" ''
	done
}

# headers NAME SED_SCRIPT: this machine's <linux/perf_event.h>, edited.
headers() {
	mkdir -p "$scratch/$1/linux"
	sed -E "$2" /usr/include/linux/perf_event.h >"$scratch/$1/linux/perf_event.h"
	! cmp -s {/usr/include,"$scratch/$1"}/linux/perf_event.h
}

# As in Linux 4.18: without the later names, and with an attribute of 112 bytes.
write_old_headers() {
	local later='FORMAT_LOST|RECORD_AUX_OUTPUT_HW_ID|RECORD_MISC_(FORK_EXEC|MMAP_BUILD_ID)'

	later+='|PMU_TYPE_SHIFT|AUX_FLAG_(PMU_FORMAT_TYPE_MASK|CORESIGHT_FORMAT_RAW)'
	headers old "s/\\<PERF_($later)\\>/LATER_&/
		s/\\<(ksymbol|bpf_event|aux_output|cgroup|text_poke|build_id|inherit_thread)\\>/later_&/
		/^struct perf_event_attr \\{/,/^\\};/ { /__reserved_2/,/^\\};/c __u16 __reserved_2; };
		}"
}

# Each file that includes the header, and may use it, still compiles.
old_headers_will_do() {
	write_old_headers
	grep -rl --include='*.d' perf/abi.h "$build/user" | sed "s|^$build/||; s/d$/c/" |
		xargs grep -lE 'PERF_|attr' >"$scratch/users"
	grep -x user/capture/sideband/sideband.c "$scratch/users"
	xargs cc -isystem "$scratch/old" "${flags[@]}" -Werror -fsyntax-only <"$scratch/users"
}

# The whole tool would take too long, so the writer is compiled alone and its code compared.
perf_data_is_the_same() {
	local name

	write_old_headers
	headers new '/^struct perf_event_attr \{/,/^\};/ s/^\};/__u64 later[4]; };/'
	mkdir "$scratch/same"
	for name in same old new; do
		cc -isystem "$scratch/$name" "${flags[@]}" -O2 -S -o "$scratch/$name.s" user/output/export/perf_data.c
		diff "$scratch/same.s" "$scratch/$name.s"
	done
}

# The names that linux-libc-dev gives the fields are the judge of their places.
flags_are_the_kernels() {
	cc "${flags[@]}" -o "$scratch/flags" -x c - <<-'EOF'
		#include "perf/abi.h"
		int main(void)
		{
			struct perf_event_attr ours = { 0 }, linux_s = { .build_id = 1 };

			perf_attr_set(&ours, PERF_ATTR_BUILD_ID);
			if (memcmp(&ours, &linux_s, sizeof(ours)))
				return 1;
			linux_s.inherit_thread = 1;
			perf_attr_set(&ours, PERF_ATTR_INHERIT_THREAD);
			return !!memcmp(&ours, &linux_s, sizeof(ours));
		}
	EOF
	"$scratch/flags"
}

# fake_llvm VERSION SONAME: llvm-config-VERSION, whose library the loader does not know.
fake_llvm() {
	local dir=$scratch/llvm-$1

	mkdir -p "$dir"/{include/llvm-c,lib} "$scratch/bin"
	touch "$dir/include/llvm-c/Disassembler.h"
	cc -shared -Wl,-soname,"$2" -o "$dir/lib/libLLVM.so" -x c /dev/null
	cat >"$scratch/bin/llvm-config-$1" <<-EOF
		#!/bin/sh
		case \$1 in
		--version) echo $1.1.0 ;;
		--includedir) echo $dir/include ;;
		*) echo $dir/lib/libLLVM.so ;;
		esac
	EOF
	chmod +x "$scratch/bin/llvm-config-$1"
}

llvm_flags() {
	make O="$scratch/llvm" HAVE_BPF=0 "$@" print-source-flags | grep -E '^-D(HAVE_)?LLVM' | xargs
}

newest_llvm_is_chosen() {
	PATH=$scratch/bin:$PATH
	fake_llvm 9 libLLVM-9.so
	fake_llvm 99 libLLVM-99.so.1
	fake_llvm 100 libLLVM.so.100.1
	equal "$(llvm_flags)" "-DHAVE_LLVM=1 -DLLVM_LIBRARY=$scratch/llvm-100/lib/libLLVM.so.100.1"
	rm "$scratch/llvm-100/lib/libLLVM.so"
	equal "$(llvm_flags)" "-DHAVE_LLVM=1 -DLLVM_LIBRARY=$scratch/llvm-99/lib/libLLVM-99.so.1"
	equal "$(llvm_flags LLVM_CONFIG=llvm-config-99 CROSS_COMPILE="$cross")" \
		'-DHAVE_LLVM=1 -DLLVM_LIBRARY=libLLVM-99.so.1'
	equal "$(llvm_flags LLVM_CONFIG=llvm-config-9)" -DHAVE_LLVM=0
	equal "$(llvm_flags LLVM_CONFIG=nonesuch)" -DHAVE_LLVM=0
}

# disassembles LLVM_CONFIG: and LLVM has no complaint about any processor or feature.
disassembles() {
	local sources=(selftests/cli/code/disassemble.c user/output/disassembly/llvm.c user/base/{error,memory}.c)

	make O="$scratch/$1" LLVM_CONFIG="$1" USER_SOURCES="${sources[*]}" "$scratch/$1/tracetool"
	equal "$("$scratch/$1/tracetool" 2>&1 | tr -s '\t' ' ')" \
		"$(printf ' %s\n' 'ldaddal w0, w1, [x2]' 'ptrue p0.b' 'sdiv r0, r1, r2' 'le lr, #-0x4' \
			'mflr r0' 'retq')"
}

# without_apt COMMAND...
without_apt() {
	mkdir -p "$scratch/no-apt"
	cp -sn /usr/bin/* "$scratch/no-apt" || [ -e "$scratch/no-apt/make" ]
	rm -f "$scratch"/no-apt/{apt,dpkg}*
	PATH=$scratch/no-apt "$@"
}

needs_are_listed() {
	local target

	refuses 1 'nothing was installed' without_apt scripts/setup build
	grep 'dnf install gcc .* libmnl-devel' "$scratch/stderr"
	grep 'pacman -S .* libmnl ' "$scratch/stderr"
	omits container cat "$scratch/stderr"
	for target in demo test lint; do
		refuses 2 "$target. Error" without_apt make O="$scratch/none" "$target"
		grep 'need Debian 12 or 13. A container' "$scratch/stderr"
	done
	[ ! -e "$scratch/none" ]
	equal "$(awk -F '|' '!/^#/ { print $2 }' scripts/requirements | xargs -n 1 | sort)" \
		"$(sed -n 's/^build //p' scripts/packages | xargs -n 1 | sort)"
}

check 'an archive may have one of our names' each_has_its_own archive/librival.a
check 'so may a shared library, which still calls its own' each_has_its_own shared/librival.so
check 'so may an archive in a static tool' each_has_its_own archive/librival.a STATIC=1 STATIC_LIBMNL=
check 'link-time optimization changes nothing' each_has_its_own archive/librival.a CFLAGS='-O2 -flto'
check 'the tool, the libraries and the unit tests keep their names local' names_are_local \
	"$build"/{tracetool,libtracetool.{a,so},sanitize/selftests/unit/analysis/profile_test}
check 'old kernel headers will do' old_headers_will_do
check "the writer of perf.data does not depend on the kernel's headers" perf_data_is_the_same
check "the attribute's newer flags are where Linux has them" flags_are_the_kernels
check "the newest usable LLVM is chosen, by its library's own name" newest_llvm_is_chosen
for config in /usr/bin/llvm-config-*; do
	[ -z "$(scripts/find-llvm "$config")" ] || check "${config##*/} disassembles" disassembles "${config##*/}"
done
check 'where there is no apt, what is needed is listed' needs_are_listed
finish
