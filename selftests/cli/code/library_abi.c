// SPDX-License-Identifier: MIT
/*
 * What released programs have compiled into them, on a 64-bit machine. It is C and C++. Lines may
 * be added, and never changed, except that a new field may take the place of some reserved ones.
 */
#include <assert.h>
#include <stddef.h>
#include <tracetool/pmc.h>
#include <tracetool/trace.h>
/* Their names must not clash with the module's. */
#include <uapi/linux/tracetool.h>
#include <uapi/linux/tracetool_pmc.h>

#define VALUE(name, value) static_assert((name) == (value), #name)
#define FIELD(type, field, offset, size)                                               \
	static_assert(offsetof(struct tracetool_##type, field) == (offset) &&          \
			      sizeof(((struct tracetool_##type *)0)->field) == (size), \
		      #type "." #field)
/* Of those that the caller allocates. */
#define SIZE(type, size) static_assert(sizeof(struct tracetool_##type) == (size), #type)

VALUE(TRACETOOL_PMC_AUTO, 0);
VALUE(TRACETOOL_PMC_MODULE, 1);
VALUE(TRACETOOL_PMC_PERF, 2);

VALUE(TRACETOOL_PMC_PROCESS, 0);
VALUE(TRACETOOL_PMC_SYSTEM, 1);
VALUE(TRACETOOL_PMC_THREAD, 2);

VALUE(TRACETOOL_PMC_COUNTING, 0);
VALUE(TRACETOOL_PMC_SAMPLING, 1);
VALUE(TRACETOOL_PMC_DESCENDANTS, 0x1);
VALUE(TRACETOOL_PMC_ON_EXEC, 0x2);
VALUE(TRACETOOL_PMC_FREQUENCY, 0x4);
VALUE(TRACETOOL_PMC_MULTIPLEX, 0x8);
VALUE(TRACETOOL_PMC_CALLERS, 0x10);
VALUE(TRACETOOL_PMC_BRANCHES, 0x20);
VALUE(TRACETOOL_PMC_PREDICTED, 1);
VALUE(TRACETOOL_PMC_MISPREDICTED, 2);

FIELD(pmc_options, scope, 0, 4);
FIELD(pmc_options, mode, 4, 4);
FIELD(pmc_options, flags, 8, 4);
FIELD(pmc_options, cpu, 12, 4);
FIELD(pmc_options, period, 16, 8);
FIELD(pmc_options, reserved, 24, 40);
SIZE(pmc_options, 64);

VALUE(TRACETOOL_PMC_EXACT, 0);
VALUE(TRACETOOL_PMC_MULTIPLEXED, 1);
VALUE(TRACETOOL_PMC_UNSCHEDULED, 2);

FIELD(pmc_count, value, 0, 8);
FIELD(pmc_count, time_enabled, 8, 8);
FIELD(pmc_count, time_running, 16, 8);
FIELD(pmc_count, lost, 24, 8);
FIELD(pmc_count, state, 32, 4);
FIELD(pmc_count, reserved, 36, 28);
SIZE(pmc_count, 64);

VALUE(TRACETOOL_PMC_IN_KERNEL, 0x1);
VALUE(TRACETOOL_PMC_THROTTLED, 0x2);

FIELD(pmc_sample, time, 0, 8);
FIELD(pmc_sample, address, 8, 8);
FIELD(pmc_sample, period, 16, 8);
FIELD(pmc_sample, lost, 24, 8);
FIELD(pmc_sample, id, 32, 4);
FIELD(pmc_sample, flags, 36, 4);
FIELD(pmc_sample, cpu, 40, 4);
FIELD(pmc_sample, pid, 44, 4);
FIELD(pmc_sample, tid, 48, 4);
FIELD(pmc_sample, caller_count, 52, 4);
FIELD(pmc_sample, callers, 56, 8);
FIELD(pmc_sample, link_register, 64, 8);
FIELD(pmc_sample, branches, 72, 8);
FIELD(pmc_sample, branch_count, 80, 8);
FIELD(pmc_branch, from, 0, 8);
FIELD(pmc_branch, to, 8, 8);
FIELD(pmc_branch, cycles, 16, 4);
FIELD(pmc_branch, flags, 20, 4);

VALUE(TRACETOOL_PMC_CAP_SYSTEM, 0x1);
VALUE(TRACETOOL_PMC_CAP_PROCESS, 0x2);
VALUE(TRACETOOL_PMC_CAP_SAMPLING, 0x4);
VALUE(TRACETOOL_PMC_CAP_USER_KERNEL, 0x8);
VALUE(TRACETOOL_PMC_CAP_THRESHOLD, 0x10);
VALUE(TRACETOOL_PMC_CAP_EDGE, 0x20);
VALUE(TRACETOOL_PMC_CAP_INVERT, 0x40);

FIELD(pmc_class, name, 0, 8);
FIELD(pmc_class, description, 8, 8);
FIELD(pmc_class, capabilities, 16, 4);
FIELD(pmc_class, counters, 20, 4);

VALUE(TRACETOOL_PMC_INCOMPLETE, 0x1);

FIELD(pmc_name, name, 0, 8);
FIELD(pmc_name, description, 8, 8);
FIELD(pmc_name, config, 16, 8);
FIELD(pmc_name, config1, 24, 8);
FIELD(pmc_name, flags, 32, 4);

VALUE(TRACETOOL_VIEW_BRANCHES, 0);
VALUE(TRACETOOL_VIEW_BLOCKS, 1);

FIELD(trace_options, symfs, 0, 8);
FIELD(trace_options, vmlinux, 8, 8);
FIELD(trace_options, debug, 16, 8);
FIELD(trace_options, buffer, 24, 8);
FIELD(trace_options, protocol, 32, 8);
FIELD(trace_options, framing, 40, 8);
FIELD(trace_options, registers, 48, 8);
FIELD(trace_options, images, 56, 8);
FIELD(trace_options, notice, 64, 8);
FIELD(trace_options, context, 72, 8);
FIELD(trace_options, threads, 80, 4);
FIELD(trace_options, flags, 84, 4);
FIELD(trace_options, core, 88, 8);
FIELD(trace_options, reserved, 96, 56);
SIZE(trace_options, 152);

VALUE(TRACETOOL_BRANCH_CALL, 0);
VALUE(TRACETOOL_BRANCH_RETURN, 1);
VALUE(TRACETOOL_BRANCH_JCC, 2);
VALUE(TRACETOOL_BRANCH_JMP, 3);
VALUE(TRACETOOL_BRANCH_SYSCALL, 4);
VALUE(TRACETOOL_BRANCH_SYSRET, 5);
VALUE(TRACETOOL_BRANCH_INT, 6);
VALUE(TRACETOOL_BRANCH_HW_INT, 7);
VALUE(TRACETOOL_BRANCH_IRET, 8);
VALUE(TRACETOOL_BRANCH_TRACE_BEGIN, 9);
VALUE(TRACETOOL_BRANCH_TRACE_END, 10);
VALUE(TRACETOOL_TIME_KNOWN, 0x1);
VALUE(TRACETOOL_TIME_INTERPOLATED, 0x2);
VALUE(TRACETOOL_TIME_IN_TICKS, 0x4);

FIELD(trace_branch, from, 0, 8);
FIELD(trace_branch, to, 8, 8);
FIELD(trace_branch, from_space, 16, 8);
FIELD(trace_branch, to_space, 24, 8);
FIELD(trace_branch, time, 32, 8);
FIELD(trace_branch, cycles, 40, 8);
FIELD(trace_branch, kind, 48, 4);
FIELD(trace_branch, flags, 52, 4);
FIELD(trace_branch, source, 56, 4);
FIELD(trace_branch, cpu, 60, 4);
FIELD(trace_branch, pid, 64, 4);
FIELD(trace_branch, tid, 68, 4);
FIELD(trace_branch, thread_name, 72, 8);

FIELD(trace_block, start, 0, 8);
FIELD(trace_block, end, 8, 8);
FIELD(trace_block, space, 16, 8);
FIELD(trace_block, image, 24, 8);
FIELD(trace_block, instructions, 32, 8);
FIELD(trace_block, executed, 40, 8);
FIELD(trace_block, taken, 48, 8);

FIELD(trace_gap, reason, 0, 8);
FIELD(trace_gap, cause, 8, 8);
FIELD(trace_gap, remedy, 16, 8);
FIELD(trace_gap, count, 24, 8);
FIELD(trace_gap, bytes, 32, 8);
FIELD(trace_gap, instructions, 40, 8);
FIELD(trace_gap, time_start, 48, 8);
FIELD(trace_gap, time_end, 56, 8);
FIELD(trace_gap, address, 64, 8);
FIELD(trace_gap, image, 72, 8);
FIELD(trace_gap, source, 80, 4);
FIELD(trace_gap, cpu, 84, 4);

FIELD(trace_item, branch, 0, 8);
FIELD(trace_item, block, 8, 8);
FIELD(trace_item, gap, 16, 8);

FIELD(trace_symbol, name, 0, 8);
FIELD(trace_symbol, image, 8, 8);
FIELD(trace_symbol, start, 16, 8);
FIELD(trace_symbol, end, 24, 8);
FIELD(trace_symbol, offset, 32, 8);
FIELD(trace_symbol, reserved, 40, 56);
SIZE(trace_symbol, 96);

int main(void)
{
	return *tracetool_pmc_error() || *tracetool_trace_error();
}
