# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# shellcheck source-path=SCRIPTDIR
# usage: board.sh memory|on-chip|el2
. ./cases.sh

tracetool list topology >/out/topology.txt
insmod /tracetool.ko || exit
tracetool doctor --json >/out/doctor.json
tracetool list topology --json >/out/topology.json

if [ "$1" = on-chip ]; then
	# Far more than the sink holds, in bursts that each fit.
	capture naps pin 0 nap 60 exec ./twin pin 1 nap 60
	capture flood nap 4 board 'arm late-timer' spin 200 nap 4
	capture flush nap 4 board 'arm flush' nap 2 board clear nap 8
else
	capture threads threads 12
	capture execs threads 0 nap 4 exec ./twin threads 0 nap 4 exec ./workload threads 4
	options='--filter fold' capture filter threads 0 nap 2 exec ./twin nap 2 exec ./workload threads 2
	[ "$1" != el2 ] || options=--kernel capture kernel pin 1 nap 2
fi
rmmod tracetool
