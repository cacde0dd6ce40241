#!/bin/bash
# SPDX-License-Identifier: MIT
# Bad input gets one line and changes nothing. A capture that ends early keeps what it has.
. selftests/capture/lib.sh

build_other_abi() {
	build_program other_abi -Iinclude selftests/capture/other_abi.c
}

build_forbid_perf() {
	build_program forbid_perf --sysroot="$(scripts/provide sysroot)" \
		selftests/capture/forbid_perf.c -l:libbpf.a -lelf -lz
}

other_abi_is_named() {
	local versions='module has ABI version 999 and this tool has version 1'

	refused other-abi "$versions: install both"
	refused other-abi-stat "$versions: install both"
	ended other-abi-auto 0 .
	grep "counting with perf_event_open (the $versions)" "$results/other-abi-auto.err"
	diagnosed other-abi-doctor 1 module fail "$versions; install both"
}

all_are_private() {
	equal "$(cat "$results/private.modes")" \
		"$(printf '%s 600\n' recorded.ttr redirected.ttr sampled.ttr)"
}

planted_link_stays_shut() {
	ended planted-export 1 'planted.txt: Permission denied'
	ended planted-stat 1 'planted.txt: Permission denied'
	equal "$(cat "$results/victim")" kept
}

names_stay_text() {
	whole names
	"$TRACETOOL" report --flat "$results/names.ttr" >"$scratch/text"
	"$TRACETOOL" report --json "$results/names.ttr" | jq -r '.. | strings' >>"$scratch/text"
	grep -F 'a?[2Jb' "$scratch/text"
	grep -F 'a?[2Jb' "$results/names-stat.err"
	ended names-refused 1 'cannot run ./a\?\[2Jc'
	equal "$(cat "$scratch/text" "$results"/names*.{out,err} | tr -cd '\033')" ''
}

setuid_is_a_gap() {
	ended setuid 0 'wrote .* 1 gap'
	equal "$(gap_reasons setuid)" privileged-exec
	equal "$(calls setuid work_b)" 0
	logged setuid
}

second_capture_refused() {
	grep '^tracetool: another capture .*: wait' "$results/busy.out"
	ended busy 1 wrote
	equal "$(cat "$results/busy.left")" ./capture.ttr:earlier
}

full_disk_refused() {
	refused no-space 'No space left on device; free some space'
	equal "$(cat "$results/no-space.files")" full.ttr
}

earlier_capture_kept() {
	grep 'earlier capture.ttr is now capture.ttr.old' "$results/twice.err"
	equal "$(cat "$results/twice.left")" $'./capture.ttr 600\n./capture.ttr.old 644\nearlier'
}

piped() {
	ended pipe 0 'wrote .* to standard output: .* no loss seen while recording$'
	grep 'threads done' "$results/pipe.err"
	equal "$(jq '.functions[] | select(.name == "round_of_steps").calls' "$results/pipe.out")" \
		$((THREADS * 2))
	equal "$(jq -r .backend "$results/pipe.out")" module
}

# write_failed CASE PATTERN: the command still ran to its end.
write_failed() {
	equal "$(cat "$results/$1.status")" 1
	equal "$(grep -c '^tracetool: ' "$results/$1.err")" 1
	grep "^tracetool: cannot write .*$2" "$results/$1.err"
	grep -s 'threads done' -q "$results/$1".{err,out}
}

opens_cut_short() {
	gap_reasons "$1" | grep -w truncated
	[ "$(calls "$1" round_of_steps)" -gt 0 ]
}

disk_filled() {
	write_failed full 'No space left on device; free some space'
	opens_cut_short full
}

killed() {
	opens_cut_short killed
	[ -e "$results/killed.survived" ]
}

held_child_gone() {
	grep -x '[0-9]\+' "$results/held.child"
	[ ! -e "$results/held.ran" ]
}

stopped_early() {
	ended insist 3 'wrote .* 1 gap'
	equal "$(gap_reasons insist)" stopped
}

doctor_content() {
	cat "$results/doctor.out"
	equal "$(cat "$results/doctor.status")" 0
	equal "$(grep -c '^ok ' "$results/doctor.out")" 7
	tail -n 1 "$results/doctor.out" | grep 'works.*module'
}

