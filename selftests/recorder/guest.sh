# SPDX-License-Identifier: MIT
# shellcheck shell=sh disable=SC2016
# Leaves each case's NAME.ttr, NAME.out, NAME.err and NAME.status in /out, and a part of the log.

# start CASE ARGUMENT...: $tool is the recorder.
start() {
	name=$1
	shift
	echo "case $name" >&2
	rm -f /tmp/ready /tmp/go
	boardctl part "$name"
	tracetool capture --buffer-size 64K -o "/out/$name.ttr" "$@" \
		>"/out/$name.out" 2>"/out/$name.err" &
	tool=$!
}

end() {
	wait "$tool"
	echo $? >"/out/$name.status"
}

record() {
	start "$@"
	end
}

# await COMMAND...: the board's time limit ends a wait that is in vain.
await() {
	until "$@" >/dev/null 2>&1; do
		sleep 0.1
	done
}

# Ends the run if the tool has failed.
await_ready() {
	until [ -e /tmp/ready ]; do
		[ ! -s "/out/$name.err" ] || exit
		sleep 0.1
	done
}

# Or has ended, so that a failure is no time-out.
is_stopped() {
	grep -q '^State:.[TZ]' "/proc/$1/status"
}

# With the tool stopped, only the kernel can judge the trigger and hold the target.
hold_with_tool_stopped() {
	start "$1" --trigger watched -- ./workload later
	await_ready
	kill -STOP $tool
	touch /tmp/go
	await is_stopped "$(pidof workload)"
}

crashes() {
	for crash in segv null abort smash text; do
		record $crash --trigger crash -- ./workload $crash
	done
	record thread --trigger crash -- sh -c './workload thread; exit 7'
	record overflow --trigger exit -- sh -c 'ulimit -s 128; exec ./workload overflow'
	echo earlier >/out/survive.ttr
	record survive --trigger crash -- ./workload survive
}

ends() {
	record exit --trigger exit -- ./workload watched
	start signal --trigger signal -- ./workload await
	await_ready
	kill -USR2 $tool
	await grep -Eq 'wrote|cannot' /out/signal.err
	kill -USR2 $tool
	touch /tmp/go
	end
}

entries() {
	record entry --trigger watched -- ./workload watched
	record library --trigger getppid -- ./workload child
	record refused --trigger starts_with_ldxr -- ./workload watched

	hold_with_tool_stopped held
	kill -CONT $tool
	end

	hold_with_tool_stopped killed
	grep State: "/proc/$(pidof workload)/status" >/out/killed.state
	kill -KILL $tool
	await grep -q 'done' /out/killed.out
	end
	rm -f /out/killed.ttr* /out/.killed.ttr*
}

narrowed() {
	record lossless --lossless --trigger watched -- ./workload watched
	record filtered --filter inner --filter write_nowhere --trigger crash -- ./workload segv
}

attached() {
	rm -f /tmp/ready /tmp/go
	./workload later >/out/attached.target &
	target=$!
	await test -e /tmp/ready
	# With -p, the command runs once the recording has begun.
	record attached --trigger watched -p $target -- \
		sh -c 'touch /tmp/go; until [ -s /out/attached.target ]; do sleep 0.1; done'
	touch /tmp/go
	wait $target
}

# meet CASE WORKLOAD_CASE ARGUMENT...: it is running already, and PID stands for it.
meet() {
	rm -f /tmp/ready /tmp/told
	mkfifo /tmp/told
	./workload "$2" when-told <>/tmp/told >/dev/null &
	target=$!
	await test -e /tmp/ready
	name=$1
	shift 2
	# shellcheck disable=SC2046 # no argument has a space
	start "$name" $(echo "$*" | sed "s/PID/$target/") -- \
		sh -c 'echo >/tmp/told; while [ -e /proc/$0 ]; do sleep 0.1; done' $target
	wait $target
	end
}

# Other trace goes on after these triggers. A debug kernel makes more than the usual window of it
# on its way from one page fault or probe to the BPF program.
scopes() {
	meet all_segv segv -a --trigger crash
	meet all_entry watched -a --trigger watched@./workload
	meet kernel_segv segv -p PID --kernel --buffer-size 4M --trigger crash
	meet kernel_entry watched -p PID --kernel --buffer-size "$KERNEL_WINDOW" --trigger watched
}

# For a board in exact mode, where a busy host cannot make a quick call slow.
durations() {
	# Otherwise the stack takes the last page, where window.py expects the probes' slots.
	echo 2 >/proc/sys/kernel/randomize_va_space
	record slow --trigger 'handle>300ms' -- ./workload slow
	record sleep --trigger 'request>300ms' -- ./workload sleep
	record kernel_sleep --kernel --buffer-size 4M --trigger 'request>300ms' -- ./workload sleep
	record loop --trigger 'starts_with_loop>300ms' -- ./workload loop
	record tail --trigger 'jumps_to_loop>300ms' -- ./workload tail
	record library_tail --trigger 'jumps_to_library>300ms' -- ./workload library-tail
	record quick --trigger 'jumps_to_either>300ms' -- ./workload quick
	record unfinished --trigger 'slow_before_jump>300ms' -- ./workload unfinished
}

# The same run with no probes, and with probes that never fire.
twins() {
	record plain --buffer-size 4M --trigger exit -- ./workload shapes
	record probed --buffer-size 4M --return-stack --timestamps --trigger exit \
		--trigger 'handle>1h' --trigger 'starts_with_adrp>1h' --trigger 'starts_with_tbz>1h' \
		--trigger 'starts_with_adr>1h' --trigger 'starts_with_loop>1h' -- ./workload shapes
}

# Linux's drivers take the hardware over from the module.
through_perf() {
	rmmod tracetool
	for driver in configfs coresight coresight-funnel coresight-replicator coresight-tmc \
		coresight-etm4x; do
		[ ! -e /modules/$driver.ko ] || insmod /modules/$driver.ko
	done
	record perf_segv --trigger crash -- ./workload segv
	record perf_entry --trigger watched -- ./workload watched
}

insmod /tracetool.ko || exit
for group; do
	$group
done
