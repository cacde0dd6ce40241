#!/bin/bash
# SPDX-License-Identifier: MIT
# Call stacks from captures on the board, against the unwinder of libgcc; and the exports that
# show them or hold the trace, each in the program that is meant to read it.
# shellcheck disable=SC2317 # check calls the functions
. selftests/lib/tap.sh

export LC_ALL=C
here=$PWD/selftests/stacks
odd='</script><img src=x onerror="document.title=1">;\x'

build() {
	local cxx=(aarch64-linux-gnu-g++ -O2 -g -fno-optimize-sibling-calls -Wall -Werror -pthread)

	"${cxx[@]}" -c -o "$scratch/workload.o" "$here/workload.cc"
	aarch64-linux-gnu-objcopy --redefine-sym "oddly_named=$odd" "$scratch/workload.o"
	"${cxx[@]}" -rdynamic -o "$scratch/workload" "$scratch/workload.o"
	"${cxx[@]}" -static -o "$scratch/static" "$scratch/workload.o"
	aarch64-linux-gnu-gcc "${cxx[@]:1}" -o "$scratch/crowd" "$here/crowd.c"
}

record() {
	build
	scripts/board --kernel "$1" --timeout 900 --put "$scratch/workload" --put "$scratch/static" \
		--put "$scratch/crowd" --out "$scratch" -- 'set -e
		insmod /tracetool.ko
		./workload print >/out/real
		tracetool capture -o /out/plain.ttr -- ./workload
		mkdir moved && cp workload moved/copy
		tracetool capture -o /out/moved.ttr --return-stack -- moved/copy
		tracetool capture -o /out/timed.ttr --timestamps -- sh -c "./static; ./workload"
		tracetool capture -o /out/crowd.ttr -- ./crowd
		tracetool capture -o /out/crash.ttr --trigger crash -- ./crowd crash || [ $? = 139 ]
		tracetool capture -o /out/slow.ttr --trigger "query>20ms" -- ./crowd slow
		tracetool sample -o /out/samples.ttr -g -e cpu-clock -- ./static
		echo 3 >/proc/sys/kernel/perf_event_max_stack
		tracetool sample -o /out/shallow.ttr -g -e page-faults:u -c 1 -- ./static'
	cd "$scratch"
	for name in plain moved timed samples; do
		"$TRACETOOL" report --json --strict "$name.ttr" >"$name.json"
	done
}

in_scratch() {
	cd "$scratch"
	"$@"
}

folded() { "$TRACETOOL" export --format folded -o - "$@"; }
sum() { awk '{ sum += $NF } END { printf "%d\n", sum }'; }
instructions() { jq -s 'map(.instructions) | add' "$@"; }

# of INPUT FUNCTION FILTER
of() {
	jq -c --arg name "$2" ".functions[] | select(.name == \$name) | $3" "$1.json"
}

# Leaves of each stack the program's own functions. A tail call leaves no frame on the real
# stack, and a new context begins one of its own there.
own_frames() {
	sed -E 's/ [0-9]+$//; s/.*;fibre_main/fibre_main/' | awk -F ';' '
		NR == FNR { own[$0] = $0 !~ /^(_start|tail_first|tail_second)$/; next }
		$NF ~ /^probe_/ {
			for (i = 1; i < NF; i++)
				if (own[$i])
					printf "%s;", $i
			print $NF
		}' <(aarch64-linux-gnu-nm -j --defined-only workload.o) - | sort -u
}

stacks_are_real() {
	own_frames <real >wanted
	equal "$(wc -l <wanted)" 19
	folded "$1.ttr" | own_frames | diff wanted -
}

tail_calls_and_stubs() {
	folded plain.ttr >stacks
	grep ';main;tail_calls;tail_first;tail_second;probe_tail ' stacks
	grep ';main;library_calls;qsort@plt 4$' stacks
	equal "$(of plain qsort '.callers | map(.name)')" '["library_calls"]'
}

