// SPDX-License-Identifier: MIT
#include "capture/sampler.h"

#include "base/clock.h"
#include "base/procfs.h"
#include "capture/timeline.h"
#include "counters/admission.h"
#include "counters/counting.h"

struct sampler {
	struct feed feed;
	const struct sampler_options *options;
	struct counting_options counting_options;
	struct counting *counting;
	bool stopped, multiplexed;
	const struct tracetool_pmc_sample *waiting; /* to return after the gap that precedes it */
	u64 last_time, samples, throttled;
	u64 lost_given, lost; /* @lost is the total, known only after stopping */
	union {
		struct ttr_sample sample;
		struct ttr_branch_sample branch_sample;
		struct ttr_gap gap;
	} fixed;
	VEC(u8) tail;
};

static struct sampler *sampler_of(struct feed *feed)
{
	return container_of(feed, struct sampler, feed);
}

/* Turns the sample in @sampler->fixed into one with branches. */
static struct record branch_record(struct sampler *sampler, const struct tracetool_pmc_sample *from)
{
	struct ttr_branch_sample fixed = { from->caller_count, sampler->fixed.sample };

	_Static_assert(sizeof(*from->branches) == sizeof(struct ttr_branch), "they are copied");
	sampler->fixed.branch_sample = fixed;
	sampler->tail.count = 0;
	vec_append(&sampler->tail, from->callers, from->caller_count * sizeof(u64));
	vec_append(&sampler->tail, from->branches, from->branch_count * sizeof(struct ttr_branch));
	return *RECORD(TTR_BRANCH_SAMPLE | TTR_REQUIRED, from->time, &sampler->fixed.branch_sample,
		       .tail = sampler->tail.at, .tail_size = sampler->tail.count);
}

static struct record sample_record(struct sampler *sampler, const struct tracetool_pmc_sample *from)
{
	sampler->samples++;
	sampler->throttled += !!(from->flags & TRACETOOL_PMC_THROTTLED);
	sampler->last_time = from->time;
	sampler->fixed.sample = (struct ttr_sample){
		.address = from->address,
		.period = from->period,
		.cpu = from->cpu,
		.pid = from->pid,
		.tid = from->tid,
		.event = counting_event_of(sampler->counting, from->id),
		.flags = from->flags & TRACETOOL_PMC_IN_KERNEL ? TTR_SAMPLE_KERNEL : 0,
		.link = from->link_register,
	};
	if (from->branch_count)
		return branch_record(sampler, from);
	return *RECORD(TTR_SAMPLE, from->time, &sampler->fixed.sample, .tail = from->callers,
		       .tail_size = from->caller_count * sizeof(u64));
}

static struct record gap_record(struct sampler *sampler, u64 lost, u64 time)
{
	sampler->lost_given += lost;
	sampler->fixed.gap =
		ttr_gap_of(TTR_GAP_SAMPLES_LOST, min(sampler->last_time, time), TTR_NONE);
	sampler->fixed.gap.samples = min(lost, UINT32_MAX);
	return *RECORD(TTR_GAP, time, &sampler->fixed.gap);
}

/* Each sample reports the losses before it. A final loss shows only in the counters' totals. */
static bool sampler_next(struct feed *feed, struct record *record)
{
	struct sampler *sampler = sampler_of(feed);
	const struct tracetool_pmc_sample *sample =
		sampler->waiting ?: tracetool_pmc_next_sample(counting_session(sampler->counting));

	if (sample) {
		sampler->waiting = sample->lost && !sampler->waiting ? sample : NULL;
		*record = sampler->waiting ? gap_record(sampler, sample->lost, sample->time) :
					     sample_record(sampler, sample);
		return true;
	}
	feed->ended = sampler->stopped;
	if (sampler->lost <= sampler->lost_given)
		return false;
	*record = gap_record(sampler, sampler->lost - sampler->lost_given, clock_now());
	return true;
}

static void take_total(void *context, const struct counter_value *value)
{
	struct sampler *sampler = context;

	sampler->lost += value->count.lost;
	sampler->multiplexed |= value->count.state != TRACETOOL_PMC_EXACT;
}

static int sampler_stop(struct feed *feed, struct error *err)
{
	struct sampler *sampler = sampler_of(feed);

	if (counting_run(sampler->counting, false, err) ||
	    counting_read(sampler->counting, true, take_total, sampler, err))
		return -1;
	if (sampler->multiplexed)
		notify(sampler->options->notice,
		       "warning: the samples cover only part of the run: another user had the hardware counters for the rest");
	sampler->stopped = true;
	return 0;
}

static void sampler_report(const struct sampler *sampler)
{
	notice_fn *notice = sampler->options->notice;

	if (sampler->throttled)
		notify(notice,
		       "warning: the kernel paused sampling %" PRIu64
		       " times because the rate was too high, so busy code is under-counted: sample less often",
		       sampler->throttled);
	notify(notice, "took %" PRIu64 " sample%s, and lost %" PRIu64, sampler->samples,
	       sampler->samples == 1 ? "" : "s", sampler->lost_given);
}

static void sampler_close(struct feed *feed)
{
	struct sampler *sampler = sampler_of(feed);

	if (feed->ended)
		sampler_report(sampler);
	counting_close(sampler->counting);
	vec_free(&sampler->tail);
	free(sampler);
}

/* A reader knows that a chain was cut by its having this many frames. */
static void put_chain_limit(struct timeline *timeline)
{
	char *limit __free(memory) = procfs_line("/proc/sys/kernel/perf_event_max_stack");

	if (limit)
		timeline_write_info(timeline, TTR_INFO_MAX_STACK, (char *[]){ limit, NULL });
}

static int sampler_begin(struct feed *feed, struct timeline *timeline, struct error *err)
{
	struct sampler *sampler = sampler_of(feed);
	const struct sampler_options *options = sampler->options;
	const struct ttr_event fixed = { .period = options->period,
					 .frequency = options->frequency };

	if (options->callers)
		put_chain_limit(timeline);
	sampler->last_time = clock_now();
	vec_for_each(event, &options->events.list)
		timeline_put(timeline,
			     RECORD(TTR_EVENT, sampler->last_time, &fixed, .tail = event->name,
				    .tail_size = strlen(event->name)));
	return counting_run(sampler->counting, true, err);
}

struct feed *sampler_open(const void *sampler_options, const struct target *target,
			  struct error *err)
{
	static const struct feed_ops ops = { sampler_next, sampler_stop, sampler_close,
					     sampler_begin };
	const struct sampler_options *options = sampler_options;
	struct sampler *sampler = xnew(struct sampler);

	sampler->options = options;
	sampler->counting_options = (struct counting_options){
		.events = options->events,
		.backend = options->backend,
		.sampling = { .mode = TRACETOOL_PMC_SAMPLING,
			      .flags = (options->period ? 0 : TRACETOOL_PMC_FREQUENCY) |
				       (options->callers ? TRACETOOL_PMC_CALLERS : 0) |
				       (options->branches ? TRACETOOL_PMC_BRANCHES : 0),
			      .period = options->period ?: options->frequency },
		.buffer_size = options->buffer_size,
	};
	sampler->counting = counting_open(&sampler->counting_options, target, err);
	if (!sampler->counting) {
		sampler_close(&sampler->feed);
		return NULL;
	}
	sampler->feed =
		(struct feed){ .ops = &ops,
			       .backend = pmc_backend_name(options->backend),
			       .fd = tracetool_pmc_fd(counting_session(sampler->counting)) };
	return &sampler->feed;
}
