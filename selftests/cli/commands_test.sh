#!/bin/bash
# SPDX-License-Identifier: MIT
# What all commands share: help, man pages, suggestions, and how they fail.
. selftests/lib/tap.sh
. selftests/cli/code/etm4.sh

root=$PWD
pages=$(dirname "$TRACETOOL")/man
mapfile -t commands < <("$TRACETOOL" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
cd "$scratch" || exit

# `nop; b .-4`
printf '\x1f\x20\x03\xd5\xff\xff\xff\x17' >code
{ begin 0 && taken && taken; } >trace
raw=(--protocol etmv4 --unformatted --image "code@$base")

tool() {
	"$TRACETOOL" "$@"
}

options_in_help() {
	tool "$1" --help | sed -n '/^Examples:/q; s/^  -/-/p' | sed 's/  .*//' |
		grep -oE -- '(^| )--?[A-Za-z][a-z-]*' | tr -d ' ' | sort -u
}

all_commands_are_listed() {
	equal "${commands[*]}" "$(grep -o 'F([a-z]*)' "$root/user/cli/commands.h" | tr -d 'F()' | xargs)"
	equal "$(tool help)" "$(tool --help)"
	refuses 2 . tool
}

help_has_examples() {
	for command in "${commands[@]}"; do
		tool help "$command" >text
		grep -q "^usage: tracetool $command" text
		sed '1,/^Examples:/d' text | grep -q "tracetool $command"
		equal "$(grep -E '^\.|.{101}' text)" ''
		equal "$(tool "$command" --help)" "$(cat text)"
		equal "$(tool "$command" -h)" "$(cat text)"
	done
}

# An option that no command has stops each before it does anything.
help_names_exactly_the_options() {
	local known option

	known=$(grep -ohE '\{ "[a-z-]+", (no|required)_argument' "$root"/user/cli/*.[ch] |
		cut -d '"' -f 2 | grep -vx help | sed 's/^/--/' | sort -u)
	for command in "${commands[@]}"; do
		options_in_help "$command" >documented
		sort -u - documented <<<"$known" | while read -r option; do
			[[ $(tool "$command" "$option" --absent --absent 2>&1) == *"unknown option $option"[:\;]* ]] ||
				printf '%s\n' "$option"
		done | diff - documented
	done
}

pages_are_clean_and_whole() {
	local page

	for page in "$pages"/*.[13]; do
		equal "$(LC_ALL=C.UTF-8 MANWIDTH=80 man --warnings=w -l "$page" 2>&1 >"$(basename "$page")")" ''
	done
	for command in "${commands[@]}"; do
		grep -q "tracetool-$command(1)" tracetool.1
		grep -q "tracetool-$command - [a-z]" "tracetool-$command.1"
		# Less its headings, a page has the words of the help in their order.
		equal "$(sed '1,/^SYNOPSIS/d; /^SEE ALSO/,$d; /^[A-Z]/d' "tracetool-$command.1" | tr -d ' \n')" \
			"$(tool help "$command" | sed 's/^usage://; /^[A-Z][a-z ]*:$/d' | tr -d '` \n')"
	done
}

# Each line is the suggestion, and then the arguments.
suggests() {
	local wanted words

	while IFS=: read -r wanted words; do
		read -r -a words <<<"$words"
		refuses "$1" "did you mean $wanted\?\$" tool "${words[@]}"
	done
}

wrong_usage_is_named() {
	refuses 2 '--json takes no value' tool report --json=yes
	refuses 2 '--sort needs a value' tool report --sort
	refuses 2 ' -o needs a value' tool export -o
	refuses 2 ' -o needs a file' tool export --format blocks -o ''
	refuses 2 'unknown option -xz;' tool report --json -xz
	refuses 2 'unknown command xyzzy; see' tool xyzzy
	refuses 2 'takes branches, instructions, calls, ranges, packets or branch-stacks, not xyzzy; see' \
		tool decode --format xyzzy
	refuses 2 'takes no --binary' tool export --format folded --binary code -o - trace
	refuses 2 'events or topology' tool list
	refuses 2 'one subject' tool list topology events
}

a_missing_input_is_explained() {
	refuses 1 'no capture.ttr here: name an INPUT' tool report
	tool decode --symfs absent "${raw[@]}" trace 2>said
	grep 'warning: --symfs absent: No such' said
	touch capture.ttr
	refuses 1 'did you mean .tracetool annotate capture.ttr main' tool annotate main
	refuses 1 'cannot read absent' tool list events --sysfs absent
}

options_may_follow_operands() {
	equal "$(tool decode trace "${raw[@]}" --format=RANGES | wc -l)" 2
	equal "$(tool stat -etask-clock:u -io /dev/null echo --js --help)" '--js --help'
}

control_characters_stay_out() {
	local odd=$'x\e[2J\a\xc2\x9b\nx' words

	while read -r -a words; do
		tool "${words[@]//ODD/$odd}" >said 2>&1 </dev/null && return 1
		grep -q 'x?' said
		equal "$(LC_ALL=C grep -aE $'[\e\a\x9b]|^x' said)" ''
	done <<-END
		ODD
		help ODD
		report --ODD
		report ODD
		report --sort ODD
		report --debug ODD
		decode --protocol ODD trace
		decode --protocol etmv4 --image ODD trace
		export --format blocks -o ODD/out ${raw[*]} trace
		annotate $TRACETOOL ODD
		stat -e ODD true
		stat -e task-clock:u ./ODD
		sample -C ODD
		capture --trigger f>ODD true
		bench -e task-clock:u ODD
		list ODD
		list events ODD
		list events --pmu ODD
		list topology --sysfs ODD
		doctor ODD
	END
}

# Runs $1 on the arguments of each way to write to standard output.
for_each_writer() {
	local words

	while read -r -a words; do
		"$1" "${words[@]}" </dev/null
	done <<-END
		--help
		--version
		help stat
		report --help
		report ${raw[*]} trace
		report --json ${raw[*]} trace
		annotate ${raw[*]} trace
		decode ${raw[*]} trace
		export --format blocks -o - ${raw[*]} trace
		export --format folded -o - ${raw[*]} trace
		stat -e task-clock:u --csv true
		stat -e task-clock:u --csv -I 1 sleep 0.1
		bench -e task-clock:u --rounds 1 --json -s nop
		list events --pmu software
		doctor
	END
}

to_a_full_disk() {
	refuses 1 'cannot write.*No space left' sh -c '"$@" >/dev/full' - "$TRACETOOL" "$@"
	equal "$(grep -c 'cannot write' stderr)" 1
}

to_a_closed_pipe() {
	local disposition status

	for disposition in default ignore; do
		status=0
		env "--$disposition-signal=PIPE" "$TRACETOOL" "$@" >&4 2>said || status=$?
		[[ $status == 1 || $status$disposition == 141default ]]
		equal "$(grep -iE 'write|pipe' said)" ''
	done
}

closed_pipe_is_quiet() {
	mkfifo pipe
	exec 3<>pipe
	exec 4>pipe 3<&-
	for_each_writer to_a_closed_pipe
}

inputs_are_not_replaced() {
	local export=(tool export --format blocks "${raw[@]}") before

	mkdir snapshot
	cp trace snapshot/trace.bin
	ln trace linked
	cp /bin/true program
	before=$(cksum code trace program snapshot/*)
	for output in trace ./trace linked code; do
		refuses 1 'also an input' "${export[@]}" -o "$output" trace
	done
	refuses 1 'also an input' "${export[@]}" -o linked - <trace
	refuses 1 'part of the input' tool export --format blocks -o snapshot/trace.bin snapshot
	refuses 1 'also an input' tool export --format bolt --binary program -o program trace
	refuses 1 'also an input' tool stat -o program -- ./program
	refuses 1 'also an input' tool stat -o trace -- cat trace
	equal "$(cksum code trace program snapshot/*)" "$before"
	tool stat -e task-clock:u -o /dev/null -- cat /dev/null
}

check "the help lists every command" all_commands_are_listed
check "each command has help with examples" help_has_examples
check "the help names the options that are taken, and no others" help_names_exactly_the_options
check "the man pages are clean, and say what the help does" pages_are_clean_and_whole
check "a slip gets a suggestion" suggests 2 <<-END
	report:reprot
	annotate:help anotate
	capture:record
	--version:--verison
	--json:report --jsno
	--json:report -json
	--json:report -jsno
	--output:export --format blocks -output out
	--output:stat -output=out true
	--cpu:sample -cpu 0
	--symfs:decode --simfs=root
	--lossless:capture --losless true
	ranges:decode --format range
	callgrind:export --format calgrind
	etmv4:decode --protocol emtv4 trace
	tpiu:decode --protocol ete --framing tpui trace
	total:report --sort totl
	module:stat --backend modul true
	latency:bench --mode latnecy
	topology:list topolgy
	task-clock.*:stat -e task-clok true
	task-clock.*:sample -e task-clok true
	task-clock.*:capture -e task-clok true
	task-clock.*:bench -e task-clok -s nop
END
check "an abbreviation is refused, with what it could stand for" suggests 2 <<-END
	--json:report --j
	--format:decode --form ranges
	--format:decode --form=ranges
	--format:decode --form
	--no-pager or --no-source:annotate --no
	--buffer-size:capture --buffer 1M true
	--help:doctor --he
	stat or sample:s
END
check "other wrong usage is named" wrong_usage_is_named
check "a missing input is explained" a_missing_input_is_explained
check "options may follow operands, but not a command" options_may_follow_operands
check "control characters in arguments do not reach the terminal" control_characters_stay_out
check "a full disk is status 1, and is said once" for_each_writer to_a_full_disk
check "a closed pipe is quiet" closed_pipe_is_quiet
check "-o does not replace an input" inputs_are_not_replaced
finish
