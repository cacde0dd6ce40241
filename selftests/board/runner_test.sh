#!/bin/bash
# SPDX-License-Identifier: MIT
#
# What scripts/board promises its callers.
. selftests/lib/tap.sh

board() {
	scripts/board --bare --cpus 1 "$@"
}

passes_everything_through() {
	local status=0

	seq 100000 >"$scratch/a, b"
	board --put "$scratch/a, b" --out "$scratch/out" --package xz-utils -- '
		sleep 1000 &
		cat "a, b"; echo complaint >/dev/stderr; echo "<3>noise" >/dev/kmsg
		xz -0 <"a, b" >/out/packed; exit 42' >"$scratch/1" 2>"$scratch/2" || status=$?
	equal "$status" 42
	cmp "$scratch/a, b" "$scratch/1"
	equal "$(grep -Ev '^(provide|setup):|^  QEMU' "$scratch/2")" complaint
	xzcat "$scratch/out/packed" | cmp - "$scratch/a, b"
}

exact_mode_repeats() {
	local run

	for run in 1 2; do
		board --exact --mainline --log "$scratch/log$run" -- '
			mount --bind /dev/null /proc/kallsyms
			perf record -q -B -N --no-bpf-event --per-thread -e cs_etm/timestamp=1/ -o x true'
	done
	[ "$(stat -c %s "$scratch/log1")" -gt 10000 ]
	cmp "$scratch/log1" "$scratch/log2"
}

patched_code_runs() {
	aarch64-linux-gnu-gcc -O2 -Wall -Wextra -Werror --sysroot="$(scripts/provide sysroot)" \
		-o "$scratch/patcher" selftests/board/patcher.c
	board --cpus 2 --put "$scratch/patcher" -- ./patcher >"$scratch/stale"
	equal "$(cat "$scratch/stale")" 0
}

# One pointer may linger on a stack, so the module drops many.
leak_fails() {
	mkdir "$scratch/leak"
	echo 'obj-m := leak.o' >"$scratch/leak/Kbuild"
	cat >"$scratch/leak/leak.c" <<-'END'
		#include <linux/module.h>
		#include <linux/slab.h>
		static int leak_init(void)
		{
			for (int i = 0; i < 8; i++)
				if (!kstrdup("leaked", GFP_KERNEL))
					return -ENOMEM;
			return 0;
		}
		module_init(leak_init);
		MODULE_LICENSE("GPL");
	END
	env -u MAKEFLAGS make -s -C "$(scripts/provide kernel-debug)/build" M="$scratch/leak" \
		ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu- modules
	refuses 125 'complained: BUG: kmemleak' board --kernel debug --put "$scratch/leak/leak.ko" -- \
		'insmod leak.ko; echo integrity >/sys/kernel/security/lockdown'
	grep -q 'leak_init' "$scratch/stderr"
}

# boots_as MACHINE BOARD_OPTION...
boots_as() {
	board "${@:2}" -- 'perf --version >/dev/null && uname -m' >"$scratch/machine"
	equal "$(cat "$scratch/machine")" "$1"
}

check "output, errors, files and status arrive" passes_everything_through
check "exact mode repeats" exact_mode_repeats
check "code that is patched while another CPU runs it takes effect" patched_code_runs
check "a model violation fails the run" refuses 125 "model violation: .*suffer 'flush:etb'" \
	board --fault overflow,after=1,count=2 --fault flush:etb -- true
check "a kernel panic fails the run" refuses 125 'complained: .*Kernel panic' \
	board -- 'echo c >/proc/sysrq-trigger'
check "a time-out fails the run" refuses 125 'still running after 1 s' \
	board --timeout 1 -- 'sleep 1000'
check "a wrong value is refused" refuses 2 "takes 6.1, 6.12, 6.18, 7.3 or debug, not '5.4'" board --kernel 5.4 -- true
check "a missing file is refused" refuses 2 'no file' board --put "$scratch/absent" -- true
check "a missing command is refused" refuses 2 'no command' board
check "a wrong fault is refused" refuses 2 'takes a fault such as' board --fault flush,often -- true
check "drivers that the kernel lacks are refused" refuses 2 'no CoreSight drivers' \
	board --kernel debug --mainline -- true
check "another architecture has no CoreSight" refuses 2 'for the Arm board' \
	board --arch x86_64 --trace ete -- true
check "a board has only its own CPUs" refuses 125 'db410c has at most 4 CPUs' \
	board --trace db410c --cpus 5 -- true

# Building this kernel takes about ten minutes on two cores.
if [[ ${KERNELS:-} = *debug* ]]; then
	check "the debug kernel is silent by itself" boots_as aarch64 --kernel debug
	check "a leak fails the run" leak_fails
else
	skip "the debug kernel" "KERNELS does not name it"
fi
# The counters' tests boot these by default.
if [ -n "${KERNELS:-}" ]; then
	check "x86-64 boots" boots_as x86_64 --arch x86_64
	check "POWER boots" boots_as ppc64le --arch ppc64le
fi
finish
