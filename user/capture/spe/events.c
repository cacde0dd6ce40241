// SPDX-License-Identifier: MIT
#include "capture/spe/events.h"

#include <errno.h>
#include <sys/sysinfo.h>

#include "counters/pmu.h"

/* About 20,000 samples and 1 MB a second, from a core that is busy. */
#define DEFAULT_PERIOD (256 * KIB)
/* The hardware's interval has 32 bits, of which the low eight are zero. */
#define PERIOD_STEP 256
#define PERIOD_MAX (BIT(32) - PERIOD_STEP)

#define RING_SIZE (128 * KIB)
#define AUX_SIZE_MIN (64 * KIB)
#define AUX_TOTAL_MAX (256 * MIB)

static struct perf_event_attr attr_of(const struct event_part *part, u64 period)
{
	struct perf_event_attr attr = part->attr;

	attr.sample_period = period;
	attr.sample_type = PERF_SAMPLE_TID;
	attr.context_switch = 1;
	attr.disabled = 1;
	return attr;
}

static int explain(const char *name, int error, struct error *err)
{
	if (error == EACCES || error == EPERM)
		return fail(err, "no permission to sample %s: run as root", name);
	if (error == EBUSY)
		return fail(err, "another program is using SPE: wait for it to end");
	if (error == EOPNOTSUPP)
		return fail(err, "this processor's SPE lacks a filter of %s: leave that out", name);
	return fail(err, "cannot sample %s: %s", name, strerror(error));
}

/* Returns 0 or the errno. */
static int try_event(const struct sampler_options *options)
{
	int fd = perf_event_open(attr_of(options->events.list.at->parts.at, options->period), 0, -1,
				 -1);

	return fd < 0 ? errno : close(fd);
}

static int check_options(const struct sampler_options *options, struct error *err)
{
	if (options->branches)
		return fail(err,
			    "SPE samples single branches, and has no branch stacks: leave out -b");
	if (options->events.list.count > 1)
		return fail(err, "SPE cannot be sampled with other events: give it alone");
	if (options->frequency)
		return fail(err, "SPE samples every so many operations: give -c in place of -F");
	if (options->callers)
		return fail(err, "SPE records no call chains: leave out -g");
	if (options->backend == TRACETOOL_PMC_MODULE)
		return fail(err, "the module does not drive SPE: leave out --backend");
	if (options->period && (options->period < PERIOD_STEP || options->period > PERIOD_MAX))
		return fail(err, "SPE's period is from %d to %" PRIu64 ": give another -c",
			    PERIOD_STEP, PERIOD_MAX);
	return 0;
}

/* Some versions of the driver raise a shorter period to this, and do not say so. */
static void raise_period(struct sampler_options *options)
{
	vec_for_each(part, &options->events.list.at->parts) {
		u64 least = 0;

		procfs_number(&least, "%s/caps/min_interval", part->pmu->path);
		if (least <= options->period)
			continue;
		notify(options->notice,
		       "sampling one operation in %" PRIu64
		       ", which is the most that this processor's SPE recommends",
		       least);
		options->period = least;
	}
}

int spe_prepare(struct sampler_options *options, struct error *err)
{
	struct pmc_event *event = options->events.list.at;
	int error;

	if (check_options(options, err))
		return -1;
	options->period = (options->period ?: DEFAULT_PERIOD) / PERIOD_STEP * PERIOD_STEP;
	raise_period(options);
	error = try_event(options);
	if (error == EACCES && event_restrict_to_user(event)) {
		error = try_event(options);
		if (!error)
			notify(options->notice,
			       "sampling user space only (:u): the kernel needs root");
	}
	return error ? explain(event->name, error, err) : 0;
}

static struct perf_event_attr attr_on(const struct sampler_options *options,
				      const struct target *target, s32 cpu)
{
	vec_for_each(part, &options->events.list.at->parts)
		if (id_list_has(&target->cpus, cpu) && event_part_covers(part, cpu))
			return attr_of(part, options->period);
	return (struct perf_event_attr){ PERF_ATTR_DUMMY, .sample_type = PERF_SAMPLE_TID,
					 .context_switch = 1, .task = 1 };
}

/* Returns 0 or the errno. A process may move to a CPU that is offline now. */
static int open_cpus(struct perf_rings *rings, const struct sampler_options *options,
		     const struct target *target)
{
	for (s32 cpu = 0, count = get_nprocs_conf(); cpu < count; cpu++) {
		struct perf_event_attr attr = attr_on(options, target, cpu);

		if (target->scope == TARGET_CPUS && !id_list_has(&target->cpus, cpu))
			continue;
		if (!perf_rings_add(rings, &attr, target, cpu))
			continue;
		while (rings->all.count)
			perf_rings_pop(rings);
		return errno;
	}
	return 0;
}

int spe_events_open(struct perf_rings *rings, const struct sampler_options *options,
		    const struct target *target, struct error *err)
{
	int error;

	perf_rings_init(rings, RING_SIZE, options->buffer_size);
	if (events_check_cpus(&options->events, &target->cpus, err))
		return -1;
	while (rings->aux_size > AUX_SIZE_MIN &&
	       rings->aux_size * target->cpus.count > AUX_TOTAL_MAX)
		rings->aux_size /= 2;
	/* An unprivileged user may lock only so much memory. */
	while ((error = open_cpus(rings, options, target)) && rings->unmapped &&
	       rings->aux_size > AUX_SIZE_MIN)
		rings->aux_size /= 2;
	if (error && rings->unmapped)
		return fail(err, "cannot map SPE's buffers: %s; run as root, or raise `ulimit -l`",
			    strerror(error));
	return error ? explain(options->events.list.at->name, error, err) : 0;
}
