# SPDX-License-Identifier: MIT
# shellcheck shell=sh disable=SC2016
# Captures that must lose nothing.
# shellcheck source-path=SCRIPTDIR
. ./cases.sh

insmod /tracetool.ko || exit
capture threads --buffer-size 256K -- ./workload threads 50
capture options --timestamps --cycles --return-stack -- ./workload threads 2
capture compressed --compress -- ./workload threads 10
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

# Long paths fill the ring of mappings while the tool stands still. The last plugin's record is lost.
deep=/tmp$(printf '/%0250d' $(seq 15))
mkdir -p "$deep"
cp plugin_a.so "$deep"
cat >flood.sh <<EOF
./twin_a
kill -STOP \$PPID
(cd $deep && /data/workload plugins $(yes ./plugin_a.so | head -n 150 | xargs) /data/plugin_b.so) >/dev/null
kill -CONT \$PPID
read -r _ </tmp/caught-up
./twin_b
EOF
mkfifo /tmp/caught-up

# flood CASE OPTION...
flood() {
	(await grep -q "$deep" "/out/$1.ttr" && echo >/tmp/caught-up) &
	capture "$@" -- taskset 1 sh flood.sh
}

flood flood --lossy
flood lossless-flood --lossless

# The tool stands still until the command is held, and then for longer than it waits for quiet.
(await held && sleep 11 && kill -CONT "$(pidof tracetool)") &
capture lossless --lossless --buffer-size 64K --sink-size 8M -- \
	sh -c 'kill -STOP $PPID; ./twin_a 2 & ./workload threads 200; wait'
