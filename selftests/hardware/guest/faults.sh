# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# shellcheck source-path=SCRIPTDIR
# usage: faults.sh etm|ete    On three CPUs.
. ./cases.sh

insmod /tracetool.ko || exit

# lasted KIND: the fault fired, and the model's time limit did not end it.
lasted() {
	[ "$(boardctl fired "$1")" -gt 0 ] && [ "$(boardctl lapsed "$1")" = 0 ]
}

fault memory memory-error,after=20000,count=2 threads 12
fault hopeless memory-error threads 4
options=--lossy fault overflow overflow threads 4
options=--lossless fault stall overflow threads 4
options='--lossy --sink-size 1M' capture late nap 8 board 'arm late-timer' spin 400 nap 2

# CPU 1 is deaf, and so holds up the swap at the exec. CPU 2 keeps switching to a target meanwhile.
# That fails if a starved host outlasts the model's limit on a late interrupt, or if CPU 1 switches
# tasks after a system call. It is then done again, and the test checks every attempt.
for attempt in 1 2 3 4 5 6 7 8; do
	./workload yielder 2
	capture deaf$attempt pin 0 yielder 2 hog 1 nap 4 board 'arm late-timer' spin 1 await 1 await 2 \
		board 'arm late-ipi:cpu1' board 'arm late-ipi:cpu2' exec ./twin board clear nap 4 stop 2
	echo $attempt >/out/deaf.attempts
	! { lasted late-ipi && lasted late-timer &&
		tracetool report --flat /out/deaf$attempt.ttr | grep -q '^code-replaced'; } || break
done

fault hotplug power-down threads 0 nap 4 offline 1 nap 4 offline 2 online 1 nap 4 online 2 nap 8
fault idle power-down pin 1 nap 20 pin 2 nap 20

capture unbind nap 2 script unbind.sh threads 2

# The tool stands still until the target is held, and for a second more.
{
	until grep -qs tracetool_hold /proc/[0-9]*/task/*/wchan; do sleep 0.1; done
	sleep 1
	touch /tmp/resumed
	kill -CONT "$(pidof tracetool)"
} &
options='--lossless --buffer-size 64K --sink-size 8M' capture lossless \
	threads 0 stall 8 exec ./twin threads 2
wait

fault unit "claimed:${1}1" nap 1
./workload offline 1
fault latecomer "claimed:${1}1" pin 0 nap 2 online 1 pin 1 nap 2 pin 0 nap 2

if [ "$1" = etm ]; then
	# Each pause is longer than any swap period.
	capture flush nap 20 board 'arm flush:etr' nap 20 board clear nap 40
	fault endless flush:etr threads 2
	capture stuck nap 4 board 'arm stuck:etr' nap 20
	fault unready stuck:etr nap 1
	options='--trigger signal' capture blind nap 4 board 'arm stuck:etr' nap 200
	boardctl clear
	for device in funnel etf replicator etr; do
		fault $device claimed:$device nap 1
	done
fi
capture after threads 4
rmmod tracetool
