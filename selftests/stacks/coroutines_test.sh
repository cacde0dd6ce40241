#!/bin/bash
# SPDX-License-Identifier: MIT
# Coroutines and goroutines on the board, against what their source dictates.
# shellcheck disable=SC2317 # check calls the functions
. selftests/lib/tap.sh

export LC_ALL=C
here=$PWD/selftests/stacks
WAYS=(swapcontext 'assembly that returns' 'assembly that jumps' 'assembly that calls' longjmp 'inline assembly')

build() {
	export GOARCH=arm64 CGO_ENABLED=0 GO111MODULE=off GOCACHE=$scratch/cache

	mkdir "$scratch/data"
	cd "$scratch/data"
	aarch64-linux-gnu-g++ -O2 -fno-optimize-sibling-calls -Wall -Werror -o coroutines "$here/coroutines.cc"
	go build -o goroutines "$here/goroutines.go"
	go build -ldflags=-s -o stripped "$here/goroutines.go"
}

record() {
	scripts/board --kernel "$1" --put "$scratch/data" --out "$scratch" -- 'set -e
		insmod /tracetool.ko
		cd data
		tracetool capture -o /out/coroutines.ttr -- ./coroutines
		tracetool capture -o /out/goroutines.ttr -- ./goroutines
		tracetool capture -o /out/stripped.ttr --timestamps -- ./stripped'
	for name in coroutines goroutines stripped; do
		"$TRACETOOL" report --json --strict "$scratch/$name.ttr" >"$scratch/$name.json"
		"$TRACETOOL" export --format folded -o - "$scratch/$name.ttr" |
			sed -E 's/void //g; s/<\(way\)([0-9])>\([^;]*\)/\1/g' >"$scratch/$name.folded"
	done
}

# calls INPUT PATTERN: of that function, all of them and those that have a duration.
calls() {
	jq -r --arg name "$2" '.functions[] | select(.name | test($name)) |
		"\(.calls) \(.duration.calls // 0)\(if .duration.partial then "+" else "" end)"' "$scratch/$1.json"
}

longest() {
	jq -e --arg name "$1" '.functions[] | select(.name == $name).duration.max'
}

# Each of the four is resumed ten times, and the last call of each is still open at the end.
switches() {
	# Since 2.41, glibc starts a coroutine by calling it from a trampoline.
	local way="<\\(way\\)$1>" start='^(switch_by_jump;|libc[^;]*;|__startcontext;)?'

	equal "$(calls coroutines " resume$way")" '40 40'
	equal "$(calls coroutines " wait_and_throw$way")" '10 9+'
	equal "$(calls coroutines " wait_and_jump$way")" '10 9+'
	equal "$(calls coroutines " thrower$way")" '1 0'
	# Either twin may be the one that returns.
	equal "$(calls coroutines " wait_and_spin$way")" '20 0'
	jq -e --arg name " resume$way" '.functions[] | select(.name | test($name)).duration |
		.max > 20001 and .min < 1000' "$scratch/coroutines.json"
	grep -E "${start}twin$1;wait_and_spin$1;spin $((18 * 20001))$" "$scratch/coroutines.folded"
	grep -E "${start}thrower$1;.*;on_signal" "$scratch/coroutines.folded"
	omits "(thrower|jumper|twin)$1;.*(thrower|jumper|twin|schedule|resume)$1" cat "$scratch/coroutines.folded"
}

goroutines() {
	grep -E 'main\.worker;main\.survive;main\.fail ' "$scratch/$1.folded"
	omits 'main\.(main|worker|busy);.*(main\.(main|worker|busy)|runtime\.schedule)[; ]' cat "$scratch/$1.folded"
	equal "$(calls "$1" '^main\.survive$')" '20 20'
	equal "$(calls "$1" '^main\.grow$')" '100 100'
	grep -E 'main\.grow;runtime\.morestack.*;runtime\.copystack ' "$scratch/$1.folded" >/dev/null
	# These calls may end on another thread than they began on.
	for name in main.survive main.step; do
		equal "$("$TRACETOOL" report --json --within "$name#slowest" "$scratch/$1.ttr" | longest "$name")" \
			"$(longest "$name" <"$scratch/$1.json")"
	done
	# The list of calls has the start, the duration and the thread that the report does.
	"$TRACETOOL" decode --format calls --function main.survive "$scratch/$1.ttr" |
		awk '!/^#/ && $5 != "continues" { sub(/^0\.0*|\./, "", $1); print $1, $2, $3 }' >"$scratch/listed"
	omits ' - ' cat "$scratch/listed"
	grep -x "$(jq -r '.functions[] | select(.name == "main.survive").duration |
		"\(.slowest.start) \(.max) \(.slowest.tid)"' "$scratch/$1.json")" "$scratch/listed"
}

check "the programs build" build
for kernel in ${KERNELS:-6.1}; do
	check "$kernel: the board records them" record "$kernel"
	for way in "${!WAYS[@]}"; do
		check "$kernel: coroutines that switch by ${WAYS[way]}" switches "$way"
	done
	check "$kernel: goroutines" goroutines goroutines
	check "$kernel: and stripped, with timestamps" goroutines stripped
done
check "the views agree on coroutines" "$here/agree.py" "$TRACETOOL" "$scratch/coroutines.ttr"
finish
