// SPDX-License-Identifier: MIT
#include "cli/commands.h"
#include "cli/events.h"
#include "cli/record.h"
#include "cli/target.h"

enum {
	OPTION_BACKEND = OPTION_AFTER_TARGET,
	OPTION_BUFFER_SIZE,
};

static void take_option(struct capture_options *capture, struct sampler_options *sampling,
			int option)
{
	if (option == 'o')
		capture->path = option_output();
	else if (option == 'b')
		sampling->branches = true;
	else if (option == OPTION_BACKEND)
		sampling->backend = option_backend();
	else if (option == OPTION_BUFFER_SIZE)
		sampling->buffer_size = option_ring_size();
	else if (!sampling_option(sampling, option))
		target_option(&capture->target, option);
}

int sample_main(int argc, char **argv)
{
	static const struct option table[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "branches", no_argument, NULL, 'b' },
		{ "backend", required_argument, NULL, OPTION_BACKEND },
		{ "buffer-size", required_argument, NULL, OPTION_BUFFER_SIZE },
		SAMPLING_OPTIONS,
		TARGET_OPTIONS,
	};
	struct capture_options capture = { .path = DEFAULT_CAPTURE, .notice = cli_notice };
	struct sampler_options sampling = { 0 };
	struct error err;
	int option, status;

	while ((option = option_next(argc, argv, "+bo:" SAMPLING_LETTERS TARGET_LETTERS, table)) !=
	       -1)
		take_option(&capture, &sampling, option);
	target_operands(&capture.target, argc, argv);
	status = sampling_prepare_alone(&sampling, &capture.feeds[0], &err) ? cli_fail(&err) :
									      STATUS_DONE;
	vec_for_each(event, &sampling.events.list)
		capture.kernel |= !event->parts.at->attr.exclude_kernel;
	status = status ?: cli_record(&capture);
	events_free(&sampling.events);
	return status;
}
