// SPDX-License-Identifier: MIT
/* Encodes a processor's own event names with libpfm4, for this machine's PMUs. */
#include "counters/encode.h"

#include <errno.h>

#include "counters/freebsd.h"
#include "counters/pfm.h"
#include "counters/pmu.h"

/* Arm's common events, which mean the same on every core that has them. */
#define ARM_COMMON_EVENTS 0x40

static bool is_arm_common(const struct pmu *pmu, const struct perf_event_attr *attr)
{
	return !strncmp(pmu->name, "armv", strlen("armv")) && attr->config < ARM_COMMON_EVENTS;
}

/* sysfs lists the common events that PMCEID reports. Any other would silently count nothing. */
static bool is_listed(const struct pmu *pmu, u64 config)
{
	string_list names __free(strings) = pmu_names(pmu, "events");
	struct pmc_event all __free(event) = { 0 };

	vec_for_each(name, &names)
		if (!pmu_encode(pmu, *name, &all, ERROR_IGNORED) &&
		    vec_last(&all.parts)->attr.config == config)
			return true;
	return false;
}

/* libpfm4 detects only CPU 0, so events other than Arm's common ones go to that PMU alone. */
static void add_to_cores(const struct perf_event_attr *attr, struct pmc_event *event)
{
	vec_for_each(pmu, &pmus_get()->list) {
		if (pmu->kind != PMU_CORE ||
		    !(is_arm_common(pmu, attr) ? is_listed(pmu, attr->config) : pmu_covers(pmu, 0)))
			continue;
		vec_push(&event->parts, (struct event_part){ *attr, pmu });
		vec_last(&event->parts)->attr.type = pmu->type;
	}
}

static void add_to_pmus(const struct pfm_pmu *from, struct perf_event_attr attr,
			struct pmc_event *event)
{
	if (freebsd_is_uncore(from->name)) {
		vec_for_each(pmu, &pmus_get()->list) {
			attr.type = pmu->type;
			if (!strcmp(pmu->name, "uncore"))
				vec_push(&event->parts, (struct event_part){ attr, pmu });
		}
	} else if (attr.type == PERF_TYPE_RAW && !from->uncore) {
		add_to_cores(&attr, event);
	} else {
		vec_push(&event->parts, (struct event_part){ attr, pmu_of_type(attr.type) });
	}
}

static int fail_absent(const struct pfm_pmu *pmu, struct error *err)
{
	return fail_code(err, EOPNOTSUPP, "this processor lacks it: it is an event of %s (%s)",
			 pmu->name, pmu->description);
}

static int encode_on(const struct pfm_pmu *pmu, const char *text, struct pmc_event *event,
		     struct error *err)
{
	struct perf_event_attr attr;
	int ret;

	if (!pfm_has(pmu, text))
		return -ENOENT;
	if (!pmu->present)
		return fail_absent(pmu, err);
	ret = pfm_encode(pmu, text, &attr, err);
	if (!ret)
		add_to_pmus(pmu, attr, event);
	if (!ret && !event->parts.count)
		return fail_code(err, EOPNOTSUPP, "%s",
				 pmus_get()->cores ? "this processor lacks it" : NO_COUNTERS);
	return ret;
}

/* libpfm4 has a PMU for each uncore box, so add all that match. For a core, stop at the first. */
static int encode_present(const char *text, struct pmc_event *event, struct error *err)
{
	int ret = -ENOENT;

	vec_for_each(pmu, &pfm_pmus_get()->list) {
		int result = pmu->present ? encode_on(pmu, text, event, err) : -ENOENT;

		if (!result && !pmu->uncore)
			return 0;
		if (ret && result != -ENOENT)
			ret = result;
	}
	return ret;
}

int vendor_encode(const char *text, struct pmc_event *event, struct error *err)
{
	const char *separator = strstr(text, "::");
	int ret;

	if (separator) {
		char *name __free(memory) = allocated(strndup(text, separator - text));
		const struct pfm_pmu *named = pfm_pmu_find(name);

		return named ? encode_on(named, separator + strlen("::"), event, err) : -ENOENT;
	}
	ret = encode_present(text, event, err);
	vec_for_each(pmu, &pfm_pmus_get()->list)
		if (ret == -ENOENT && !pmu->present && pfm_has(pmu, text))
			ret = fail_absent(pmu, err);
	return ret;
}
