#!/bin/bash
# SPDX-License-Identifier: MIT
# Generated SPE recordings, against perf 7.3 and against what the generator wrote.
# shellcheck disable=SC2317 # check calls the functions
. selftests/lib/tap.sh

data=$scratch/perf.data

generate() {
	selftests/spe/synthesise.py "$scratch" "$@"
}

agrees_with_perf() {
	local root

	root=$(scripts/provide --host --suite trixie-backports packages linux-perf)/root
	generate "$@"
	HOME=$scratch selftests/spe/against_perf.py "$TRACETOOL" "$root/usr/bin/perf" "$scratch"
}

report() {
	"$TRACETOOL" report --json --symfs "$scratch" "${@:2}" | jq -c "$1"
}

gaps() {
	report '[.gaps[] | [.reason, .count]]' "$@"
}

samples() {
	"$TRACETOOL" decode --format packets "$1" | sed -E 's/.* pc=(\w+) .* tid=(\w+) .*/\2 \1/' | sort
}

is_the_truth() {
	samples "$1" | diff - <(sort "$scratch/truth")
}

# perf gives these to the thread that has just left the CPU.
threads_by_switches() {
	generate "$@"
	is_the_truth "$data"
	equal "$(gaps "$data")" '[]'
}

from_a_pipe() {
	generate --pipe
	is_the_truth - < <(cat "$data")
}

# loses FLAGS GAPS: every whole record is still read.
loses() {
	generate --flags "$1"
	equal "$(gaps "$data")" "$2"
	is_the_truth "$data"
	refuses 1 warning "$TRACETOOL" report --strict --symfs "$scratch" "$data"
}

cut_short() {
	generate --pipe
	truncate -s 50000 "$data"
	gaps "$data" | grep truncated
	samples "$data" >"$scratch/read"
	[ "$(wc -l <"$scratch/read")" -gt 800 ]
	equal "$(sort "$scratch/truth" | comm -23 "$scratch/read" -)" ''
}

selection() {
	local listing=$scratch/listing middle

	generate --context
	"$TRACETOOL" decode --format packets "$data" >"$listing"
	middle=$(sed -E 's/.* time=([0-9.]+) .*/\1/' "$listing" | sort -n | sed -n 1000p)
	equal "$(report '[.samples, .operations.loads]' --tid 101 "$data")" \
		"[$(grep -c ' tid=101 ' "$listing"),$(grep -c ' load .* tid=101 ' "$listing")]"
	equal "$(report .samples --cpu 2 "$data")" "$(grep -c '^2 ' "$listing")"
	"$TRACETOOL" decode --format packets --cpu 2 "$data" | diff <(grep '^2 ' "$listing") -
	refuses 1 'it has no trace, and no samples that this command shows' "$TRACETOOL" decode "$data"
	equal "$(report '[.cache_lines[].pid] | unique' --pid 200 "$data")" '[200]'
	equal "$(report .samples --time "$middle," "$data")" 1401
}

text_views() {
	generate
	"$TRACETOOL" report --symfs "$scratch" "$data" | tee "$scratch/text"
	grep -E 'Samples +L1 miss +LLC miss +TLB miss +Mispred +Latency +Loads from' "$scratch/text"
	equal "$(awk '$NF == "app_0" && /%/ { print "[" $2 "," $3 "," $4 "," $5 "," $6 "]" }' "$scratch/text")" \
		"$(report '.functions[0] | [.samples, (.operations |
			.l1_misses, .llc_misses, .tlb_misses, .mispredictions)]' "$data")"
	grep -E ' 100 +several +0xffff00000000 +app_' "$scratch/text"
	"$TRACETOOL" annotate --symfs "$scratch" "$data" app_0 | tee "$scratch/text"
	grep -E '[0-9]\.[0-9] .* ldr .*// from l1 [0-9]+%' "$scratch/text"
	grep 'by cache line' "$scratch/text"
}

# Each taken branch that retired is in BOLT's profile, with its misprediction.
branch_profile() {
	generate --untimed
	"$TRACETOOL" decode --format packets "$data" | grep ' branch .*=retired' | grep -v not-taken \
		>"$scratch/taken"
	equal "$("$TRACETOOL" export --format bolt --binary app --symfs "$scratch" -o - "$data" |
		awk '$1 == "B" { taken += $4; missed += $5 } END { print taken, missed }')" \
		"$(wc -l <"$scratch/taken") $(grep -c mispredicted "$scratch/taken")"
	refuses 1 'only samples' "$TRACETOOL" export --format lcov --symfs "$scratch" -o - "$data"
}

newer_metadata() {
	generate --version 3 --rounds 1
	refuses 1 'SPE metadata has version 3' "$TRACETOOL" report "$data"
}

# Neoverse V2, Cortex-A520, AmpereOne and HiSilicon HIP12. perf knows no sources of the second.
check "metadata 1 agrees with perf" agrees_with_perf --seed 1 --version 1 --context
check "metadata 2, on four kinds of core" agrees_with_perf --seed 2 --context \
	--midr 0x410fd4f0 0x410fd800 0xc00fac40 0x480fd060
check "metadata 2 with the event filter, of whole CPUs and the kernel" agrees_with_perf --seed 3 \
	--event-filter --scope system
check "per thread, with no timestamps" agrees_with_perf --seed 4 --event-filter --scope thread
check "threads come from the switches" threads_by_switches
check "and from the AUX records, with no timestamps" threads_by_switches --untimed
check "pipe mode" from_a_pipe
check "lost records are gaps" loses 1 '[["samples-lost",4]]'
check "so are partial ones" loses 5 '[["samples-lost",4],["bad-record",4]]'
check "so are collisions" loses 8 '[["collision",4]]'
check "a file that is cut short" cut_short
check "a thread, a process, a CPU or a time can be chosen" selection
check "the text of report and annotate" text_views
check "branch records make a profile, and no coverage" branch_profile
check "newer metadata is refused" newer_metadata
finish
