// SPDX-License-Identifier: MIT
#include "cli/target.h"

#include "base/text.h"

static int take_pid(struct target_options *options)
{
	u64 pid;

	if (options->pid || !text_to_number(optarg, &pid) || !pid || pid > INT32_MAX)
		return cli_usage("-p takes the ID of one process, not %s%s",
				 options->pid ? "also " : "", optarg);
	options->pid = pid;
	return STATUS_DONE;
}

static int take_cpus(struct target_options *options)
{
	id_list cpus = { 0 };

	if (options->cpus || !cpu_list_parse(optarg, &cpus))
		return cli_usage("-C takes one list of CPUs such as 0,2-3, not %s%s",
				 options->cpus ? "also " : "", optarg);
	vec_free(&cpus);
	options->cpus = optarg;
	return STATUS_DONE;
}

int target_option(struct target_options *options, int option)
{
	if (option == 'p')
		return take_pid(options);
	if (option == 'C')
		return take_cpus(options);
	if (option == OPTION_DURATION && !text_to_duration(optarg, &options->duration))
		return cli_usage("--duration takes a time such as 2.5 or 100ms, not %s", optarg);
	options->all_cpus |= option == 'a';
	return STATUS_DONE;
}

int target_operands(struct target_options *options, int argc, char **argv)
{
	/* As in perf, -C narrows -a. */
	options->all_cpus &= !options->cpus;
	if (options->pid && (options->all_cpus || options->cpus))
		return cli_usage("give either a process with -p, or CPUs with -a or -C");
	if (optind < argc)
		options->argv = argv + optind;
	else if (!options->pid && !options->all_cpus && !options->cpus)
		return cli_usage("give a command after --, or -p PID, or -a");
	return STATUS_DONE;
}
