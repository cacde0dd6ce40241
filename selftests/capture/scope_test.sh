#!/bin/bash
# SPDX-License-Identifier: MIT
# Each scope and filter records what it should, as the model logged it, and nothing else.
. selftests/capture/lib.sh

write_range() {
	local start size

	read -r start size _ < <(aarch64-linux-gnu-nm -S "$data/twin_a" | grep -w work_a)
	printf '%#x-%#x\n' "0x$start" $((0x$start + 0x$size)) >"$data/work_a.range"
}

# It served each request, and was never interrupted or stopped.
server_unharmed() {
	whole exit
	equal "$(cat "$results/server.status")" 0
}

idle_process_timed() {
	ended duration 0 'wrote .* no loss seen while recording$'
}

old_and_new_processes() {
	served all
	equal "$(calls all work_b)" "$TWIN_CALLS"
}

one_cpu() {
	called cpu work_b "$TWIN_CALLS"
	equal "$(calls cpu work_a)" 0
}

cpu_returns() {
	ended hotplug 0 wrote
	gap_reasons hotplug | grep -w sideband-lost
	equal "$(calls hotplug work_b)" "$TWIN_CALLS"
	logged hotplug --gaps any
}

one_file() {
	exact file
	equal "$(entries file work_b)" "$PLUGIN_CALLS"
	equal "$(query file '[.functions[].image] | unique | join(" ")')" /data/plugin_b.so
}

# The probes have patched the kernel's text, which would otherwise contradict the trace.
kernel_and_module() {
	ended kernel 0 wrote
	omits . query kernel '[.gaps[].reason] - ["swap"] | join(" ")'
	equal "$(calls kernel __arm64_sys_getppid)" "$SYSTEM_CALLS"
	query kernel '.functions[] | select(.image == "[tracetool]").name' | grep '^tt_'
	query kernel '.functions[] | select(.image == "[tracetool]").name' >"$scratch/names"
	omits '^(cleanup_module|tracetool_exit)$' cat "$scratch/names"
	logged kernel
}

check "the programs build" build_capture_programs
check "a function's range is known" write_range
for kernel in ${KERNELS:-7.3}; do
	check "$kernel: the board runs the cases" boot_logged scope.sh --kernel "$kernel"
	check "$kernel: -p, for as long as a command runs" served attach
	check "$kernel: -p, until Ctrl-C" served interrupt
	check "$kernel: -p, for a duration" idle_process_timed
	check "$kernel: -p, until the process exits; it is never disturbed" server_unharmed
	check "$kernel: -a" old_and_new_processes
	check "$kernel: -C" one_cpu
	check "$kernel: -a, as a CPU goes offline and returns" cpu_returns
	check "$kernel: a filter by function" filtered function rare $((THREADS * STEPS / 3))
	check "$kernel: by a library's function" filtered library getppid "$SYSTEM_CALLS"
	check "$kernel: by a function of a running process" filtered attach-filter work_a "$PLUGIN_CALLS"
	check "$kernel: even if its file has been replaced" filtered upgraded work_a "$PLUGIN_CALLS"
	check "$kernel: by a file that is loaded later" one_file
	check "$kernel: by addresses" filtered range work_a "$TWIN_CALLS"
	check "$kernel: more filters than comparators" refused comparators '\b4\b'
	check "$kernel: --kernel" kernel_and_module
done
finish
