#!/bin/bash
# SPDX-License-Identifier: MIT
# `sample -e arm_spe` and `doctor`, with a stand-in for the driver: no machine here has SPE.
# shellcheck disable=SC2317 # check calls the functions
. selftests/lib/tap.sh

export SYSFS_PATH=$scratch/sys
pmu=$SYSFS_PATH/bus/event_source/devices/arm_spe_0

without_spe() {
	refuses 1 'has no SPE.*; it has .*software events' "$TRACETOOL" sample -e arm_spe -- true
}

prepare() {
	mkdir -p "$pmu"/{format,caps}
	echo 4242 >"$pmu/type"
	echo 0 >"$pmu/cpumask"
	echo config:0 >"$pmu/format/ts_enable"
	echo config:16 >"$pmu/format/jitter"
	echo config:33 >"$pmu/format/load_filter"
	echo config2:0-11 >"$pmu/format/min_latency"
	echo 1024 >"$pmu/caps/min_interval"
	gcc -D_GNU_SOURCE -Iuser -Iinclude -shared -fPIC -o "$scratch/fake.so" selftests/spe/fake_spe.c
	gcc -no-pie -o "$scratch/waiter" -x c - <<-'EOF'
		#include <fcntl.h>
		#include <unistd.h>
		int main(void) { creat("started", 0600); alarm(60); while (!access("started", F_OK)) usleep(1000); }
	EOF
}

# The program is deleted, to show that the capture stands alone.
record() {
	cd "$scratch"
	cp waiter copy
	FAKE_SPE_PC=$(nm copy | awk '$3 == "main" { print $1 }') LD_PRELOAD=$scratch/fake.so \
		"$TRACETOOL" sample --buffer-size 64K "$@" -- ./copy 2>&1 | tee log
	rm copy
}

# 100 KB of records pass through a ring of 64 KB. The target may also run on a CPU without SPE.
records() {
	record -e arm_spe/load_filter/u -c 5000
	grep 'config 0x200010001, period 4864' log
	grep 'took 4000 samples' log
	equal "$("$TRACETOOL" report --json | jq -c '[.event, .period, [.gaps[].reason] - ["untraced-cpu"],
		(.functions[] | .name, .samples, .operations.l1_misses, .operations.latency.total.cycles)]')" \
		'["arm_spe/load_filter/u",19456000,["samples-lost","collision"],"main",4000,4000,28000]'
	equal "$("$TRACETOOL" decode --format packets | grep -c '^0 [0-9]* load .* tid=.* time=')" 4000
}

shortest_period() {
	record -e arm_spe -c 256
	grep 'sampling one operation in 1024' log
	equal "$("$TRACETOOL" report --json | jq '.period / .samples')" 1024
}

filtered_branches() {
	FAKE_SPE_BRANCHES=1 record -e arm_spe/min_latency=50/
	"$TRACETOOL" annotate --json | jq -e .sampled_branches.filtered
	FAKE_SPE_BRANCHES=1 record -e arm_spe
	"$TRACETOOL" annotate --json | jq -e '.sampled_branches.filtered == false'
}

unprivileged() {
	FAKE_SPE_UNPRIVILEGED=1 record -e arm_spe
	grep 'user space only' log
	"$TRACETOOL" report | grep '^4000 samples of arm_spe:u'
}

refusals() {
	refuses 1 'give -c' "$TRACETOOL" sample -e arm_spe -F 100 -- true
	refuses 1 'period is from 256' "$TRACETOOL" sample -e arm_spe -c 100 -- true
	refuses 1 'no call chains' "$TRACETOOL" sample -e arm_spe -g -- true
	refuses 1 'give it alone' "$TRACETOOL" sample -e cpu-clock,arm_spe -- true
	refuses 1 'counts nothing' "$TRACETOOL" stat -e arm_spe -- true
	refuses 1 'counts nothing' "$TRACETOOL" bench -e arm_spe -s nop
}

doctor() {
	"$TRACETOOL" list events spe | grep -F arm_spe_0//
	{ "$TRACETOOL" doctor || :; } | grep -E '^ok +sampling .*sample -e arm_spe'
}

check "without SPE, the error says what there is" without_spe
check "the stand-in builds" prepare
if "$TRACETOOL" stat --backend perf -e cpu-clock:u -- true >/dev/null 2>&1; then
	check "a capture has the samples, their code and the losses" records
	check "a period is at least what the hardware recommends" shortest_period
	check "a capture says whether its branches were filtered" filtered_branches
	check "a user who may not sample the kernel gets the rest" unprivileged
	check "what SPE cannot do is refused" refusals
else
	skip "recording" "perf_event_open is not allowed here"
fi
if [ -d /sys/bus/amba ]; then
	skip "doctor points to SPE" "this machine may have CoreSight"
else
	check "doctor points to SPE" doctor
fi
finish
