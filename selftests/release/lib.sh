# SPDX-License-Identifier: MIT
# shellcheck shell=bash
. selftests/lib/tap.sh

build=$(realpath --relative-base=. "$(dirname "$TRACETOOL")")
version=$("$TRACETOOL" --version | sed -n '1s/^tracetool //p')
cross=aarch64-linux-gnu-
export build version cross

# As from a user's shell, and not as a part of the make that runs the tests.
make() {
	env -u MAKEFLAGS -u MAKELEVEL -u MFLAGS make -s "$@"
}

# calls CAPTURE FUNCTION: how often it was called, in a trace that has no gap.
calls() {
	"$TRACETOOL" report --strict --json "$1" |
		jq --arg name "$2" '.functions[] | select(.name == $name) | .calls'
}
