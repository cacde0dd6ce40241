#!/bin/bash
# SPDX-License-Identifier: MIT
# `make -C selftests` on a machine without the module, and the verdict that it ends with.
. selftests/release/lib.sh

installed=$scratch/tests

selftests() {
	make -C selftests O="$(realpath "$build")" INSTALL_PATH="$installed" "$@"
}

all_skip() {
	local count

	selftests | tee "$scratch/log"
	count=$(wc -l <"$installed/kselftest-list.txt")
	equal "$(grep -c '^ok .* selftests: .* # SKIP' "$scratch/log")" "$count"
	grep -x "# SKIPPED $count: the tracetool module is not loaded" "$scratch/log"
	grep -x "# 0 passed, 0 failed, $count skipped" "$scratch/log"
	grep -x kmod:ring "$installed/kselftest-list.txt"
	grep -x counters:counting "$installed/kselftest-list.txt"
	# These would lock a real board down.
	equal "$(grep -cE ':(board|lockdown)$' "$installed/kselftest-list.txt")" 0
}

packs_a_collection() {
	selftests gen_tar SKIP_TARGETS=counters
	mkdir "$scratch/unpacked"
	tar -xzf "$installed/kselftest-packages/kselftest.tar.gz" -C "$scratch/unpacked"
	equal "$("$scratch/unpacked/run_kselftest.sh" --list | cut -d: -f1 | uniq)" kmod
	refuses 2 'kmodd, which is not a collection' selftests TARGETS=kmodd
	refuses 2 'has a space' selftests INSTALL_PATH="$scratch/my tests"
}

# judged STATUS SUMMARY SCRIPT: Linux's runner is given one program, which is SCRIPT.
judged() {
	local status=0

	printf '%s\n' '#!/bin/sh' "$3" >"$installed/kmod/mock"
	chmod +x "$installed/kmod/mock"
	echo kmod:mock >"$installed/kselftest-list.txt"
	"$installed/validate.sh" >"$scratch/log" || status=$?
	equal "$status $(tail -n 1 "$scratch/log")" "$1 # $2"
}

verdicts() {
	judged 0 '1 passed, 0 failed, 1 skipped' 'echo "ok 1 a"; echo "ok 2 b # SKIP no b"'
	judged 1 '1 passed, 1 failed, 0 skipped' 'echo "ok 1 a"; echo "not ok 2 b"; exit 1'
	judged 1 '1 passed, 1 failed, 0 skipped' 'echo "ok 1 a"; kill -KILL $$'
	judged 4 '0 passed, 0 failed, 1 skipped' 'echo "1..0 # SKIP no board"; exit 4'
}

# With the module they would really run, and disturb the machine.
if [ -e /sys/module/tracetool ]; then
	skip 'the selftests without the module' 'it is loaded here'
	finish
fi
check 'they build, install and run, and each says why it skips' all_skip
check 'one collection can be packed, and lists itself elsewhere' packs_a_collection
check 'the verdict tells passes, failures, deaths and skips apart' verdicts
finish
