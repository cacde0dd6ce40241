#!/bin/bash
# SPDX-License-Identifier: MIT
# What `export` leaves on the disk, in every format: all of its output, or nothing.
. selftests/lib/tap.sh
. selftests/cli/code/etm4.sh

export LC_ALL=C
formats=(blocks html timeline perf snapshot folded callgrind lcov autofdo llvm-profgen bolt)
cd "$scratch" || exit
umask 022

printf '%s\n' '.type main, %function' 'main: nop' 'b main' '.size main, 8' >loop.s
aarch64-linux-gnu-as -g -o loop.o loop.s
aarch64-linux-gnu-ld -pie -e 0 -Ttext=0x1000 -o loop loop.o
{ begin 0x1000 && taken && taken; } >trace
begin 0x1000 >idle
raw=(--protocol etmv4 --unformatted --image "$scratch/loop@$base")

# write FORMAT PATH [TRACE]
write() {
	"$TRACETOOL" export --format "$1" -o "$2" "${raw[@]}" "$scratch/${3:-trace}"
}

state() {
	find . -printf '%p %y %m\n' | sort
	find . -type f -exec md5sum {} + | sort
}

# changes_nothing COMMAND: for each format, where there is no earlier output and where there is.
changes_nothing() {
	local before format

	for format in "${formats[@]}"; do
		cd "$(mktemp -d -p "$scratch")"
		for _ in 1 2; do
			before=$(state)
			"$1" "$format"
			equal "$(state)" "$before"
			write "$format" out
			find . -type f -exec sh -c 'echo earlier >>"$1"' - {} \;
		done
	done
}

nothing_decoded() {
	refuses 1 'nothing was decoded' write "$1" out idle
}

# The limit would stop the message too, if that went to a file.
limited() {
	(
		ulimit -f "$1"
		"${@:2}"
	) 2>&1 | cat >&2
}

no_room() {
	refuses 1 'File too large' limited 0 write "$1" out
}

# The trace and some files have been written when the code is found not to fit.
no_room_for_the_code() {
	[[ $1 != perf && $1 != snapshot ]] ||
		refuses 1 'cannot write out.*File too large' limited 2 write "$1" out
}

# More is sent than a pipe holds, so the decoder is at work when the signal comes.
signalled() {
	local pid status=0

	rm -f "$scratch/fifo"
	mkfifo "$scratch/fifo"
	env --default-signal "$TRACETOOL" export --format "$1" -o out "${raw[@]}" "$scratch/fifo" &
	pid=$!
	{ cat "$scratch/trace" && head -c 1M /dev/zero && kill "-$signal" "$pid"; } >"$scratch/fifo"
	wait "$pid" || status=$?
	equal "$status" $((128 + $(kill -l "$signal")))
}

killed_by() {
	signal=$1
	changes_nothing signalled
}

# The code is mapped before the trace is read, and is first looked at afterwards.
code_cut_short() {
	local pid status=0

	rm -f "$scratch/fifo"
	mkfifo "$scratch/fifo"
	cp "$scratch/loop" "$scratch/shrinks"
	"$TRACETOOL" export --format "$1" -o out --protocol etmv4 --unformatted --threads "$threads" \
		--image "$scratch/shrinks@$base" "$scratch/fifo" 2>"$scratch/said" &
	pid=$!
	{
		head -c 1M /dev/zero && truncate -s 0 "$scratch/shrinks" && cat "$scratch/trace"
	} >"$scratch/fifo"
	wait "$pid" || status=$?
	equal "$status" 1
	grep 'truncated while' "$scratch/said"
}

cut_under() {
	for threads in 1 2; do
		changes_nothing code_cut_short
	done
}

into_full_device() { "$@" >/dev/full; }

full_device() {
	ln -s /dev/full full
	mkfifo pipe
	refuses 1 'needs a file' write perf pipe
	[ ! -e pipe.symfs ]
	for format in "${formats[@]}"; do
		case $format in
		perf) refuses 1 'needs a file' write perf full ;;
		snapshot) refuses 1 'in the way of a directory' write snapshot full ;;
		*)
			refuses 1 'full: No space left' write "$format" full
			refuses 1 'standard output: No space left' into_full_device write "$format" -
			;;
		esac
	done
	for format in packets ranges branches instructions; do
		refuses 1 'No space left' into_full_device "$TRACETOOL" decode --format "$format" \
			"${raw[@]}" trace
	done
}

privacy() {
	mkdir private && cd private
	write perf app.data
	chmod 644 app.data
	write perf app.data
	write snapshot app.snapshot
	equal "$(find . -mindepth 1 -printf '%y%m\n' | sort -u | xargs)" 'd700 f600'
	write html page
	equal "$(stat -c %a page)" 644
	chmod 640 page
	write html page
	equal "$(stat -c %a page)" 640
}

