#!/bin/bash
# SPDX-License-Identifier: MIT
# The kept captures of each format version open whole, and give what their release gave.
. selftests/lib/tap.sh

layout=user/format/ttr.h
version=$(sed -n 's/^#define TTR_VERSION //p' $layout)

report() {
	"$TRACETOOL" report --json "$kept/$1.ttr" | jq -r "$2"
}

# The types of a file's records, read as docs/capture-format.md says.
record_types() {
	python3 - "$@" <<-'EOF' | sort -nu
		import struct, sys
		for path in sys.argv[1:]:
		    data, offset = open(path, "rb").read(), 16
		    while offset < len(data):
		        size, kind = struct.unpack_from("<IH", data, offset + 8)
		        print(kind & 0x7fff)
		        offset += size
	EOF
}

# These are newer than the captures, and unit tests pin their layouts.
every_record_is_kept() {
	local newer='FOUND_PROBE|HOLD|COMPRESSED|CODE|UNCERTAIN|FUNCTION|BRANCH_SAMPLE|SPE|WAIT'

	diff <(sed -En -e "/TTR_($newer) /d" -e '/^enum ttr_type/,/^}/s/.* = ([0-9]+),$/\1/p' "$layout") \
		<(record_types "selftests/compat/v$version"/*.ttr)
}

# The ranges were compared with the model's log when they were recorded.
decodes_as_released() {
	"$TRACETOOL" decode --strict --format ranges "$kept/$1.ttr" | diff - "$kept/$1.ranges"
}

# As program.c has them: three rounds in the child, and six in the parent.
# shellcheck disable=SC2016 # a variable of jq's
has_the_calls_of_the_source() {
	equal "$(report "$1" '[("run", "two_in_three", "leaf") as $name |
		.functions[] | select(.name == $name).calls] | join(" ")')" '2 9 6'
}

# Keys may be added. None may go, or change its value. But the first release rounded the times of
# calls twice, so they may be a tick of 16 ns from the right ones, which the next test checks.
reports_as_released() {
	"$TRACETOOL" report --json "$kept/$1.ttr" >"$scratch/now.json"
	# shellcheck disable=SC2016 # jq's variables
	omits . jq -c --slurpfile now "$scratch/now.json" 'tostream | select(length == 2) |
		. as [$path, $value] | ($now[0] | getpath($path)) as $new | select($new != $value) |
		select($path[2] != "duration" or $value < 1000 or ($new - $value | fabs) > 16)' "$kept/$1.json"
}

slowest_call_is_as_listed() {
	"$TRACETOOL" decode "$kept/ete.ttr" | awk '{ time = $4; gsub(/[~.]/, "", time) }
		$NF == "two_in_three+0x0" { start = time }
		$3 == "return" && $8 ~ /^two_in_three/ { print time - start, start }' |
		sort -k 1,1n -k 2,2nr >"$scratch/calls"
	equal "$(report ete '.functions[0].duration | "\(.max) \(.slowest.start)"')" \
		"$(tail -n 1 "$scratch/calls")"
}

crash_is_placed() {
	has_the_calls_of_the_source crash
	equal "$(report crash '.trigger | [.signal, .stack[0, 1].function] | join(" ")')" \
		'SIGSEGV crash begin'
}

samples_are_placed() {
	equal "$(report samples '.functions[] | select(.name == "touch_pages").samples')" 5
}

gap_is_reported() {
	equal "$(report gap '[.gaps[].reason] | join(" ")')" sink-error
}

check "version $version's captures hold every type of record" every_record_is_kept
for ((number = 1; number <= version; number++)); do
	kept=selftests/compat/v$number
	for name in etm ete; do
		check "v$number: $name decodes as it was released" decodes_as_released $name
		check "v$number: $name has the calls of its source" has_the_calls_of_the_source $name
	done
	for name in etm ete crash samples gap; do
		check "v$number: $name reports as it was released" reports_as_released $name
	done
	check "v$number: a duration agrees with the listing's times" slowest_call_is_as_listed
	check "v$number: a flight recording has its crash" crash_is_placed
	check "v$number: a sample for each page touched" samples_are_placed
	check "v$number: a sink's error is a gap" gap_is_reported
done
finish
