#!/bin/bash
# SPDX-License-Identifier: MIT
# Choosing a part, listing its calls and comparing two runs; and the jobs of docs/navigate.md.
# The board's timestamp counter has another rate and origin than its CPUs'.
. selftests/capture/lib.sh

export LC_ALL=C
root=$PWD
source=$root/selftests/navigate/workload.c
RATE=19200000

tracetool() { "$TRACETOOL" "$@"; }
json() { tracetool report --json "${@:2}" | jq -cr "$1"; }
# of FUNCTION FILTER OPTION...
of() { json ".functions[] | select(.name == \"$1\") | $2" "${@:3}"; }
line_of() { grep -n "$1" "$source" | cut -d : -f 1; }

# commands HEADING: those that the manual shows under it.
commands() {
	awk -v heading="$1" '/^#/ { inside = $0 ~ heading } inside && sub(/^    \$ /, "")' \
		"$root/docs/navigate.md"
}

# job HEADING: runs the commands that read a trace.
job() {
	commands "$1" | grep -v '^tracetool capture' >script
	# shellcheck source=/dev/null
	. ./script >shown
}

record() {
	build_program workload -O2 -g -pthread "$source" -lm
	build_program rebuilt -O2 -g -pthread -DSTEPS=60 "$source" -lm
	build_program greeter -O2 -g -fstack-protector-strong selftests/navigate/greeter.c
	build_program waiter -O2 -g -pthread selftests/navigate/waiter.c
	cp selftests/navigate/guest.sh "$data"
	commands '^## (Find|Take) ' | grep '^tracetool capture' >"$data/record"
	boot guest.sh --kernel "$1" --trace "$2" --tick-rate "$RATE" --package sqlite3 --package redis-server
}

in_results() {
	cd "$results"
	"$@"
}

finds_the_memcpy() {
	job 'smashed'
	grep -E 'greet\+\w+ +=> memcpy@plt  at greeter.c:25$' shown
	# The two calls of greet() differ in the second copy alone.
	equal "$(awk '$NF == "(greeter.c:24)" && $4 !~ /@plt/ { print $2 }' shown | uniq | wc -l)" 1
	equal "$(awk '$NF == "(greeter.c:25)" && $4 !~ /@plt/ { print $2 }' shown | uniq | wc -l)" 2
	tail -n 1 shown | grep -E ' greet\+\w+: .* <- main\+\w+ \(greeter.c:34\) <- '
	equal "$(json '[.trigger.calls[] | select(.from.function == "greet") | .to.function]' crash.ttr)" \
		'["memcpy@plt","memcpy@plt","log_greeting","__stack_chk_fail@plt"]'
}

# A loaded host can stall any request for longer, so the one that is meant is chosen by its number.
takes_one_request() {
	job 'slow request'
	grep -E '^Calls +3000, ' shown
	[ "$(stat -c %s slow.json)" -lt 5000000 ]
	equal "$(jq '[.traceEvents[] | select(.name == "processCommand")] | length' slow.json)" 1
	tracetool export --format timeline --within 'processCommand#1501' -o keys.json redis.ttr
	[ "$(stat -c %s keys.json)" -lt 5000000 ]
	equal "$(jq -c '[.traceEvents[].name | select(test("^(get|keys)Command$"))]' keys.json)" \
		'["keysCommand"]'
	equal "$(of keysCommand .calls --no-time --within 'processCommand#slowest' redis.ttr)" 1
}

finds_where_queries_diverge() {
	job 'diverge'
	grep -A 12 -E '^  At sqlite3BtreeTableMoveto\+' shown | grep 'from sqlite3_step+'
}

