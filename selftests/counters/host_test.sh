#!/bin/bash
# SPDX-License-Identifier: MIT
# The library and the commands on this machine, with perf_event_open() and beside perf.
. selftests/counters/checks.sh

library=$(dirname "$TRACETOOL")
programs=$library/selftests/counters/bin
env -u MAKEFLAGS -u MAKELEVEL make -s -C selftests/counters LIBRARY="$library" >&2 || exit
workload=$programs/workload

# encodes PMU NAME EVENT UMASK
encodes() {
	"$TRACETOOL" list events --json --pmu "$1" "$2" |
		jq -e --arg event "$3" --arg umask "$4" '.events | length == 1 and
			(.[0] | .event == $event and .umask == $umask and .description != "")'
}

lists_other_processors() {
	for pmu in nhm wsm; do
		encodes "$pmu" INST_RETIRED.X87 0xc0 0x2
		encodes "$pmu" INST_RETIRED.MMX 0xc0 0x4
		encodes "${pmu}_unc" QMC_ISOC_FULL.READ.CH1 0x28 0x2
		encodes "${pmu}_unc" QMC_ISOC_FULL.READ.CH2 0x28 0x4
		encodes "${pmu}_unc" L3_HITS.READ 0x8 0x1
		"$TRACETOOL" list events --pmu "$pmu" >"$scratch/list"
		grep -E '^  INST_RETIRED.MMX +event=0xc0,umask=0x04 +[A-Z]' "$scratch/list"
	done
	refuses 1 'unknown PMU nmh: did you mean nhm' "$TRACETOOL" list events --pmu nmh
	refuses 1 'this processor lacks it' "$TRACETOOL" stat -e atom::INST_RETIRED -- true
}

# Two boxes that are really the software PMU, so that they can be counted.
make_uncore() {
	for box in "$scratch"/sys/bus/event_source/devices/uncore_box_{0,1}; do
		mkdir -p "$box/events"
		echo 1 >"$box/type"
		echo 0 >"$box/cpumask"
		echo config=0 >"$box/events/ticks"
	done
	export SYSFS_PATH=$scratch/sys
}

refuses_bad_input() {
	local gone

	true &
	gone=$!
	wait "$gone"
	refuses 2 'unknown event cylces: did you mean cycles' "$TRACETOOL" stat -e cylces -- true
	refuses 1 "no process $gone" "$TRACETOOL" stat -p "$gone"
	refuses 1 "no process $gone" "$TRACETOOL" sample -o "$scratch/none" -p "$gone"
	refuses 2 'per-cpu needs -a' "$TRACETOOL" stat --per-cpu -- true
	refuses 2 'either a frequency' "$TRACETOOL" sample -F 10 -c 10 -- true
	refuses 1 'cannot run' "$TRACETOOL" stat -o "$scratch/none" -- "$scratch/none"
	equal "$(find "$scratch" -name 'none*')" ''
	refuses 1 'cannot write' "$TRACETOOL" stat -o /dev/full -- true
	make_uncore
	refuses 1 'uncore event, which belongs to no process' "$TRACETOOL" stat -e ticks -- true
}

sums_uncore_boxes() {
	make_uncore
	"$TRACETOOL" stat --json -a --per-cpu -e ticks -- sleep 0.05 | tee /dev/stderr |
		jq -e '[.cpus[].cpu] == [0] and (.events[0] | .count / .time_enabled | round) == 2'
}

is_the_commands_stand_in() {
	refuses 7 elapsed "$TRACETOOL" stat -- sh -c 'exit 7'
	refuses 143 elapsed "$TRACETOOL" stat --per-thread -- sh -c 'kill $$; sleep 5'
	refuses 1 'stopped at run 1' "$TRACETOOL" stat -r 3 -- false
	equal "$("$TRACETOOL" stat -- echo hello)" hello
	"$TRACETOOL" stat --json -- echo hello | jq -e .version
}

children_can_be_left_out() {
	set -- --json -e page-faults:u -- sh -c "'$workload' fault 500; true"
	"$TRACETOOL" stat "$@" | jq -e '.events[0].count > 2000'
	"$TRACETOOL" stat --no-children "$@" | jq -e '.events[0].count < 1000'
}

a_sleeper_is_not_counted() {
	sleep 600 &
	until grep -q '^[0-9]* (sleep) S' /proc/$!/stat; do sleep 0.01; done
	"$TRACETOOL" stat --json -e page-faults:u -p $! --duration 10ms >"$scratch/asleep" || true
	kill $!
	jq -e '.events[0] | .count == null and .state == "did-not-run"' "$scratch/asleep"
}

names_stay_text() {
	cp "$workload" "$scratch/=a,\"b"$'\e'
	"$TRACETOOL" stat --csv --per-thread -e page-faults:u -- "$scratch/=a,\"b"$'\e' fault 1 |
		python3 -c 'import csv, sys; sys.exit(next(csv.DictReader(sys.stdin))["thread"] != "\x27=a,\"b?")'
}

# The recorder is stopped while the ring fills.
lost_samples_are_gaps() {
	# shellcheck disable=SC2016 # the inner shell expands them
	"$TRACETOOL" sample -e page-faults:u -c 1 --buffer-size 64K -o "$scratch/lost.ttr" -- \
		sh -c 'kill -STOP $PPID; "$0" fault 5000; kill -CONT $PPID' "$workload"
	"$TRACETOOL" report --json "$scratch/lost.ttr" | tee /dev/stderr | jq -e '
		(.gaps[] | select(.reason == "samples-lost") | .samples) as $lost |
		$lost > 0 and .samples + $lost >= 20000 and .samples + $lost < 21000'
}

