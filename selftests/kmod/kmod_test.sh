#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# usage: kmod_test.sh [KERNEL...]
# Runs the module's kselftests on the virtual board, and passes their TAP through.
. selftests/lib/tap.sh
set -euo pipefail

out=$PWD/build/arm64/selftests/kmod
all=${KERNELS:-6.1 7.3}
kernels=${*:-${all/debug/}}
status=0

mkdir -p build
flock build/board.lock env -u MAKEFLAGS make -s -j "$(nproc)" -C selftests/kmod O="$out" \
	CROSS_COMPILE=aarch64-linux-gnu- SYSROOT="$(scripts/provide sysroot)"

# run 'PROGRAM...' OPTION...: iomem=relaxed lets the tests look at the registers.
run() {
	echo "# board ${*:2}"
	scripts/board "${@:2}" --timeout 2400 --append iomem=relaxed --put "$out/bin" -- "
		export TRACETOOL_KO=/tracetool.ko
		insmod \$TRACETOOL_KO || exit
		for program in $1; do bin/\$program 2>&1 || status=1; done
		exit \${status:-0}" || status=1
}

programs='follow fence scope ring filters lossless generated lifetime'
for kernel in $kernels; do
	# Faults in the swap protocol show only with more than two CPUs. Those cost the debug kernel
	# many minutes, as does failing each allocation, which no other kernel can do.
	cpus=3 on_etr='' on_trbe=''
	if [ "$kernel" = debug ]; then
		on_etr=memory on_trbe=memory
		in_full_matrix 'debug: more CPUs, and failing allocations with a TRBE' || cpus=2 on_trbe=''
	fi
	run "refusals malformed $programs $on_etr board" --kernel "$kernel" --cpus $cpus
	run "$programs $on_trbe" --kernel "$kernel" --trace ete --cpus $cpus
	if [ -n "${KERNELS:-}" ]; then
		run 'follow fence scope' --kernel "$kernel" --cpus 4
	fi
	if [ -n "${KERNELS:-}" ] || [ "$kernel" = 6.1 ]; then
		run 'absent lockdown' --kernel "$kernel" --trace none --cpus 1
	fi
done
[ -n "${kernels// /}" ] || skip "Debian's kernels" 'KERNELS names none'
tap_plan
exit $status
