/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps each CPU's source claimed and programmed across hotplug and idle states. */
#ifndef TT_POWER_H
#define TT_POWER_H

#include <linux/notifier.h>

#include "swap.h"

struct tt_power {
	struct tt_swap *swap;
	struct hlist_node hotplug;
	struct notifier_block idle;
	struct tt_error *err; /* only while starting */
};

int tt_power_init(void);
void tt_power_exit(void);
/* Claims the source of each CPU that is online, or comes online. */
int tt_power_start(struct tt_power *power, struct tt_swap *swap, struct tt_error *err);
/* Releases them, once they are stopped. */
void tt_power_stop(struct tt_power *power);

#endif
