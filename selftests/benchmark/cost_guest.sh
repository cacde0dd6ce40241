#!/bin/sh
# SPDX-License-Identifier: MIT
# The guest's half of selftests/benchmark/cost.
# Prints TOOL WORKLOAD SIZE INSTRUCTIONS SWITCHES BYTES for each run.
set -eu

FILE=/tmp/recording

# Each instruction takes a nanosecond, so this is how many have run, in any task or interrupt.
instructions() {
	awk '/^now at/ { now = $3 } /idle_sleeptime/ { printf "%.0f\n", now - $3; exit }' \
		/proc/timer_list
}

switches() {
	awk '/^ctxt/ { print $2 }' /proc/stat
}

under() {
	case $tool in
	none) "$@" ;;
	tracetool) tracetool capture -o $FILE -- "$@" ;;
	compressed) tracetool capture --compress -o $FILE -- "$@" ;;
	perf) perf record -e cs_etm//u -o $FILE -- "$@" ;;
	esac
}

neighbour() {
	./workload volley "$1" </tmp/ping >/tmp/pong &
	under sh -c "exec ./workload serve $1 >/tmp/ping </tmp/pong"
	wait $!
}

targets() {
	under sh -c "./workload volley $1 </tmp/ping >/tmp/pong &
		./workload serve $1 >/tmp/ping </tmp/pong && wait"
}

calls() {
	under ./workload call "$1"
}

written() {
	under ./workload write "$1"
}

flipped() {
	under ./workload flip "$1"
}

# measure WORKLOAD SIZE...
measure() {
	workload=$1
	shift
	for size; do
		rm -f $FILE
		first=$(instructions) switched=$(switches)
		"$workload" "$size" >/tmp/log 2>&1 || { cat /tmp/log >&2 && exit 1; }
		echo "$tool $workload $size $(($(instructions) - first)) $(($(switches) - switched))" \
			"$(stat -c %s $FILE 2>/dev/null || echo 0)"
	done
}

measure_all() {
	tool=$1
	# The first run fills caches, such as perf's of build IDs.
	calls 1 >/dev/null 2>&1
	measure neighbour 1000 11000
	measure targets 1000 11000
	measure calls 1000000 9000000
	measure written 128 1152
	measure flipped 128 1152
}

mkfifo /tmp/ping /tmp/pong
measure_all none
insmod /tracetool.ko
measure_all tracetool
tool=compressed
measure calls 1000000 9000000
rmmod tracetool
for module in configfs coresight coresight-funnel coresight-replicator coresight-tmc coresight-etm4x; do
	insmod "/modules/$module.ko"
done
measure_all perf
