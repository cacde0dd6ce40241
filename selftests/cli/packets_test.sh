#!/bin/bash
# SPDX-License-Identifier: MIT
# usage: packets_test.sh [FILE...]    Runs the cases in selftests/cli/packets/.
#
# A case is a comment, settings and sections. Any line may end in a `#` comment.
#
#   ete                    the protocol, which is otherwise ETMv4
#   TRCIDR8=4              a register, where it is not a Cortex-A53's
#   core Cortex-M55
#   raw OPTIONS            decode a raw dump and ELF files, and not a snapshot
#   no-opencsd REASON      libopencsd 1.3.3 does not give the ranges
#
#   --- a64|a32|t32 ADDRESS [SPACE]    assembly
#   --- trace [ID]         a packet a line: `BYTES | LISTING`; or `sync`; or `begin [a32|t32]`,
#                          which is a sync, Trace On and the address 1000 at EL0. 00*3 is 00 00 00
#   --- frames             bytes alone, of a raw dump
#   --- ranges|branches|instructions [OPTIONS]    what `decode` prints
#   --- gaps               REASON COUNT BYTES, as `report` has them; none if this is absent
#
# An expected line may leave out its last columns.
. selftests/lib/tap.sh

export LC_ALL=C
splitter=$PWD/selftests/cli/packets/split.awk

assemble() {
	local isa=$1 address=$2 space=$3 tools=arm-linux-gnueabihf prologue

	case $isa in
	a64) tools=aarch64-linux-gnu prologue='.arch armv9-a+tme' ;;
	a32) prologue='.syntax unified; .arch armv8-a; .arm' ;;
	t32) prologue='.syntax unified; .arch armv8-a; .thumb' ;;
	esac
	# libopencsd reads a whole word, even for a last instruction of 16 bits.
	[ "$isa" = a64 ] || echo nop >>"$file"
	"$tools-as" -o "$file.o" <(echo "$prologue" && cat "$file")
	"$tools-ld" -e 0 -Ttext="0x$address" -o "$file.elf" "$file.o"
	"$tools-objcopy" -O binary -j .text "$file.elf" "$file.bin"
	printf '[dump%s]\nfile=%s.bin\naddress=0x%s\n%s\n' "$file" "$file" "$address" \
		"${space:+space=$space}" >>dumps
	images+=(--image "$file.elf")
}

# Each trace section is a core with a buffer of its own.
add_source() {
	local cpu=${#sources[@]} name

	printf '[device]\nname=cpu_%s\nclass=core\ntype=%s\n%s\n' "$cpu" "$core" "$(<dumps)" \
		>"cpu$cpu.ini"
	printf '[device]\nname=unit%s\nclass=trace_source\ntype=%s\n[regs]\nTRCTRACEIDR=0x%s\n' \
		"$cpu" "$unit" "${1:-10}" >"unit$cpu.ini"
	for name in "${!registers[@]}"; do
		echo "$name=${registers[$name]}"
	done >>"unit$cpu.ini"
	printf 'c%s=cpu%s.ini\nu%s=unit%s.ini\n' "$cpu"{,,,} >>snapshot.ini
	printf '[b%s]\nname=sink%s\nfile=%s.bin\nformat=source_data\n' "$cpu"{,} "$file" >>buffers
	sources+=("$cpu")
}

finish_snapshot() {
	local names=("${sources[@]/#/b}") cpu IFS=,

	printf '[trace_buffers]\nbuffers=%s\n%s\n[source_buffers]\n' "${names[*]}" "$(<buffers)"
	for cpu in "${sources[@]}"; do
		echo "unit$cpu=sink$cpu"
	done
	echo '[core_trace_sources]'
	for cpu in "${sources[@]}"; do
		echo "cpu_$cpu=unit$cpu"
	done
} >trace.ini

read_settings() {
	local word rest

	while read -r word rest; do
		case $word in
		ete)
			unit=ETE
			registers+=([TRCIDR1]=0x4100fff0 [TRCIDR2]=0xc0001088 [TRCDEVARCH]=0x47705a13)
			;;
		TRC*=*) registers[${word%=*}]=${word#*=} ;;
		core) core=$rest ;;
		raw) read -r -a raw <<<"$rest" && opencsd=false ;;
		no-opencsd) opencsd=false ;;
		*) echo "unknown setting $word" && return 1 ;;
		esac
	done <settings
}

