#!/bin/sh
# SPDX-License-Identifier: MIT
# usage: record.sh SINK NAME...    Runs on the board, and leaves those recordings in /out.
set -e
sink=$1
shift
export HOME=/out

# record TERM MODIFIER ARGUMENT...
record() {
	event=cs_etm/$1${1:+${sink:+,}}${sink:+@$sink}/$2
	shift 2
	perf record -q --no-bpf-event -e "$event" "$@"
}

# Unless told otherwise, perf 7 keeps no build ID for the vDSO, and then decodes that code with the
# vDSO of the machine that reads. Debian 13's C library calls it as each program starts.
with_vdso=--no-buildid-mmap

for name; do
	out=/out/$name
	case $name in
	per-thread) record retstack u $with_vdso -o "$out" --per-thread ./dynamic ;;
	per-cpu) record cycacc u $with_vdso -o "$out" ./dynamic ;;
	snapshot) record '' u $with_vdso -o "$out" --per-thread -Se ./static ;;
	compressed) record '' u -o "$out" --per-thread -z ./static ;;
	pipe) record '' u -o - --per-thread ./static >"$out" ;;
	exec) record '' u -o "$out" ./static ./other ;;
	defaults) record '' u -o "$out" ./dynamic ;;
	# Without context IDs, later versions of perf take the kernel for a guest.
	kernel-per-thread) record contextid '' $with_vdso -o "$out" --per-thread --kcore ./static ;;
	kernel-per-cpu) record '' k -o "$out" --kcore ./static ;;
	*) exit 2 ;;
	esac
done