# What runs within a function is its total, whichever way the trace is decoded.
within_is_the_total() {
	local name wanted

	for name in sqlite3_step sqlite3RunParser sqlite3Malloc sqlite3GetToken; do
		wanted=$(of "$name" .total_instructions found.ttr)
		equal "$(json .instructions --within "$name" found.ttr)" "$wanted"
		equal "$(json .instructions --flat --within "$name" found.ttr)" "$wanted"
		equal "$(of "$name" '[.total_instructions, .calls, .duration.max]' --within "$name" found.ttr)" \
			"$(of "$name" '[.total_instructions, .calls, .duration.max]' found.ttr)"
		equal "$(tracetool decode --format ranges --within "$name" found.ttr |
			awk '{ sum += $4 } END { print sum }')" "$wanted"
		equal "$(tracetool annotate --json --within "$name" found.ttr |
			jq '[.functions[].instructions[].count] | add')" "$wanted"
	done
}

one_call() {
	local tid call='[.calls, .duration.calls, .duration.max]'

	tid=$(of detour .duration.slowest.tid slow.ttr)
	equal "$(of detour .calls --tid "$tid" --within 'request#701' slow.ttr)" 1
	equal "$(of detour .calls --tid "$tid" --within 'request#700' slow.ttr)" ''
	equal "$(of request "$call" --within 'request#slowest' slow.ttr)" \
		"[1,1,$(of request .duration.max slow.ttr)]"
	equal "$(json .instructions --tid "$tid" --within 'request#400' slow.ttr)" \
		"$(of request .duration.max --no-time slow.ttr)"
	tracetool export --format folded --within 'even#3' -o - fast.ttr >stacks
	equal "$(grep -c ';main;even;odd;even;odd;even[; ]' stacks)" "$(wc -l <stacks)"
	# shellcheck disable=SC2002 # it must be a pipe
	equal "$(cat fast.ttr | json .instructions --within 'even#last' -)" \
		"$(of even .duration.min fast.ttr)"
}

# Two threads make the calls at once.
calls_are_numbered_by_time() {
	local number

	tracetool decode --format calls --function request slow.ttr | awk '!/^#/ { print $1 }' |
		sort -n >starts
	equal "$(wc -l <starts)" 2000
	for number in 1 777 1500 last; do
		equal "$(tracetool decode --format calls --depth 0 --within "request#$number" slow.ttr |
			awk '!/^#/ { print $1 }')" "$(sed -n "${number/last/\$}p" starts)"
	done
}

groups_are_the_parts() {
	local by id wanted

	for by in thread:tid process:pid cpu:cpu; do
		json ".groups[] | \"\(.${by#*:}) \(.instructions)\"" --by "${by%:*}" slow.ttr >groups
		equal "$(awk '{ sum += $2 } END { print sum }' groups)" "$(json .instructions slow.ttr)"
		while read -r id wanted; do
			equal "$(json .instructions "--${by#*:}" "$id" slow.ttr)" "$wanted"
		done <groups
	done
	equal "$(json '.groups | length' --by thread slow.ttr)" 3
	equal "$(json '.groups[0] | [.name, .instructions]' --by image slow.ttr)" \
		"$(json '["/data/workload", ([.functions[] | select(.image == "/data/workload").instructions] | add)]' slow.ttr)"
	tracetool report --by thread slow.ttr | grep -E '^ *[0-9.]+% +[0-9]+  workload \([0-9]+\)$'
}

# Each of these is copied from another command's output.
times_are_accepted() {
	local start end tid input before after

	for input in slow.ttr fast.ttr; do
		read -r start end tid < <(tracetool report --function even "$input" |
			awk '$1 == "Slowest" { sub(/ s | instructions /, " "); print $2, $4, $7 }')
		equal "$(of odd .calls --time "$start,$end" --tid "$tid" "$input")" 10
	done
	equal "$(json .instructions --time "$start,$end" --tid "$tid" fast.ttr)" $((end - start))
	for length in 1 2 3 10 1000; do
		equal "$(json .instructions --time "$((start + 1)),$((start + 1 + length))" --tid "$tid" fast.ttr)" "$length"
	done
	read -r start end tid < <(of __libc_start_main@plt '.duration.slowest | "\(.start) \(.end) \(.tid)"' fast.ttr)
	equal "$(of __libc_start_main@plt .duration.max --time "$start,$end" --tid "$tid" fast.ttr)" $((end - start))
	read -r start end tid < <(of even '.duration.slowest | "\(.start) \(.end) \(.tid)"' --no-time slow.ttr)
	equal "$(of even .duration.max --no-time --time "$start,$end" --tid "$tid" slow.ttr)" $((end - start))
	equal "$(json .instructions --no-time --time "$((start + 1)),$end" --tid "$tid" slow.ttr)" $((end - start - 1))
	start=$(of serve .duration.slowest.start slow.ttr)
	before=$(json .instructions --time ",$start" slow.ttr)
	after=$(json .instructions --time "$((start + 1))ns," slow.ttr)
	equal $((before + after)) "$(json .instructions slow.ttr)"
	equal "$(tracetool decode --format ranges --time ",$start" slow.ttr |
		awk '{ sum += $4 } END { print sum }')" "$before"
	start=$(tracetool decode --function detour --last 1 slow.ttr | cut -d ' ' -f 4)
	tracetool export --format folded --time "$start,$start" -o - slow.ttr |
		grep ';serve;request;route;detour '
}

