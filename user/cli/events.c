// SPDX-License-Identifier: MIT
#include "cli/events.h"

#include <errno.h>

#include "base/text.h"
#include "capture/admission.h"

#define EVENTS_MAX 1024
#define DEFAULT_FREQUENCY 4000
#define DEFAULT_BUFFER_SIZE (8 * MIB)

int events_option(struct pmc_events *events, const char *text)
{
	struct error err;
	int ret = events_parse(events, text, &err);

	if (!ret)
		return events->list.count > EVENTS_MAX ?
			       cli_usage("at most %d events can be given", EVENTS_MAX) :
			       STATUS_DONE;
	cli_fail(&err);
	return ret == -EOPNOTSUPP ? STATUS_FAILED : STATUS_USAGE;
}

int sampling_option(struct sampler_options *sampling, int option)
{
	u64 *number = option == 'F' ? &sampling->frequency : &sampling->period;

	if (option == 'e')
		return events_option(&sampling->events, optarg);
	if (option == 'g')
		sampling->callers = true;
	else if (!text_to_number(optarg, number) || !*number || *number > INT64_MAX)
		return cli_usage("-%c takes a positive number, not %s", option, optarg);
	if (sampling->frequency && sampling->period)
		return cli_usage("give either a frequency with -F, or a period with -c");
	return STATUS_DONE;
}

static u64 default_frequency(void)
{
	u64 limit = DEFAULT_FREQUENCY;

	procfs_number(&limit, "/proc/sys/kernel/perf_event_max_sample_rate");
	return min(limit, DEFAULT_FREQUENCY);
}

/* With no event, it is the first of these that the machine has. */
static int choose_events(struct sampler_options *sampling, struct error *err)
{
	struct pmc_events *events = &sampling->events;
	bool defaults = !events->list.count;

	if (sampling->callers && sampling->backend == TRACETOOL_PMC_AUTO) {
		sampling->backend = TRACETOOL_PMC_PERF;
		cli_notice("counting with perf_event_open (the module records no call chains)");
	}
	if ((defaults && events_parse(events, "cycles,cpu-clock", err)) ||
	    admit_events(events, defaults, &sampling->backend, cli_notice, err))
		return -1;
	while (defaults && events->list.count > 1)
		event_free(&events->list.at[--events->list.count]);
	return 0;
}

int sampling_prepare(struct sampler_options *sampling, struct capture_options *capture, size_t feed)
{
	struct error err;

	if (choose_events(sampling, &err))
		return cli_fail(&err);
	if (!sampling->period && !sampling->frequency)
		sampling->frequency = default_frequency();
	sampling->buffer_size = sampling->buffer_size ?: DEFAULT_BUFFER_SIZE;
	sampling->notice = cli_notice;
	capture->feeds[feed] = (struct capture_feed){ sampler_open, sampling };
	return STATUS_DONE;
}
