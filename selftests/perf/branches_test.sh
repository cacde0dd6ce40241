#!/bin/bash
# SPDX-License-Identifier: MIT
# Recordings that Linux's own drivers and perf make on the board, against perf script and
# against the model's log of what ran.
# shellcheck disable=SC2317 # check calls the functions
. selftests/tap.sh

BOTH_SINKS=(per-thread per-cpu exec kernel-per-thread kernel-per-cpu)
# In snapshot mode, Linux 6.1 restarts a TRBE at a misaligned pointer, which the model refuses.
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

# record TRACE SINK NAME...
record() {
	scripts/board --bare --mainline --trace "$1" --out "$scratch/$1" --log "$scratch/$1.log" \
		--put selftests/perf/record.sh --put "$scratch/data/dynamic" \
		--put "$scratch/data/static" --put "$scratch/data/other" -- "./record.sh '$2' ${*:3}"
}

# Pipe mode and -z leave nothing in the build-ID cache.
# reading TRACE NAME COMMAND...: runs COMMAND with what it needs to find the recording's code.
reading() {
	case $2 in
	pipe) "${@:3}" - --symfs "$scratch" < <(cat "$scratch/$1/$2") ;;
	compressed) "${@:3}" "$scratch/$1/$2" --symfs "$scratch" ;;
	*) HOME=$scratch/$1 "${@:3}" "$scratch/$1/$2" ;;
	esac
}

agrees_with_perf() {
	local kallsyms=$scratch/$1/$2/kcore_dir/kallsyms options=()

	[[ $2 != *per-cpu ]] || options+=(--timed)
	[ "$1" != ete ] || options+=(--ete)
	[ ! -e "$kallsyms" ] ||
		options+=(--text "$(awk '$3 ~ /^_s?text$/ { print $1; exit }' "$kallsyms")")
	reading "$1" "$2" "$TRACETOOL" decode --format branches >"$scratch/ours"
	reading "$1" "$2" perf script -f --itrace=b -F flags,ip,addr -i >"$scratch/perfs"
	selftests/perf/compare.py "${options[@]}" "$scratch/ours" "$scratch/perfs"
}

# Joins ranges that follow on. It leaves out the trace ID: per-thread TRBE trace does not say.
runs() {
	awk '$2 "" != end { print start, end; start = $2 } { end = $3 "" } END { print start, end }'
}

# is_what_ran TRACE NAME...
is_what_ran() {
	local name

	for name in "${@:2}"; do
		reading "$1" "$name" "$TRACETOOL" decode --format ranges
	done | runs >"$scratch/decoded"
	"$(scripts/provide board-log)/board-log" dump "$scratch/$1.log" | runs >"$scratch/ran"
	diff "$scratch/ran" "$scratch/decoded"
}

# test_sink TITLE TRACE SINK NAME...
test_sink() {
	local name

	check "$1: perf records" record "${@:2}"
	for name in "${@:4}"; do
		# perf decodes both programs of an exec with the second one's code.
		[ "$name" = exec ] || check "$1: $name agrees with perf" agrees_with_perf "$2" "$name"
	done
	check "$1: every instruction is one that ran" is_what_ran "$2" "${@:4}"
}

check 'the workloads build' build_workloads
test_sink ETR etm tmc_etr0 "${BOTH_SINKS[@]}" "${ETR_ONLY[@]}"
test_sink TRBE ete '' "${BOTH_SINKS[@]}"
finish
