// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"
#include "qemu/cutils.h"
#include "qemu/lockable.h"

#include "fault.h"
#include "violation.h"

#define UNTIL_CLEARED UINT64_MAX

struct fault {
	char *device; /* NULL for all */
	uint64_t after, count;
	uint64_t passed;
};

static struct kind {
	const char *name;
	struct fault defaults;
	GSList *devices, *armed;
	uint64_t fired, lapsed;
	unsigned int cleared;
} kinds[FAULT_KINDS] = {
	[FAULT_FLUSH] = { "flush", { .count = UNTIL_CLEARED } },
	[FAULT_STUCK] = { "stuck", { .count = UNTIL_CLEARED } },
	[FAULT_MEMORY_ERROR] = { "memory-error", { .count = UNTIL_CLEARED } },
	[FAULT_OVERFLOW] = { "overflow", { .after = 4096, .count = UNTIL_CLEARED } },
	[FAULT_LATE_TIMER] = { "late-timer", { .count = 1 } },
	[FAULT_LATE_IPI] = { "late-ipi", { .count = 1 } },
	[FAULT_POWER_DOWN] = { "power-down", { .count = UNTIL_CLEARED } },
	[FAULT_CLAIMED] = { "claimed", { .count = UNTIL_CLEARED } },
};

static QemuMutex lock;

static void __attribute__((constructor)) fault_init(void)
{
	qemu_mutex_init(&lock);
}

void fault_offer(enum fault_kind kind, const char *device)
{
	kinds[kind].devices = g_slist_prepend(kinds[kind].devices, (char *)device);
}

enum fault_kind fault_kind_named(const char *name)
{
	for (enum fault_kind kind = 0; kind < FAULT_KINDS; kind++)
		if (!g_strcmp0(kinds[kind].name, name))
			return kind;
	violation("boardctl", "there is no fault named '%s'", name ?: "");
}

/* "etm" names etm0, etm1 and the rest. */
static bool fault_applies(const struct fault *fault, const char *device)
{
	const char *number;

	return !fault->device ||
	       (strstart(device, fault->device, &number) && (!*number || g_ascii_isdigit(*number)));
}

static bool fault_is_possible(const struct kind *kind, const struct fault *fault)
{
	for (const GSList *device = kind->devices; device; device = device->next)
		if (fault_applies(fault, device->data))
			return true;
	return false;
}

static bool number_parse(const char *setting, const char *key, uint64_t *value)
{
	const char *digits;

	return strstart(setting, key, &digits) && !parse_uint_full(digits, (void *)value, 10);
}

enum fault_kind fault_arm(const char *spec)
{
	g_auto(GStrv) fields = g_strsplit(*spec ? spec : ",", ",", 0);
	g_auto(GStrv) names = g_strsplit(fields[0], ":", 2);
	struct kind *kind = &kinds[fault_kind_named(names[0])];
	struct fault *fault = g_memdup2(&kind->defaults, sizeof(*fault));

	fault->device = g_strdup(names[1]);
	for (char **setting = fields + 1; *setting; setting++)
		if (!number_parse(*setting, "after=", &fault->after) &&
		    !number_parse(*setting, "count=", &fault->count))
			violation("boardctl", "'%s' is neither after=N nor count=N", *setting);
	if (!fault_is_possible(kind, fault))
		violation("boardctl", "no device of this board can suffer '%s'", fields[0]);

	QEMU_LOCK_GUARD(&lock);
	kind->fired = kind->lapsed = 0;
	qatomic_set(&kind->armed, g_slist_prepend(kind->armed, fault));
	return kind - kinds;
}

static void fault_free(void *data)
{
	struct fault *fault = data;

	g_free(fault->device);
	g_free(fault);
}

void fault_clear(enum fault_kind kind)
{
	QEMU_LOCK_GUARD(&lock);
	g_slist_free_full(qatomic_xchg(&kinds[kind].armed, NULL), fault_free);
	qatomic_inc(&kinds[kind].cleared);
}

static bool fault_advance(struct fault *fault, uint64_t occasions)
{
	fault->passed += occasions;
	if (!fault->count || fault->passed <= fault->after)
		return false;
	fault->passed = 0;
	fault->count--;
	return true;
}

bool fault_strikes(enum fault_kind kind, const char *device, uint64_t occasions)
{
	bool strikes = false;

	if (!qatomic_read(&kinds[kind].armed))
		return false;

	QEMU_LOCK_GUARD(&lock);
	for (GSList *armed = kinds[kind].armed; armed; armed = armed->next)
		strikes |=
			fault_applies(armed->data, device) && fault_advance(armed->data, occasions);
	kinds[kind].fired += strikes;
	return strikes;
}

uint64_t fault_times_fired(enum fault_kind kind)
{
	return qatomic_read(&kinds[kind].fired);
}

void fault_lapse(enum fault_kind kind)
{
	qatomic_inc(&kinds[kind].lapsed);
}

uint64_t fault_times_lapsed(enum fault_kind kind)
{
	return qatomic_read(&kinds[kind].lapsed);
}

struct lasting_fault fault_begin(enum fault_kind kind, const char *device)
{
	unsigned int times_cleared = qatomic_read(&kinds[kind].cleared);

	return (struct lasting_fault){ fault_strikes(kind, device, 1), times_cleared };
}

bool fault_lasts(enum fault_kind kind, struct lasting_fault fault)
{
	return fault.struck && fault.times_cleared == qatomic_read(&kinds[kind].cleared);
}
