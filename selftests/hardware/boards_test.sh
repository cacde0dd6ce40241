#!/bin/bash
# SPDX-License-Identifier: MIT
# On each kind of board the module finds its path, and captures exactly what ran.
. selftests/hardware/lib.sh

# route CPU: the kinds of device from its trace unit to its sink.
route() {
	jq -r --argjson cpu "$1" '(.devices | INDEX(.name)) as $all | .devices[] |
		select(.cpu == $cpu) | .sink as $sink |
		def onward: [.kind] + if .name == $sink then [] else $all[.outputs[].device] | onward end;
		onward | join(" ")' "$results/topology.json"
}

# is_drawn CPUS ROUTE: the last CPU's route is that. The drawing, made before the module was
# loaded, has each device too.
is_drawn() {
	local name

	cat "$results/topology.txt"
	equal "$(route $(($1 - 1)))" "$2"
	equal "$(jq '[.devices[] | select(.sink and .driver == "tracetool")] | length' \
		"$results/topology.json")" "$1"
	for name in $(jq -r '.devices[].name' "$results/topology.json"); do
		grep -Eq "(^| )$name .* -$" "$results/topology.txt"
	done
}

# functions CASE
functions() {
	"$TRACETOOL" report --json "$results/$1.ttr" | tee "$scratch/report" | jq -r '.functions[].name'
}

is_filtered() {
	exact filter
	equal "$(functions filter)" fold
	equal "$(jq -r '.functions[].image' "$scratch/report")" /data/data/workload
}

has_kernel() {
	honest kernel swap
	equal "$(functions kernel | grep -cx -e fold -e __arm64_sys_clock_nanosleep)" 2
}

# board NAME CPUS ROUTE BOARD_OPTION...
board() {
	local kernel name cases=memory

	[ "${4:-}" = --el2 ] && cases=el2
	[[ $3 =~ et[fb]$ ]] && cases=on-chip
	for kernel in ${KERNELS:-6.1}; do
		name="$1${4:+ ${*:4}}, $kernel"
		check "$name: the board runs the cases" \
			boot "board.sh $cases" --trace "$1" --kernel "$kernel" --cpus "$2" "${@:4}"
		check "$name: list topology shows $3" is_drawn "$2" "$3"
		if [ $cases = on-chip ]; then
			check "$name: bursts that fit are exact, across an exec" exact naps 2
			check "$name: one that does not is a wrap" loses flood wrap
			check "$name: a flush that never ends is a gap" loses flush sink-error
		else
			check "$name: migrating threads are exact" exact threads "$2"
			check "$name: so are execs at the same addresses" exact execs "$2"
			check "$name: and a filtered function, between execs" is_filtered
		fi
		[ $cases != el2 ] || check "$name: the kernel is traced at EL2" has_kernel
	done
}

check "the programs build" build_programs
board ete 2 'ete trbe' --el2 --idle
board sysreg 2 'etmv4-sysreg funnel etf replicator etr' --idle
board etf 2 'etmv4 funnel etf'
board etb 2 'etmv4 funnel etb'
board juno 3 'etmv4 funnel funnel etf funnel replicator etr'
board db410c 2 'etmv4 funnel funnel etf replicator etr' --idle
board hikey960 2 'etmv4 funnel etf static-funnel funnel etf static-replicator etr'
# These differ little from one above, so only the full matrix has them.
if [ -n "${KERNELS:-}" ]; then
	board etm 2 'etmv4 funnel etf replicator etr' --el2
	board soc600 2 'etmv4 funnel etr'
	board tmc-etb 2 'etmv4 funnel etb'
	board sc7180 2 'etmv4 funnel funnel funnel funnel funnel etf replicator replicator etr' --idle
else
	skip "four more boards" "KERNELS is not set"
fi
finish
