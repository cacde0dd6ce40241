# SPDX-License-Identifier: MIT
# shellcheck shell=sh disable=SC2016
# What could be lost or wrong with no sign of it, with the module and then with Linux's drivers.
# shellcheck source-path=SCRIPTDIR
. ./cases.sh

tracing=/sys/kernel/tracing
echo "p:ours /data/twin_static:$(cat work_a.offset)" >$tracing/uprobe_events || exit
mkdir /tmp/root /tmp/private
cp twin_static /tmp/root
# They differ in nothing that stat() shows.
cp twin_a first
cp twin_b second
truncate -s 256K first second
touch -r first second
cp twin_b setuid
chown nobody setuid
chmod u+s setuid

both_backends() {
	for way in writable flipped untouched copied moved moved-into-hole written; do
		capture "$1-$way" -- ./changer $way
	done
	# Linux refuses writes to a running program's file, unless the loader was run by name.
	cp changer copy
	capture "$1-file" -- /lib/ld-linux-aarch64.so.1 ./copy file-written
	capture "$1-setuid" -- ./setuid
	capture "$1-setuid-child" -- sh -c './setuid; exec ./twin_a'
	capture "$1-roots" -- sh -c 'chroot /tmp/root /twin_static; unshare -m sh -c \
		"mount -t tmpfs none /tmp/private; cp -p twin_b /tmp/private/b; exec /tmp/private/b"'
	capture "$1-overwritten" -- sh -c 'for file in first second; do cp -p $file p; ./p; done; : >p'
}

# stalled ROUNDS CASE OPTION...: the tool stands still until the command has been held for a while.
stalled() {
	rounds=$1
	shift
	(await held && sleep 3 && kill -CONT "$(pidof tracetool)") &
	capture "$@" -- sh -c 'kill -STOP $PPID; exec ./workload threads $0' "$rounds"
}

insmod /tracetool.ko || exit
both_backends module

capture probed-late -- sh -c 'echo 1 >$0; exec ./twin_static' $tracing/events/uprobes/enable
echo 0 >$tracing/events/uprobes/enable
capture daemon -- sh -c 'sleep 600 &'
killall sleep
capture daemon-awaited -- sh -c './twin_a & wait'

stalled 200 held --timestamps --buffer-size 64K --sink-size 8M
stalled 200 held-trigger --trigger 'round_of_steps@./workload>2.5s' \
	--buffer-size 64K --sink-size 2M
# The last capture has left perf's static key to flip.
untraced=1 capture all-kernel -a --kernel -- sleep 1.2

rmmod tracetool
for driver in configfs coresight coresight-funnel coresight-replicator coresight-tmc \
	coresight-etm4x; do
	[ ! -e /modules/$driver.ko ] || insmod /modules/$driver.ko
done
# On one CPU, where Linux loses nothing.
taskset -p 1 $$ >/dev/null
both_backends perf
capture container -- unshare -pf ./workload threads 1
capture window --trigger exit --buffer-size 64K -- env ./workload threads 10
