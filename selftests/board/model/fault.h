/* SPDX-License-Identifier: GPL-2.0 */
/* Which faults are armed, and when each strikes. The devices themselves act them out. */
#ifndef CORESIGHT_FAULT_H
#define CORESIGHT_FAULT_H

enum fault_kind {
	FAULT_FLUSH,
	FAULT_STUCK,
	FAULT_MEMORY_ERROR,
	FAULT_OVERFLOW,
	FAULT_LATE_TIMER,
	FAULT_LATE_IPI,
	FAULT_POWER_DOWN,
	FAULT_CLAIMED,
	FAULT_KINDS
};

/* Says that a device can suffer a fault, so that arming one that none can is an error. */
void fault_offer(enum fault_kind kind, const char *device);

enum fault_kind fault_kind_named(const char *name);
/* spec is KIND[:DEVICE][,after=N][,count=N]. */
enum fault_kind fault_arm(const char *spec);
void fault_clear(enum fault_kind kind);

/* Counts occasions for the fault on a device, and returns whether it strikes now. */
bool fault_strikes(enum fault_kind kind, const char *device, uint64_t occasions);
/* Since the kind was last armed. */
uint64_t fault_times_fired(enum fault_kind kind);

/* The model has ended a fault at its own time limit, so that the guest does not hang. */
void fault_lapse(enum fault_kind kind);
uint64_t fault_times_lapsed(enum fault_kind kind);

/* A fault that lasts from the moment that it strikes until its kind is cleared. */
struct lasting_fault {
	bool struck;
	unsigned int times_cleared;
};

struct lasting_fault fault_begin(enum fault_kind kind, const char *device);
bool fault_lasts(enum fault_kind kind, struct lasting_fault fault);

#endif
