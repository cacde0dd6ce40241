# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# Directories that are slow to make, named by their inputs and shared by every
# checkout. An entry is made aside and renamed into place: it is whole or absent.

CACHE=${TRACETOOL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tracetool}
CACHE=$(realpath -m "$CACHE")

# cache_key RECIPE ARGUMENT...: a hash of the arguments, the recipe's code (with
# the functions named RECIPE_*, but not comments) and the files in $INPUTS.
cache_key() {
	{
		echo "$@"
		# shellcheck disable=SC2046 # one word per function
		declare -f "$1" $(compgen -A function "$1_")
		# shellcheck disable=SC2086 # a list of patterns
		[ -z "${INPUTS:-}" ] || (cd "$ROOT" && sha256sum $INPUTS)
	} | sha256sum | cut -c1-16
}

# Under the entry's lock, whatever is in its work directory is an interrupted
# attempt. The lock is inherited, so it outlasts an orphaned compiler.
cache_fill() (
	local entry=$1 status

	shift
	exec 9>"$CACHE/locks/${entry##*/}"
	if ! flock -n 9; then
		say "waiting for another build of ${entry##*/}"
		flock 9
	fi
	[ ! -d "$entry" ] || return 0

	WORK=$CACHE/work/${entry##*/}
	OUT=$WORK/out
	rm -rf "$WORK"
	mkdir -p "$OUT"
	say "making ${entry##*/}"
	set +e
	(
		set -e
		cd "$WORK"
		unset INPUTS MAKEFLAGS MAKELEVEL MFLAGS O CC CFLAGS CPPFLAGS LDFLAGS ARCH CROSS_COMPILE \
			DESTDIR PREFIX KDIR SYSROOT STATIC
		"$@"
	) 3>&2 </dev/null >"$WORK/log" 2>&1
	status=$?
	set -e
	if [ $status -ne 0 ]; then
		tail -n 40 "$WORK/log" >&2
		die "could not make ${entry##*/}; the whole log is $WORK/log"
	fi
	# Or a loss of power could keep the new name and not the data.
	sync --file-system "$OUT"
	mv -T "$OUT" "$entry"
	rm -rf "$WORK"
)

# [INPUTS=FILES] cache_get NAME RECIPE ARGUMENT...: print the entry's directory.
# A recipe starts in $WORK, fills $OUT, and shows progress on descriptor 3.
cache_get() {
	local name=$1 entry

	shift
	entry=$CACHE/$name-$(cache_key "$@")
	if [ ! -d "$entry" ]; then
		mkdir -p "$CACHE/locks"
		cache_fill "$entry" "$@"
	fi
	echo "$entry"
}
