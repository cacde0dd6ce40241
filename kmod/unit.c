// SPDX-License-Identifier: GPL-2.0
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>

#include "clock.h"
#include "unit.h"

static void unit_program_ranges(struct tt_unit *unit)
{
	unit->source->ops->set_ranges(unit->source, unit->ranges_set, unit->options->range_count);
}

int tt_unit_claim(struct tt_unit *unit, struct tt_source *source, struct tracetool_source *record,
		  struct tt_error *err)
{
	int ret = source->ops->claim(source, unit->options, record, err);

	if (ret)
		return ret;
	unit->source = source;
	unit->programmed = true;
	unit_program_ranges(unit);
	return 0;
}

void tt_unit_release(struct tt_unit *unit)
{
	if (unit->source)
		unit->source->ops->release(unit->source);
	unit->source = NULL;
	unit->programmed = false;
}

void tt_unit_suspend(struct tt_unit *unit)
{
	if (unit->programmed)
		unit->source->ops->suspend(unit->source);
	unit->programmed = false;
}

static size_t unit_ranges_size(const struct tt_unit *unit)
{
	return unit->options->range_count * sizeof(*unit->ranges);
}

bool tt_unit_ranges_differ(const struct tt_unit *unit)
{
	return memcmp(unit->ranges_set, unit->ranges, unit_ranges_size(unit));
}

/* Programs a copy, since the ranges can change meanwhile. A fence then causes another update. */
void tt_unit_update_ranges(struct tt_unit *unit)
{
	memcpy(unit->ranges_set, unit->ranges, unit_ranges_size(unit));
	unit_program_ranges(unit);
}

void tt_unit_begin_gap(struct tt_unit *unit, u32 reason)
{
	unit->gap_reason = reason;
	unit->gap_start = tt_now();
}

/* A source that has failed is not retried: each try could stall the scheduler until a timeout. */
void tt_unit_give_up(struct tt_unit *unit)
{
	tt_unit_release(unit);
	tt_unit_begin_gap(unit, TRACETOOL_GAP_NO_SOURCE);
}

bool tt_unit_reprogram(struct tt_unit *unit)
{
	struct tracetool_source record;

	if (!unit->source || tt_unit_claim(unit, unit->source, &record, NULL))
		tt_unit_give_up(unit);
	return unit->programmed;
}

void tt_unit_defer(struct tt_unit *unit, struct task_struct *task)
{
	tt_unit_begin_gap(unit, TRACETOOL_GAP_PAUSED);
	unit->gap_pc = instruction_pointer(task_pt_regs(task));
	set_tsk_thread_flag(task, TIF_NOTIFY_RESUME);
}

/*
 * Whether the deferred task reached user space before our self-IPI arrived, which should not happen
 * but which no interrupt controller rules out. A return to user space clears the flag. A system
 * call can set it again, and a loop can return to the same address, so check both.
 */
static bool unit_reached_user(const struct tt_unit *unit)
{
	return !test_thread_flag(TIF_NOTIFY_RESUME) ||
	       instruction_pointer(task_pt_regs(current)) != unit->gap_pc;
}

void tt_unit_end_gap(struct tt_unit *unit)
{
	if (unit->gap_reason != TRACETOOL_GAP_PAUSED || unit->options->kernel ||
	    unit_reached_user(unit))
		tt_gaps_add_here(unit->gaps, unit->gap_reason, current->tgid, unit->gap_start);
	unit->gap_reason = 0;
}

void tt_unit_catch_up(struct tt_unit *unit)
{
	if (unit->gap_reason == TRACETOOL_GAP_PAUSED && unit->options->kernel &&
	    !unit_reached_user(unit))
		unit->gap_reason = TRACETOOL_GAP_SWAP;
	tt_unit_flush_gap(unit);
}
