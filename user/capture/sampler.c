// SPDX-License-Identifier: MIT
#include "capture/sampler.h"

#include "base/clock.h"
#include "capture/timeline.h"
#include "counters/admission.h"

struct sampled_counter {
	u32 id;
	u16 event;
	struct tracetool_pmc *pmc;
};

struct sampler {
	struct feed feed;
	const struct sampler_options *options;
	struct tracetool_pmc_session *session;
	struct table counters; /* of struct sampled_counter */
	bool stopped;
	const struct tracetool_pmc_sample *waiting; /* to return after the gap that precedes it */
	u64 last_time, samples, throttled;
	u64 lost_given, lost; /* @lost is the total, known only after stopping */
	union {
		struct ttr_sample sample;
		struct ttr_gap gap;
	} fixed;
};

static struct sampler *sampler_of(struct feed *feed)
{
	return container_of(feed, struct sampler, feed);
}

static struct record sample_record(struct sampler *sampler, const struct tracetool_pmc_sample *from)
{
	const struct sampled_counter *counter = table_find(&sampler->counters, &from->id);

	sampler->samples++;
	sampler->throttled += !!(from->flags & TRACETOOL_PMC_THROTTLED);
	sampler->last_time = from->time;
	sampler->fixed.sample = (struct ttr_sample){
		.address = from->address,
		.period = from->period,
		.cpu = from->cpu,
		.pid = from->pid,
		.tid = from->tid,
		.event = counter->event,
		.flags = from->flags & TRACETOOL_PMC_IN_KERNEL ? TTR_SAMPLE_KERNEL : 0,
		.link = from->link_register,
	};
	return *RECORD(TTR_SAMPLE, from->time, &sampler->fixed.sample, .tail = from->callers,
		       .tail_size = from->caller_count * sizeof(u64));
}

static struct record gap_record(struct sampler *sampler, u64 lost, u64 time)
{
	sampler->lost_given += lost;
	sampler->fixed.gap = (struct ttr_gap){ .time_start = min(sampler->last_time, time),
					       .reason = TTR_GAP_SAMPLES_LOST,
					       .cpu = TTR_NONE,
					       .pid = TTR_NONE,
					       .samples = min(lost, UINT32_MAX) };
	return *RECORD(TTR_GAP, time, &sampler->fixed.gap);
}

/* Each sample reports the losses before it. A final loss shows only in the counters' totals. */
static bool sampler_next(struct feed *feed, struct record *record)
{
	struct sampler *sampler = sampler_of(feed);
	const struct tracetool_pmc_sample *sample =
		sampler->waiting ?: tracetool_pmc_next_sample(sampler->session);

	if (sample) {
		sampler->waiting = sample->lost && !sampler->waiting ? sample : NULL;
		*record = sampler->waiting ? gap_record(sampler, sample->lost, sample->time) :
					     sample_record(sampler, sample);
		return true;
	}
	feed->ended = sampler->stopped;
	if (sampler->lost <= sampler->lost_given)
		return false;
	*record = gap_record(sampler, sampler->lost - sampler->lost_given,
			     clock_ns(CLOCK_MONOTONIC_RAW));
	return true;
}

static int sampler_stop(struct feed *feed, struct error *err)
{
	struct sampler *sampler = sampler_of(feed);
	struct tracetool_pmc_count count;
	const struct sampled_counter *counter;
	bool shared = false;

	table_for_each(counter, &sampler->counters) {
		if (pmc_check(tracetool_pmc_stop(counter->pmc) ?:
				      tracetool_pmc_read(counter->pmc, &count),
			      err))
			return -1;
		sampler->lost += count.lost;
		shared |= count.state != TRACETOOL_PMC_EXACT;
	}
	if (shared)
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
	tracetool_pmc_close(sampler->session);
	table_clear(&sampler->counters);
	free(sampler);
}

static int sampler_begin(struct feed *feed, struct timeline *timeline, struct error *err)
{
	struct sampler *sampler = sampler_of(feed);
	const struct sampler_options *options = sampler->options;
	const struct ttr_event fixed = { .period = options->period,
					 .frequency = options->frequency };
	const struct sampled_counter *counter;

	sampler->last_time = clock_ns(CLOCK_MONOTONIC_RAW);
	vec_for_each(event, &options->events.list)
		timeline_put(timeline,
			     RECORD(TTR_EVENT, sampler->last_time, &fixed, .tail = event->name,
				    .tail_size = strlen(event->name)));
	table_for_each(counter, &sampler->counters)
		if (pmc_check(tracetool_pmc_start(counter->pmc), err))
			return -1;
	return 0;
}

/* @pid is -1 at system scope. */
static int add_counters(struct sampler *sampler, const struct tracetool_pmc_options *options,
			s32 pid, struct error *err)
{
	const struct pmc_events *events = &sampler->options->events;

	vec_for_each(event, &events->list) {
		struct sampled_counter counter = { .event = event - events->list.at };

		if (pid < 0 && !event_covers(event, options->cpu))
			continue;
		if (pmc_check(pmc_allocate(sampler->session, &counter.pmc, event, options), err) ||
		    (pid >= 0 && pmc_check(tracetool_pmc_attach(counter.pmc, pid), err)))
			return -1;
		counter.id = tracetool_pmc_id(counter.pmc);
		*(struct sampled_counter *)table_get(&sampler->counters, &counter) = counter;
	}
	return 0;
}

static int add_target(struct sampler *sampler, const struct target *target, struct error *err)
{
	const struct sampler_options *wanted = sampler->options;
	struct tracetool_pmc_options options = {
		.mode = TRACETOOL_PMC_SAMPLING,
		.flags = (wanted->period ? 0 : TRACETOOL_PMC_FREQUENCY) |
			 (wanted->callers ? TRACETOOL_PMC_CALLERS : 0),
		.period = wanted->period ?: wanted->frequency,
	};

	if (target->scope != TARGET_CPUS) {
		options.flags |= TRACETOOL_PMC_DESCENDANTS |
				 (target->scope == TARGET_COMMAND ? TRACETOOL_PMC_ON_EXEC : 0);
		return add_counters(sampler, &options, target->pid, err);
	}
	if (events_check_cpus(&wanted->events, &target->cpus, err))
		return -1;
	options.scope = TRACETOOL_PMC_SYSTEM;
	vec_for_each(cpu, &target->cpus) {
		options.cpu = *cpu;
		if (add_counters(sampler, &options, -1, err))
			return -1;
	}
	return 0;
}

struct feed *sampler_open(const void *sampler_options, const struct target *target,
			  struct error *err)
{
	static const struct feed_ops ops = { sampler_next, sampler_stop, sampler_close,
					     sampler_begin };
	const struct sampler_options *options = sampler_options;
	struct sampler *sampler = xnew(struct sampler);

	sampler->options = options;
	sampler->counters = TABLE(struct sampled_counter, id);
	if (pmc_check(tracetool_pmc_open(&sampler->session, options->backend, options->buffer_size),
		      err) ||
	    add_target(sampler, target, err)) {
		sampler_close(&sampler->feed);
		return NULL;
	}
	sampler->feed = (struct feed){ .ops = &ops,
				       .backend = pmc_backend_name(options->backend),
				       .fd = tracetool_pmc_fd(sampler->session) };
	return &sampler->feed;
}
