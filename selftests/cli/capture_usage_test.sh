#!/bin/bash
# SPDX-License-Identifier: MIT
# What `capture` refuses before it needs any hardware.
. selftests/lib/tap.sh

# capture STATUS PATTERN ARGUMENT...: it is refused, and makes no file.
capture() {
	refuses "$1" "$2" "$TRACETOOL" capture -o "$scratch/out.ttr" "${@:3}"
	equal "$(find "$scratch" -name 'out.ttr*')" ''
}

each_is_refused() {
	local value

	for value in "${@:2}"; do
		capture 2 "$1 takes .*, not $value;" "$1" "$value" -- true
	done
}

# They get as far as looking for the process.
durations_are_taken() {
	local value

	for value in 2 2.5 .5s 100ms '100 MS' 20us 1m 1h; do
		capture 1 'no process 2147483647' -p 2147483647 --duration "$value"
	done
}

check "nothing to trace" capture 2 'give a command .* -p PID, or -a'
check "a process and CPUs" capture 2 'either a process' -p 1 -C 0
check "two processes" capture 2 'one process, not also 2' -p 1 -p 2
check "bad process IDs" each_is_refused -p 0 -1 init 1,2 4294967297 ''
check "bad lists of CPUs" each_is_refused -C '' 1- -1 3-1 0,,1 0, 0:1 99999999999999999999
check "bad durations" each_is_refused --duration 0 -1 '' s 1x 1e3 0x10 inf 1.2.3 9999999999h
check "good durations, and a process that does not exist" durations_are_taken
check "a bad backend" each_is_refused --backend etm
check "bad sizes of the sink" each_is_refused --sink-size 512K 2G
check "a CPU that is not online" capture 1 'CPU 8191 is not online' -C ' 8191' -- true
check "--lossless with --lossy" capture 2 'not both' --lossless --lossy -- true
check "--lossless with -a" capture 2 'leave out -a' --lossless -a
check "--lossless with --kernel" capture 2 'leave out --kernel' --lossless --kernel -- true
check "--lossless through perf" capture 2 'needs the module' --lossless --backend perf -- true
check "--skip with nothing to pass over" capture 2 'more than once' --skip 1 --trigger exit -- true
check "--keep with no limit" capture 2 'FUNCTION>DURATION' --keep 3 --trigger main -- true
check "--keep to a pipe" capture 2 'name of a file' --keep 3 --trigger 'main>1s' -o - -- true
check "bad numbers of calls to keep" each_is_refused --keep 0 101 -1 all
check "--lossless with a trigger in the kernel" \
	capture 2 'cannot pause the kernel' --lossless --trigger vfs_read@kernel -- true
finish
