#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs the module's kselftests on the virtual board, and passes their TAP through.
set -euo pipefail

out=$PWD/build/arm64/selftests/kmod
status=0

env -u MAKEFLAGS make -s -j "$(nproc)" -C selftests/kmod O="$out" \
	CROSS_COMPILE=aarch64-linux-gnu- SYSROOT="$(scripts/provide sysroot)"

# run 'PROGRAM...' OPTION...: iomem=relaxed lets the tests look at the registers.
run() {
	echo "# board ${*:2}"
	scripts/board "${@:2}" --timeout 1500 --append iomem=relaxed --put "$out/bin" -- "
		export TRACETOOL_KO=/tracetool.ko
		insmod \$TRACETOOL_KO || exit
		for program in $1; do bin/\$program 2>&1 || status=1; done
		exit \${status:-0}" || status=1
}

for kernel in ${KERNELS:-6.1 7.3 debug}; do
	programs='ring filters lossless lifetime'
	# Only the debug kernel can make an allocation fail.
	[ "$kernel" != debug ] || programs+=' memory'
	run "refusals malformed $programs board" --kernel "$kernel" --cpus 2
	# Faults in the swap protocol show only with more than two CPUs.
	run 'follow fence scope' --kernel "$kernel" --cpus 4
	run "follow fence scope $programs" --kernel "$kernel" --trace ete --cpus 3
done
for kernel in ${KERNELS:-6.1}; do
	run 'absent lockdown' --kernel "$kernel" --trace none --cpus 1
done
exit $status
