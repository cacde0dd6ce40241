// SPDX-License-Identifier: MIT
#include "cli/list.h"

#include "cli/commands.h"
#include "output/topology.h"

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
		puts("No CoreSight devices: no device tree describes any, and Linux's drivers have found none.");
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

static int list(const struct subject *subject, const struct list_options *options,
		struct error *err)
{
	if (options->json && !HAVE_JANSSON)
		return fail_unbuilt(err, "JSON output", "libjansson-dev");
	if (subject->list(options, err))
		return -1;
	return fflush(stdout) || ferror(stdout) ? fail(err, "cannot write the list: %m") : 0;
}

static int run(int argc, char **argv)
{
	static const struct option known[] = {
		{ "json", no_argument, NULL, OPTION_JSON },
		{ "sysfs", required_argument, NULL, OPTION_SYSFS },
		{ "pmu", required_argument, NULL, OPTION_PMU },
		{ 0 },
	};
	struct list_options options = { .sysfs = "/sys" };
	struct error err;
	int option;

	while ((option = cli_option(argc, argv, "", known)) != -1) {
		if (option == OPTION_JSON)
			options.json = true;
		else if (option == OPTION_PMU)
			options.pmu = optarg;
		else
			options.sysfs = optarg;
	}
	if (optind < argc && !strcmp(argv[optind], "events"))
		options.pattern = argv[optind + 1];
	else if (options.pmu)
		return cli_usage("--pmu is for `list events`");
	if (argc - optind != 1 + !!options.pattern)
		return cli_usage("list takes one subject");
	for (size_t i = 0; i < ARRAY_SIZE(subjects); i++)
		if (!strcmp(argv[optind], subjects[i].name))
			return list(&subjects[i], &options, &err) ? cli_fail(&err) : STATUS_DONE;
	return cli_usage("unknown subject %s", argv[optind]);
}

const struct command list_command = {
	.name = "list",
	.summary = "show what this machine has",
	.help = "usage: tracetool list SUBJECT [OPTIONS]\n"
		"\n"
		"  events [TEXT]          the events that can be counted, or those with TEXT in their names\n"
		"  topology               the CoreSight devices: each sink, and below it what feeds it\n"
		"\n"
		"  --json                 print one JSON object\n"
		"  --pmu NAME             the events of one PMU, or of a processor that this is not\n"
		"  --sysfs DIR            read a copy of another machine's /sys\n"
		"\n"
		"Examples:\n"
		"  tracetool list events cache\n"
		"  tracetool list events --pmu nhm_unc QMC_ISOC_FULL.READ\n"
		"  tracetool list topology\n"
		"  tracetool list topology --json | jq '.devices[] | select(.sink) | {cpu, sink}'\n",
	.run = run,
};
