// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "cli/list.h"
#include "counters/pfm.h"
#include "output/counters/events.h"

static int list_classes(const class_list *classes, const struct list_options *options,
			struct error *err)
{
	struct event_listing listing = { 0 };
	int ret = 0;

	vec_for_each(class, classes) {
		struct listed_class listed = { class, catalog_select(class->name,
								     options->pattern ?: "") };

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

	if (access(options->sysfs, R_OK))
		return fail(err, "cannot read %s: %m", options->sysfs);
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
