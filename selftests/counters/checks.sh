# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Judges what guest/cases.sh left in $results, where $backend counted.
. selftests/lib/tap.sh

results='' backend='' per_mille=1

# holds NAME FILTER: the case succeeded, and jq's FILTER is true of its output.
holds() {
	cat "$results/$1".{err,out}
	equal "$(cat "$results/$1.status")" 0
	jq -e "def near(\$n): (. - \$n | fabs) <= \$n * $per_mille / 1000; $2" "$results/$1.out"
}

# said NAME STATUS PATTERN
said() {
	cat "$results/$1.err"
	equal "$(cat "$results/$1.status")" "$2"
	grep -Eq -- "$3" "$results/$1.err"
}

# sampled FILE KIND MAJOR MINOR [OPTION...]: its functions have so many samples, give or take two.
sampled() {
	"$TRACETOOL" report --json "${@:5}" "$1" | tee /dev/stderr |
		jq -e --arg kind "$2" --argjson major "$3" --argjson minor "$4" '
			[.functions[] | {(.name): .samples}] | add |
			(.[$kind + "_major"] - $major | fabs) <= 2 and
			(.[$kind + "_minor"] - $minor | fabs) <= 2'
}

names_its_backend() {
	holds small ".backend == \"$backend\" and .events[1].unit == \"ms\" and .events[1].count > 0"
	if [ "$backend" = perf ]; then
		said small 0 'counting with perf_event_open \(the tracetool module is not loaded\)'
	else
		omits . cat "$results/small.err"
	fi
}

repeats_have_a_mean() {
	holds repeat "$(jq .events[0].count "$results/small.out") as \$start | .runs == 2 and
		(.events[0] | (.count - \$start - 1000 | fabs) < 20 and .state == \"exact\" and
		(.spread | .runs == 2 and .min <= .mean and .mean <= .max and .stddev < 20))"
}

threads_are_apart() {
	holds "$1" '([.threads[] | {(.name): .events[0].count}] | add |
			.["worker-1"] >= 200 and .["worker-1"] < 220 and
			.["worker-2"] >= 400 and .["worker-2"] < 420) and
		(.threads | length) == 3 and ([.threads[].events[0].count] | add) == .events[0].count'
}

intervals_add_up() {
	cat "$results"/system.{err,out}
	equal "$(cat "$results/system.status")" 0
	awk -F, 'NR == 1 { next }
		$1 != "" && $2 != "" { sum[$2] += $6; times[$1] }
		$1 == "" && $2 != "" { cpus++; all += $6; bad += sum[$2] != $6 || $6 < 1e8 }
		$1 == "" && $2 == "" { bad += all != $6 }
		END { for (time in times) count++; exit bad || !cpus || count < 2 }' "$results/system.out"
}

the_timer_finds_the_work() {
	said timer 0 'took [1-9][0-9]* samples?, and lost 0'
	"$TRACETOOL" report --json "$results/timer.ttr" | jq -e 'any(.functions[]; .name == "spin_major")'
}

# check_common LABEL
check_common() {
	check "$1: the example counts" grep -Eq '^[1-9][0-9]* page-faults:u$' "$results/example.out"
	check "$1: stat names its backend" names_its_backend
	check "$1: repeats have a mean and a spread" repeats_have_a_mean
	check "$1: a command's threads are counted apart" threads_are_apart threads
	check "$1: so are a running process's" threads_are_apart attached
	if grep -q 'no permission' "$results/system.err" && [ "$(id -u)" != 0 ]; then
		skip "$1: each CPU's intervals add up" 'counting whole CPUs needs root'
	else
		check "$1: each CPU's intervals add up" intervals_add_up
	fi
	check "$1: samples split as the work does" sampled "$results/sample.ttr" fault 75 25
	check "$1: a timer's samples find the work" the_timer_finds_the_work
}

loop_is_exact() {
	holds loop "(.events[0].count | near(200000000) and
		near($(cut -d, -f1 "$results/loop-perf.err"))) and
		.events[0].ratio.unit == \"instructions per cycle\" and
		(.events[0].ratio.value * .events[1].count) as \$n | .events[0].count | near(\$n)"
}

# check_instructions LABEL
check_instructions() {
	check "$1: a loop counts its length, as perf stat does" loop_is_exact
	echo "# $(jq .events[0].count "$results/loop.out") instructions; perf stat:" \
		"$(cut -d, -f1 "$results/loop-perf.err")"
}

# build ARCHITECTURE: the tests, for that board, in $programs.
build() {
	local cross sysroot

	cross=$(sed 's/arm64/aarch64/; s/ppc64le/powerpc64le/' <<<"$1")-linux-gnu-
	sysroot=$(scripts/provide --arch "$1" sysroot) || exit
	programs=$PWD/build/$1/selftests/counters/bin
	mkdir -p build
	# shellcheck disable=SC2016 # the inner shell expands them
	flock build/board.lock env -u MAKEFLAGS -u MAKELEVEL sh -ec '
		make -s O="build/$0" "$@" library "build/$0/core.a"
		make -s -C selftests/counters LIBRARY="$PWD/build/$0" "$@"' \
		"$1" CROSS_COMPILE="$cross" SYSROOT="$sysroot" >&2 || exit
}

# boot LABEL 'SETTING...' 'PROGRAM...' 'GROUP...' OPTION...: passes the programs' own TAP through.
boot() {
	local status=0

	results=$scratch/$1 backend=module
	scripts/board "${@:5}" --timeout 900 --put "$programs" --put selftests/counters/guest/cases.sh \
		--out "$results" -- "
		insmod /tracetool.ko || exit
		for program in $3; do env $2 bin/\$program 2>&1 || status=1; done
		sh cases.sh /out $4
		rmmod tracetool && exit \${status:-0}" 2>"$scratch/console" |
		sed -E "s/^(not )?ok [0-9]+ /&$1: /"
	[ "${PIPESTATUS[0]}" = 0 ] || status=1
	check "$1: the guest ends well, and its kernel is silent" \
		sh -c "cat '$scratch/console'; exit $status"
}
