# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# TAP for tests written in shell. They run from the project's root, and end with `finish`.

TRACETOOL=${TRACETOOL:-$PWD/build/tracetool}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
tap_count=0
tap_failed=0

# check NAME COMMAND...: passes if COMMAND does. A function stops at its first failing command.
check() {
	local status

	tap_count=$((tap_count + 1))
	(
		set -eo pipefail
		"${@:2}"
	) >"$scratch/tap.log" 2>&1
	status=$?
	if [ $status = 0 ]; then
		echo "ok $tap_count $1"
	else
		tail -n 40 "$scratch/tap.log" | sed 's/^/# /'
		echo "not ok $tap_count $1"
		tap_failed=1
	fi
}

# skip NAME REASON
skip() {
	tap_count=$((tap_count + 1))
	echo "ok $tap_count $1 # SKIP $2"
}

# in_full_matrix NAME: true if KERNELS asks for the slow cases. Otherwise it reports NAME as skipped.
in_full_matrix() {
	[ -z "${KERNELS:-}" ] || return 0
	skip "$1" 'only the full matrix has it; set KERNELS'
	return 1
}

# has_linux_drivers KERNEL NAME: if KERNEL lacks them, it reports NAME as skipped.
has_linux_drivers() {
	[ "$1" = debug ] || return 0
	skip "$2" "this kernel is built without Linux's CoreSight drivers"
	return 1
}

# bytes NUMBER...: writes each as one byte.
bytes() {
	printf '%b' "$(printf '\\x%02x' "$@")"
}

# equal GOT WANTED
equal() {
	[ "$1" = "$2" ] || {
		printf 'got:\n%s\nwanted:\n%s\n' "$1" "$2"
		return 1
	}
}

# omits PATTERN COMMAND...: COMMAND succeeds, and no line that it prints matches PATTERN. Inside
# `equal "$(...)"` its failure would go unseen, and look like the silence that was wanted.
omits() {
	"${@:2}" >"$scratch/stdout"
	equal "$(grep -aE -- "$1" "$scratch/stdout")" ''
}

# refuses STATUS PATTERN COMMAND...: COMMAND exits with STATUS, and its last words match PATTERN.
refuses() {
	local status=0

	"${@:3}" >/dev/null 2>"$scratch/stderr" || status=$?
	cat "$scratch/stderr"
	equal "$status" "$1" && tail -n 1 "$scratch/stderr" | grep -Eq -- "$2"
}

# For a script that also passes other programs' TAP through. selftests/run adds the plans up.
tap_plan() {
	echo "1..$tap_count"
}

finish() {
	tap_plan
	exit $tap_failed
}
