# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Shared by the tests of `capture`. Each case is also a part of the model's log.

. selftests/lib/cases.sh

# As in workload.c and twin.c.
# shellcheck disable=SC2034 # for the tests
THREADS=6 STEPS=999 PLUGIN_CALLS=777 CLOCK_CALLS=100 SYSTEM_CALLS=50 TWIN_CALLS=1000

build_capture_programs() {
	local flags=(-O1 -g -pthread) source=selftests/capture/twin.c twin

	cp selftests/capture/guest/* "$data"
	build_program workload "${flags[@]}" selftests/capture/workload.c
	for twin in a b; do
		build_program "twin_$twin" "${flags[@]}" "-DTWIN_${twin^}" -no-pie "$source"
		build_program "plugin_$twin.so" "${flags[@]}" "-DTWIN_${twin^}" -shared -fPIC "$source"
	done
	build_program plugin_bare.so "${flags[@]}" -shared -fPIC -Wl,--build-id=none "$source"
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

# whole CASE [STATUS]: it was recorded, and it decodes, with no gap.
whole() {
	ended "$1" "${2:-0}" '^tracetool: wrote .* no loss seen while recording$'
	"$TRACETOOL" report --strict "$results/$1.ttr" >/dev/null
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
