#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Linux's drivers find a path on every board, and perf records through it.
. selftests/board/lib.sh

# Without the dynamic linker, its trace fits the smallest sink.
build_workload -static

# start KERNEL SCRIPT TRACE BOARD_OPTION...
start() {
	name="$1 ${*:3}"
	run=$scratch/${name// /}
	check "$name: Linux records" boot "$2" --kernel "$1" --trace "${@:3}"
}

# test_board KERNEL SINK LAST_CPU TRACE BOARD_OPTION...: the last CPU may be of another cluster.
test_board() {
	start "$1" "$(record "a.$3" --per-thread -e "cs_etm/${2:+@$2}/u")" "${@:4}" --cpus $(($3 + 1))
	check "$name: addresses are the log's" are_whole "a.$3"
}

thread_is_vmid() {
	local thread

	thread=$("$board_log" threads --part a.0 "$run/log" | cut -d ' ' -f 1)
	[ "$thread" -gt 1 ]
	grep -q "VMID=$(printf 0x%04x "$thread")" "$run/a.0.txt"
}

# test_el2 KERNEL TRACE
test_el2() {
	start "$1" "$(record a.0 --per-thread -e cs_etm/contextid/u)" "$2" --el2 --cpus 1
	check "$name: addresses are the log's" are_whole a.0
	check "$name: the thread is traced as the VMID" thread_is_vmid
}

# test_power KERNEL TRACE BOARD_OPTION...: a CPU-wide unit stays enabled while the workload's CPU
# sleeps, so Linux has to save and restore it.
test_power() {
	start "$1" "echo 0 >/sys/devices/system/cpu/cpu1/online
		echo 1 >/sys/devices/system/cpu/cpu1/online
		boardctl arm power-down:etm1
		$(record a.1 -C 1 -e cs_etm//u sh -c \'sleep 0.1\; exec \$0\')
		boardctl fired power-down >/out/fired" "${@:2}" --idle
	check "$name: the unit lost its power" test "$(cat "$run/fired")" -gt 0
	check "$name: it traces after that" traces_workload
}

traces_workload() {
	perf script --force --symfs "$symfs" -i "$run/a.1" --itrace=b -F addr,sym,symoff >"$run/script"
	equal "$(grep -c 'fibonacci+0x0$' "$run/script")" 465
}

# Linux's driver has the CATU translate, which the module never does.
test_catu() {
	if [ ! -e "$(scripts/provide "kernel-$1")/modules/coresight-catu.ko" ]; then
		skip "$1 soc600" "this kernel is built without the CATU's driver"
		return
	fi
	start "$1" "insmod /modules/coresight-catu.ko
		$(record a.0 --per-thread -e cs_etm/@tmc_etr0/u)" soc600 --cpus 1
	check "$name: addresses are the log's" are_whole a.0
}

for kernel in $(kernels 6.1); do
	test_power "$kernel" db410c
	test_el2 "$kernel" ete
done
# Linux finds an ETE in ACPI's tables since 6.6, and needs no compatible string in any version.
for kernel in $(kernels 7.3); do
	test_board "$kernel" tmc_etr0 2 juno --acpi
	test_board "$kernel" tmc_etr0 0 phone
	if [ "$kernel" = 6.1 ]; then
		skip "$kernel ete --acpi" "this kernel's drivers do not look for an ETE in ACPI"
	else
		test_board "$kernel" '' 1 ete --acpi
	fi
done
in_full_matrix 'the other boards' || finish
for kernel in $(kernels ''); do
	test_board "$kernel" etb0 0 etb
	test_board "$kernel" tmc_etr0 0 sc7180
	test_board "$kernel" tmc_etf0 0 etf
	test_board "$kernel" tmc_etb0 0 tmc-etb
	test_board "$kernel" tmc_etr0 2 juno
	test_board "$kernel" tmc_etr0 0 sysreg
	test_el2 "$kernel" etm
	test_board "$kernel" tmc_etr0 4 hikey960
	test_catu "$kernel"
	test_el2 "$kernel" sysreg
	test_power "$kernel" sysreg --el2
done
finish
