# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# The kernel changes its own code in each way, and then runs the new code.
# shellcheck source-path=SCRIPTDIR/../capture/guest
. ./cases.sh

cat >changes.sh <<'END'
tracing=/sys/kernel/tracing
settle() { sleep 0.1; }
echo 1 >/proc/sys/kernel/sched_schedstats
echo 'p:ours __arm64_sys_umask' >$tracing/kprobe_events
echo 1 >$tracing/events/kprobes/enable
insmod /modules/configfs.ko
settle
umask 22
mount -t configfs none /mnt
echo 0 >/proc/sys/kernel/sched_schedstats
settle
./changer moved
END
mkdir -p /mnt
insmod /tracetool.ko || exit
capture changes --kernel -- sh changes.sh
