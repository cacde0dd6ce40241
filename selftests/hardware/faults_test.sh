#!/bin/bash
# SPDX-License-Identifier: MIT
# Each fault that the model can inject gives a clear error or a reported gap, and never a wrong
# instruction. The board itself fails on a hang, a kernel warning and, on the debug kernel, a leak.
. selftests/hardware/lib.sh

# all_is_lost CASE: the capture ends in good order, with nothing but a gap.
all_is_lost() {
	ended "$1" 0 ' 0\.0 KiB of trace, 1 gap'
	refuses 1 . "$TRACETOOL" decode --format ranges "$results/$1.ttr"
	grep -q 'hardware reported an error' "$scratch/stderr"
}

# ran_unseen CASE REASON: code ran while its trace unit was off, and the capture says so.
ran_unseen() {
	honest "$@"
	[ "$(ran_untraced "$1")" -gt 0 ]
}

# deaf COMMAND REASON: no attempt has a wrong instruction, and the last passes COMMAND.
deaf() {
	local attempt

	for attempt in $(seq "$(cat "$results/deaf.attempts")"); do
		"$TRACETOOL" decode --format ranges "$results/deaf$attempt.ttr" |
			"$board_log" compare --part "deaf$attempt" --gaps any "$results/log"
	done
	"$1" "deaf$attempt" "$2"
}

# is_refused CASE [DEVICE]: it names the device that the debugger has.
is_refused() {
	ended "$1" 1 "an external debugger has claimed the trace device [^ ]*${2:-$1}"
}

# faults KERNEL BOARD FULL_SINK_REASON
faults() {
	local name="$2, $1" device

	check "$name: the board runs the cases" \
		boot "faults.sh $2" --trace "$2" --kernel "$1" --cpus 3 --idle
	check "$name: a memory error loses its segment" struck loses memory sink-error
	check "$name: endless memory errors lose everything" struck all_is_lost hopeless
	check "$name: a FIFO overflow is a gap" struck loses overflow overflow
	check "$name: but not in lossless mode, which stalls" struck exact stall
	check "$name: a late timer overfills a segment" loses late "$3"
	check "$name: an exec that a deaf CPU keeps in a segment withholds it" deaf loses code-replaced
	[ "$2" = ete ] ||
		check "$name: a target that slips past a swap is a gap" deaf ran_unseen paused
	check "$name: hotplug loses nothing" struck exact hotplug 3
	check "$name: nor does power-down in idle" struck exact idle
	check "$name: no device can be unbound, nor the module unloaded" exact unbind 3
	check "$name: --lossless loses nothing to a stalled reader" exact lossless 3
	check "$name: a debugger's trace unit is refused" is_refused unit "$2"
	check "$name: or a gap, if its CPU comes online later" ran_unseen latecomer untraced-cpu
	if [ "$2" = etm ]; then
		check "$name: a flush that never ends loses its segment" loses flush sink-error
		check "$name: if none ends, everything is lost" struck all_is_lost endless
		check "$name: a sink that will not stop ends the trace" loses stuck sink-error
		check "$name: and is then refused" ended unready 1 'etr does not become ready'
		check "$name: a flight recorder says that it has ended" grep 'ended early' "$results/blind.err"
		for device in funnel etf replicator etr; do
			check "$name: a debugger's $device is refused" is_refused $device
		done
	fi
	check "$name: after all that, a capture is exact" exact after 3
}

check "the programs build" build_hardware_programs
for kernel in ${KERNELS:-7.3}; do
	faults "$kernel" etm wrap
	faults "$kernel" ete sink-full
done
finish
