#!/bin/sh
# SPDX-License-Identifier: MIT
# usage: cases.sh DIRECTORY GROUP...
# Runs the commands, beside bin/, and leaves what they said in DIRECTORY for checks.sh to judge.
out=$1
shift

# run NAME COMMAND...
run() {
	name=$1
	shift
	"$@" >"$out/$name.out" 2>"$out/$name.err"
	echo $? >"$out/$name.status"
}

# The command of `stat -p` runs once the counters do, so it can tell the workers to begin.
attached() {
	rm -f "$out/to" "$out/from"
	mkfifo "$out/to" "$out/from"
	bin/workload wait 200 <>"$out/to" >"$out/from" &
	exec 3<"$out/from"
	read -r _ <&3
	run attached tracetool stat --json --per-thread -e page-faults:u -p $! -- \
		sh -c "echo >'$out/to'; cat <&3"
	exec 3<&-
	kill $! 2>/dev/null
	wait
	rm "$out/to" "$out/from"
}

common() {
	run example bin/example page-faults:u
	run small tracetool stat --json -e page-faults:u,task-clock -- bin/workload fault 1
	run repeat tracetool stat --json -r 2 -e page-faults:u -- bin/workload fault 251
	run threads tracetool stat --json --per-thread -e page-faults:u -- bin/workload threads 200
	attached
	run system tracetool stat --csv -a --per-cpu -I 20 -e cpu-clock -- sleep 0.1
	run sample tracetool sample -e page-faults:u -c 10 -o "$out/sample.ttr" -- bin/workload fault 250
	run timer tracetool sample -e cpu-clock:u -F 500 -o "$out/timer.ttr" -- bin/workload busy 40
}

instructions() {
	run loop tracetool stat --json -e instructions:u,cycles:u -- bin/workload spin 100000
	run loop-perf perf stat -x, -e instructions:u -- bin/workload spin 100000
}

many=instructions:u,instructions:u,instructions:u,instructions:u
many=$many,$many,$many

arm() {
	run names tracetool stat --json -e inst_retired:u,r8:u,armv8_pmuv3/event=8/u,INST_RETIRED:u=1 \
		-- bin/workload spin 1000
	run list tracetool list events --json
	run lacks tracetool stat -e branch-misses -- true
	run lacks-own tracetool stat -e L1D_CACHE_REFILL -- true
	run crowd tracetool stat --json -e $many -- bin/workload spin 100000
	run crowd-brief tracetool stat -e $many,$many,$many -- true
	run crowd-refused tracetool stat --no-multiplex -e $many -- true
	run split tracetool sample -e instructions:u -c 100000 -o "$out/split.ttr" -- \
		bin/workload spin 20000
	run traced tracetool capture -e instructions:u -c 50000 -o "$out/traced.ttr" -- \
		bin/workload spin 1000
	run foreign perf record -q -N -g -e instructions:u -c 100000 -o "$out/foreign.data" -- \
		bin/workload spin 20000
}

for group; do
	"$group"
done