clock_is_calibrated() {
	local before after error start length

	read -r before after < <(xargs <./times)
	read -r error start length < <(json '[.time_error_ns, (.functions[] | select(.name == "nap").duration |
		.slowest.start, .max)] | join(" ")' timed.ttr)
	echo "nap() took $length ns from $start, within $error; the program saw $before and $after"
	[ $((start + error)) -ge "$before" ]
	[ $((start + length - error)) -le "$after" ]
	[ $((length + 2 * error)) -ge 200000000 ]
	tracetool report --durations timed.ttr | grep '^Timestamps are calibrated to the clock: times are within '
	# shellcheck disable=SC2002
	cat timed.ttr | json '.functions[] | select(.name == "nap").duration.max' - >ticks
	json '.rate_error' timed.ttr | awk -v ticks="$(cat ticks)" -v ns="$length" -v rate="$RATE" \
		'{ off = ns * rate / 1e9 / ticks - 1; exit off > $1 + 1e-6 || -off > $1 + 1e-6 }'
	# shellcheck disable=SC2002
	length=$(cat timed.ttr | of nap .duration.max --tick-rate 19.2MHz -)
	length=$((length - $(cat ticks) * 1000000000 / RATE))
	[ "${length#-}" -le 2 ]
}

# spent FUNCTION FILTER INPUT: of the time of its slowest call.
spent() { of "$1" ".duration.slowest.time | $2" --function "$1" "$3"; }

# As in waiter.c, a sleep lasts for at least 100 ms and the other thread has the CPU for 20.
time_is_split() {
	local name input=$1.ttr

	for name in wait_for_mutex wait_for_timer wait_for_cpu; do
		equal "$(spent "$name" '.user + .kernel + .interrupts + .runnable + .sleep' "$input")" \
			"$(of "$name" .duration.max "$input")"
	done
	equal "$(spent wait_for_mutex '.sleeps[0] | [.duration > 9e7, .waker.tid, .waker.thread]' "$input")" \
		"[true,$(cat "$1.holder"),\"holder\"]"
	spent wait_for_mutex '.sleeps[0].stack | join(" ")' "$input" | grep -E "^$2.*pthread_mutex_lock wait_for_mutex main"
	equal "$(of wait_for_mutex .duration.slowest.time.sleep --function wait_for_mutex --within wait_for_mutex "$input")" \
		"$(spent wait_for_mutex .sleep "$input")"
	equal "$(spent wait_for_timer '.sleeps[0] | [.duration > 9e7, .waker]' "$input")" '[true,null]'
	equal "$(spent wait_for_cpu '[.runnable > 1.5e7, .sleep, .partial]' "$input")" '[true,0,false]'
}

