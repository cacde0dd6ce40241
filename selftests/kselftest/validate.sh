#!/bin/sh
# SPDX-License-Identifier: MIT
# usage: validate.sh [TRACETOOL.KO]
#
# Runs the installed kselftests and gives a verdict, which run_kselftest.sh does not: the status is
# 0 for a pass, 1 for a failure, and 4 if everything skipped. A module is loaded only if it is named.

here=$(dirname "$(realpath "$0")")

die() {
	echo "validate.sh: $*" >&2
	exit 2
}

is_loaded() {
	[ -d /sys/module/tracetool ]
}

# The tests that unload the module bring it back from TRACETOOL_KO.
load() {
	[ -f "$1" ] || die "there is no file $1; usage: validate.sh [TRACETOOL.KO]"
	[ "$(id -u)" = 0 ] || die 'loading the module takes root'
	TRACETOOL_KO=$(realpath "$1")
	export TRACETOOL_KO
	if is_loaded; then
		rmmod tracetool || die 'the module that is loaded is in use'
	else
		unload=true
	fi
	insmod "$TRACETOOL_KO" || die "the kernel refused $1: dmesg says why"
}

clean_up() {
	rm -f "$log"
	if $unload && is_loaded; then
		rmmod tracetool
	fi
}

complaints() {
	dmesg 2>/dev/null | grep -cE 'WARNING:|BUG:|Oops|Internal error'
}

# verdict NEW_COMPLAINTS: a program's own lines come behind "# ", and before the runner's line for it.
verdict() {
	awk -v complaints="$1" '
		function skip(reason) { sub(/.*# SKIP */, "", reason); skipped++; reasons[reason]++ }
		/^# selftests: / { program = $3 $4; failed_before = failed }
		/^# (ok |1\.\.0 ).*# SKIP/ { skip($0); next }
		/^# ok / { passed++ }
		/^# not ok / { failures[++failed] = program ": " $5 }
		/^not ok / && failed == failed_before { failures[++failed] = $0 }
		/^(not )?ok / { ended++ }
		/^1\.\./ { planned += substr($0, 4) }
		END {
			if (!planned || ended != planned) failures[++failed] = "the runner did not finish"
			if (complaints > 0) failures[++failed] = "the kernel complained: see dmesg"
			for (reason in reasons) print "# SKIPPED " reasons[reason] ": " reason
			for (i = 1; i <= failed; i++) print "# FAILED " failures[i]
			print "# " passed + 0 " passed, " failed + 0 " failed, " skipped + 0 " skipped"
			exit failed ? 1 : passed ? 0 : 4
		}' "$log"
}

[ $# -le 1 ] || die 'usage: validate.sh [TRACETOOL.KO]'
PATH=$PATH:/usr/sbin:/sbin
log=$(mktemp) || exit 2
unload=false
trap clean_up EXIT
trap 'exit 130' INT TERM HUP

before=$(complaints)
[ $# = 0 ] || load "$1"
"$here/run_kselftest.sh" | tee -a "$log"
verdict $(($(complaints) - before))
