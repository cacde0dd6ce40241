#!/bin/bash
# SPDX-License-Identifier: MIT
# How `decode` and `export` begin and end: statuses, signals, the terminal and the output file.
. selftests/lib/tap.sh

cd "$scratch" || exit

# At 0x1000, `nop; b .-4`, and then 600 of `b .+4`.
printf '\x1f\x20\x03\xd5\xff\xff\xff\x17' >code
printf '\x01\x00\x00\x14%.0s' {1..600} >>code
raw=(--protocol etmv4 --unformatted --image code@0x1000)

# An A-sync, Trace Info, Trace On, and the address 0x1000 + 4 * $1 at EL0.
begin() {
	printf '\0\0\0\0\0\0\0\0\0\0\0\x80\x01\0\x04\x82%b\x08\0\0\x30' "\\x0$1"
}

# Packets of 24 E atoms, for ever.
atoms() {
	tr '\0' '\324' </dev/zero
}

{ begin 0 && printf '\xf7\xf7'; } >clean
{ printf 'lost' && cat clean; } >gappy
{ begin 2 && atoms | head -c 25; } >wide
begin 0 >idle

done_is_0() {
	equal "$("$TRACETOOL" decode --strict --format ranges "${raw[@]}" clean)" \
		$'0 1000 1008 2 E\n0 1000 1008 2 E'
}

a_gap_warns() {
	refuses 0 'warning: .*first synchronisation.*4 bytes' "$TRACETOOL" "$@" "${raw[@]}" gappy
	refuses 1 'warning: .*first synchronisation' "$TRACETOOL" "$@" --strict "${raw[@]}" gappy
}

strict_still_lists() {
	equal "$("$TRACETOOL" decode --strict --format ranges "${raw[@]}" gappy | wc -l)" 2
}

# 20 times: ten rounds of `b; bl; ret` at 0x1004, the bytes $2, and a timestamp from $1 up.
timed_calls() {
	for ((time = $1; time < $1 + 2000; time += 100)); do
		printf '\xf7\xf7\xf7\x9d\x01\x08\0\0\0\0\0\0%.0s' {1..10}
		printf '%b' "$2"
		bytes 2 $((time % 128 + 128)) $((time / 128))
	done
}

# An Ignore packet before each timestamp keeps it from the fast path.
time_may_go_back_at_a_sync() {
	printf '\x02\0\0\x94\xff\xff\xff\x17\xc0\x03\x5f\xd6' >caller
	for ignore in '' '\x70'; do
		{
			begin 1 && timed_calls 1000 "$ignore"
			begin 1 | sed 's/\x04//' && timed_calls 2000 "$ignore"
		} >timed
		"$TRACETOOL" report --durations --protocol etmv4 --unformatted \
			--reg TRCCONFIGR=0x801 --image caller@0x1000 timed >"durations$ignore"
	done
	grep -q '^ *400 ' durations
	diff durations 'durations\x70'
}

no_trace_is_one_line() {
	echo 'A shopping list' >text
	: >empty
	mkdir folder
	for input in text empty folder code absent; do
		refuses 1 "$input" "$TRACETOOL" decode "$input"
		equal "$(wc -l <stderr)" 1
	done
}

nothing_decoded_is_1() {
	refuses 1 'nothing was decoded.*no instructions' "$TRACETOOL" decode "${raw[@]}" idle
	refuses 1 'nothing was decoded.*gaps' "$TRACETOOL" decode "${raw[@]}" code
}

wrong_usage_is_2() {
	while read -r -a words; do
		refuses 2 . "$TRACETOOL" "${words[@]}"
	done <<-END
		decode --format prose clean
		decode --nonsense clean
		decode --threads 0 clean
		decode --time 2,1 clean
		decode --cpu one clean
		decode --format packets --tid 1 clean
		decode --image code@0x1000 clean
		decode --protocol morse clean
		decode --protocol etmv4 --framing oak clean
		decode --protocol etmv4 --reg TRCIDR0 clean
		decode --core cortex-m5 clean
		decode --core cortex-m4 --protocol etmv4 clean
		decode clean clean
		export --format blocks clean
		export -o out clean
	END
}

a_full_disk_is_1() {
	refuses 1 'cannot write' sh -c '"$@" >/dev/full' - "$TRACETOOL" decode "${raw[@]}" clean
}

