// SPDX-License-Identifier: MIT
#include "counters/catalog.h"

#include <ctype.h>
#include <errno.h>
#include <strings.h>

#include "base/suggest.h"
#include "base/text.h"
#include "counters/freebsd.h"
#include "counters/encode.h"
#include "counters/pfm.h"
#include "counters/pmu.h"
#include "counters/probe.h"

#define HARDWARE_CLASS "hardware"
#define SOFTWARE_CLASS "software"

#define THREAD_CAPABILITIES (TRACETOOL_PMC_CAP_SYSTEM | TRACETOOL_PMC_CAP_PROCESS)
#define CORE_CAPABILITIES \
	(THREAD_CAPABILITIES | TRACETOOL_PMC_CAP_SAMPLING | TRACETOOL_PMC_CAP_USER_KERNEL)
#define FILTER_CAPABILITIES \
	(TRACETOOL_PMC_CAP_THRESHOLD | TRACETOOL_PMC_CAP_EDGE | TRACETOOL_PMC_CAP_INVERT)

static struct tracetool_pmc_class class_make(const char *name, const char *description,
					     u32 capabilities)
{
	return (struct tracetool_pmc_class){ .name = text_clean(xstrdup(name)),
					     .description = text_clean(xstrdup(description)),
					     .capabilities = capabilities };
}

static u32 filter_capabilities(const struct pmu *pmu)
{
	string_list fields __free(strings) = pmu_names(pmu, "format");
	u32 capabilities = 0;

	vec_for_each(field, &fields) {
		if (!strcmp(*field, "cmask") || !strncmp(*field, "thresh", strlen("thresh")))
			capabilities |= TRACETOOL_PMC_CAP_THRESHOLD;
		capabilities |= !strcmp(*field, "edge") ? TRACETOOL_PMC_CAP_EDGE : 0;
		capabilities |= !strcmp(*field, "inv") ? TRACETOOL_PMC_CAP_INVERT : 0;
	}
	return capabilities;
}

static struct tracetool_pmc_class class_of_pmu(const struct pmu *pmu)
{
	static const struct {
		const char *description;
		u32 capabilities;
	} kinds[] = {
		[PMU_CORE] = { "a core's PMU", CORE_CAPABILITIES },
		[PMU_UNCORE] = { "an uncore PMU", TRACETOOL_PMC_CAP_SYSTEM },
		[PMU_OTHER] = { "free-running counters", THREAD_CAPABILITIES },
		[PMU_SPE] = { "statistical profiling, for `tracetool sample -e " SPE_PMU_NAME "`",
			      0 },
	};
	struct tracetool_pmc_class class =
		class_make(pmu->name, kinds[pmu->kind].description,
			   kinds[pmu->kind].capabilities | filter_capabilities(pmu));

	class.counters = pmu->kind == PMU_CORE ? probe_counters(pmu) : 0;
	return class;
}

static struct tracetool_pmc_class class_of_pfm(const struct pfm_pmu *pmu)
{
	return class_make(pmu->name, pmu->description,
			  (pmu->uncore ? TRACETOOL_PMC_CAP_SYSTEM : CORE_CAPABILITIES) |
				  (freebsd_knows(pmu->name) ? FILTER_CAPABILITIES : 0));
}

/* Leaves out PMUs such as breakpoint and cs_etm, which have no counters. */
static bool pmu_counts(const struct pmu *pmu)
{
	string_list events __free(strings) = pmu_names(pmu, "events");

	return events.count || pmu->kind == PMU_CORE || pmu->kind == PMU_SPE ||
	       !strncmp(pmu->name, "uncore", strlen("uncore"));
}

/* In a virtual machine libpfm4 recognises the processor even if there is no core PMU. */
static bool pfm_counts(const struct pfm_pmu *pmu)
{
	return pmu->present && !pmu->generic && pmus_get()->cores;
}

