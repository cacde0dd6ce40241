# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The host's half of a test that captures on the board. The test builds its programs in $data. A
# script in the guest runs the cases, and leaves NAME.ttr, NAME.err and NAME.status in $results.

. selftests/lib/tap.sh

data=$scratch/data
results=$scratch/results
# shellcheck disable=SC2034 # for the tests
board_log=$(scripts/provide board-log)/board-log
mkdir "$data"

# build_program NAME COMPILER_ARGUMENT...: for the guest. DRIVER=g++ builds C++.
build_program() {
	"aarch64-linux-gnu-${DRIVER:-gcc}" -D_GNU_SOURCE -Wall -Wextra -Werror -o "$data/$1" "${@:2}"
}

# ended CASE STATUS PATTERN: the tool's last line of messages matches PATTERN.
ended() {
	cat "$results/$1.err"
	equal "$(cat "$results/$1.status")" "$2"
	tail -n 1 "$results/$1.err" | grep -Eq -- "$3"
}

# query CASE FILTER: applies a jq filter to the case's report.
query() {
	local report=$results/$1.report

	if [ ! -e "$report" ]; then
		"$TRACETOOL" report --json "$results/$1.ttr" >"$report.new" || return
		mv "$report.new" "$report"
	fi
	jq -r "$2" "$report"
}

# calls CASE FUNCTION
calls() {
	query "$1" "[.functions[] | select(.name == \"$2\").calls] | add // 0"
}

gap_reasons() {
	query "$1" '[.gaps[].reason] | unique | join(" ")'
}
