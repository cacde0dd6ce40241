#!/bin/bash
# SPDX-License-Identifier: MIT
# The module and its counters on x86-64 and ppc64le. QEMU gives the first no PMU, and the second one
# that counts instructions only roughly, in the exact mode, and never interrupts.
. selftests/counters/checks.sh

for kernel in ${KERNELS:-6.1}; do
	[ "$kernel" != debug ] || continue
	scripts/setup board-x86_64 >&2 || exit
	build x86_64
	boot "x86-64, $kernel" '' 'abi counting following sampling' common \
		--arch x86_64 --kernel "$kernel" --cpus 1
	check_common "x86-64, $kernel"

	in_full_matrix ppc64le || continue
	scripts/setup board-ppc64le >&2 || exit
	build ppc64le
	boot "ppc64le, $kernel" "PMC_PER_MILLE=30 PMC_NO_INTERRUPTS='QEMU raises no PMU interrupt'" \
		'abi counting following sampling' 'common instructions' \
		--arch ppc64le --kernel "$kernel" --exact
	check_common "ppc64le, $kernel"
	per_mille=10 check_instructions "ppc64le, $kernel"
done
finish