totals() {
	equal "$(of plain spin '[.instructions, .total_instructions, .calls]')" '[100623,100623,3]'
	equal "$(of plain spin '.callers | map([.name, .calls, .total_instructions])')" \
		'[["slow_caller",1,100001],["main",2,622]]'
	equal "$(of plain slow_caller '.total_instructions - .instructions')" 100001
	equal "$(of plain recurse '.total_instructions - .instructions')" \
		"$(of plain probe_recursion .instructions)"
	equal "$(of plain recurse '.callers | map([.name, .calls])')" '[["main",1],["recurse",3]]'
	equal "$(of plain catcher '.total_instructions')" "$(folded plain.ttr | grep ';catcher[; ]' | sum)"
}

same_as_flat() {
	local counts='[.instructions, (.functions[] | [.name, .instructions, .calls])]'

	for name in plain moved timed; do
		equal "$(jq -c "$counts" "$name.json")" \
			"$("$TRACETOOL" report --json --flat "$name.ttr" | jq -c "$counts")"
	done
	"$TRACETOOL" report --json --threads 1 timed.ttr | cmp - timed.json
}

durations() {
	equal "$(jq -r .duration_unit plain.json)" instructions
	equal "$(of plain spin '.duration | [.calls, .min, .median, .max, .median_error, .slowest.caller]')" \
		'[3,21,601,100001,0,"slow_caller"]'
	"$TRACETOOL" report --durations plain.ttr >text
	grep '^Durations are in instructions' text
	grep -E '^ +3 +21 +601 +100001 +[0-9]+ +[0-9]+ +spin$' text
	"$TRACETOOL" report --function spin plain.ttr |
		grep -E '^Slowest +instructions [0-9]+ to [0-9]+ in thread [0-9]+ \(workload\), called by slow_caller$'
}

# What `decode` lists between the times that the report gives is that call.
slowest_is_located() {
	local start end tid

	read -r start end tid < <("$TRACETOOL" report --function slow_caller timed.ttr |
		awk '$1 == "Slowest" { sub(/ s /, " "); print $2, $4, $7; exit }')
	"$TRACETOOL" decode --time "$start,$end" --tid "$tid" --function spin timed.ttr >listed
	awk 'END { print NR; exit NR < 49000 || NR > 51000 }' listed
	"$TRACETOOL" report --no-time --json timed.ttr >untimed.json
	equal "$(of untimed spin .duration.max)" $'100001\n100001'
}

views() {
	"$TRACETOOL" report --tree plain.ttr | grep -A 1 ' slow_caller$' | grep -E ' 100001 +1 .* spin$'
	"$TRACETOOL" report --tree --json --min-share 0 plain.ttr >tree.json
	equal "$(jq '[.tree[].instructions] | add' tree.json)" "$(instructions plain.json)"
	"$TRACETOOL" report --sort total --json plain.ttr |
		jq -e '[.functions[].total_instructions] | . == (sort | reverse)'
	refuses 1 'did you mean spin' "$TRACETOOL" report --function spim plain.ttr
	refuses 1 'print_stack was not seen to run' "$TRACETOOL" report --function print_stack plain.ttr
	refuses 2 'percentage' "$TRACETOOL" report --min-share half plain.ttr
	refuses 2 'choose one' "$TRACETOOL" report --tree --durations plain.ttr
}

samples() {
	jq -e '.samples > 0 and .samples == ([.functions[].samples] | add) and .instructions == null' \
		samples.json
	equal "$(of samples main .total_period)" "$(folded samples.ttr | grep -E '(^|;)main[; ]' | sum)"
	equal "$(folded samples.ttr | sum)" "$(jq .period samples.json)"
	"$TRACETOOL" report samples.ttr | grep -E '^[0-9]+ samples of cpu-clock in'
	refuses 1 'samples have no durations' "$TRACETOOL" report --durations samples.ttr
	refuses 1 'needs a trace' "$TRACETOOL" export --format timeline -o none samples.ttr
	refuses 1 'cannot be added' "$TRACETOOL" export --format folded -o none plain.ttr samples.ttr
	[ ! -e none ]
	refuses 1 'call chains stop short' "$TRACETOOL" report --strict shallow.ttr
}

