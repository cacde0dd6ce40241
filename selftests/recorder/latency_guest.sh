# SPDX-License-Identifier: MIT
# shellcheck shell=sh disable=SC2016
# Triggers in the kernel, --skip and --keep. Each argument names a group of cases.
# shellcheck source-path=SCRIPTDIR/../capture/guest
. ./cases.sh

SLEEP=__arm64_sys_clock_nanosleep@kernel

# For a board in exact mode, where a busy host cannot make a quick call slow.
basics() {
	# Otherwise the stack takes the last page, where window.py expects the probes' slots.
	echo 2 >/proc/sys/kernel/randomize_va_space
	echo earlier >/out/keep.2.ttr
	capture keep --buffer-size 64K --trigger 'handle>1ms' --keep 3 -- ./requests 1000
	capture skip --trigger 'handle>100ms' --skip 2 -- ./requests 20
	capture syscall --trigger "$SLEEP>100ms" --skip 1 -- ./requests 20
	capture noinstr --trigger el0_svc@kernel -- true
}

# interrupt CASE SIGNAL: once the slowest call is in its file.
interrupt() {
	rm -f /tmp/ready
	boardctl part "$1"
	tracetool capture -o "/out/$1.ttr" --trigger 'handle>100ms' --keep 2 -- ./requests 20 forever \
		2>"/out/$1.err" &
	until [ -e /tmp/ready ] || [ -s "/out/$1.err" ]; do sleep 0.1; done
	[ "$2" != KILL ] || sleep 5
	kill "-$2" $!
	wait $!
	echo $? >"/out/$1.status"
}

endings() {
	interrupt terminated TERM
	interrupt killed KILL
	kill "$(pidof requests)"
	rm -rf /out/.tracetool-*
	capture never --trigger 'handle>100ms' --skip 3 -- ./requests 20
	capture both --trigger 'handle>100ms' --keep 1 --trigger exit --compress -- ./requests 20
	capture kernel_keep --trigger "$SLEEP>1ms" --keep 3 -- ./requests 100
}

scopes() {
	capture entry --trigger hrtimer_nanosleep@kernel --skip 4 -- ./requests 20
	capture all -a --trigger "$SLEEP>350ms" -- ./requests 20
	mkfifo /tmp/go
	sh -c 'read -r _ </tmp/go; exec ./requests 20' &
	capture attached -p $! --trigger "$SLEEP>350ms" -- \
		sh -c 'echo >/tmp/go; while grep -qs "^State:.[^Z]" /proc/$0/status; do sleep 1; done' $!
}

modules() {
	capture module --trigger 'session_open@kernel>1ns' -- sh -c ': </dev/tracetool'
	capture in_module --kernel --filter tracetool -- sh -c ': </dev/tracetool'
	capture in_kernel --kernel --filter @kernel -- ./requests 1
	capture no_function --trigger no_such_function@kernel -- true
	capture freed --trigger 'start_kernel@kernel>1ms' -- true
}

insmod /tracetool.ko || exit
for group; do
	$group
done
