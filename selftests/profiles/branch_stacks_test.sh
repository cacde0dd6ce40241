#!/bin/bash
# SPDX-License-Identifier: MIT
# Branch stacks, against what ran and against the other programs that read them. No machine here
# records any, so the files are generated from a program's single steps under qemu-user.
# shellcheck disable=SC2317 # check calls the functions
. selftests/lib/tap.sh
. selftests/debian13.sh

root=$PWD
export PYTHONDONTWRITEBYTECODE=1

tracetool() { "$TRACETOOL" "$@"; }
generate() { "$root/selftests/cli/code/branch_stacks.py" "$@"; }
every_branch() { PYTHONPATH=$root/selftests/cli/code "$root/selftests/spe/every_branch.py" "$@"; }

# Each of these takes a machine, which also names its program and its files.
build() {
	"$1-linux-gnu-gcc" -O2 -g -Wl,--emit-relocs -o "$1" "$root/selftests/profiles/app.c"
	generate --truth "$1.json" "$1" "./$1" 1012 >"$1.data"
}

annotate_has_what_ran() {
	tracetool annotate --json "$1.data" >annotated
	jq -e '.sampled_branches | .impossible == 0 and .ranges > 2000' annotated
	diff <(jq -S . "$1.json") <(jq -S '[.functions[].instructions[] | select(.sampled.count > 0) |
		{(.address): (.sampled | {count, taken, mispredicted, cycles} |
			with_entries(select(.value > 0)))}] | add' annotated)
}

# records_are_perfs FILE PERF...
records_are_perfs() {
	"${@:2}" script -F brstack -i "$1" |
		awk '{ for (i = NF; i; i--) { split($i, f, "/"); print NR, f[1], f[2], f[3], f[6] } }' >perfs
	[ "$(wc -l <perfs)" -gt 2000 ]
	tracetool decode --format branch-stacks "$1" |
		awk '{ print $1, "0x" $2, "0x" $3, toupper(substr($5, 1, 1)), $7 }' | diff perfs -
}

profile_is_profgens() {
	local profgen=(llvm-profgen-19 --binary="$1" --format=text)

	refuses 0 'this profile is sampled' tracetool export --format llvm-profgen -o ranges "$1.data"
	"${profgen[@]}" --unsymbolized-profile=ranges --output=ours
	"${profgen[@]}" --perfdata="$1.data" --output=theirs
	grep -E ' usual:[0-9]+ rare:[0-9]+$' ours
	diff theirs ours
}

# perf2bolt also takes a library's return for a way into the middle of the function that called it.
profile_is_perf2bolts() {
	tracetool export --format bolt -o branches "$1.data"
	llvm-bolt-19 --aggregate-only --pa -p branches -o ours "$1"
	llvm-bolt-19 --aggregate-only -p "$1.data" -o theirs "$1"
	grep -E '^1 churn\S* \S+ 1 rare\S* 0 [1-9]' ours
	diff <(grep -Ev '^0 .unknown. 0 1 \S+ [^0]' theirs | sort) <(sort ours)
}

autofdo_has_the_same_counts() {
	tracetool export --format llvm-profgen -o ranges aarch64.data
	tracetool export --format autofdo -o autofdo aarch64.data
	diff <(grep : ranges | grep -v '^1->') <(grep : autofdo)
}

with_counters() {
	generate --counters x86_64 ./x86_64 1012 >counters.data
	records_are_perfs counters.data debian13 perf
	cmp <(tracetool annotate --json counters.data) <(tracetool annotate --json x86_64.data)
}

never_looks_exact() {
	tracetool annotate x86_64.data churn >text
	grep 'Figures marked ~ are from those samples' text
	grep -E '^~Count +~Taken +~Mispred +~Cycles +Samples' text
	grep -E ' ~[0-9]+ to 0x[0-9a-f]+ <usual>' text
	omits 'never ran|loop:|calls?$' cat text
	tracetool annotate --json x86_64.data | jq -e '.functions |
		all(.executed == 0 and .calls == 0 and all(.instructions[]; .taken == 0))'
	tracetool report --json x86_64.data | jq -e '.instructions == null and
		.events[0].branch_records == 16 * .samples'
	refuses 1 'has only samples, and this format needs a trace' \
		tracetool export --format lcov -o none x86_64.data
}

inputs_add_up() {
	tracetool export --format bolt -o - x86_64.data |
		awk '{ $4 *= 2 } $1 == "B" { $5 *= 2 } 1' >doubled
	tracetool export --format bolt -o - x86_64.data x86_64.data | diff doubled -
	aarch64-linux-gnu-gcc -static -nostdlib -o traced -xassembler - \
		<<<'.globl _start; _start: mov x0, 0; mov x8, 93; svc 0'
	"$root/selftests/cli/code/emulate.py" trace ./traced
	tracetool export --format perf -o traced.data --protocol etmv4 --framing none --image traced trace
	cp --parents "$PWD/x86_64" traced.data.symfs
	refuses 1 'cannot be added' tracetool export --format bolt --symfs traced.data.symfs \
		-o none x86_64.data traced.data
}

