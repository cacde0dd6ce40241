#!/bin/bash
# SPDX-License-Identifier: MIT
# Traces that other people recorded, against the ranges that OpenCSD gives for them.
. selftests/lib/tap.sh

traces=${TRACES:-}
export LC_ALL=C

decode() {
	"$TRACETOOL" decode --format "$1" --buffer "$buffer" "$traces/$name"
}

# Each source's order is compared, since OpenCSD does not merge sources by time.
by_source() {
	cut -d ' ' -f 1-5 | sort -s -k 1,1
}

gives_expected_ranges() {
	decode ranges >"$scratch/$name"
	cmp <(by_source <"$scratch/$name") <(xz -dc "$traces/$name/expected.ranges.xz" | by_source)
	equal "$(awk '{ sum += $4 } END { print sum }' "$scratch/$name")" "$instructions"
}

blocks_add_up_the_ranges() {
	diff <("$TRACETOOL" export --format blocks -o - --buffer "$buffer" "$traces/$name" |
		awk '{ runs[$1 " " $2] += $3; taken[$1 " " $2] += $4 }
			END { for (range in runs) print range, runs[range], taken[range] }' | sort) \
		<(awk '$6 != "?" { runs[$2 " " $3]++; taken[$2 " " $3] += $5 == "E" }
			END { for (range in runs) print range, runs[range], taken[range] }' \
			"$scratch/$name" | sort)
}

says_why_nothing_decodes() {
	refuses 1 'nothing was decoded' decode ranges
	[ "$protocol" = STM ] || [ -n "$(decode packets)" ]
}

# Each "START END" that OpenCSD lists as ending in an unconditional branch that was not taken.
impossible_ranges() {
	xz -dc "$traces/juno_r1_1/reference.txt.xz" | grep -E 'ISA=A64\) N +i?BR' | grep -v '<cond>' |
		sed -E 's/.*range=0x([0-9a-f]+):\[0x([0-9a-f]+)\].*/\1 \2/' | sort -u
}

marks_what_the_code_contradicts() {
	local ranges=$scratch/juno_r1_1

	impossible_ranges >"$scratch/impossible"
	[ -s "$scratch/impossible" ]
	equal "$(awk '$5 == "N" && !$6 { print $2, $3 }' "$ranges" | sort -u |
		comm -12 - "$scratch/impossible")" ''
	# The image is only partly wrong, so in each source the marks end again.
	awk '$6 { open[$1] = 1 } !$6 && open[$1] { ended[$1] = 1 }
		END { for (id in open) if (open[id] && !ended[id]) exit 1 }' "$ranges"
	"$TRACETOOL" report --json --buffer ETB_0 "$traces/juno_r1_1" |
		jq -e --argjson sure "$(awk '!$6 { sum += $4 } END { print sum }' "$ranges")" \
			'.instructions == $sure and any(.gaps[]; .reason == "code-mismatch")'
}

if [ ! -f "$traces/cases.tsv" ]; then
	skip "recorded traces" "TRACES names no directory with a cases.tsv"
	finish
fi

while IFS=$'\t' read -r -u 3 name buffer protocol _ instructions _; do
	if [ "$instructions" = 0 ]; then
		check "$name says why nothing decodes" says_why_nothing_decodes
	else
		check "$name gives the expected ranges" gives_expected_ranges
		check "$name's blocks add up its unmarked ranges" blocks_add_up_the_ranges
	fi
done 3< <(tail -n +2 "$traces/cases.tsv")
check "juno_r1_1 is marked where its image is wrong" marks_what_the_code_contradicts
finish
