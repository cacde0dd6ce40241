# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Shared by the hardware tests. The model's log is $results/log.

. selftests/lib/cases.sh

# The twin has other code at the same addresses. Static programs leave no dynamic linker's trace.
build_hardware_programs() {
	local name

	cp selftests/hardware/guest/* "$data"
	for name in workload vm fragment; do
		build_program "$name" -O1 -static -pthread "selftests/hardware/$name.c"
	done
	build_program twin -O0 -static -pthread selftests/hardware/workload.c
}

# boot 'SCRIPT ARGUMENT...' BOARD_OPTION...
boot() {
	rm -rf "$results"
	mkdir "$results"
	scripts/board --put "$data" --out "$results" --log "$results/log" --timeout 300 "${@:2}" -- \
		"cd data && sh $1"
}

# ran_untraced CASE: how many blocks its threads ran untraced, once they had been traced.
ran_untraced() {
	"$board_log" threads --part "$1" "$results/log" | awk '{ sum += $4 + $5 } END { print sum }'
}

# exact CASE [CPUS]: it decodes to all that ran and nothing else, on that many CPUs.
exact() {
	ended "$1" 0 'no loss seen while recording$'
	"$TRACETOOL" decode --strict --format ranges "$results/$1.ttr" >"$scratch/ranges"
	"$board_log" compare --part "$1" "$results/log" <"$scratch/ranges"
	equal "$(ran_untraced "$1")" 0
	[ -z "${2:-}" ] || equal "$(cut -d ' ' -f 1 "$scratch/ranges" | uniq | sort -u | wc -l)" "$2"
}

# reports CASE REASON: it has a gap of that kind, with a time span.
reports() {
	ended "$1" 0 '^tracetool: wrote'
	"$TRACETOOL" report --json "$results/$1.ttr" >"$scratch/report"
	jq -c '.gaps[] | {reason, count, duration_ns}' "$scratch/report"
	jq -e --arg reason "$2" 'any(.gaps[]; .reason == $reason and .duration_ns > 0)' "$scratch/report"
}

# honest CASE REASON: and what it decodes did run, with no more holes than its gaps account for.
honest() {
	local gaps cpus

	reports "$@"
	gaps=$(jq '[.gaps[].count] | add' "$scratch/report")
	"$TRACETOOL" decode --format ranges "$results/$1.ttr" >"$scratch/ranges"
	cpus=$("$board_log" dump --part "$1" "$results/log" | cut -d ' ' -f 1 | uniq | sort -u | wc -l)
	"$board_log" compare --part "$1" --gaps $((gaps * cpus)) "$results/log" <"$scratch/ranges" |
		tee "$scratch/verdict"
}

# loses CASE REASON: and trace is indeed missing.
loses() {
	honest "$@"
	grep -Eq '^[1-9][0-9]* instructions match, [1-9][0-9]* missing' "$scratch/verdict"
}

# struck COMMAND CASE ARGUMENT...: the fault of the case did fire, and the command passes.
struck() {
	[ "$(cat "$results/$2.fired")" -gt 0 ]
	"$@"
}
