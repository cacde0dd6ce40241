// SPDX-License-Identifier: MIT
#include "cli/commands.h"
#include "cli/events.h"
#include "cli/record.h"
#include "cli/target.h"
#include "cli/values.h"

enum {
	OPTION_BACKEND = OPTION_AFTER_TARGET,
	OPTION_BUFFER_SIZE,
};

static const char help[] =
	"usage: tracetool sample [OPTIONS] -- COMMAND [ARGUMENT...]\n"
	"       tracetool sample [OPTIONS] -p PID | -a | -C LIST [-- COMMAND...]\n"
	"\n"
	"Records where events happen in COMMAND, its threads and its children, for `report`\n"
	"and `annotate`. The exit status is COMMAND's.\n"
	"\n"
	"  -e, --event LIST    events, as `list events` names them (default: cycles, or\n"
	"                      cpu-clock); add :u for user space alone\n" SAMPLING_HELP TARGET_HELP
	"  -o, --output FILE   where to write (default: " DEFAULT_CAPTURE "), or - for a pipe\n"
	"  --buffer-size SIZE  the ring that samples wait in, 64K to 1G (default: 8M)\n"
	"  --backend NAME      module, perf (perf_event_open) or auto (the default)\n"
	"\n"
	"examples:\n"
	"  tracetool sample -- gzip -k notes.txt && tracetool report\n"
	"  tracetool sample -e branch-misses:u -c 1000 -- ./server && tracetool annotate\n"
	"  tracetool sample -a -g --duration 5\n";

static int take_option(struct capture_options *capture, struct sampler_options *sampling,
		       int option)
{
	switch (option) {
	case 'e':
	case 'F':
	case 'c':
	case 'g':
		return sampling_option(sampling, option);
	case 'o':
		capture->path = optarg;
		return *optarg ? STATUS_DONE : cli_usage("-o needs a file's name");
	case OPTION_BACKEND:
		return parse_backend(&sampling->backend);
	case OPTION_BUFFER_SIZE:
		return parse_buffer_size(&sampling->buffer_size);
	default:
		return target_option(&capture->target, option);
	}
}

static int run(int argc, char **argv)
{
	static const struct option table[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "backend", required_argument, NULL, OPTION_BACKEND },
		{ "buffer-size", required_argument, NULL, OPTION_BUFFER_SIZE },
		SAMPLING_OPTIONS,
		TARGET_OPTIONS,
	};
	struct capture_options capture = { .path = DEFAULT_CAPTURE, .notice = cli_notice };
	struct sampler_options sampling = { 0 };
	int status = STATUS_DONE, option;

	while (!status && (option = cli_option(argc, argv, "+o:" SAMPLING_LETTERS TARGET_LETTERS,
					       table)) != -1)
		status = take_option(&capture, &sampling, option);
	status = status ?: target_operands(&capture.target, argc, argv);
	status = status ?: sampling_prepare(&sampling, &capture, 0);
	vec_for_each(event, &sampling.events.list)
		capture.kernel |= !event->parts.at->attr.exclude_kernel;
	status = status ?: cli_record(&capture);
	events_free(&sampling.events);
	return status;
}

const struct command sample_command = {
	.name = "sample",
	.summary = "record where a performance counter's events happen",
	.help = help,
	.run = run,
};
