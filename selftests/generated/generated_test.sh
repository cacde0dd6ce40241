#!/bin/bash
# SPDX-License-Identifier: MIT
# Generated code decodes against the version that ran, under that version's name, or is a gap.
. selftests/capture/lib.sh

# As in generator.c.
VERSIONS=20 CALLS=50

build_generator() {
	cp selftests/capture/guest/cases.sh selftests/generated/guest.sh "$data"
	build_program generator -O1 -g -pthread selftests/generated/generator.c
	build_program generator-execstack -O1 -pthread -z execstack selftests/generated/generator.c
}

# versions CASE: "VERSION CALLS INSTRUCTIONS" for each that was decoded.
versions() {
	query "$1" '.functions[] | select(.image == "[jit]") |
		"\(.name | ltrimstr("version_")) \(.calls) \(.instructions)"' | sort -n
}

all_versions() {
	for ((version = 0; version < VERSIONS; version++)); do
		echo "$version $CALLS $((CALLS * (version + 2)))"
	done
}

named() {
	exact "$1"
	equal "$(versions "$1")" "$(all_versions)"
}

# never_wrong CASE: what decodes is what ran, and anything else is a gap.
never_wrong() {
	ended "$1" 0 wrote
	logged "$1" --gaps any
	# An interrupt may end a gap in the middle of a call, whose rest then decodes.
	versions "$1" | awk -v calls="$CALLS" '$3 < $2 * ($1 + 2) || $3 > calls * ($1 + 2) { print; exit 1 }'
	[ "$(versions "$1")" = "$(all_versions)" ] || [ -n "$(gap_reasons "$1")" ]
}

has_its_lines() {
	named "$1"
	equal "$("$TRACETOOL" annotate --json "$results/$1.ttr" version_7 |
		jq -r '.functions[].instructions[0] | "\(.source[0].file):\(.source[0].line) \(.kind)"')" \
		'script.js:107 jump'
}

only_changes_are_stored() {
	local extra

	extra=$(($(stat -c %s "$results/module-reserved.ttr") -
		$(stat -c %s "$results/module-writable.ttr")))
	echo "$extra more bytes"
	[ "$extra" -lt $((VERSIONS * 8192)) ]
}

contended_is_never_wrong() {
	ended contended 0 wrote
	logged contended --gaps any
	omits code-mismatch gap_reasons contended
}

annotate_shows_what_ran() {
	"$TRACETOOL" annotate --json "$results/module-flipped.ttr" version_3 >"$scratch/listing"
	equal "$(jq -r '[.functions[].instructions[] | select(.count > 0).kind] | join(" ")' \
		"$scratch/listing")" 'jump none none none return'
	omits changed cat "$scratch/listing"
	"$TRACETOOL" export --format html -o - "$results/module-flipped.ttr" | grep -c version_3
}

window_has_older_code() {
	[ "$(query window .trigger.overwritten_bytes)" -gt 0 ]
	equal "$(versions window | cut -d ' ' -f 1)" $((VERSIONS - 1))
	omits 'no-image|code-' gap_reasons window
}

pipe_gives_the_same() {
	# shellcheck disable=SC2002 # it must be a pipe
	cat "$results/module-writable.ttr" | "$TRACETOOL" report --json - >"$results/piped.report"
	equal "$(versions piped)" "$(all_versions)"
}

damage_costs_nothing_else() {
	grep 'perf-[0-9]*.map is damaged.*line 1 is not' "$results/damaged.err"
	named damaged
}

stack_is_not_stored() {
	never_wrong stack
	equal "$(grep -aoc Rumpelstiltskin "$results/stack.ttr")" 1 # the command line
}

snapshot_has_the_code() {
	"$TRACETOOL" export --format snapshot -o "$scratch/snapshot" "$results/module-appended.ttr"
	"$TRACETOOL" decode --format ranges "$scratch/snapshot" |
		"$board_log" compare --part module-appended "$results.log"
	rm -r "$scratch/snapshot"
}

check "the programs build" build_generator
for kernel in ${KERNELS:-6.1}; do
	for board in etm ete; do
		on="$kernel, $board"
		drivers=perf
		if [ "$kernel" = debug ] || [ "${KERNELS:-$board}" = ete ]; then
			drivers=
		fi
		check "$on: the board runs the cases" \
			boot_logged "guest.sh $drivers" --kernel "$kernel" --trace $board
		for way in flipped appended writable reserved doubled shared moved remapped forked served; do
			check "$on, module: code that is $way" named "module-$way"
		done
		# That board's CPUs need no flush, and a process that is older than the capture knows it.
		check "$on, module: writable code that is older than the capture" \
			"$([ $board = etm ] && echo named || echo never_wrong)" module-served-writable
		check "$on, module: a jitdump file gives names and lines" has_its_lines module-jitdump
		check "$on, module: and their times" named module-jitdump-reused
		check "$on: a large reserve costs only its pages" only_changes_are_stored
		check "$on: a branch that is patched while it runs" contended_is_never_wrong
		check "$on: annotate and the page" annotate_shows_what_ran
		check "$on: a flight recording" window_has_older_code
		check "$on: a pipe" pipe_gives_the_same
		check "$on: a container's map" named container
		check "$on: a damaged map" damage_costs_nothing_else
		check "$on: an executable stack" stack_is_not_stored
		check "$on: an exported snapshot" snapshot_has_the_code
		has_linux_drivers "$kernel" "$on, perf" || continue
		[ -n "$drivers" ] || in_full_matrix "$on, perf" || continue
		for way in appended served; do
			check "$on, perf: code that is $way" named "perf-$way"
		done
		for way in flipped writable reserved doubled shared moved remapped forked jitdump-reused \
			served-writable; do
			check "$on, perf: code that is $way is never wrong" never_wrong "perf-$way"
		done
		check "$on, perf: a jitdump file gives the code too" has_its_lines perf-jitdump
	done
done
finish