# The input has no end, so only the closed pipe can stop it. $1 is SIGPIPE's disposition.
closed_pipe_stops() {
	set +o pipefail
	for format in ranges packets; do
		{ begin 0 && atoms; } |
			timeout 120 env "--$1-signal=PIPE" "$TRACETOOL" decode --format "$format" \
				"${raw[@]}" - | head -n 1
		equal "${PIPESTATUS[1]}" "$2"
	done
}

interrupt_stops() {
	local pid status=0

	echo old >kept
	mkfifo fifo
	timeout 120 env --default-signal=INT "$TRACETOOL" export --format blocks -o kept \
		"${raw[@]}" fifo &
	pid=$!
	# More than a pipe holds, so the decoder is at work when the signal comes.
	{ begin 0 && head -c 1M < <(atoms) && kill -INT "$pid" && atoms; } >fifo || true
	wait "$pid" || status=$?
	equal "$status" 130
	equal "$(cat kept*)" old
}

# Trace that keeps coming until the file $1 shows the bar, or for $2 tenths of a second.
trickle() {
	begin 0
	for ((i = 0; i < $2; i++)); do
		grep -qs decoding "$1" && break
		head -c 256K < <(atoms)
		sleep 0.1
	done
}

progress_on_a_terminal() {
	mkfifo slow
	trickle screen 600 >slow &
	script -qefc "$(printf '%q ' "$TRACETOOL" export --format blocks -o shown "${raw[@]}" slow)" \
		/dev/null >screen
	grep -q 'decoding: [0-9]* MB' screen
	equal "$(tail -c 4 screen)" $'\r\e[K'
}

no_progress_elsewhere() {
	trickle /dev/null 9 | "$TRACETOOL" export --format blocks -o - "${raw[@]}" - 2>errors
	equal "$(grep -v assuming errors)" ''
}

export_replaces_whole() {
	echo old >whole
	"$TRACETOOL" export --format blocks -o whole "${raw[@]}" clean
	equal "$(cat whole*)" '1000 1008 2 2 code'
}

export_fails_cleanly() {
	local export=("$TRACETOOL" export --format blocks "${raw[@]}")

	echo old >safe
	refuses 1 'nothing was decoded' "${export[@]}" -o safe idle
	refuses 1 'cannot create nowhere/out' "${export[@]}" -o nowhere/out clean
	refuses 1 'cannot write safe' prlimit --fsize=1024 env --ignore-signal=XFSZ \
		"${export[@]}" -o safe wide
	equal "$(cat safe*)" old
}

# Each Q element counts 2^32 - 1 instructions. Walking one takes over a minute.
a_huge_count_is_a_gap() {
	truncate -s 16G zeros
	{ begin 0 && printf '\xac\xff\xff\xff\xff\x0f\x95\x00%.0s' {1..20}; } >counted
	refuses 1 'nothing was decoded' prlimit --cpu=60 "$TRACETOOL" decode --protocol ete \
		--unformatted --reg TRCIDR0=0x2801cea1 --image zeros@0 counted
	grep 'without giving their path (20 gaps' stderr
}

check "a clean trace is status 0, even with --strict" done_is_0
check "decode warns of a gap, and --strict makes it status 1" a_gap_warns decode
check "export does the same" a_gap_warns export --format blocks -o -
check "--strict still lists what it can" strict_still_lists
check "what is no trace gets one line and status 1" no_trace_is_one_line
check "nothing decoded is status 1" nothing_decoded_is_1
check "a Q element is followed no further than a block" a_huge_count_is_a_gap
check "a timestamp may go back at a sync" time_may_go_back_at_a_sync
check "wrong usage is status 2" wrong_usage_is_2
check "output that cannot be written is status 1" a_full_disk_is_1
check "a closed pipe ends an endless decode" closed_pipe_stops default 141
check "it does so where SIGPIPE is ignored" closed_pipe_stops ignore 1
check "SIGINT ends an endless export, and leaves the old file" interrupt_stops
check "a terminal shows progress, which is erased at the end" progress_on_a_terminal
check "a file gets no progress" no_progress_elsewhere
check "export replaces its file" export_replaces_whole
check "a failed export leaves the old file, and no other" export_fails_cleanly
finish