check "the programs build" build_capture_programs
check "the changer of ABI versions builds" build_other_abi
check "the security module builds" build_forbid_perf
for kernel in ${KERNELS:-7.3}; do
	check "$kernel: the board runs the cases" boot_logged trouble.sh --kernel "$kernel"
	check "$kernel: no module" refused no-module 'module is not loaded: .*insmod'
	check "$kernel: no permission" refused no-permission 'no permission.*run as root'
	case $kernel in
	6.1) skip "$kernel: a security module" "this kernel does not let a module ask one" ;;
	debug) skip "$kernel: a security module" "this kernel has no BPF security module" ;;
	*) check "$kernel: a security module that forbids perf" refused forbidden 'security module' ;;
	esac
	check "$kernel: another ABI version, for trace and for counters" other_abi_is_named
	check "$kernel: no such command" refused no-command 'no-such-command: No such file.*PATH'
	check "$kernel: not a program" refused not-executable '/etc/passwd: Permission denied; check'
	check "$kernel: no such directory" refused no-directory 'missing/capture.ttr: No such.* -o'
	check "$kernel: a disk that is already full" full_disk_refused
	check "$kernel: more memory than the board has" refused too-large 'memory'
	check "$kernel: an interrupt before the start" refused early 'interrupted before it began'
	check "$kernel: a second capture at once" second_capture_refused
	check "$kernel: the file is private, and an earlier one is kept" earlier_capture_kept
	check "$kernel: so are samples, a recorder's file and redirected output" all_are_private
	check "$kernel: a link that another user planted" refused planted 'planted.ttr: Permission denied'
	check "$kernel: no other command follows one" planted_link_stays_shut
	check "$kernel: a FIFO that another user planted" refused planted-fifo 'fifo: Permission denied'
	check "$kernel: control characters in a name reach no terminal" names_stay_text
	check "$kernel: a set-user-ID program is a gap" setuid_is_a_gap
	check "$kernel: --lossless, with little memory to lock" whole little-lock
	check "$kernel: capture -o - | report -" piped
	check "$kernel: a closed pipe" write_failed closed-pipe 'Broken pipe'
	check "$kernel: a disk that fills" disk_filled
	check "$kernel: Ctrl-C leaves a whole file" whole interrupt 130
	check "$kernel: SIGTERM is passed on" whole terminate 143
	check "$kernel: a second signal ends the capture" stopped_early
	check "$kernel: kill -9 leaves a file that opens, and the command runs on" killed
	check "$kernel: kill -9 leaves no child held" held_child_gone
	check "$kernel: a stalled tool reports its loss" losses_measured stalled
	check "$kernel: kill -9 frees a command that --lossless holds" grep 'threads done' "$results/freed.out"
	check "$kernel: doctor, with no module" diagnosed doctor-no-module 1 module fail insmod
	check "$kernel: and it says so once" diagnosed doctor-no-module 1 capture fail 'failed because of the module'
	check "$kernel: doctor, with no privilege" diagnosed doctor-user 1 permissions fail 'as root'
	check "$kernel: doctor, when all is well" doctor_content
	check "$kernel: doctor, during a capture" diagnosed doctor-busy 1 capture fail 'wait'
done
for kernel in ${KERNELS:-6.1}; do
	check "$kernel: a board with no CoreSight runs its cases" \
		boot plain.sh --kernel "$kernel" --trace none --cpus 1
	check "$kernel: no CoreSight" refused cannot 'firmware describes no CoreSight.*: boot with'
	check "$kernel: doctor, with no CoreSight" diagnosed doctor 1 topology fail 'device tree'
	check "$kernel: doctor, under lockdown" diagnosed doctor-locked 1 lockdown fail 'boot without'
	check "$kernel: a board with KPTI runs its cases" \
		boot plain.sh --kernel "$kernel" --trace ete --cpus 1 --append kpti=on
	check "$kernel: doctor, with a TRBE under KPTI" diagnosed doctor 1 kpti fail 'kpti=off'
done
finish
