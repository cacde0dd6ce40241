# SPDX-License-Identifier: MIT
# shellcheck shell=sh disable=SC2016
# On a board where Linux's own drivers hold the devices.
# shellcheck source-path=SCRIPTDIR
. ./cases.sh

small='--buffer-size 2M'
perf_capture() {
	name=$1
	shift
	# shellcheck disable=SC2086
	capture "$name" --backend perf $small "$@"
}

# shellcheck disable=SC2086
run no-module taskset 1 tracetool capture $small -o /out/no-module.ttr -- \
	sh -c './workload threads 2; exec taskset 2 ./twin_b'
insmod /tracetool.ko || exit
# shellcheck disable=SC2086
capture rivals $small --timestamps --cycles --return-stack -- ./workload clock
refused module-only tracetool capture --backend module -- touch ran
run doctor tracetool doctor --json

perf_capture threads -- ./workload threads 2
start_server taskset 2
perf_capture attach -p "$server" -- sh ask.sh
# On CPU 1, the tool's own work could fill the small buffer, and the command's execs be gaps.
# shellcheck disable=SC2086
run cpu taskset 1 tracetool capture --backend perf $small -o /out/cpu.ttr -C 1 -- sh ask.sh
stop_server
perf_capture function --filter work_a@./plugin_a.so -- ./workload plugins ./plugin_a.so
perf_capture replaced -- ./workload plugins ./plugin_a.so ./plugin_b.so
capture overrun --backend perf --buffer-size 64K -- \
	taskset 1 sh -c 'kill -STOP $PPID; ./workload threads 10; kill -CONT $PPID'

# Linux traces no thread IDs for a PID namespace.
# shellcheck disable=SC2086
run nameless unshare -pf --mount-proc tracetool capture $small -o /out/nameless.ttr -- \
	./workload plugins ./plugin_a.so
