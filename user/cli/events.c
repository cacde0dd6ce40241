// SPDX-License-Identifier: MIT
#include "cli/events.h"

#include <errno.h>

#include "capture/spe/feed.h"
#include "counters/admission.h"

#define EVENTS_MAX 1024
#define DEFAULT_FREQUENCY 4000
#define DEFAULT_BUFFER_SIZE (8 * MIB)

void events_option(struct pmc_events *events, const char *text)
{
	struct error err;
	int ret = events_parse(events, text, &err);

	if (ret) {
		cli_fail(&err);
		exit(ret == -EOPNOTSUPP ? STATUS_FAILED : STATUS_USAGE);
	}
	if (events->list.count > EVENTS_MAX)
		cli_usage("at most %d events can be given", EVENTS_MAX);
}

bool sampling_option(struct sampler_options *sampling, int option)
{
	if (option == 'e')
		events_option(&sampling->events, optarg);
	else if (option == 'g')
		sampling->callers = true;
	else if (option == 'F')
		sampling->frequency = option_number("-F", 1, INT64_MAX);
	else if (option == 'c')
		sampling->period = option_number("-c", 1, INT64_MAX);
	else
		return false;
	if (sampling->frequency && sampling->period)
		cli_usage("give either a frequency with -F, or a period with -c");
	return true;
}

static u64 default_frequency(void)
{
	u64 limit = DEFAULT_FREQUENCY;

	procfs_number(&limit, "/proc/sys/kernel/perf_event_max_sample_rate");
	return min(limit, DEFAULT_FREQUENCY);
}

/* Without -e, sample cycles if the machine has them, and otherwise cpu-clock. */
static int choose_events(struct sampler_options *sampling, struct error *err)
{
	struct pmc_events *events = &sampling->events;
	bool defaults = !events->list.count;

	if (sampling->branches && sampling->backend == TRACETOOL_PMC_AUTO)
		sampling->backend = TRACETOOL_PMC_PERF;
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

int sampling_prepare(struct sampler_options *sampling, struct capture_feed *feed, struct error *err)
{
	if (choose_events(sampling, err))
		return -1;
	if (!sampling->period && !sampling->frequency)
		sampling->frequency = default_frequency();
	sampling->buffer_size = sampling->buffer_size ?: DEFAULT_BUFFER_SIZE;
	sampling->notice = cli_notice;
	*feed = (struct capture_feed){ sampler_open, sampling };
	return 0;
}

static bool wants_spe(const struct sampler_options *sampling)
{
	vec_for_each(event, &sampling->events.list)
		if (event->spe)
			return true;
	return false;
}

int sampling_prepare_alone(struct sampler_options *sampling, struct capture_feed *feed,
			   struct error *err)
{
	if (!wants_spe(sampling))
		return sampling_prepare(sampling, feed, err);
	sampling->buffer_size = sampling->buffer_size ?: DEFAULT_BUFFER_SIZE;
	sampling->notice = cli_notice;
	*feed = (struct capture_feed){ spe_open, sampling };
	return spe_prepare(sampling, err);
}
