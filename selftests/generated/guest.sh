# SPDX-License-Identifier: MIT
# shellcheck shell=sh disable=SC2016
# Each way of generating code, with the module and then with Linux's drivers if they are wanted.
# shellcheck source-path=SCRIPTDIR/../capture/guest
. ./cases.sh

# attached CASE WAY: the code and its names are older than the capture.
attached() {
	rm -f /tmp/requests /tmp/replies
	mkfifo /tmp/requests /tmp/replies
	./generator "$2" <>/tmp/requests 1<>/tmp/replies &
	server=$!
	read -r _ </tmp/replies
	capture "$1" -p $server -- sh -c 'echo >/tmp/requests; read -r _ </tmp/replies'
	stop_server
}

both_backends() {
	for way in flipped appended writable reserved doubled shared moved remapped forked; do
		capture "$1-$way" -- ./generator $way
	done
	capture "$1-jitdump" -- ./generator reserved jitdump
	capture "$1-jitdump-reused" -- ./generator writable jitdump
	attached "$1-served" served
	attached "$1-served-writable" served-writable
}

insmod /tracetool.ko || exit
both_backends module
capture contended -- ./generator contended
capture window --trigger exit --buffer-size 64K -- ./generator lasting
capture container -- unshare -pfm sh -c 'mount -t tmpfs none /tmp; ./generator writable; :'
capture damaged -- ./generator writable damaged
capture stack -- env WORD=Rumpelstiltskin ./generator-execstack writable
rmmod tracetool

[ "${1:-}" = perf ] || exit 0
for driver in configfs coresight coresight-funnel coresight-replicator coresight-tmc \
	coresight-etm4x coresight-trbe; do
	[ ! -e /modules/$driver.ko ] || insmod /modules/$driver.ko
done
# On one CPU, where Linux loses nothing.
taskset -p 1 $$ >/dev/null
both_backends perf
