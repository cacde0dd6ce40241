# SPDX-License-Identifier: MIT
# shellcheck shell=sh
#
# Appended to Linux's runner.sh, which takes /usr/bin/timeout for GNU's and fails every test on a
# board that has BusyBox's.

if [ -x /usr/bin/timeout ] && ! /usr/bin/timeout --foreground 10 true 2>/dev/null; then
	tap_timeout() {
		# shellcheck disable=SC2086,SC2154 # the runner sets the limit, and passes a command line
		/usr/bin/timeout "$kselftest_timeout" $1
	}
fi
