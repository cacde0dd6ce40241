// SPDX-License-Identifier: MIT
#include "cli/target.h"

#include "base/text.h"

static void take_pid(struct target_options *options)
{
	u64 pid;

	if (options->pid || !text_to_number(optarg, &pid) || !pid || pid > INT32_MAX)
		cli_usage("-p takes the ID of one process, not %s%s", options->pid ? "also " : "",
			  optarg);
	options->pid = pid;
}

static void take_cpus(struct target_options *options)
{
	id_list cpus __free(vec) = { 0 };

	if (options->cpus || !cpu_list_parse(optarg, &cpus))
		cli_usage("-C takes one list of CPUs such as 0,2-3, not %s%s",
			  options->cpus ? "also " : "", optarg);
	options->cpus = optarg;
}

void target_option(struct target_options *options, int option)
{
	if (option == 'p')
		take_pid(options);
	if (option == 'C')
		take_cpus(options);
	if (option == OPTION_DURATION && !text_to_duration(optarg, &options->duration))
		cli_usage("--duration takes a time such as 2.5 or 100ms, not %s", optarg);
	options->all_cpus |= option == 'a';
}

void target_operands(struct target_options *options, int argc, char **argv)
{
	/* As in perf, -C narrows -a. */
	options->all_cpus &= !options->cpus;
	if (options->pid && (options->all_cpus || options->cpus))
		cli_usage("give either a process with -p, or CPUs with -a or -C");
	if (optind < argc)
		options->argv = argv + optind;
	else if (!options->pid && !options->all_cpus && !options->cpus)
		cli_usage("give a command after --, or -p PID, or -a");
}
