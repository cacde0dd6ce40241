# SPDX-License-Identifier: MIT
# shellcheck shell=sh

# capture CASE STEP...: of the workload, with $options, as a part of the model's log.
capture() {
	name=$1
	shift
	echo "case $name" >&2
	boardctl part "$name"
	# shellcheck disable=SC2086 # it holds several words
	tracetool capture -o "/out/$name.ttr" ${options:-} -- ./workload "$@" 2>"/out/$name.err"
	echo $? >"/out/$name.status"
}

# fault CASE SPEC STEP...: the same, under a fault.
fault() {
	name=$1 spec=$2
	shift 2
	boardctl arm "$spec"
	capture "$name" "$@"
	boardctl fired "${spec%%[:,]*}" >"/out/$name.fired"
	boardctl clear
}
