#!/bin/bash
# SPDX-License-Identifier: MIT
# Bash completion, given the words that Bash would make of a line.
# shellcheck disable=SC2016 # one file is named like a command substitution
. selftests/lib/tap.sh
. scripts/completion.bash

mkdir -p "$scratch/files/folder"
cd "$scratch/files" || exit
touch first.ttr 'for two.ttr' '$(touch run)'

# offers WANTED WORD...: the last word is being typed. WANTED is sorted, with a | between words.
offers() {
	COMP_WORDS=("$TRACETOOL" "${@:2}")
	COMP_CWORD=$(($# - 1))
	_tracetool || true
	equal "$(printf '%s\n' "${COMPREPLY[@]}" | LC_ALL=C sort -u | paste -sd '|')" "$1"
}

commands_and_subjects() {
	offers 'sample|stat' s
	offers help he
	offers --version --v
	offers 'decode|diff|doctor' help d
	offers 'events|topology' list ''
	offers topology list --json t
	offers '' list events ''
}

options() {
	offers '--no-pager|--no-source' annotate --no
	offers '--sort|--source' report first.ttr --so
	offers '--per-cpu|--per-thread' stat -e cycles : u --per
	offers '--help|--json' doctor -
}

values() {
	offers 'branch-stacks|branches|calls|instructions|packets|ranges' decode --format ''
	offers 'blocks|bolt' export --format b
	offers 'blocks|bolt' export --format = b
	offers 'auto|module|perf' sample --backend =
	offers 'ete|etmv3|etmv4' report --protocol e
	offers 'crash|exit|signal' capture --trigger ''
	offers '' report --threads ''
	offers "$$" stat -p "$$" || [[ " ${COMPREPLY[*]} " == *" $$ "* ]]
}

events() {
	offers task-clock stat -e task-c
	offers 'cycles,minor-faults' bench --event cycles,minor
	offers 'u,minor-faults' stat -e cycles : u,minor
	offers '' report --event task-c
}

files() {
	offers 'first.ttr|folder|for two.ttr' report --json f
	offers 'first.ttr|folder|for two.ttr' decode --format = ranges f
	offers first.ttr export -o fir
	offers first.ttr decode --image fir
	offers folder report --symfs f
	offers '$(touch run)' report '$(t'
	[ ! -e run ]
}

the_measured_command() {
	offers the_measured_command capture --kernel -- the_measured_c
	offers the_measured_command stat -e cycles the_measured_c
	offers first.ttr sample -- cat fir
	offers '' stat -- cat --js
}

check "commands and subjects" commands_and_subjects
check "options" options
check "their values" values
check "events, in lists too" events
check "files and directories, whatever their names" files
check "a command to measure, and its own arguments" the_measured_command
finish
