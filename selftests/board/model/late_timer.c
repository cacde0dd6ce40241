// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"
#include "qemu/timer.h"
#include "cpu.h"
#include "hw/irq.h"

#include "fault.h"
#include "late_timer.h"

/* A guest that waits for its timer makes no trace. This is well short of an RCU stall. */
#define HOLD_LIMIT_MS 5000

struct line {
	qemu_irq controller;
	int level;
};

static GSList *lines;
static const char *awaited; /* a sink; NULL while interrupts pass */
static QEMUTimer *release_timer, *limit;

static void line_set(void *opaque, int number, int level)
{
	struct line *line = opaque;

	line->level = level;
	qemu_set_irq(line->controller, level && !qatomic_read(&awaited));
}

/* In QEMU's main loop, because a sink runs without the lock that interrupts need. */
static void late_timer_release(void *unused)
{
	qatomic_set(&awaited, NULL);
	for (GSList *item = lines; item; item = item->next) {
		struct line *line = item->data;

		line_set(line, 0, line->level);
	}
}

static void late_timer_time_out(void *unused)
{
	if (!qatomic_read(&awaited))
		return;
	fault_lapse(FAULT_LATE_TIMER);
	late_timer_release(NULL);
}

static void line_intercept(qemu_irq *output)
{
	struct line *line = g_new0(struct line, 1);

	line->controller = *output;
	*output = qemu_allocate_irq(line_set, line, 0);
	lines = g_slist_prepend(lines, line);
}

void late_timer_init(void)
{
	release_timer = timer_new_ms(QEMU_CLOCK_REALTIME, late_timer_release, NULL);
	limit = timer_new_ms(QEMU_CLOCK_REALTIME, late_timer_time_out, NULL);
	for (CPUState *cs = first_cpu; cs; cs = CPU_NEXT(cs))
		for (int timer = 0; timer < NUM_GTIMERS; timer++)
			line_intercept(&ARM_CPU(cs)->gt_timer_outputs[timer]);
}

void late_timer_release_soon(void)
{
	timer_mod(release_timer, 0);
}

void late_timer_note_write(const char *sink, size_t size, bool wrapped)
{
	const char *held_for = qatomic_read(&awaited);

	if (held_for == sink && wrapped) {
		late_timer_release_soon();
	} else if (!held_for && fault_strikes(FAULT_LATE_TIMER, sink, size)) {
		qatomic_set(&awaited, sink);
		timer_mod(limit, qemu_clock_get_ms(QEMU_CLOCK_REALTIME) + HOLD_LIMIT_MS);
	}
}
