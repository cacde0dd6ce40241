// SPDX-License-Identifier: MIT

#include <unistd.h>

#include "cli/commands.h"
#include "cli/options.h"
#include "counters/pfm.h"
#include "output/counters/events.h"
#include "output/platform/topology.h"

enum {
	OPTION_JSON = 256,
	OPTION_SYSFS,
	OPTION_PMU,
};

struct list_options {
	bool json; /* only in builds with HAVE_JANSSON */
	const char *sysfs;
	const char *pmu, *pattern; /* filters for events, or NULL */
};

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

static int list_events(const struct list_options *options, struct error *err)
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

static int list_topology(const struct list_options *options, struct error *err)
{
	struct topology topology;

	if (topology_read(&topology, options->sysfs, err))
		return -1;
	if (HAVE_JANSSON && options->json)
		topology_write_json(stdout, &topology);
	else if (topology.devices.count)
		topology_write_text(stdout, &topology);
	else
		puts("No CoreSight devices: neither a device tree nor ACPI describes any.");
	topology_free(&topology);
	return 0;
}

static const struct subject {
	const char *name;
	int (*list)(const struct list_options *options, struct error *err);
} subjects[] = {
	{ "events", list_events },
	{ "topology", list_topology },
};

int list_main(int argc, char **argv)
{
	static const struct option known[] = {
		{ "json", no_argument, NULL, OPTION_JSON },
		{ "sysfs", required_argument, NULL, OPTION_SYSFS },
		{ "pmu", required_argument, NULL, OPTION_PMU },
		{ 0 },
	};
	struct list_options options = { .sysfs = "/sys" };
	const struct subject *subject;
	struct error err;
	int option;

	while ((option = option_next(argc, argv, "", known)) != -1) {
		if (option == OPTION_JSON)
			options.json = option_json();
		else if (option == OPTION_PMU)
			options.pmu = optarg;
		else
			options.sysfs = optarg;
	}
	if (optind == argc)
		cli_usage("list takes one subject: %s", choice_list(CHOICES(subjects), "").text);
	subject = &subjects[operand_choice("subject", CHOICES(subjects), argv[optind])];
	if (subject->list == list_events)
		options.pattern = argv[optind + 1];
	else if (options.pmu)
		cli_usage("--pmu is for `list events`");
	if (argc - optind > 1 + !!options.pattern)
		cli_usage("list takes one subject");
	return subject->list(&options, &err) ? cli_fail(&err) : STATUS_DONE;
}
