#!/bin/bash
# SPDX-License-Identifier: MIT
# Recordings that Linux's own drivers and perf make on the board, against perf script and
# against the model's log of what ran.
# shellcheck disable=SC2317 # check calls the functions
. selftests/lib/tap.sh

USER_CODE=(per-thread per-cpu exec)
KERNEL_CODE=(kernel-per-thread kernel-per-cpu)
# In snapshot mode, Linux restarts a TRBE at a misaligned pointer, which the model refuses.
ETR_ONLY=(snapshot compressed pipe)

build() {
	aarch64-linux-gnu-gcc -D_GNU_SOURCE -o "$scratch/data/$1" "${@:2}" selftests/perf/workload.c
}

build_workloads() {
	mkdir "$scratch/data"
	build dynamic -O1
	build static -O1 -static
	build other -O0 -static
}

backports_perf() {
	echo "$(scripts/provide "$@" --suite trixie-backports packages linux-perf)/root"
}

# Only perf and its libraries, which are a quarter of its packages. They replace the guest's own.
pack_backports_perf() {
	local tree
	local -x CROSS=aarch64-linux-gnu-

	tree=$(backports_perf)
	. scripts/lib/guest.sh
	cd "$scratch"
	guest_root_add "$tree" usr/bin/perf
	tar -cf data/perf.tar -C root usr
}

# record TRACE SINK NAME...: into $run, which is then a root for --symfs too.
record() {
	local files=(--put selftests/perf/record.sh) prepare=: file

	for file in dynamic static other; do
		files+=(--put "$scratch/data/$file")
	done
	if [ "$kernel" != 6.1 ]; then
		files+=(--put "$scratch/data/perf.tar")
		prepare='tar -xf perf.tar -C /'
	fi
	scripts/board --bare --mainline --kernel "$kernel" --trace "$1" --out "$run" --log "$run.log" \
		"${files[@]}" -- "$prepare && perf version >/out/version && ./record.sh '$2' ${*:3}"
	equal "$(cut -d . -f 1,2 "$run/version")" "perf version $version"
	ln -s ../data "$run"
	cp "$run/.debug/[vdso]"/*/vdso "$run/[vdso]"
}

# Pipe mode and -z leave nothing in the build-ID cache, and perf 7 by default names no vDSO there.
# reading NAME COMMAND...: runs COMMAND with what it needs to find the recording's code.
reading() {
	case $1 in
	pipe) "${@:2}" - --symfs "$run" < <(cat "$run/$1") ;;
	compressed | defaults | exec) "${@:2}" "$run/$1" --symfs "$run" ;;
	*) HOME=$run "${@:2}" "$run/$1" ;;
	esac
}

# perf_can_decode TRACE NAME: the faults that docs/inputs.md lists leave some to the log alone.
perf_can_decode() {
	case $1-$2 in
	*-exec | *-defaults) false ;;
	*-pipe | *-compressed | ete-*per-thread) [ "$version" = 6.1 ] ;;
	esac
}

# agrees_with_perf TRACE NAME
agrees_with_perf() {
	local kallsyms=$run/$2/kcore_dir/kallsyms options=()

	[[ $2 != *per-cpu ]] || options+=(--timed)
	[ "$1" != ete ] || options+=(--ete)
	[ ! -e "$kallsyms" ] ||
		options+=(--text "$(awk '$3 ~ /^_s?text$/ { print $1; exit }' "$kallsyms")")
	reading "$2" "$TRACETOOL" decode --format branches >"$scratch/ours"
	reading "$2" "$perf" script -f --itrace=b -F flags,ip,addr -i >"$scratch/perfs"
	selftests/perf/compare.py "${options[@]}" "$scratch/ours" "$scratch/perfs"
}

# Joins ranges that follow on. It leaves out the trace ID: per-thread TRBE trace does not say.
runs() {
	awk '$2 "" != end { print start, end; start = $2 } { end = $3 "" } END { print start, end }'
}

# is_what_ran NAME...
is_what_ran() {
	local name

	for name; do
		reading "$name" "$TRACETOOL" decode --format ranges
	done | runs >"$scratch/decoded"
	"$(scripts/provide board-log)/board-log" dump "$run.log" | runs >"$scratch/ran"
	diff "$scratch/ran" "$scratch/decoded"
}

# test_sink TITLE TRACE SINK NAME...: on $kernel, with $perf here and the same version there.
test_sink() {
	local run=$scratch/$kernel-$2 version title name

	version=$("$perf" version | grep -Eo '[0-9]+\.[0-9]+' | head -n 1)
	title="Linux $kernel, perf $version, $1"
	check "$title: perf records" record "${@:2}"
	for name in "${@:4}"; do
		if perf_can_decode "$2" "$name"; then
			check "$title: $name agrees with perf" agrees_with_perf "$2" "$name"
		fi
	done
	check "$title: every instruction is one that ran" is_what_ran "${@:4}"
}

check 'the workloads build' build_workloads

kernel=6.1 perf=perf
test_sink ETR etm tmc_etr0 "${USER_CODE[@]}" "${KERNEL_CODE[@]}" "${ETR_ONLY[@]}"
test_sink TRBE ete '' "${USER_CODE[@]}" "${KERNEL_CODE[@]}"

kernel=7.3 perf=$(backports_perf --host)/usr/bin/perf
check "Debian 13's backports have a perf for the guest" pack_backports_perf
if in_full_matrix "Linux $kernel: the kernel's code, an exec and a snapshot"; then
	test_sink ETR etm tmc_etr0 "${USER_CODE[@]}" defaults "${KERNEL_CODE[@]}" "${ETR_ONLY[@]}"
	test_sink TRBE ete '' "${USER_CODE[@]}" defaults "${KERNEL_CODE[@]}"
else
	test_sink ETR etm tmc_etr0 per-thread per-cpu defaults compressed pipe
	test_sink TRBE ete '' per-thread per-cpu defaults
fi
finish