missing_code_is_counted() {
	mv x86_64 moved
	trap 'mv moved x86_64' EXIT
	tracetool annotate --json x86_64.data | jq -e '.sampled_branches | .no_code == .records'
	refuses 1 'no sampled range is in an ELF file that is available' \
		tracetool export --format bolt -o none x86_64.data
	records_are_perfs x86_64.data perf
}

# perf 6.1 names the innermost frame by the last call's target, and so misses a tail call.
call_stacks_are_perfs() {
	generate --calls x86_64 ./x86_64 1012 >calls.data
	debian13 perf script --no-inline -F ip,sym -i calls.data | awk -v RS= '{
		chain = $NF
		for (i = NF - 2; i > 0; i -= 2)
			chain = chain ";" $i
		total[chain] += 23
	} END { for (chain in total) print chain, total[chain] }' | sort >perfs
	grep -E '^_start;main;churn;usual ' perfs
	tracetool export --format folded -o - calls.data | sed 's/^sampled;//' | sort | diff perfs -
	refuses 0 'profile is sampled' tracetool export --format callgrind -o callgrind calls.data
	callgrind_annotate callgrind | grep 'counts of calls are counts of samples'
	refuses 1 'needs a trace or branch records' tracetool export --format bolt -o none calls.data
}

# Every branch is sampled, so the counts follow from the program's source.
spe() {
	every_branch "$@" ./aarch64 1000 >spe.data
	tracetool annotate --json spe.data churn | jq -e '.sampled_branches.impossible == 0 and
		([.functions[].instructions[] | select(.conditional) | [.sampled.count, .sampled.taken]] |
			index([[1000, 999]]))'
	tracetool export --format bolt -o branches spe.data
	llvm-bolt-19 --aggregate-only --pa -p branches -o fdata aarch64
	grep -E '^1 churn\S* \S+ 1 usual\S* 0 0 900$' fdata
	llvm-bolt-19 --data=fdata --print-cfg --print-only='churn.*' -o unused aarch64 |
		grep -E 'Successors: .*count: 999\), .*count: 1\)'
}

spe_without_ranges() {
	spe
	cp spe.data rangeless.data
	refuses 1 'use --format bolt' tracetool export --format llvm-profgen -o none spe.data
}

spe_with_ranges() {
	spe --previous --filters 2 0 0
	refuses 1 'use --format bolt' \
		tracetool export --format llvm-profgen -o none spe.data rangeless.data
	equal "$(tracetool decode --format branch-stacks spe.data | wc -l)" \
		"$(tracetool report --json spe.data | jq '.events[0].branch_records')"
	tracetool export --format llvm-profgen -o ranges spe.data
	llvm-profgen-19 --binary=aarch64 --format=text --unsymbolized-profile=ranges --output=ours
	grep -E ': 1000 usual:900 rare:100$' ours
	tracetool annotate --json spe.data usual | jq -e '.functions[].instructions |
		all(.sampled.count == 900)'
}

# Only mispredicted branches, only slow ones, and only taken ones.
spe_with_filters() {
	local filters

	for filters in '130 0 0' '0 50 0' '2 0 64'; do
		# shellcheck disable=SC2086 # three values
		every_branch --previous --filters $filters ./aarch64 10 >filtered.data
		refuses 1 'only some kinds of branch' tracetool export --format bolt -o none filtered.data
		omits '~Taken' tracetool annotate filtered.data churn
	done
}

cd "$scratch" || exit
for machine in x86_64 aarch64; do
	check "$machine: a program's branches are sampled" build $machine
	check "$machine: annotate has what the samples saw run" annotate_has_what_ran $machine
	check "$machine: the records are perf script's" records_are_perfs $machine.data perf
	check "$machine: the profile is llvm-profgen's" profile_is_profgens $machine
	check "$machine: the profile is perf2bolt's" profile_is_perf2bolts $machine
done
check "AutoFDO's profile has the same counts" autofdo_has_the_same_counts
check "records with Intel's index and counters" with_counters
check 'nothing sampled looks exact' never_looks_exact
check 'sampled inputs add up, though not with a trace' inputs_add_up
check 'records in missing code are counted' missing_code_is_counted
check "--call-graph lbr gives perf's stacks" call_stacks_are_perfs
check "SPE's branches give BOLT's profile" spe_without_ranges
check "with the previous target, they give llvm-profgen's too" spe_with_ranges
check "SPE's filtered branches give no ratios and no profile" spe_with_filters
finish
