# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The host's half of the tests of `capture`. A script in guest/ runs the cases on the board, and
# leaves each one's NAME.ttr, NAME.out, NAME.err and NAME.status in $results.

. selftests/tap.sh

# shellcheck disable=SC2034 # for the tests
KERNELS=(6.1 6.12)
data=$scratch/data

build_programs() {
	local cc=(aarch64-linux-gnu-gcc -O1 -g -Wall -Wextra -Werror -pthread) twin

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
	scripts/board "${files[@]}" --out "${results:?}" "${@:2}" -- "sh $1"
}

# ended CASE STATUS PATTERN: its last words match PATTERN.
ended() {
	cat "$results/$1.err"
	equal "$(cat "$results/$1.status")" "$2"
	tail -n 1 "$results/$1.err" | grep -Eq -- "$3"
}

# whole CASE [STATUS]: it was recorded, and it decodes, with no gap.
whole() {
	ended "$1" "${2:-0}" '^tracetool: wrote .* no gaps$'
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
