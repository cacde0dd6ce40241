#!/bin/bash
# SPDX-License-Identifier: MIT
# Where Linux's drivers hold the devices, `capture` records through cs_etm, from an ETR or TRBEs.
. selftests/capture/lib.sh

# chosen CASE
chosen() {
	grep "^tracetool: Linux's own drivers .*, so perf's cs_etm is recording" "$results/$1.err"
	equal "$(query "$1" .backend)" perf
}

fork_and_exec() {
	chosen no-module
	called no-module work_b "$TWIN_CALLS"
	rounds_counted no-module $((2 * THREADS))
}

with_options() {
	chosen rivals
	called rivals __kernel_clock_gettime "$CLOCK_CALLS"
	"$TRACETOOL" decode --format packets "$results/rivals.ttr" >"$scratch/packets"
	grep -qi timestamp "$scratch/packets"
	grep -qi cycle "$scratch/packets"
}

threads_on_two_cpus() {
	exact threads
	rounds_counted threads $((2 * THREADS))
}

# Whether the two plugins ran in one segment is a matter of timing.
replaced_code_never_confused() {
	ended replaced 0 wrote
	equal "$(query replaced '[.gaps[].reason] - ["code-replaced", "no-image"] | length')" 0
	[ "$(calls replaced work_a)" -le "$PLUGIN_CALLS" ]
	[ "$(calls replaced work_b)" -le "$PLUGIN_CALLS" ]
	logged replaced --gaps any
}

named_by_switches() {
	called nameless work_a "$PLUGIN_CALLS"
	"$TRACETOOL" decode --format packets "$results/nameless.ttr" >"$scratch/packets"
	equal "$(grep -c ' id=' "$scratch/packets")" 0
}

doctor_offers_perf() {
	diagnosed doctor 0 drivers warn 'rmmod.* coresight'
	equal "$(jq -r .backend "$results/doctor.out")" perf
}

# run_cases KERNEL TRACE
run_cases() {
	local name="$1, $2"

	has_linux_drivers "$1" "$name" || return
	check "$name: the board runs the cases" boot_logged perf.sh --mainline --kernel "$1" --trace "$2"
	check "$name: chosen with no module; fork and exec" fork_and_exec
	check "$name: chosen beside the module; the options" with_options
	check "$name: --backend module is refused" refused module-only 'drivers hold .*rmmod'
	check "$name: doctor" doctor_offers_perf
	check "$name: threads on two CPUs" threads_on_two_cpus
	check "$name: -p" served attach
	check "$name: -C" served cpu
	check "$name: a filter" filtered function work_a "$PLUGIN_CALLS"
	check "$name: code replaced at one address" replaced_code_never_confused
	check "$name: a full buffer" losses_measured overrun
	check "$name: trace with no thread IDs" named_by_switches
}

check "the programs build" build_capture_programs
if [ -z "${KERNELS:-}" ]; then
	run_cases 6.1 ete
	run_cases 7.3 etm
fi
for kernel in ${KERNELS:-}; do
	run_cases "$kernel" etm
	run_cases "$kernel" ete
done
finish