a_planted_file_opens_nothing() {
	install -m 666 -o nobody /dev/null planted
	write html planted
	equal "$(stat -c '%a %U' planted)" '644 root'
}

links_and_streams() {
	mkdir linked && cd linked
	echo earlier >target
	ln -s target link
	refuses 1 'nothing was decoded' write folded link idle
	equal "$(cat target)" earlier
	write folded link
	equal "$(readlink link) $(cat target)" 'target main 4'
	equal "$(write folded /dev/stdout)" 'main 4'
	write folded "$(printf 'n%.0s' {1..255})"
	refuses 2 'needs a file' write snapshot ''
}

other_files_stay() {
	mkdir shared && cd shared
	echo mine >notes
	write snapshot .
	write snapshot .
	equal "$(cat notes)" mine
	equal "$("$TRACETOOL" report --json . | jq .instructions)" 4
}

a_dump_of_the_same_name_stays() {
	local before

	mkdir dump && cd dump
	cp ../trace trace.bin
	before=$(state)
	refuses 1 'trace.bin is in the way' write snapshot . dump/trace.bin
	equal "$(state)" "$before"
	mkfifo snapshot.ini
	refuses 1 'is a recording' write snapshot .
}

recordings_stay() {
	local before

	mkdir recordings && cd recordings
	printf '\x89TTR\r\n\x1a\n' >capture.ttr
	printf PERFILE2 >perf.data
	printf '[snapshot]\nversion=1.0\n' >snapshot.ini
	cp ../loop program
	before=$(state)
	for format in lcov perf; do
		refuses 1 'program is an ELF file' write "$format" program
		refuses 1 'capture.ttr is a' write "$format" capture.ttr
		refuses 1 'perf.data is a' write "$format" perf.data
	done
	refuses 1 'is a recording' write snapshot .
	equal "$(state)" "$before"
}

# An image has the name by which it was given. The last two clash once they are made printable.
paths_stay_inside() {
	local images=() address=0 top=$scratch/paths before

	mkdir -p "$top/a/b/out" "$top/"$'x\a' && cd "$top/a/b"
	for name in ../../up "$top/a/../through" "$top//twice" "$top/"$'x\e' "$top/"$'x\a/below'; do
		{ cat "$scratch/loop" && echo "$name"; } >"$name"
		images+=(--image "$name@$((base + address))")
		begin $((address + 0x1000)) && taken
		address=$((address + 0x100000))
	done >"$scratch/five"
	before=$(cd "$top" && state)
	for format in perf snapshot; do
		"$TRACETOOL" export --format "$format" -o "out/$format" --protocol etmv4 --unformatted \
			"${images[@]}" "$scratch/five"
	done
	equal "$(cd "$top" && state | grep -v /out/)" "$before"
	equal "$("$TRACETOOL" report --json --symfs out/perf.symfs out/perf |
		jq -c '[.instructions, (.functions | length)]')" '[10,5]'
}

links_are_not_followed() {
	local first=${scratch#/}

	mkdir -p trap/{elsewhere,out.symfs,snapshot} && cd trap
	ln -s ../elsewhere "out.symfs/${first%%/*}"
	ln -s ../elsewhere/trace.bin snapshot/trace.bin
	refuses 1 'in the way of a directory' write perf out
	[ ! -e out ]
	refuses 1 'trace.bin is in the way' write snapshot snapshot
	write snapshot earlier
	ln -sf ../elsewhere/trace.bin earlier/trace.bin
	write snapshot earlier
	equal "$(ls -A elsewhere)" ''
}

check "an empty result changes nothing" changes_nothing nothing_decoded
check "a full disk is named, and changes nothing" changes_nothing no_room
check "so too if it fills at a later file" changes_nothing no_room_for_the_code
check "SIGINT changes nothing" killed_by INT
check "SIGTERM changes nothing" killed_by TERM
check "code that is cut short meanwhile is an error, and changes nothing" cut_under
check "a full device is named" full_device
check "copies of a trace are private, and other files keep their modes" privacy
if [ "$(id -u)" = 0 ]; then
	check "but another user's gives no permissions" a_planted_file_opens_nothing
else
	skip "but another user's gives no permissions" 'only root can make one'
fi
check "a link's target is replaced, and a stream is written" links_and_streams
check "a snapshot leaves the other files of its directory" other_files_stay
check "and a raw dump that has the name of one of its own" a_dump_of_the_same_name_stays
check "no recording is replaced" recordings_stay
check "no image's name leads out of the output" paths_stay_inside
check "no link in an earlier output does" links_are_not_followed
finish
