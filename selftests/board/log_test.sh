#!/bin/bash
# SPDX-License-Identifier: MIT
#
# board-log notices each way in which a listing can differ from what ran.
. selftests/board/bare.sh

board_log=$(scripts/provide board-log)/board-log
log=$scratch/log

# Loops of different lengths, at different addresses, in each of two parts.
loops=('etm_start ETM0' 'work 30' 'work 50' 'work 70' 'etm_stop ETM0')
check "a program leaves a log" run "etm,coresight-log=$log" 'boardctl "part one"' "${loops[@]}" \
	'boardctl "part two"' "${loops[@]}"

# compare SED_SCRIPT OPTION...: the first part against its own listing, edited.
compare() {
	"$board_log" dump --part one "$log" | awk '{ print $1, $2, $3, $4, "E" }' | sed "$1" |
		"$board_log" compare --part one "${@:2}" "$log"
}

# says PATTERN SED_SCRIPT OPTION...
says() {
	compare "${@:2}" | grep -Ex "$1"
}

parts_make_the_whole() {
	cmp <("$board_log" dump --part one "$log" && "$board_log" dump --part two "$log") \
		<("$board_log" dump "$log")
}

check "parts make the whole" parts_make_the_whole
check "an absent part is refused" refuses 2 'no part' "$board_log" dump --part three "$log"
check "a true listing matches" says '[0-9]+ instructions match' ''
check "a missing range is found" refuses 1 'decodes to' compare 20d
check "a missing end is found" refuses 1 'ends after' compare "\$d"
check "a surplus is found" refuses 1 'after all' compare "\$p"
check "a guess is refused" refuses 1 'line 7 is not' compare '7s/$/ ?/'

check "a true listing has no gaps" says '.* 0 missing in 0 gaps' '' --gaps 0
check "gaps are counted and measured" says '.* 24 missing in 2 gaps' '10,11d;50,53d' --gaps 2
check "so are a lost beginning and end" says '.* in 2 gaps' "1,40d;140,\$d" --gaps 9
check "too many gaps are found" refuses 1 'more gaps than the 1' compare '10,11d;50,53d' --gaps 1
check "an instruction that never ran is found" refuses 1 'decodes to 1000,' \
	compare '50a 1 1000' --gaps any
check "a range out of its order is found" refuses 1 'did not run after' compare '10h;100g' --gaps any
check "a listing of nothing is refused" refuses 1 'nothing was decoded' compare d --gaps any

check "a program does the same twice" run "etm,coresight-log=$log" 'boardctl "part one"' \
	'mov x20, #2' 'again:' "${loops[@]}" 'subs x20, x20, #1' 'b.ne again'
check "an end that also ran earlier is taken for the end" says '.* in 1 gaps' 1,290d --gaps 9

check "a program loops briefly, and then for longer" run "etm,coresight-log=$log" \
	'boardctl "part one"' 'mov x20, #5' 'mov x21, #2' 'again:' 'etm_start ETM0' 'mov x4, x20' \
	'1: subs x4, x4, #1' 'b.ne 1b' 'etm_stop ETM0' 'mov x20, #50' 'subs x21, x21, #1' 'b.ne again'
check "a beginning stays there, though more of the listing fits later" says '.* in 1 gaps' \
	5,50d --gaps 1

# User code cannot power off, so it ends the run with a command that does not exist.
forbids "user code runs where there is no trace unit to log" "boardctl: .*'reached'" \
	"none,coresight-log=$scratch/none" 'adr x0, 1f' 'msr ELR_EL1, x0' 'msr SPSR_EL1, xzr' eret \
	'1: boardctl reached'
finish
