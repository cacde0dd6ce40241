// SPDX-License-Identifier: MIT
#include <ctype.h>

#include "cli/list.h"
#include "counters/pfm.h"
#include "output/events.h"

/* Without letter case, or the difference between the separators; for free(). */
static char *folded(const char *text)
{
	char *copy = xstrdup(text);

	for (char *at = copy; *at; at++)
		*at = strchr("-.:", *at) ? '_' : (char)tolower((u8)*at);
	return copy;
}

static bool matches(const char *name, const char *pattern)
{
	char *text = folded(name), *part = folded(pattern);
	bool found = strstr(text, part);

	free(part);
	free(text);
	return found;
}

/* A name that is only FreeBSD's, or that has qualifiers, matches none: it is encoded instead. */
static event_names select_events(const char *class, const char *pattern)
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
		catalog_resolve(class, pattern, &kept);
	return kept;
}

static int list_classes(const class_list *classes, const struct list_options *options,
			struct error *err)
{
	struct event_listing listing = { 0 };
	int ret = 0;

	vec_for_each(class, classes) {
		struct listed_class listed = { class,
					       select_events(class->name, options->pattern ?: "") };

		if (listed.events.count || !options->pattern)
			vec_push(&listing.classes, listed);
	}
	if (!listing.classes.count)
		ret = fail(err, "no event of %s matches %s", options->pmu ?: "this machine",
			   options->pattern);
	else if (HAVE_JANSSON && options->json)
		events_write_json(stdout, &listing);
	else
		events_write_text(stdout, &listing);
	vec_for_each(listed, &listing.classes)
		catalog_events_free(&listed->events);
	vec_free(&listing.classes);
	return ret;
}

int list_events(const struct list_options *options, struct error *err)
{
	struct tracetool_pmc_class class;
	class_list classes = { 0 };
	int ret;

	pfm_allow_absent();
	if (strcmp(options->sysfs, "/sys") != 0)
		setenv("SYSFS_PATH", options->sysfs, true);
	if (!options->pmu)
		classes = catalog_classes();
	else if (catalog_find(options->pmu, &class, err))
		return -1;
	else
		vec_push(&classes, class);
	ret = list_classes(&classes, options, err);
	catalog_classes_free(&classes);
	return ret;
}
