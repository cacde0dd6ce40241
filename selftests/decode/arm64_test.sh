#!/bin/bash
# SPDX-License-Identifier: MIT
# The decoder's fast paths on an arm64 host, which is the board's guest.
. selftests/lib/tap.sh

sysroot=$(scripts/provide sysroot)
programs=(build/arm64/tracetool build/arm64/selftests/unit/decode/equivalence_test)

# The walks' libraries go where the host has them.
boot() {
	mkdir -p build
	env -u MAKEFLAGS -u MAKELEVEL -u MFLAGS flock build/board.lock \
		make -s O=build/arm64 CROSS_COMPILE=aarch64-linux-gnu- SYSROOT="$sysroot" "${programs[@]}"
	cp --parents /usr/{aarch64-linux-gnu,arm-linux-gnueabihf}/lib/libc.so.6 "$scratch"
	scripts/board --bare --mainline --put "${programs[0]}" --put "${programs[1]}" \
		--put "$scratch/usr" --out "$scratch/out" -- '
		cp -r usr /
		./equivalence_test '"$variants"' >/out/equivalence 2>&1
		perf record -q -B -N --no-bpf-event -m 16,16M -e cs_etm/@tmc_etr0/u --per-thread \
			-o /out/perf.data taskset -c 0 awk "BEGIN { while (i++ < 2000) a[i] = i }"
		./tracetool export --format blocks -o /out/blocks /out/perf.data'
}

fast_paths_change_nothing() {
	cat "$scratch/out/equivalence"
	grep -q '^# PASSED' "$scratch/out/equivalence"
}

blocks_are_the_hosts() {
	"$TRACETOOL" export --format blocks -o - --symfs "$sysroot" "$scratch/out/perf.data" |
		diff - "$scratch/out/blocks"
	[ "$(awk '{ runs += $3 } END { print runs }' "$scratch/out/blocks")" -gt 100000 ]
}

variants=
in_full_matrix 'caches, threads and cuts' || variants='-v fast_paths'
check "the guest records and decodes" boot
check "no option of the decoder changes its results" fast_paths_change_nothing
check "the guest's blocks are the host's" blocks_are_the_hosts
finish
