# SPDX-License-Identifier: MIT
# shellcheck shell=sh disable=SC2016
# Bad input, and captures that end early or lose something.
# shellcheck source-path=SCRIPTDIR
. ./cases.sh

refused no-module tracetool capture -- touch ran
run doctor-no-module tracetool doctor --json
./other_abi </tracetool.ko >/tmp/other.ko && insmod /tmp/other.ko || exit
refused other-abi tracetool capture -- touch ran
refused other-abi-stat tracetool stat --backend module -e page-faults -- touch ran
run other-abi-auto tracetool stat --json -e page-faults -- true
run other-abi-doctor tracetool doctor --json
rmmod tracetool && insmod /tracetool.ko || exit
run doctor tracetool doctor
run doctor-user ./workload unprivileged tracetool doctor --json
run doctor-busy tracetool capture -o /dev/null --filter 0x1000-0x1004 -- tracetool doctor --json
refused no-permission /data/workload unprivileged tracetool capture -- touch ran
refused forbidden /data/forbid_perf tracetool stat --backend module -e page-faults -- touch ran
refused no-command tracetool capture -- no-such-command
refused not-executable tracetool capture -- /etc/passwd
refused no-directory tracetool capture -o missing/capture.ttr -- touch ran
refused too-large tracetool capture --buffer-size 1G --sink-size 1G -- touch ran
# Copying the kernel's code takes a while.
refused early sh -c '(until ls .tracetool-*/capture.ttr >/dev/null 2>&1; do :; done; kill $$) &
	exec tracetool capture --kernel -- touch ran'
refused busy tracetool capture -o /dev/null -- sh -c 'tracetool capture -- touch ran 2>&1'

mkdir /tmp/twice
echo earlier >/tmp/twice/capture.ttr
(cd /tmp/twice && umask 0 && run twice tracetool capture true && stat -c '%n %a' ./* &&
	cat capture.ttr.old) >/out/twice.left

mkdir /tmp/private
(cd /tmp/private && umask 0 && tracetool sample -e page-faults:u -o sampled.ttr true &&
	tracetool capture --trigger signal -o recorded.ttr -- sh -c 'kill -USR1 $PPID' &&
	tracetool capture -o - true >redirected.ttr && stat -c '%n %a' -- *) >/out/private.modes

# Another user's link, where anyone can make one.
echo 1 >/proc/sys/fs/protected_symlinks
./workload unprivileged ln -s /tmp/work/capture.ttr /tmp/planted.ttr
refused planted tracetool capture -o /tmp/planted.ttr -- touch ran
echo kept >/tmp/private/victim
./workload unprivileged ln -s /tmp/private/victim /tmp/planted.txt
run planted-export tracetool export --format blocks -o /tmp/planted.txt /tmp/private/redirected.ttr
run planted-stat tracetool stat -e page-faults -o /tmp/planted.txt -- true
cp /tmp/private/victim /out/victim
echo 1 >/proc/sys/fs/protected_fifos
./workload unprivileged mkfifo /tmp/planted.fifo
refused planted-fifo timeout 10 tracetool capture -o /tmp/planted.fifo -- touch ran

odd=$(printf 'a\033[2J')
cp twin_b "${odd}b"
capture names -- "./${odd}b"
run names-stat tracetool stat --per-thread -e page-faults -- "./${odd}b"
capture names-refused -- "./${odd}c"

cp twin_b setuid
chown nobody setuid
chmod u+s setuid
capture setuid -- sh -c 'exec ./setuid'

run little-lock sh -c 'ulimit -l 64 &&
	exec ./workload no-ipc-lock tracetool capture --lossless -o /out/little-lock.ttr -- true'

run pipe sh -c 'tracetool capture -o - -- ./workload threads 2 | tracetool report --strict --json -'
{
	tracetool capture -o - -- ./workload threads 2 2>/out/closed-pipe.err
	echo $? >/out/closed-pipe.status
} | true

run interrupt setsid tracetool capture -o /out/interrupt.ttr -- sh -c 'kill -INT 0; sleep 600'
capture terminate -- sh -c 'kill $PPID; exec sleep 600'
capture insist -- sh -c 'trap "" HUP TERM; kill -HUP $PPID; kill $PPID
	until grep -q wrote /out/insist.err; do sleep 0.1; done; exit 3'

mkfifo /tmp/fifo
tracetool capture -o /out/killed.ttr -- \
	sh -c './workload threads 2; read -r _ </tmp/fifo; touch /out/killed.survived' >/dev/null &
await sh -c 'tracetool report /out/killed.ttr | grep round_of_steps'
kill -KILL $!
wait $! 2>/dev/null
echo >/tmp/fifo
await test -e /out/killed.survived

# With no reader for its output, the tool waits while it holds the child.
tracetool capture -o /tmp/fifo -- touch /out/held.ran &
await grep -q wait_for_partner /proc/$!/wchan
read -r child </proc/$!/task/$!/children
kill -KILL $!
wait $! 2>/dev/null
await sh -c "! grep -s '^State:.[^Z]' /proc/$child/status"
echo "$child" >/out/held.child

mkdir /tmp/small
mount -t tmpfs -o size=1536k tmpfs /tmp/small
run full tracetool capture -o /tmp/small/full.ttr -- ./workload threads 40
cp /tmp/small/full.ttr /out
refused no-space tracetool capture -o /tmp/small/more.ttr -- touch ran
ls /tmp/small >/out/no-space.files

# More trace than the sink holds.
small='--buffer-size 64K --sink-size 1M'
# shellcheck disable=SC2086
capture stalled --lossy $small -- sh -c 'kill -STOP $PPID; ./workload threads 50; kill -CONT $PPID'

boardctl part freed
# shellcheck disable=SC2086
tracetool capture -o /dev/null --lossless $small -- \
	sh -c 'kill -STOP $PPID; exec ./workload threads 50' >/out/freed.out &
await held
kill -KILL $!
await grep -q 'threads done' /out/freed.out