class_list catalog_classes(void)
{
	class_list classes = { 0 };

	if (pmus_get()->cores)
		vec_push(&classes, class_make(HARDWARE_CLASS, "portable names for a core's events",
					      CORE_CAPABILITIES));
	vec_push(&classes, class_make(SOFTWARE_CLASS, "counted by the kernel", CORE_CAPABILITIES));
	vec_for_each(pmu, &pmus_get()->list)
		if (pmu_counts(pmu))
			vec_push(&classes, class_of_pmu(pmu));
	vec_for_each(pmu, &pfm_pmus_get()->list)
		if (pfm_counts(pmu))
			vec_push(&classes, class_of_pfm(pmu));
	return classes;
}

static int fail_no_class(const char *name, const class_list *classes, struct error *err)
{
	struct suggestions near = { .typed = name };

	vec_for_each(class, classes)
		suggestions_consider(&near, class->name);
	vec_for_each(pmu, &pfm_pmus_get()->list)
		suggestions_consider(&near, pmu->name);
	error_format(err, "unknown PMU %s", name);
	if (!suggestions_append(&near, ": ", err))
		error_append(err, ": %s",
			     pfm_pmus_get()->missing ?:
						       "`tracetool list events` has this machine's");
	return -ENOENT;
}

int catalog_find(const char *name, struct tracetool_pmc_class *class, struct error *err)
{
	const struct pfm_pmu *other = pfm_pmu_find(name);
	class_list classes = catalog_classes();
	int ret = 0;

	*class = (struct tracetool_pmc_class){ 0 };
	vec_for_each(each, &classes)
		if (!class->name && !strcasecmp(each->name, name))
			swap(*class, *each);
	if (!class->name && other)
		*class = class_of_pfm(other);
	if (!class->name)
		ret = fail_no_class(name, &classes, err);
	catalog_classes_free(&classes);
	return ret;
}

/* @attr is NULL if the name is not an event by itself. */
static void name_add(event_names *names, const char *name, const char *description,
		     const struct perf_event_attr *attr)
{
	vec_push(names,
		 (struct tracetool_pmc_name){ .name = text_clean(xstrdup(name)),
					      .description = text_clean(xstrdup(description)),
					      .config = attr ? attr->config : 0,
					      .config1 = attr ? attr->config1 : 0,
					      .flags = attr ? 0 : TRACETOOL_PMC_INCOMPLETE });
}

static void list_generic(bool software, event_names *names)
{
	struct generic_event generic;

	for (size_t i = 0; generic_event_at(i, &generic); i++) {
		struct pmc_event event __free(event) = { 0 };

		if ((generic.type == PERF_TYPE_SOFTWARE) != software)
			continue;
		generic_encode(generic.name, &event);
		if (software || probe_exists(&event))
			name_add(names, generic.name, generic.description,
				 &(struct perf_event_attr){ .config = generic.config });
	}
}

/* An event that needs a value from the user is listed with no encoding. */
static void list_sysfs(const struct pmu *pmu, event_names *names)
{
	string_list files __free(strings) = pmu_names(pmu, "events");

	if (pmu->kind == PMU_SPE)
		name_add(names, path_of("%s//", pmu->name),
			 "sampled operations, with their misses and latencies",
			 &(struct perf_event_attr){ 0 });
	vec_for_each(file, &files) {
		const char *name = path_of("%s/%s/", pmu->name, *file);
		char *terms __free(memory) = procfs_line("%s/events/%s", pmu->path, *file);
		struct pmc_event event __free(event) = { 0 };
		bool partial = pmu_encode(pmu, *file, &event, ERROR_IGNORED);

		name_add(names, name, terms ?: "", partial ? NULL : &event.parts.at->attr);
	}
}

struct pfm_listing {
	const struct pfm_pmu *pmu;
	event_names *names;
};

/* A unit mask that is valid only together with another is listed with no encoding. */
static void list_pfm_event(void *context, const char *name, const char *description)
{
	const struct pfm_listing *listing = context;
	struct perf_event_attr attr;

	name_add(listing->names, name, description,
		 pfm_encode(listing->pmu, name, &attr, ERROR_IGNORED) ? NULL : &attr);
}

static int name_order(const void *left, const void *right)
{
	const struct tracetool_pmc_name *a = left, *b = right;

	return strverscmp(a->name, b->name);
}

