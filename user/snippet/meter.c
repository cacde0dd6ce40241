// SPDX-License-Identifier: MIT
#include "snippet/meter.h"

#include <errno.h>

#include "counters/probe.h"

static int open_counter(const struct meter_counter *counter, int leader)
{
	return perf_event_open(counter->attr, counter->cpu < 0 ? 0 : -1, counter->cpu, leader);
}

/* The child's own counters are one group, so that they all see the same run. */
static void add_counter(struct meter *meter, struct meter_counter counter)
{
	counter.group = meter->groups;
	vec_for_each(other, &meter->counters) {
		if (counter.cpu < 0 && other->cpu < 0) {
			counter.group = other->group;
			counter.position++;
		}
	}
	meter->groups += !counter.position;
	vec_push(&meter->counters, counter);
}

static struct meter_counter counter_of(const struct pmc_event *event, const struct event_part *part,
				       int cpu)
{
	struct meter_counter counter = { .event = event, .attr = part->attr, .cpu = cpu };

	counter.attr.read_format =
		PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	if (!event->uncore && !event->has_mode)
		counter.attr.exclude_kernel = counter.attr.exclude_hv = 1;
	return counter;
}

static void add_uncore(struct meter *meter, const struct pmc_event *event)
{
	int cpus = sysconf(_SC_NPROCESSORS_CONF);

	vec_for_each(part, &event->parts) {
		for (int cpu = 0; cpu < cpus; cpu++) {
			if (event_part_covers(part, cpu))
				add_counter(meter, counter_of(event, part, cpu));
		}
	}
}

static bool can_open(const struct meter_counter *counter)
{
	int fd = open_counter(counter, -1);

	return fd >= 0 && !close(fd);
}

static int add_core(struct meter *meter, const struct pmc_event *event, int cpu, struct error *err)
{
	vec_for_each(part, &event->parts) {
		struct meter_counter counter = counter_of(event, part, -1);

		if (!event_part_covers(part, cpu))
			continue;
		if (can_open(&counter))
			add_counter(meter, counter);
		else if (!strcmp(event->generic, "cycles") && !meter->estimated &&
			 !counter.attr.exclude_user)
			meter->estimated = event;
		else
			return event_refused(event, errno, err);
		return 0;
	}
	return fail(err, "CPU %d does not have %s: choose another with --cpu", cpu, event->name);
}

int meter_make(struct meter *meter, const struct pmc_events *events, int cpu, struct error *err)
{
	*meter = (struct meter){ 0 };
	vec_for_each(event, &events->list) {
		if (event->spe)
			return fail(err, SPE_COUNTS_NOTHING, event->name);
		if (event->uncore)
			add_uncore(meter, event);
		else if (add_core(meter, event, cpu, err))
			return -1;
	}
	if (meter->counters.count > METER_EVENTS_MAX)
		return fail(err, "at most %d counters can be read at once", METER_EVENTS_MAX);
	return 0;
}

void meter_free(struct meter *meter)
{
	vec_free(&meter->counters);
}

int meter_open(const struct meter *meter, int fds[METER_EVENTS_MAX], struct error *err)
{
	unsigned int member = meter->groups;

	vec_for_each(counter, &meter->counters) {
		int fd = open_counter(counter, counter->position ? fds[counter->group] : -1);

		if (fd < 0 && counter->position && errno == EINVAL)
			return fail(
				err,
				"%s cannot be counted together with the events before it: measure fewer",
				counter->event->name);
		if (fd < 0)
			return event_refused(counter->event, errno, err);
		fds[counter->position ? member++ : counter->group] = fd;
	}
	return 0;
}

bool meter_was_multiplexed(const struct meter *meter, const struct reading *before,
			   const struct reading *after)
{
	for (unsigned int i = 0; i < meter->groups; i++) {
		const struct group_reading *first = &before->groups[i], *last = &after->groups[i];

		if (last->running - first->running != last->enabled - first->enabled)
			return true;
	}
	return false;
}

u64 meter_count(const struct meter *meter, const struct pmc_event *event,
		const struct reading *reading)
{
	u64 count = 0;

	vec_for_each(counter, &meter->counters) {
		if (counter->event == event)
			count += reading->groups[counter->group].values[counter->position];
	}
	return count;
}
