# SPDX-License-Identifier: MIT
# shellcheck shell=sh disable=SC2016
# Captures that must lose nothing.
# shellcheck source-path=SCRIPTDIR
. ./cases.sh

insmod /tracetool.ko || exit
capture threads --buffer-size 256K -- ./workload threads 50
capture options --timestamps --cycles --return-stack -- ./workload threads 2
capture replaced -- ./workload plugins ./plugin_a.so ./plugin_b.so ./plugin_a.so
capture clock -- ./workload clock

# The library has no build ID, so it is known by its inode.
cp workload vanishing
cp twin_b impostor
cp plugin_bare.so doomed.so
await grep -q doomed.so /out/vanish.ttr |
	capture vanish -- sh -c 'kill -STOP $PPID; exec ./vanishing vanish'

echo 0 >/proc/sys/kernel/randomize_va_space
capture twins -- ./twin_a 2
capture status -- sh -c 'exit 42'

# The tool stands still until the command is held, and then for some seconds more.
(await held && sleep 3 && kill -CONT "$(pidof tracetool)") &
capture lossless --lossless --buffer-size 64K --sink-size 8M -- \
	sh -c 'kill -STOP $PPID; ./twin_a 2 & ./workload threads 200; wait'
