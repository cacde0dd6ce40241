// SPDX-License-Identifier: MIT
/* Only a PMU's driver knows its constraints, so we open trial groups and see what it refuses. */
#include "counters/probe.h"

#include <errno.h>

#include "counters/encode.h"
#include "counters/facilities.h"
#include "counters/pmu.h"

#define COUNTERS_MAX 64

/* Drivers skip the check for a disabled event unless enable_on_exec is set. We never exec. */
static int trial_open(const struct event_part *part, int leader)
{
	struct perf_event_attr attr = part->attr;
	bool uncore = part->pmu && part->pmu->kind == PMU_UNCORE;

	attr.disabled = attr.enable_on_exec = leader < 0;
	if (uncore)
		return perf_event_open(attr, -1, part->pmu->cpus.at[0], leader);
	attr.exclude_user = false;
	attr.exclude_kernel = attr.exclude_hv = !part->pmu || part->pmu->kind == PMU_CORE;
	return perf_event_open(attr, 0, -1, leader);
}

/* Returns 0 or the errno. */
static int trial_alone(const struct event_part *part)
{
	int fd = trial_open(part, -1);

	return fd < 0 ? errno : close(fd);
}

/* False if @part can be counted, but not with the @group. */
static bool trial_join(id_list *group, const struct event_part *part)
{
	int fd = trial_open(part, group->count ? group->at[0] : -1);

	if (fd >= 0)
		vec_push(group, fd);
	return fd >= 0 || (errno != EINVAL && errno != ENOSPC) || trial_alone(part);
}

/* Closes the group, and returns how many events it had. */
static size_t trial_close(id_list *group)
{
	size_t count = group->count;

	vec_for_each(fd, group)
		close(*fd);
	vec_free(group);
	return count;
}

bool probe_exists(const struct pmc_event *event)
{
	vec_for_each(part, &event->parts) {
		int error = trial_alone(part);

		if (error == ENOENT || error == EOPNOTSUPP || error == EINVAL || error == ENODEV)
			return false;
		if (error && !part->pmu && part->attr.type != PERF_TYPE_SOFTWARE)
			return false;
	}
	return true;
}

static int fit_on(const struct pmu *pmu, const event_set *events, struct error *err)
{
	const struct pmc_event *left_out = NULL;
	id_list group = { 0 };
	size_t wanted = 0, placed;

	vec_for_each(event, events) {
		vec_for_each(part, &(*event)->parts) {
			wanted += part->pmu == pmu;
			if (part->pmu == pmu && !trial_join(&group, part) && !left_out)
				left_out = *event;
		}
	}
	placed = trial_close(&group);
	if (!left_out)
		return 0;
	return fail_code(
		err, ENOSPC,
		"too many counters: %s can count %zu of these %zu at once, and has none left for %s",
		pmu->name, placed, wanted, left_out->name);
}

int probe_fit(const event_set *events, struct error *err)
{
	vec_for_each(pmu, &pmus_get()->list)
		if (events->count > 1 && (pmu->kind == PMU_CORE || pmu->kind == PMU_UNCORE) &&
		    fit_on(pmu, events, err))
			return -ENOSPC;
	return 0;
}

/* Probe with branch misses: unlike cycles and instructions, they never have a fixed counter. */
unsigned int probe_counters(const struct pmu *pmu)
{
	struct pmc_event event __free(event) = { 0 };
	id_list group = { 0 };

	generic_encode("branch-misses", &event);
	vec_for_each(part, &event.parts)
		for (size_t i = 0; part->pmu == pmu && i < COUNTERS_MAX && group.count == i; i++)
			trial_join(&group, part);
	return trial_close(&group);
}

static int refused_privilege(const struct pmc_event *event, struct error *err)
{
	char *level __free(memory) = procfs_line("/proc/sys/kernel/perf_event_paranoid");

	return fail_code(
		err, EACCES,
		"no permission to count %s for that target: run as root (kernel.perf_event_paranoid is %s)",
		event->name, level ?: "unknown");
}

int event_refused(const struct pmc_event *event, int error, struct error *err)
{
	const struct event_part *part = event->parts.at;
	const char *name = event->name;

	if (error == EACCES || error == EPERM)
		return refused_privilege(event, err);
	if (error == ESRCH)
		return fail_code(err, error, "cannot count %s: the target has exited", name);
	if (error == EMFILE || error == ENFILE)
		return fail_code(err, error,
				 "cannot count %s: too many open files; see `ulimit -n`", name);
	if (error == ENOMEM)
		return fail_code(
			err, error,
			"cannot count %s: no memory; for samples, see `ulimit -l` and kernel.perf_event_mlock_kb",
			name);
	if (error == ENOSYS)
		return fail_code(err, error, "this kernel has no CONFIG_PERF_EVENTS");
	if (error == ENOENT && !part->pmu && !pmus_get()->cores)
		return fail_code(err, EOPNOTSUPP, "cannot count %s: " NO_COUNTERS, name);
	if (error == ENOENT || error == ENXIO || (error == EINVAL && !probe_exists(event)) ||
	    (error == EOPNOTSUPP && !probe_exists(event)))
		return fail_code(
			err, EOPNOTSUPP,
			"cannot count %s: this processor lacks it; see `tracetool list events`",
			name);
	if (error == EINVAL || error == EOPNOTSUPP)
		return fail_code(
			err, error,
			"cannot count %s with these options: its PMU may be unable to sample, or to tell user from kernel",
			name);
	return fail_code(err, error, "cannot count %s: %s", name, strerror(error));
}

int branches_refused(const struct pmc_event *event, struct error *err)
{
	if (has_branch_records())
		return fail_code(err, EOPNOTSUPP,
				 "%s cannot be sampled with branch stacks: use -e cycles",
				 event->name);
	return fail_code(
		err, EOPNOTSUPP,
		"this machine has no branch records (BRBE, LBR or BHRB); it has %s: leave out -b",
		facilities_text().text);
}