event_names catalog_events(const char *class)
{
	bool software = !strcasecmp(class, SOFTWARE_CLASS);
	event_names names = { 0 };
	struct pfm_listing listing = { .names = &names };

	if (software || !strcasecmp(class, HARDWARE_CLASS)) {
		list_generic(software, &names);
		return names;
	}
	vec_for_each(pmu, &pmus_get()->list)
		if (!strcasecmp(pmu->name, class))
			list_sysfs(pmu, &names);
	listing.pmu = names.count ? NULL : pfm_pmu_find(class);
	if (listing.pmu)
		pfm_for_each(listing.pmu, list_pfm_event, &listing);
	vec_sort(&names, name_order);
	return names;
}

/* If libpfm4 can encode @text as an event of @class, adds that event to @names. */
static void resolve(const char *class, const char *text, event_names *names)
{
	const struct pfm_pmu *pmu = pfm_pmu_find(class);
	char *name __free(memory) = event_plain_name(text);
	struct perf_event_attr attr;
	const char *description = "";
	bool found = pmu && !pfm_encode(pmu, name, &attr, ERROR_IGNORED);
	event_names all = found ? catalog_events(class) : (event_names){ 0 };

	vec_for_each(each, &all)
		if (!*description && !each->flags && each->config == attr.config)
			description = each->description;
	if (found)
		name_add(names, text, description, &attr);
	catalog_events_free(&all);
}

/* Returns a copy to free(), in lower case and with every separator changed to '_'. */
static char *folded(const char *text)
{
	char *copy = xstrdup(text);

	for (char *at = copy; *at; at++)
		*at = strchr("-.:", *at) ? '_' : (char)tolower((u8)*at);
	return copy;
}

static bool matches(const char *name, const char *pattern)
{
	char *text __free(memory) = folded(name), *part __free(memory) = folded(pattern);

	return strstr(text, part);
}

event_names catalog_select(const char *class, const char *pattern)
{
	event_names all = catalog_events(class), kept = { 0 };

	vec_for_each(event, &all) {
		if (matches(event->name, pattern)) {
			vec_push(&kept, *event);
			*event = (struct tracetool_pmc_name){ 0 };
		}
	}
	catalog_events_free(&all);
	if (!kept.count)
		resolve(class, pattern, &kept);
	return kept;
}

void catalog_class_free(struct tracetool_pmc_class *class)
{
	free((char *)class->name);
	free((char *)class->description);
}

void catalog_classes_free(class_list *classes)
{
	vec_release(classes, catalog_class_free);
}

void catalog_events_free(event_names *names)
{
	vec_for_each(name, names) {
		free((char *)name->name);
		free((char *)name->description);
	}
	vec_free(names);
}

static void consider_pfm_event(void *near, const char *name, const char *description __maybe_unused)
{
	suggestions_consider(near, name);
}

static void consider_sysfs(struct suggestions *near, const struct pmu *pmu)
{
	string_list files __free(strings) = pmu_names(pmu, "events");

	vec_for_each(file, &files)
		suggestions_consider(near, strchr(near->typed, '/') ?
						   path_of("%s/%s/", pmu->name, *file) :
						   *file);
}

static char *nearest_names(const char *name)
{
	struct suggestions near = { .typed = name };
	struct generic_event generic;

	for (size_t i = 0; generic_event_at(i, &generic); i++)
		suggestions_consider(&near, generic.name);
	vec_for_each(pmu, &pmus_get()->list)
		consider_sysfs(&near, pmu);
	vec_for_each(pmu, &pfm_pmus_get()->list)
		if (pfm_counts(pmu))
			pfm_for_each(pmu, consider_pfm_event, &near);
	return suggestions_finish(&near);
}

void catalog_suggest(const char *name, bool unknown, struct error *err)
{
	char *nearest __free(memory) = nearest_names(name);
	const char *separator = err->text[0] ? "; " : "";

	if (nearest && strcasecmp(nearest, name) != 0)
		error_append(err, "%sdid you mean %s?", separator, nearest);
	else if (unknown)
		error_append(err, "%s%s", separator,
			     pfm_pmus_get()->missing ?: "see `tracetool list events`");
}