waits_are_shown() {
	tracetool report trigger.ttr | grep -F "until thread $(cat trigger.holder) (holder) woke it, in:"
	equal "$(json '.trigger.time.sleep > 9e7' trigger.ttr)" true
	tracetool export --format timeline --within wait_for_timer -o - waits.ttr |
		jq -e 'any(.traceEvents[]; .name == "[sleep]" and .dur > 9e4)'
	tracetool export --format timeline --within wait_for_cpu -o - waits.ttr |
		jq -e 'any(.traceEvents[]; .name == "[waiting for a CPU]" and .dur > 1.5e4)'
	tracetool export --format html -o - waits.ttr | grep -c '"kind":"sleep"'
}

cycles() {
	equal "$(json '[.functions[].cycles] | [add, . == (sort | reverse)]' again.ttr)" \
		"[$(json .cycles again.ttr),true]"
	equal "$(json '[.groups[].cycles] | add' --by thread again.ttr)" "$(json .cycles again.ttr)"
	equal "$(json '[.functions[].instructions] | . == (sort | reverse)' --sort self again.ttr)" true
	tracetool report again.ttr | grep -E '^ +Share +Cycles +Self '
	refuses 1 'needs cycle counts' tracetool report --sort cycles fast.ttr
}

tree_of_a_recursion() {
	local rows='[.tree[] | [.depth, .name, .calls, .recursive_calls]]'

	equal "$(json "$rows" --tree --function even fast.ttr)" \
		'[[0,"even",11,10],[1,"work",11,0],[1,"odd",10,0]]'
	equal "$(json '.tree[0].total_instructions' --tree --function even fast.ttr)" \
		"$(of even .total_instructions fast.ttr)"
	equal "$(json '[.tree[].depth] | max' --tree --unfolded --function even fast.ttr)" 21
}

listings() {
	local format line name

	for format in branches instructions ranges calls packets; do
		tracetool decode --format "$format" timed.ttr | tail -n 7 >wanted
		tracetool decode --format "$format" --last 7 timed.ttr | cmp - wanted
	done
	equal "$(tracetool decode --format calls --depth 1 --within timed timed.ttr |
		awk '!/^#/ { print index($0, $4) - 40, $4 }' | xargs)" '0 timed 2 print_time 2 nap 2 print_time'
	tracetool decode --format calls fast.ttr | awk '$4 == "work" { sum += $2 } END { print sum }' >sum
	equal "$(cat sum)" "$(of work .instructions fast.ttr)"
	equal "$(tracetool decode --format calls fast.ttr | grep -cvE '^#| (continues|entered)\b|\+0x')" \
		"$(json '[.functions[] | select(.name | startswith("0x") | not).calls] | add' fast.ttr)"
	equal "$(tracetool decode --format calls --tid "$(of even .duration.slowest.tid fast.ttr)" \
		--time "$(of even '.duration.slowest.start | "\(. + 20),\(. + 40)"' fast.ttr)" fast.ttr |
		tail -n 2 | awk '{ print $4, $5 }' | xargs)" 'even continues work continues'
	name=$(tracetool decode --format calls --within 'greet#1' crash.ttr | awk '$NF == "(greeter.c:25)" { name = $4 } END { print name }')
	tracetool decode --format calls --function "$name" --within "$name#last" crash.ttr | grep -F " $name"
	line=$(line_of 'once for each request')
	tracetool decode --line "workload.c:$line" --stack fast.ttr >listed
	equal "$(cut -d ' ' -f 1 listed | sort | uniq -c | awk '{ print $1 }' | uniq)" 2000
	equal "$(grep -c ' request+.* <- serve+' listed)" "$(wc -l <listed)"
	equal "$(tracetool decode --format calls --stack --within 'even#2' --depth 0 fast.ttr |
		sed -n '2{s/ ([^)]*)//g; s/^.*  //p}' | cut -d ' ' -f 1-7)" 'even <- odd <- even <- main'
}

short_calls_are_left_out() {
	local longest

	longest=$(of work .duration.max fast.ttr)
	tracetool export --format timeline --min-duration "$longest" -o - fast.ttr >cut.json
	equal "$(jq '[.traceEvents[] | select(.name == "work")] | length' cut.json)" 2
	equal "$(jq '[.traceEvents[].dur | values] | min' cut.json)" "$longest"
	tracetool export --format timeline --min-duration 150ms -o - timed.ttr | grep '"nap"'
	refuses 1 'must be a whole number' tracetool export --format timeline --min-duration 1ms -o - fast.ttr
	refuses 1 'the longest call took' tracetool export --format timeline --min-duration 1000s -o - timed.ttr
}