flame_graph() {
	folded plain.ttr moved.ttr >stacks
	perl /usr/share/perl5/Devel/NYTProf/flamegraph.pl stacks | tr -d , >graph
	grep -F "<title>all ($(instructions plain.json moved.json) samples" graph
	grep -F '<title>spin (200002 samples' graph
	grep -F ";main;${odd/;/:} " stacks
}

# annotated OPTION FUNCTION
annotated() {
	callgrind_annotate --threshold=100 --auto=no --show-percs=no "$1" profile | tr -d , |
		awk -v pattern="$2" '$0 ~ pattern { print $1 }'
}

callgrind() {
	"$TRACETOOL" export --format callgrind -o profile plain.ttr moved.ttr
	equal "$(annotated --inclusive=no 'PROGRAM TOTALS')" "$(instructions plain.json moved.json)"
	equal "$(annotated --inclusive=no '[^ ]:' | sum)" "$(instructions plain.json moved.json)"
	for name in main catcher recurse spin; do
		equal "$(annotated --inclusive=yes ":$name .\\/data\\/workload")" \
			$(($(of plain "$name" .total_instructions) + $(of moved "$name" .total_instructions)))
	done
	callgrind_annotate --auto=yes --show-percs=no profile >listing
	grep -A 1 -F 'spin(50000);' listing | grep -E '200,002 +=> .*spin \(2x\)'
	equal "$(grep -c moved/copy profile)" 0
}

timeline() {
	"$TRACETOOL" export --format timeline -o timeline.json plain.ttr
	node "$here/speedscope.js" timeline.json >imported.json
	equal "$(jq -c '[.threads, ([.functions[].self] | add), .functions.spin]' imported.json)" \
		"[3,$(instructions plain.json),{\"self\":100623,\"calls\":3}]"
	equal "$(jq --arg name "$odd" '.functions[$name].calls' imported.json)" 1
}

# A snapshot keeps the rate of the timestamps.
nanoseconds() {
	"$TRACETOOL" export --format snapshot -o rated timed.ttr
	grep -x frequency=62500000 rated/trace.ini
	"$TRACETOOL" export --format snapshot -o clocked rated
	grep -x frequency=62500000 clocked/trace.ini
	sed -i '/^frequency=/d' rated/trace.ini
	"$TRACETOOL" report --json rated >unrated.json
	"$TRACETOOL" report --json clocked >clocked.json
	equal "$(jq -r .duration_unit timed.json unrated.json clocked.json | xargs)" 'ns ticks ns'
	"$TRACETOOL" report --json --tick-rate 62.5MHz rated | cmp - clocked.json
	"$TRACETOOL" export --format timeline -o timeline.json clocked
	jq -s -e '([.[0].traceEvents[] | select(.dur and (.cat | endswith(",partial") | not)).dur] | max) *
		1000 / ([.[1].functions[].duration.max] | max) | . > 0.99 and . < 1.01' timeline.json clocked.json
}

# Many calls share a timestamp there. speedscope.js fails if any does not nest.
timed_timeline() {
	"$TRACETOOL" export --format timeline -o timeline.json timed.ttr
	node "$here/speedscope.js" timeline.json >imported.json
	equal "$(jq -c '.functions | [.spin.calls, .recurse.calls]' imported.json)" '[6,8]'
}

snapshot() {
	"$TRACETOOL" export --format snapshot --strict -o snapshot "$1.ttr"
	trc_pkt_lister -ss_dir snapshot -decode_only -logstdout |
		grep -oP 'range=0x\K\w+:\[0x\w+\] num_i\(\d+' |
		awk -F ':.0x|. num_i.' '{ print $1, $2, $3 }' | sort >listed
	"$TRACETOOL" decode --format ranges "$1.ttr" | cut -d ' ' -f 2-4 | sort | cmp - listed
	equal "$("$TRACETOOL" report --json --flat --strict snapshot | instructions)" "$(instructions "$1.json")"
}

