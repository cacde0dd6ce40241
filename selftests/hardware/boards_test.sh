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
# loaded, has each device too, but for a TRBE that ACPI describes and Linux 6.1 does not know.
is_drawn() {
	local name

	cat "$results/topology.txt"
	equal "$(route $(($1 - 1)))" "$2"
	equal "$(jq '[.devices[] | select(.sink and .driver == "tracetool")] | length' \
		"$results/topology.json")" "$1"
	omits 'reaches no sink' cat "$results/topology.txt"
	for name in $(jq -r '.devices[].name | select(. != "arm,trbe")' "$results/topology.json"); do
		grep -Eq "(^| )$name .* -$" "$results/topology.txt"
	done
}

is_healthy() {
	cat "$results/doctor.json"
	equal "$(jq -r '.backend, (.checks[] | select(.name | IN("topology", "drivers")).status)' \
		"$results/doctor.json" | xargs)" 'module ok ok'
}

# is_annotated CASE FUNCTION: each instruction has the count that the log gives it.
is_annotated() {
	local count start end address
	local -A ran

	while read -r count start end; do
		for ((address = 16#$start; address < 16#$end; address += 4)); do
			ran[$address]=$((${ran[$address]:-0} + count))
		done
	done < <("$board_log" dump --part "$1" "$results/log" | cut -d ' ' -f 2,3 | sort | uniq -c)
	"$TRACETOOL" annotate --json "$results/$1.ttr" "$2" |
		jq -r '.functions[0].instructions[] | "\(.address) \(.count // 0)"' >"$scratch/counts"
	grep -qv ' 0$' "$scratch/counts"
	while read -r address count; do
		equal "$address $count" "$address ${ran[$((address))]:-0}"
	done <"$scratch/counts"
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

# A short capture may need no swap.
has_kernel() {
	if "$TRACETOOL" report --strict "$results/kernel.ttr" >/dev/null; then
		"$TRACETOOL" decode --format ranges "$results/kernel.ttr" |
			"$board_log" compare --part kernel "$results/log"
	else
		honest kernel swap
	fi
	equal "$(functions kernel | grep -cx -e fold -e __arm64_sys_clock_nanosleep)" 2
}

# board KERNEL NAME CPUS ROUTE BOARD_OPTION...: KERNELS overrides the first.
board() {
	local kernel kernels=${KERNELS:-$1} name cases=memory

	shift
	[ "${4:-}" = --el2 ] && cases=el2
	[[ $3 =~ et[fb]$ ]] && cases=on-chip
	for kernel in $kernels; do
		name="$1${4:+ ${*:4}}, $kernel"
		if [[ $name = *--acpi*debug ]]; then
			skip "$name" "this kernel is built without ACPI"
			continue
		fi
		check "$name: the board runs the cases" \
			boot "board.sh $cases" --trace "$1" --kernel "$kernel" --cpus "$2" "${@:4}"
		check "$name: list topology shows $3" is_drawn "$2" "$3"
		if [ $cases = on-chip ]; then
			check "$name: bursts that fit are exact, across an exec" exact naps 2
			check "$name: one that does not is a wrap" loses flood wrap
			check "$name: a flush that never ends is a gap" loses flush sink-error
		else
			check "$name: migrating threads are exact" exact threads "$2"
			check "$name: and so is their annotation" is_annotated threads round_of_calls
			check "$name: doctor is content" is_healthy
			check "$name: so are execs at the same addresses" exact execs "$2"
			check "$name: and a filtered function, between execs" is_filtered
		fi
		[ $cases != el2 ] || check "$name: the kernel is traced at EL2" has_kernel
	done
}

check "the programs build" build_hardware_programs
board 7.3 ete 2 'ete trbe' --el2 --idle
board 6.1 etf 2 'etmv4 funnel etf'
board 6.1 db410c 2 'etmv4 funnel funnel etf replicator etr' --idle
board 7.3 phone 2 'etmv4 funnel etf funnel etr' --idle
# On Linux 6.1 the module has to make the ETE's and the TRBE's devices itself.
board 6.1 ete 2 'ete trbe' --acpi
board 7.3 juno 3 'etmv4 funnel funnel etf funnel replicator etr' --acpi
# These differ little from one above.
if in_full_matrix 'nine more boards'; then
	board - sysreg 2 'etmv4-sysreg funnel etf replicator etr' --idle
	board - etb 2 'etmv4 funnel etb'
	board - hikey960 2 'etmv4 funnel etf static-funnel funnel etf static-replicator etr'
	board - etm 2 'etmv4 funnel etf replicator etr' --el2
	board - juno 3 'etmv4 funnel funnel etf funnel replicator etr'
	board - soc600 2 'etmv4 funnel etr'
	board - tmc-etb 2 'etmv4 funnel etb'
	board - sc7180 2 'etmv4 funnel funnel funnel funnel funnel etf replicator replicator etr' --idle
	board - hikey960 2 'etmv4 funnel etf static-funnel funnel etf static-replicator etr' --acpi
fi
finish
