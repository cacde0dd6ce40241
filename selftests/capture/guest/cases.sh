# SPDX-License-Identifier: MIT
# shellcheck shell=sh

# run CASE COMMAND...
run() {
	name=$1
	shift
	echo "case $name" >&2
	[ -n "${untraced:-}" ] || boardctl part "$name"
	"$@" >"/out/$name.out" 2>"/out/$name.err"
	echo $? >"/out/$name.status"
}

# capture CASE ARGUMENT...
capture() {
	name=$1
	shift
	run "$name" tracetool capture -o "/out/$name.ttr" "$@"
}

# await COMMAND...: the board's time limit ends a wait that is in vain.
await() {
	until "$@" >/dev/null 2>&1; do
		sleep 0.1
	done
}

# refused CASE COMMAND...: also lists what it leaves beside an earlier capture.
refused() {
	rm -rf /tmp/work
	mkdir -m 777 /tmp/work
	echo earlier >/tmp/work/capture.ttr
	(cd /tmp/work && run "$@" && grep -r '' . >"/out/$1.left")
}

# start_server WRAPPER...: sets $server. `sh ask.sh` then has it serve a request.
start_server() {
	rm -f /tmp/requests /tmp/replies
	mkfifo /tmp/requests /tmp/replies
	"$@" ./workload serve ./plugin_a.so <>/tmp/requests 1<>/tmp/replies &
	server=$!
	echo 'echo >/tmp/requests; read -r _ </tmp/replies' >ask.sh
	read -r _ </tmp/replies
}

stop_server() {
	echo q >/tmp/requests
	wait "$server"
}

# Whether --lossless is holding a thread.
held() {
	grep -qs tracetool_hold /proc/[0-9]*/task/*/wchan
}
