# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# Bash completion for tracetool. Commands, options and their values come from the tool's --help,
# whose layout docs/man/command.awk describes, and events from `tracetool list events`.

# Prints the left column of the help of command $1, with lines such as "-o, --output FILE".
_tracetool_terms() {
	"$tool" ${1:+"$1"} --help 2>/dev/null |
		sed -n '/^Exit status:/q; /^Examples:/q; s/^  \([^ ]\)/\1/p' | sed 's/  .*//'
}

# Offers each line of standard input, prefixed with $1, that begins with the word being typed.
_tracetool_offer() {
	local word

	while IFS= read -r word; do
		[[ ${1-}$word != "$current"* ]] || COMPREPLY+=("${1-}$word")
	done
}

# $1 is -f for files, or -d for directories.
_tracetool_paths() {
	compopt -o filenames 2>/dev/null
	mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen "$1" -- "$current")
}

_tracetool_events() {
	local earlier=${current%"${current##*,}"}

	_tracetool_offer "$earlier" < <("$tool" list events 2>/dev/null | awk '/^  / { print $1 }')
}

# Prints the values that option $1 takes, one to a line, or nothing if it takes no value.
_tracetool_takes() {
	awk -v option="$1" '/^-/ && $NF !~ /^-/ && ($1 == option || $1 == option "," || $2 == option) {
		gsub(/\|/, "\n", $NF)
		print $NF
	}' <<<"$terms"
}

_tracetool_value() {
	local value

	while read -r value; do
		case $value in
		FILE* | PATH) _tracetool_paths -f ;;
		DIR) _tracetool_paths -d ;;
		EVENTS) _tracetool_events ;;
		PID) _tracetool_offer < <(cd /proc && printf '%s\n' [0-9]*) ;;
		[a-z]*) _tracetool_offer <<<"$value" ;;
		esac
	done < <(_tracetool_takes "$1")
}

# Completes the command to be measured, which begins at word $1.
_tracetool_target() {
	if declare -F _command_offset >/dev/null; then
		_command_offset "$1"
	elif ((COMP_CWORD == $1)); then
		mapfile -t COMPREPLY < <(compgen -c -- "$current")
	else
		_tracetool_paths -f
	fi
}

# Sets option to the one whose value is being typed, and operand to the first operand's index.
_tracetool_scan() {
	local i word last=

	for ((i = 2; i < COMP_CWORD; i++)); do
		word=${COMP_WORDS[i]}
		# Bash splits words at these characters, as in --format=html and cycles:u.
		if [[ $word == [=:@] ]]; then
			option=$last
		elif [[ $option ]]; then
			option=
		elif [[ $word == -- || $word != -?* ]]; then
			operand=${operand:-$i} last=''
			[[ $word != -- ]] || operand=$((i + 1))
			[[ ! $runs_command ]] || return 0
		elif [[ $(_tracetool_takes "$word") ]]; then
			option=$word last=$word
		fi
	done
}

_tracetool() {
	local tool=${COMP_WORDS[0]/#\~\//$HOME/} current=${COMP_WORDS[COMP_CWORD]}
	local command='' terms option='' operand='' runs_command=''

	COMPREPLY=()
	((COMP_CWORD == 1)) || command=${COMP_WORDS[1]}
	[[ $current != = ]] || current=
	terms=$(_tracetool_terms "$command")
	[[ $terms != *--all-cpus* ]] || runs_command=yes
	_tracetool_scan

	if [[ $option ]]; then
		_tracetool_value "$option"
	elif [[ $runs_command && ($operand || $current != -*) ]]; then
		_tracetool_target "${operand:-$COMP_CWORD}"
	elif [[ $current == -* ]]; then
		_tracetool_offer < <(grep -o -- '--[a-z-]*' <<<"$terms --help" | sort -u)
	elif grep -q '^[a-z]' <<<"$terms"; then
		[[ $command ]] || terms+=$'\nhelp'
		[[ $operand ]] || _tracetool_offer < <(grep '^[a-z]' <<<"$terms")
	else
		_tracetool_paths -f
	fi
}

complete -F _tracetool tracetool
