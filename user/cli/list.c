// SPDX-License-Identifier: MIT
#include "cli/list.h"

#include "cli/commands.h"
#include "cli/options.h"
#include "output/platform/topology.h"

enum {
	OPTION_JSON = 256,
	OPTION_SYSFS,
	OPTION_PMU,
};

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
	list_fn *list;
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
