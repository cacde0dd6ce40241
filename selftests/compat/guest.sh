# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# usage: sh guest.sh etm|ete    Makes that board's captures in /out.

# keep NAME COMMAND [OPTION]...
keep() {
	name=$1
	shift
	mkfifo go ready
	./program <>go 1<>ready &
	read -r _ <ready
	boardctl part "$name"
	tracetool "$@" -o "/out/$name.ttr" -p $! -- \
		sh -c "echo >go; while [ -e /proc/$!/exe ]; do sleep 0.1; done" || exit
	wait
	rm go ready
}

insmod /tracetool.ko || exit
if [ "$1" = ete ]; then
	keep ete capture --timestamps --cycles --return-stack
	exit
fi
keep etm capture
keep crash capture --trigger crash --trigger 'run>1h'
keep samples sample -e page-faults:u -c 1 -g
boardctl arm memory-error:etr,count=1
keep gap capture
