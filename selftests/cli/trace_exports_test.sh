#!/bin/bash
# SPDX-License-Identifier: MIT
# Exported trace, through the host's perf and OpenCSD and through Debian 13's.
. selftests/lib/tap.sh
. selftests/debian13.sh
. selftests/cli/code/etm4.sh

code=$PWD/selftests/cli/code
cd "$scratch" || exit

host() { "$@"; }

# exported FORMAT PROGRAM TRACE [OPTION]...: writes `out`.
exported() {
	rm -rf out out.symfs
	"$TRACETOOL" export --format "$1" -o out --protocol etmv4 --unformatted --image "$2" \
		"${@:4}" "$3"
}

# Each of these takes `host` or `debian13` first.
listed() {
	"$1" trc_pkt_lister -ss_dir out -decode_only -logstdout | grep -oP 'num_i\(\K\d+'
}

perf_script() {
	"$1" perf script -f -i out --symfs out.symfs "${@:2}"
}

branches() {
	perf_script "$1" --itrace=b -F ip | grep -v ' 0$'
}

build() {
	printf '%s\n' 'main: bl signed' nop 'b main' 'signed: paciasp' retaa nop ret >signs.s
	aarch64-linux-gnu-as -march=armv8.3-a -o signs.o signs.s
	aarch64-linux-gnu-ld -e 0 -Ttext="$base" -o signs signs.o
	aarch64-linux-gnu-gcc -O2 -static -o compiled "$code/covered.c"
	"$code/emulate.py" compiled.etm ./compiled 42
}

round() { taken && taken && address 4 && taken; }

authenticated_returns() {
	{ begin 0 && round; } >trace
	exported snapshot signs trace
	equal "$(listed "$1" | xargs)" '1 2 2'
	exported perf signs trace
	equal "$(branches "$1" | head -n 2 | xargs)" '400000 400010'
}

# at_el1 PEER CONTEXT...: the bytes of the context, from a trace unit that has context IDs off.
at_el1() {
	{ begin 0 | head -c -1 && bytes "${@:2}" && round && round; } >trace
	exported perf signs trace --reg TRCCONFIGR=1
	equal "$(branches "$1" | head -n 4 | xargs)" '400000 400010 400008 400000'
	equal "$("$TRACETOOL" report --json --strict --symfs out.symfs out | jq .instructions)" 10
}

# The kernel's code is in three files. Two are a word apart, and the trace ends in that word.
kernel_code() {
	local text=0xffff800000400000 high=(0 0x80 0xff 0xff) all

	bytes 0x02 0 0 0x14 >first  # b second
	bytes 0xfe 0x03 0 0x14 >second # b far
	bytes 0 0x80 0xff 0x54 0 0 0x1f 0xd6 >far # b.eq first; br x0
	{
		begin 0 | head -c -6 && bytes 0x85 && address_bytes "$base" && bytes "${high[@]}" 0x31
		taken && taken && not_taken && taken && address 0
		taken && taken && not_taken && taken && address 4 && taken
	} >trace
	set -- "$1" --reg TRCCONFIGR=1 --image "second@$(printf %#x $((text + 8)))" \
		--image "far@$(printf %#x $((text + 0x1000)))"
	exported perf "first@$text" trace "${@:2}"
	all=$("$TRACETOOL" decode --format ranges --protocol etmv4 --unformatted --image "first@$text" \
		"${@:2}" trace)
	equal "$(wc -l <<<"$all")" 8
	equal "$("$TRACETOOL" decode --format ranges --symfs out.symfs out | cut -d ' ' -f 2-)" \
		"$(cut -d ' ' -f 2- <<<"$all")"
	equal "$("$TRACETOOL" report --json --symfs out.symfs out | jq -r '.gaps[].reason')" no-image
	equal "$(branches "$1" | head -n 4 | xargs)" \
		'ffff800000400000 ffff800000400008 ffff800000401004 ffff800000400000'
}

whole_program() {
	local all

	all=$("$TRACETOOL" report --json --protocol etmv4 --unformatted --image compiled compiled.etm |
		jq .instructions)
	exported snapshot compiled compiled.etm
	equal "$(listed "$1" | jq -s add)" "$all"
	exported perf compiled compiled.etm
	equal "$(perf_script "$1" --itrace=i1i -F ip,sym | grep -c ' main$')" \
		"$("$TRACETOOL" report --json --symfs out.symfs out |
			jq '.functions[] | select(.name == "main").instructions')"
}

chooses_a_cpu() {
	exported perf compiled compiled.etm
	perf_script "$1" --header-only | grep -x '# nrcpus avail : 1'
	[ "$(perf_script "$1" --itrace=b --cpu 0 -F ip | wc -l)" -gt 100 ]
}

check "the programs are built" build
for peer in host debian13; do
	check "$peer: both stop at an authenticated return" authenticated_returns $peer
	check "$peer: perf decodes EL1 with no context IDs" at_el1 $peer 0x31
	check "$peer: and with IDs that are left zero" at_el1 $peer 0xb1 0 0 0 0
	check "$peer: perf and tracetool find the kernel's code" kernel_code $peer
	check "$peer: both decode a whole program" whole_program $peer
	check "$peer: perf knows how many CPUs there are" chooses_a_cpu $peer
done
finish
