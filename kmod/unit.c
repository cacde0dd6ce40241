// SPDX-License-Identifier: GPL-2.0
#include <linux/irq.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>

#include "clock.h"
#include "unit.h"

int tt_unit_claim(struct tt_unit *unit, struct tt_source *source, struct tracetool_source *record,
		  struct tt_error *err)
{
	int ret = source->ops->claim(source, unit->options, record, err);

	if (ret)
		return ret;
	unit->source = source;
	unit->stale = false;
	return 0;
}

void tt_unit_release(struct tt_unit *unit)
{
	if (unit->source)
		unit->source->ops->release(unit->source);
	unit->source = NULL;
}

void tt_unit_set_thread(struct tt_unit *unit, const struct task_struct *task)
{
	if (unit->source)
		unit->source->ops->set_thread(unit->source, task->pid);
}

static void unit_open_hole(struct tt_unit *unit, u32 reason)
{
	unit->hole = reason;
	unit->hole_since = tt_now();
}

/* One that has failed is not asked again: each try could cost a time-out in the scheduler. */
static void unit_give_up(struct tt_unit *unit)
{
	tt_unit_release(unit);
	unit_open_hole(unit, TRACETOOL_GAP_NO_SOURCE);
}

static int unit_refresh(struct tt_unit *unit)
{
	struct tracetool_source record;

	if (!unit->source)
		return -ENODEV;
	return unit->stale ? tt_unit_claim(unit, unit->source, &record, NULL) : 0;
}

void tt_unit_start(struct tt_unit *unit)
{
	if (unit_refresh(unit) || unit->source->ops->start(unit->source))
		unit_give_up(unit);
	else
		unit->running = true;
}

void tt_unit_stop(struct tt_unit *unit)
{
	unit->running = false;
	if (unit->source->ops->stop(unit->source)) {
		/* The end of its trace may be stuck inside it. */
		unit_give_up(unit);
		tt_unit_settle(unit);
	}
}

void tt_unit_defer(struct tt_unit *unit, struct task_struct *task)
{
	unit_open_hole(unit, TRACETOOL_GAP_PAUSED);
	unit->hole_pc = instruction_pointer(task_pt_regs(task));
}

/*
 * The interrupt that a CPU sends itself should arrive while it is still switching tasks, but no
 * interrupt controller promises that. It was late if it struck user space, or if the task has
 * been there and come back.
 */
static bool unit_reached_user(const struct tt_unit *unit)
{
	struct pt_regs *regs = get_irq_regs();

	return (regs && user_mode(regs)) ||
	       instruction_pointer(task_pt_regs(current)) != unit->hole_pc;
}

void tt_unit_settle(struct tt_unit *unit)
{
	if (!unit->hole)
		return;
	if (unit->hole != TRACETOOL_GAP_PAUSED || unit_reached_user(unit))
		tt_gaps_add_here(unit->gaps, unit->hole, current->tgid, unit->hole_since);
	unit->hole = 0;
}
