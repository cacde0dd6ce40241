// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <linux/slab.h>

#include "clock.h"
#include "switches.h"

/* Enough for a switch every microsecond during the usual longest period of the timer, 4 ms. */
#define LOG_LENGTH 4096U

struct tt_switch_log {
	unsigned int head;
	unsigned int tail;
	struct tracetool_switch records[LOG_LENGTH];
};

int tt_switches_init(struct tt_switches *switches, struct tt_gaps *gaps)
{
	switches->gaps = gaps;
	switches->logs = kvcalloc(nr_cpu_ids, sizeof(*switches->logs), GFP_KERNEL | __GFP_NOWARN);
	return switches->logs ? 0 : -ENOMEM;
}

void tt_switches_destroy(struct tt_switches *switches)
{
	kvfree(switches->logs);
}

void tt_switches_log(struct tt_switches *switches, const struct task_struct *target)
{
	unsigned int cpu = smp_processor_id();
	struct tt_switch_log *log = &switches->logs[cpu];

	/* Pairs with the release of tail in log_drain(). */
	if (log->head - smp_load_acquire(&log->tail) == LOG_LENGTH) {
		tt_gaps_add_here(switches->gaps, TRACETOOL_GAP_SWITCHES, 0, tt_now());
		return;
	}
	log->records[log->head % LOG_LENGTH] = (struct tracetool_switch){
		.header.flags = target && !target->pid ? TRACETOOL_SWITCH_IDLE : 0,
		.time = tt_now(),
		.cpu = cpu,
		.pid = target ? target->tgid : 0,
		.tid = target ? target->pid : 0,
	};
	/* Pairs with the acquire of head in log_drain(). */
	smp_store_release(&log->head, log->head + 1);
}

unsigned int tt_switches_room(const struct tt_switches *switches)
{
	unsigned int most = 0;

	for (unsigned int cpu = 0; switches->logs && cpu < nr_cpu_ids; cpu++) {
		const struct tt_switch_log *log = &switches->logs[cpu];
		/* Pairs with the release in log_drain(): head is then at least tail. */
		unsigned int tail = smp_load_acquire(&log->tail);

		most = max(most, READ_ONCE(log->head) - tail);
	}
	return 100 - min(most, LOG_LENGTH) * 100 / LOG_LENGTH;
}

static bool log_drain(struct tt_switch_log *log, struct tt_ring *ring)
{
	/* Pairs with the release of head in tt_switches_log(). */
	unsigned int head = smp_load_acquire(&log->head);

	while (log->tail != head) {
		struct tracetool_switch *record = &log->records[log->tail % LOG_LENGTH];

		if (!tt_ring_put(ring, TRACETOOL_RECORD_SWITCH, record))
			return false;
		/* Pairs with the acquire of tail in tt_switches_log(). */
		smp_store_release(&log->tail, log->tail + 1);
	}
	return true;
}

bool tt_switches_drain(struct tt_switches *switches, struct tt_ring *ring)
{
	for (unsigned int cpu = 0; switches->logs && cpu < nr_cpu_ids; cpu++) {
		if (!log_drain(&switches->logs[cpu], ring))
			return false;
	}
	return true;
}