# reads_perf OPTION...: of perf record. Each function has as many samples as perf script says.
reads_perf() {
	local data=$scratch/perf.data

	perf record -q -N -e page-faults:u -c 7 -o "$data" "$@" -- "$workload" fault 700 >"$scratch/pipe"
	[ ! -s "$scratch/pipe" ] || data=$scratch/pipe
	equal "$("$TRACETOOL" report --json "$data" | jq -r '.functions[] |
		select(.name | startswith("fault_")) | "\(.samples) \(.name)"')" \
		"$(perf script -G -F ip,sym -i "$data" | grep -o 'fault_m..or' | sort | uniq -c |
			sed 's/^ *//')"
	sampled "$data" fault 300 100
}

# has_chains FILE
has_chains() {
	"$TRACETOOL" report --json "$1" | tee /dev/stderr |
		jq -e '[.functions[] | select(.name == "main" or .name == "fault_major")] |
			length == 2 and all(.total_samples >= 298)'
}

chains_reach_main() {
	perf record -q -N -g --user-callchains -e page-faults:u -c 7 -o "$scratch/chains" -- "$workload" fault 700
	has_chains "$scratch/chains"
	"$TRACETOOL" sample -g -e page-faults:u -c 7 -o "$scratch/chains.ttr" -- "$workload" fault 700
	has_chains "$scratch/chains.ttr"
}

a_groups_member_has_perfs_counts() {
	perf record -q -N --no-inherit -e '{page-faults/period=7/u,minor-faults/period=7/u}:S' \
		-o "$scratch/group" -- "$workload" fault 700
	equal "$("$TRACETOOL" report --json "$scratch/group" |
		jq -r '.events[] | "\(.samples) \(.period)"')" \
		"$(perf script -F event,period -i "$scratch/group" | awk '
			{ event = $2 ~ /minor/; samples[event]++; period[event] += $1 }
			END { print samples[0], period[0]; print samples[1], period[1] }')"
}

# The mock has Linux write six registers, and the word before them, where two branches would be.
branch_stacks_reach_the_capture() {
	gcc -shared -fPIC -o "$scratch/mock.so" selftests/counters/mock/branch_stacks.c
	LD_PRELOAD=$scratch/mock.so "$TRACETOOL" sample -b -g -e page-faults:u -c 7 \
		-o "$scratch/branches.ttr" -- "$workload" fault 700
	has_chains "$scratch/branches.ttr"
	"$TRACETOOL" decode --format branch-stacks "$scratch/branches.ttr" >"$scratch/listed"
	[ "$(grep -c ' => fault_major+' "$scratch/listed")" -ge 298 ]
}

events_are_shown_one_at_a_time() {
	perf record -q -N -e page-faults/period=7/u,minor-faults/period=14/u -o "$scratch/two" -- \
		"$workload" fault 700
	sampled "$scratch/two" fault 300 100
	sampled "$scratch/two" fault 150 50 --event minor-faults/period=14/u
	"$TRACETOOL" sample -e major-faults:u,minor-faults:u -c 7 -o - -- "$workload" fault 700 |
		sampled - fault 300 100 --event minor-faults
	refuses 1 'no samples of cycles: it has page-faults' \
		"$TRACETOOL" report --event cycles "$scratch/two"
}

if [ "$(uname -m)" = x86_64 ]; then
	check "Nehalem's and Westmere's events are listed without them" lists_other_processors
else
	skip "Nehalem's and Westmere's events" 'libpfm4 has them only on x86'
fi
if ! perf stat -e page-faults:u true 2>/dev/null; then
	skip 'counting on this machine' 'perf_event_open() is not allowed here'
	finish
fi

for program in counting following sampling; do
	PMC_BACKEND=perf "$programs/$program" 2>&1 || tap_failed=1
done
results=$scratch/results backend=perf
mkdir "$results"
PATH=$library:$PATH env -C "$programs/.." sh "$PWD/selftests/counters/guest/cases.sh" "$results" common
check_common host
check 'bad input is explained' refuses_bad_input
if [ "$(id -u)" = 0 ]; then
	check "an uncore unit's boxes are summed, on its own CPU" sums_uncore_boxes
else
	skip "an uncore unit's boxes are summed" 'counting whole CPUs needs root'
fi
check "stat passes on the command's status and output" is_the_commands_stand_in
check 'children can be left out' children_can_be_left_out
check 'a process that does not run has no count' a_sleeper_is_not_counted
check "a thread's name stays text in CSV" names_stay_text
check 'lost samples are counted in a gap' lost_samples_are_gaps
check "perf's samples agree with perf script" reads_perf
check 'so do those of a pipe' reads_perf -o -
check 'so do compressed ones with stacks and addresses' reads_perf -z --call-graph dwarf,64 -d \
	--user-callchains
check 'call chains reach main' chains_reach_main
check "a group's member has perf's counts" a_groups_member_has_perfs_counts
check 'an event with no branch records is refused' refuses 1 'no branch records.*it has|use -e cycles' \
	"$TRACETOOL" sample -b -e cpu-clock:u -o "$scratch/none.ttr" -- true
if [ "$(uname -m)" = x86_64 ]; then
	check 'branch stacks reach the capture' branch_stacks_reach_the_capture
else
	skip 'branch stacks reach the capture' "the mock has only x86-64's registers"
fi
check 'events are shown one at a time' events_are_shown_one_at_a_time
finish
