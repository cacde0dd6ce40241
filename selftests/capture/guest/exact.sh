# SPDX-License-Identifier: MIT
# shellcheck shell=sh disable=SC2016
# Captures that must lose nothing. The host compares them, in this order, with the model's log.
# shellcheck source-path=SCRIPTDIR
. ./cases.sh

logged() {
	echo "$1" >>/out/order
	capture "$@"
}

insmod /tracetool.ko || exit
logged threads --buffer-size 1M -- ./workload threads 200
logged options --timestamps --cycles --return-stack -- ./workload threads 10
logged plugin -- ./workload plugins ./plugin_a.so
logged clock -- ./workload clock

# The library has no build ID, so it is known by its inode.
cp workload vanishing
cp twin_b impostor
cp plugin_bare.so doomed.so
await grep -q doomed.so /out/vanish.ttr |
	logged vanish -- sh -c 'kill -STOP $PPID; exec ./vanishing vanish'

echo 0 >/proc/sys/kernel/randomize_va_space
logged twins -- ./twin_a 4
logged status -- sh -c 'exit 42'