samples_within() {
	equal "$(json .samples --within serve samples.ttr)" "$(of serve .total_samples samples.ttr)"
	equal "$(json '[.groups[].samples] | add' --by thread samples.ttr)" "$(json .samples samples.ttr)"
	refuses 1 'samples do not show single calls' tracetool report --within 'serve#1' samples.ttr
	refuses 1 'only samples' tracetool diff samples.ttr fast.ttr
}

nothing_matches() {
	refuses 1 'did you mean request' tracetool report --within reqest fast.ttr
	refuses 1 'request has 2000 calls, so the last is #2000' tracetool decode --within 'request#2001' fast.ttr
	refuses 1 'request has 2000 calls' tracetool annotate --within 'request#2001' slow.ttr
	refuses 1 'none was traced whole' tracetool report --within 'abort#slowest' crash.ttr
	refuses 1 'threads that ran are [0-9]+ \(workload\), ' tracetool report --tid 1 fast.ttr
	refuses 1 'processes that ran are [0-9]+ \(workload\)$' tracetool decode --pid 1 fast.ttr
	refuses 1 'CPUs that ran anything are [01]' tracetool export --format folded -o none -C 7 fast.ttr
	refuses 1 'matches no packets' tracetool decode --format packets -C 7 fast.ttr
	refuses 0 'contradicts' tracetool report --tick-rate 1000 timed.ttr
	refuses 1 'input runs from [0-9.]+ to [0-9.]+ s' tracetool report --time ,0.001 slow.ttr
	refuses 1 'needs timestamps' tracetool report --time 1,2 fast.ttr
	refuses 2 'only once' tracetool report --time 1, --time ,2 slow.ttr
	refuses 1 'did you mean workload.c' tracetool decode --line worklod.c:1 fast.ttr
	refuses 1 'nearest line that matches is [0-9]+' tracetool decode --line workload.c:1 fast.ttr
	refuses 1 'other options choose has no source lines' \
		tracetool decode --line workload.c:1 --function _start fast.ttr
	refuses 0 'never ran in the chosen part' tracetool annotate --within 'request#1' fast.ttr main
	gzip -k fast.ttr
	refuses 1 'is compressed.*zcat' tracetool report fast.ttr.gz
	refuses 2 'from 1' tracetool report --within 'request#0' fast.ttr
	refuses 2 'only --cpu' tracetool export --format snapshot -o none --within serve fast.ttr
	[ ! -e none ]
}

source_edited_before_the_copy() {
	mkdir edited
	cp "$source" edited
	cp fast.ttr copied.ttr
	refuses 0 'workload.c is newer than the recording' tracetool annotate --source edited copied.ttr serve
}

# The options of the trace unit, the kernel's trace and the schedule all differ.
like_runs_agree() {
	equal "$(tracetool diff --json --within serve fast.ttr again.ttr |
		jq -c '[.divergence, .functions, .limits]')" '[null,[],[]]'
	equal "$(tracetool diff --json --within serve slow.ttr kernel.ttr |
		jq -c '[.divergence, (.limits[] | select(startswith("The paths")))]')" '[null]'
	equal "$(tracetool diff --json slow.ttr kernel.ttr |
		jq -c '[.divergences[].stack[].function | values | select(test("^(request|even)$"))]')" '[]'
}