# perf gives no sample for the last instruction before a break in a CPU's trace.
perf_data() {
	"$TRACETOOL" export --format perf -o perf.data plain.ttr
	perf script -f -i perf.data --symfs perf.data.symfs --itrace=i1i -F ip,sym >printed
	equal "$(grep -c ' spin$' printed)" 100623
	awk -v all="$(instructions plain.json)" 'END { print NR, all; exit NR > all || NR < all - 10 }' printed
	equal "$("$TRACETOOL" report --json --strict --symfs perf.data.symfs perf.data | instructions)" \
		"$(instructions plain.json)"
}

# A snapshot's trace, repeated to over 100 million instructions, with a gap at its start.
make_long_trace() {
	"$TRACETOOL" export --format snapshot -o long plain.ttr
	mv long/trace.bin once
	tail -c 4096 once >long/trace.bin
	for ((left = 100000000; left > 0; left -= $(instructions plain.json))); do
		cat once
	done >>long/trace.bin
	"$TRACETOOL" report --flat --json long >long.json
}

pages() {
	make_long_trace
	for input in plain.ttr samples.ttr long crowd.ttr crash.ttr slow.ttr; do
		"$TRACETOOL" export --format html -o "${input%.ttr}.html" "$input"
	done
	"$TRACETOOL" export --format html -o part.html --within 'query#1' crash.ttr
	"$TRACETOOL" report --json --function query crash.ttr >crash.json
	"$TRACETOOL" report --json slow.ttr >slow.json
	[ "$(stat -c %s long.html)" -lt 15000000 ]
	node "$here/page.js" "$scratch" "$odd"
}

never_empty() {
	head -c 4096 /dev/zero >zeros
	for format in folded callgrind timeline html perf snapshot; do
		refuses 1 'nothing was decoded' \
			"$TRACETOOL" export --format "$format" -o empty --protocol etmv4 zeros
		equal "$(compgen -G 'empty*')" ''
	done
	refuses 1 'from any INPUT' "$TRACETOOL" export --format folded -o empty --protocol etmv4 zeros zeros
	refuses 1 'No space left' "$TRACETOOL" export --format timeline -o /dev/full plain.ttr
}

NODE_PATH=$("$here/node_modules.sh") || exit
export NODE_PATH
for kernel in ${KERNELS:-6.1}; do
	check "$kernel: the board records the workload" record "$kernel"
	check "$kernel: stacks are those that libgcc finds" in_scratch stacks_are_real plain
	check "$kernel: and so with the return stack" in_scratch stacks_are_real moved
	check "$kernel: and across exec, linked statically" in_scratch stacks_are_real timed
done
check 'a tail call nests, and a stub gives way' in_scratch tail_calls_and_stubs
check 'totals, callers and recursion' in_scratch totals
check 'own costs are those of --flat, on any number of threads' in_scratch same_as_flat
check 'durations in instructions' in_scratch durations
check 'the slowest call is where the report says' in_scratch slowest_is_located
check "report's views and their errors" in_scratch views
check 'samples' in_scratch samples
check 'flamegraph.pl reads folded stacks of two inputs' in_scratch flame_graph
check 'callgrind_annotate reads two inputs as one build' in_scratch callgrind
check 'speedscope reads a timeline' in_scratch timeline
check 'and one with timestamps' in_scratch timed_timeline
check 'a timeline in nanoseconds' in_scratch nanoseconds
check 'trc_pkt_lister reads a snapshot' in_scratch snapshot plain
check 'perf script reads a perf.data' in_scratch perf_data
check 'the pages work in Chromium' in_scratch pages
check 'no format is silently empty' in_scratch never_empty
finish
