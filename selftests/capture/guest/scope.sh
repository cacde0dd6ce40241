# SPDX-License-Identifier: MIT
# shellcheck shell=sh disable=SC2016
# Processes, CPUs, the kernel and filters.
# shellcheck source-path=SCRIPTDIR
. ./cases.sh

# meanwhile CASE COMMAND: runs it once the capture has begun.
meanwhile() {
	(await test -e "/out/$1.ttr" && eval "$2") &
}

insmod /tracetool.ko || exit
start_server taskset 3
capture attach -p "$server" -- sh ask.sh
meanwhile interrupt 'sh ask.sh; kill -INT $(pidof tracetool)'
capture interrupt -p "$server"
capture duration -p "$server" --duration 100ms
capture attach-filter -p "$server" --filter work_a -- sh ask.sh
capture all -a -- sh -c 'sh ask.sh; ./twin_b'
# As by a package's upgrade.
cp plugin_a.so next.so
mv next.so plugin_a.so
capture upgraded -p "$server" --filter work_a@plugin_a -- sh ask.sh
meanwhile exit 'echo q >/tmp/requests'
capture exit -p "$server"
wait "$server"
echo $? >/out/server.status

capture cpu -C 1 -- sh -c 'taskset 1 ./twin_a; taskset 2 ./twin_b'
capture hotplug -a -- sh -c 'for state in 0 1; do echo $state >/sys/devices/system/cpu/cpu1/online; done
	until grep -q "CPU 1" /out/hotplug.err; do sleep 0.1; done; taskset 2 ./twin_b'

capture function --filter rare -- ./workload threads 1
capture library --filter getppid@libc -- ./workload syscalls
capture file --filter ./plugin_b.so -- ./workload plugins ./plugin_a.so ./plugin_b.so
capture range --filter "$(cat work_a.range)" -- ./twin_a
refused comparators tracetool capture --filter rare --filter common --filter main --filter worker \
	--filter helper -- /data/workload clock

capture kernel --kernel -- ./workload syscalls
