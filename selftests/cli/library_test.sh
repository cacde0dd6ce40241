#!/bin/bash
# SPDX-License-Identifier: MIT
# libtracetool as programs link it: its names, its layouts, its pages and its examples.
. selftests/lib/tap.sh

build=$(dirname "$TRACETOOL")
strict=(-Wall -Wextra -Werror -Iinclude)
shared=(-L"$build" -ltracetool "-Wl,-rpath,$build")
declared=$(cat include/tracetool/*.h | grep -o 'tracetool_[a-z_]*([a-z]' | sed 's/(.//' | sort -u)

exports_its_headers_functions() {
	equal "$(nm -D --defined-only "$build/libtracetool.so" | awk '$2 != "A" { print $3 }' |
		sed 's/@@TRACETOOL_[0-9.]*$/ versioned/' | sort)" "${declared//$'\n'/$' versioned\n'} versioned"
	equal "$(nm -g --defined-only "$build/libtracetool.a" | awk 'NF == 3 { print $3 }' | sort)" \
		"$declared"
}

# abort() is for want of memory.
leaves_the_program_alone() {
	local forbidden='std(out|err)|(__)?v?printf(_chk)?|puts|perror|v?(err|warn)x?|_?exit|__assert_fail'

	nm -D --undefined-only "$build/libtracetool.so" | sed 's/.* //; s/@.*//' >"$scratch/imports"
	grep -x pthread_create "$scratch/imports"
	equal "$(grep -Ex "$forbidden|signal|sigaction|setlocale|chdir|fork" "$scratch/imports")" ''
}

# layouts_are_kept COMPILER OPTION...
layouts_are_kept() {
	"$@" "${strict[@]}" -o "$scratch/abi" selftests/cli/code/library_abi.c "${shared[@]}"
	"$scratch/abi"
}

every_constant_is_pinned() {
	equal "$(grep -ohE '^(#define |\s)TRACETOOL_\w+[ ,]' include/tracetool/{pmc,trace}.h |
		grep -oE 'TRACETOOL\w+' | sort)" \
		"$(sed -n 's/^VALUE(\(.*\),.*/\1/p' selftests/cli/code/library_abi.c | sort)"
}

every_call_has_a_page() {
	for name in $declared; do
		sed -s '/^.SH SYNOPSIS/,$d' "$build"/man/*.3 | grep -x "$name,\?"
		grep -h "^.fB.*$name(.*);" "$build"/man/*.3
	done
}

counters_need_one_library() {
	cc -std=c99 -pedantic "${strict[@]}" -o "$scratch/pmc" docs/examples/pmc.c \
		"$build/libtracetool.a" -lmnl
	refuses 1 'did you mean page-faults' "$scratch/pmc" page-fualts
}

# The program has some names of the library's own.
the_archive_hides_its_names() {
	echo 'int input_open, table_get, error_format;' >"$scratch/clash.c"
	cc -std=c99 -pedantic "${strict[@]}" -o "$scratch/trace" docs/examples/trace.c \
		"$scratch/clash.c" "$build/libtracetool.a" -lzstd -lelf -lz -liberty
	refuses 1 'Makefile is not a trace' "$scratch/trace" Makefile
	"$scratch/trace" selftests/compat/v1/etm.ttr >"$scratch/calls"
	equal "$(grep -c 'calls leaf$' "$scratch/calls")" 6
}

check "it exports its headers' functions, and nothing else" exports_its_headers_functions
check "it does not print, exit or handle signals" leaves_the_program_alone
check "its layouts and constants are as released" layouts_are_kept cc -std=c11
check "they are the same in C++" layouts_are_kept c++ -x c++ -std=c++11
check "no constant is left out of that" every_constant_is_pinned
check "every function is in a man page" every_call_has_a_page
check "a program that counts needs none of the decoder's libraries" counters_need_one_library
check "the archive's inner names clash with none of a program's" the_archive_hides_its_names
finish