divergence() {
	tracetool diff --json --within serve fast.ttr slow.ttr >diff.json
	equal "$(jq -c '.divergences | map([.function, .line, .count, .rejoined, [.stack[1, 2].function]])' diff.json)" \
		"[[\"route\",$(line_of 'the fork'),300,true,[\"request\",\"serve\"]]]"
	equal "$(jq '.divergence.instructions | .[1] - .[0]' diff.json)" \
		"$(jq '.instructions | .[1] - .[0]' diff.json)"
	equal "$(jq -c '.functions[] | select(.name == "detour").calls' diff.json)" '[0,300]'
	tracetool diff --json --within serve - <(cat slow.ttr) < <(cat fast.ttr) | cmp - diff.json
	equal "$(tracetool diff --json --within 'pick#1' fast.ttr slow.ttr |
		jq -c '[.same_build, .divergence.function, .divergence.instructions[1] > 0]')" '[true,"pick",true]'
	tracetool diff --within 'work#1' fast.ttr slow.ttr | grep -x 'The runs took the same path.'
}

gap_limits_the_answer() {
	head -c $(($(stat -c %s fast.ttr) - 4000)) fast.ttr >cut.ttr
	tracetool diff --json fast.ttr cut.ttr | jq -r '.limits[]' | tee limits
	grep '^B has [0-9]* gap' limits
	grep 'compared only up to a gap (truncated)' limits
	refuses 1 'cut short' tracetool diff --strict fast.ttr cut.ttr
}

recipe_for_ci() {
	sed -n 's/^    \(tracetool diff .*--fail-above 1 .*\)/\1/p' "$root/docs/diff.md" >script
	cp slow.ttr before.ttr
	cp slow.ttr after.ttr
	# shellcheck source=/dev/null
	. ./script
	cp rebuilt.ttr after.ttr
	refuses 1 'more instructions than A, which is above the limit of 1%' . ./script
	equal "$(tracetool diff --json --within serve slow.ttr rebuilt.ttr |
		jq -c '[.same_build, .divergence, .functions[].name]')" '[false,null,"work"]'
	tracetool diff --fail-above 10 slow.ttr rebuilt.ttr
	tracetool diff --fail-above 0 rebuilt.ttr slow.ttr
}

names_fit_a_terminal() {
	local view

	for view in '' --durations '--tree --unfolded --min-share 0'; do
		PAGER='' script -qec "stty cols 80; $TRACETOOL report $view again.ttr" /dev/null | tr -d '\r' |
			grep -E ' (work|even|odd|request)$' >rows
		awk 'length > 80 { print; exit 1 }' rows
	done
}

for kernel in ${KERNELS:-6.1}; do
	for board in ete etm; do
		on="$kernel, $board"
		[ $board = etm ] || in_full_matrix "$on" || continue
		check "$on: the board records the programs" record "$kernel" $board
		check "$on: the manual finds the memcpy that smashed a stack" in_results finds_the_memcpy
		check "$on: and takes one redis request into a timeline" in_results takes_one_request
		check "$on: and finds where two queries diverge" in_results finds_where_queries_diverge
		check "$on: a call's time is split, and its waker named" in_results time_is_split waits
		check "$on: and so with the kernel" in_results time_is_split kernel-waits '__schedule .*futex'
		check "$on: a trigger, a timeline and the page show waits" in_results waits_are_shown
	done
	check "$on: timestamps are calibrated to the program's clock" in_results clock_is_calibrated
done
check 'all calls of a function' in_results within_is_the_total
check 'one call' in_results one_call
check 'calls are numbered by time' in_results calls_are_numbered_by_time
check 'threads, processes, CPUs and images' in_results groups_are_the_parts
check 'times that one command prints are accepted by the others' in_results times_are_accepted
check 'cycles' in_results cycles
check "a function's tree, with its recursion folded" in_results tree_of_a_recursion
check 'listings of calls, of a line and of the end' in_results listings
check "a timeline's short calls" in_results short_calls_are_left_out
check 'samples' in_results samples_within
check 'a choice that matches nothing says what there is' in_results nothing_matches
check 'a copied capture still knows that its source is newer' in_results source_edited_before_the_copy
check 'like runs do not diverge' in_results like_runs_agree
check 'a divergence has its line, its stack and its cost' in_results divergence
check 'a gap limits a comparison' in_results gap_limits_the_answer
check 'the recipe for CI' in_results recipe_for_ci
check 'names stay on a screen of 80 columns' in_results names_fit_a_terminal
finish
