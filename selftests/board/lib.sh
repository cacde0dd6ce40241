# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# The model, judged by what we did not write: Linux's drivers and perf record in
# the guest, and perf and libopencsd decode on the host. A boot's files are in $run.
. selftests/lib/tap.sh

sysroot=$(scripts/provide sysroot)
board_log=$(scripts/provide board-log)/board-log
symfs=$scratch/symfs
mkdir -p "$symfs/data"
ln -s "$sysroot/usr" "$sysroot/lib" "$symfs"

# build_workload COMPILER_OPTION
build_workload() {
	aarch64-linux-gnu-gcc -O0 -Wall -Wextra -Werror --sysroot="$sysroot" "$1" \
		-o "$symfs/data/workload" selftests/board/workload.c
}

# kernels DEFAULT: those of $KERNELS that have Linux's drivers.
kernels() {
	local all=${KERNELS:-$1}

	echo "${all/debug/}"
}

# record NAME.CPU PERF_OPTION...: a line of the guest's script, and a part of the log. A per-thread
# recording does not name its CPU, so the file's name does.
record() {
	echo "boardctl part $1; taskset -c ${1#*.} perf record -q -B -N --no-bpf-event -m 16,1M" \
		"-o /out/$1 ${*:2} ./workload >/dev/null"
}

# The guest's vDSO is in no file, and Debian 13's C library calls it as each program starts.
# shellcheck disable=SC2016 # the guest expands it
SAVE_VDSO='range=$(grep -F [vdso] /proc/$$/maps) && range=${range%% *} &&
	dd if=/proc/$$/mem of=/out/vdso bs=4096 skip=$((0x${range%-*} / 4096)) \
		count=$(((0x${range#*-} - 0x${range%-*}) / 4096)) 2>/dev/null || exit'

# boot SCRIPT BOARD_OPTION...: perf would spend seconds on the kernel's symbols.
boot() {
	ln -sf "${run:?}/vdso" "$symfs/[vdso]"
	scripts/board --bare --mainline --put "$symfs/data/workload" --out "$run" \
		--log "$run/log" "${@:2}" -- "$SAVE_VDSO; set -e; mount --bind /dev/null /proc/kallsyms; $1"
}

# decode RECORDING: libopencsd's ranges, and its listing in RECORDING.txt.
# Linux gives CPU n the trace ID 0x10 + 2n.
decode() {
	local cpu=${1#*.} file=$run/$1

	if [ ! -e "$file.txt" ]; then
		selftests/board/perf_to_snapshot.py "$file" "$cpu" "$symfs" "$file.snapshot"
		env -C "$run" trc_pkt_lister -ss_dir "$file.snapshot" -decode -logstdout >"$file.txt"
	fi
	# ..._INSTR_RANGE(exec range=0xSTART:[0xEND] num_i(N) last_sz(4) (ISA=A64) E ...
	awk -v id="$(printf %x $((0x10 + 2 * cpu)))" '/_INSTR_RANGE/ {
		sub(/.*range=/, ""); gsub(/[^0-9A-Za-z_]/, " "); print id, $1, $2, $4, $9 }' "$file.txt"
}

# match_log RECORDING...: each is exactly what ran.
match_log() {
	local recording

	for recording; do
		decode "$recording" | "$board_log" compare --part "$recording" "$run/log"
	done
}

# are_whole RECORDING...: and nothing of its thread ran untraced after exec.
are_whole() {
	local recording

	match_log "$@"
	for recording; do
		equal "$("$board_log" threads --part "$recording" "$run/log" |
			awk '{ print ($3 > 0), $4, $5 }')" '1 0 0'
	done
}

# has_packets RECORDING KIND...
has_packets() {
	local kind

	for kind in "${@:2}"; do
		grep -q "I_$kind :" "$run/$1.txt" || equal "no $kind" "$kind"
	done
	! grep -E 'I_(BAD|RESERVED)' "$run/$1.txt"
}
