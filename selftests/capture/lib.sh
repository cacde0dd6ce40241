# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The host's half of the tests of `capture`. A script in guest/ runs the cases on the board, and
# leaves each one's NAME.ttr, NAME.out, NAME.err and NAME.status in $results. Each case is
# also a part of the model's log.

. selftests/lib/tap.sh

# As in workload.c and twin.c.
# shellcheck disable=SC2034 # for the tests
THREADS=6 STEPS=999 PLUGIN_CALLS=777 CLOCK_CALLS=100 SYSTEM_CALLS=50 TWIN_CALLS=1000
data=$scratch/data
results=$scratch/results
board_log=$(scripts/provide board-log)/board-log

build_programs() {
	local cc=(aarch64-linux-gnu-gcc -D_GNU_SOURCE -O1 -g -Wall -Wextra -Werror -pthread) twin

	mkdir -p "$data"
	cp selftests/capture/guest/* "$data"
	"${cc[@]}" -o "$data/workload" selftests/capture/workload.c
	for twin in a b; do
		"${cc[@]}" "-DTWIN_${twin^}" -no-pie -o "$data/twin_$twin" selftests/capture/twin.c
		"${cc[@]}" "-DTWIN_${twin^}" -shared -fPIC -o "$data/plugin_$twin.so" \
			selftests/capture/twin.c
	done
	"${cc[@]}" -shared -fPIC -Wl,--build-id=none -o "$data/plugin_bare.so" selftests/capture/twin.c
}

# boot SCRIPT [BOARD OPTION]...
boot() {
	local file files=()

	for file in "$data"/*; do
		files+=(--put "$file")
	done
	rm -rf "${results:?}"
	scripts/board "${files[@]}" --out "$results" "${@:2}" -- "sh $1"
}

# The same, with the model's log.
boot_logged() {
	boot "$@" --log "$results.log"
}

# ended CASE STATUS PATTERN: its last words match PATTERN.
ended() {
	cat "$results/$1.err"
	equal "$(cat "$results/$1.status")" "$2"
	tail -n 1 "$results/$1.err" | grep -Eq -- "$3"
}

# whole CASE [STATUS]: it was recorded, and it decodes, with no gap.
whole() {
	ended "$1" "${2:-0}" '^tracetool: wrote .* no loss seen while recording$'
	"$TRACETOOL" report --strict "$results/$1.ttr" >/dev/null
}

# query CASE FILTER: of its report.
query() {
	"$TRACETOOL" report --json "$results/$1.ttr" | jq -r "$2"
}

# calls CASE FUNCTION
calls() {
	query "$1" "[.functions[] | select(.name == \"$2\").calls] | add // 0"
}

gap_reasons() {
	query "$1" '[.gaps[].reason] | unique | join(" ")'
}

# logged CASE [--gaps any]: it decodes to the addresses that the model logged.
logged() {
	"$TRACETOOL" decode --format ranges "$results/$1.ttr" |
		"$board_log" compare --part "$1" "${@:2}" "$results.log"
}

# exact CASE [STATUS]
exact() {
	whole "$@"
	logged "$1"
}

# called CASE FUNCTION COUNT
called() {
	exact "$1"
	equal "$(calls "$1" "$2")" "$3"
}

# rounds_counted CASE ROUNDS: of all threads together.
rounds_counted() {
	equal "$(calls "$1" round_of_steps)" "$2"
	equal "$(calls "$1" rare)" $(($2 * STEPS / 3))
	equal "$(calls "$1" common)" $(($2 * STEPS * 2 / 3))
}

# served CASE: it holds one request to the server, whose threads and plugin are older than it.
served() {
	called "$1" work_a "$PLUGIN_CALLS"
	rounds_counted "$1" "$THREADS"
}

# entries CASE FUNCTION: a filter hides the calls, so this counts its first instruction.
entries() {
	"$TRACETOOL" annotate --json "$results/$1.ttr" "$2" | jq '.functions[0].instructions[0].count'
}

# filtered CASE FUNCTION COUNT: nothing else was traced.
filtered() {
	exact "$1"
	equal "$(query "$1" '[.functions[].name] | join(" ")')" "$2"
	equal "$(entries "$1" "$2")" "$3"
}

# losses_measured CASE: each loss in recording has a size or a span, and the rest is as logged.
losses_measured() {
	ended "$1" 0 'wrote .* [0-9]+ gaps?'
	query "$1" '.gaps[] | select(.reason | IN("ring-full", "wrap", "sink-full"))' >"$scratch/losses"
	jq -es 'length > 0 and all(.bytes > 0 or (.times | length) == .count)' "$scratch/losses"
	logged "$1" --gaps any
}

# refused CASE PATTERN
refused() {
	ended "$1" 1 "^tracetool: .*$2"
	equal "$(wc -l <"$results/$1.err")" 1
	equal "$(cat "$results/$1.left")" ./capture.ttr:earlier
}

# diagnosed CASE STATUS CHECK VERDICT PATTERN: what `doctor --json` said, with its remedy.
diagnosed() {
	equal "$(cat "$results/$1.status")" "$2"
	jq -r ".checks[] | select(.name == \"$3\") | [.status, .finding, .remedy] | join(\"; \")" \
		"$results/$1.out" | tee /dev/stderr | grep -E "^$4; .*$5"
}