make_input() {
	local file kind first second third

	printf '[snapshot]\nversion=1.0\n[trace]\nmetadata=trace.ini\n[device_list]\n' >snapshot.ini
	: >dumps
	while read -r file kind first second third; do
		case $kind in
		a64 | a32 | t32) assemble "$kind" "$first" "$second" ;;
		trace | frames)
			printf '%b' "$(<"$file")" >"$file.bin"
			add_source "$first"
			[ ${#raw[@]} = 0 ] || input=("${raw[@]}" "${images[@]}" "$file.bin")
			;;
		ranges | branches | instructions | gaps) ;;
		*) echo "unknown section $kind $first $second $third" && return 1 ;;
		esac
	done <sections
	finish_snapshot
}

# expect FILE: standard input has its lines, as far as each of them goes.
expect() {
	awk -v file="$1" '{
		if ((getline line <file) > 0 && split(line, words) < NF)
			NF = split(line, words)
		$1 = $1
		print
	}' | diff -u --label wanted "$1" --label got -
}

# Status 1 is for a trace with no instructions, which the expected lines settle.
tool() {
	"$TRACETOOL" "$@" "${input[@]}" || [ $? = 1 ]
}

opencsd_ranges() {
	trc_pkt_lister -ss_dir . -decode_only -logstdout | sed -En \
		's/.*range=0x(.*):\[0x(.*)\] num_i\(([0-9]+)\).*ISA=...\) (.).*/\1 \2 \3 \4/p'
}

check_ranges() {
	tool decode --format ranges | diff -u --label wanted "$1" --label got -
	diff <(tool export --format blocks -o - | cut -d ' ' -f 1-4 | sort) \
		<(awk '!$6 { runs[$2 " " $3]++; taken[$2 " " $3] += $5 == "E" }
			END { for (range in runs) print range, runs[range], taken[range] }' "$1" | sort)
	! $opencsd || opencsd_ranges |
		diff -u --label wanted <(cut -d ' ' -f 2-5 "$1") --label libopencsd -
}

check_output() {
	local file kind options gaps=/dev/null

	[ ! -f listing ] || tool decode --format packets | sed -E 's/^\S+ \S+ (.*) \[.*/\1/' |
		diff -u --label wanted listing --label got -
	while read -r -u 3 file kind options; do
		read -r -a options <<<"$options"
		case $kind:${#options[@]} in
		ranges:0) check_ranges "$file" ;;
		ranges:* | branches:* | instructions:*)
			tool decode --format "$kind" "${options[@]}" | expect "$file"
			;;
		gaps:*) gaps=$file ;;
		esac
	done 3<sections
	tool report --json | jq -r '.gaps[] | "\(.reason) \(.count) \(.bytes // 0)"' | sort |
		expect "$gaps"
}

run_case() {
	local -A registers=([TRCCONFIGR]=0xc1 [TRCIDR0]=0x28000ea1 [TRCIDR1]=0x4100f403
		[TRCIDR2]=0x488 [TRCIDR8]=0)
	local unit=ETM4 core=ARMv8-A opencsd=true raw=() images=() sources=() input=(.) path

	path=$(realpath "$1")
	cd "$(mktemp -d -p "$scratch")"
	awk -f "$splitter" "$path"
	read_settings
	make_input
	check_output
}

[ $# -gt 0 ] || set -- selftests/cli/packets/*.case
for path; do
	check "${path##*/}" run_case "$path"
done
finish
