// SPDX-License-Identifier: MIT
#include "analysis/counts.h"

#include <math.h>

/* Welford's method, which stays accurate for large counts that differ little. */
static void spread_add(struct spread *spread, long double value)
{
	long double step = value - spread->mean;

	spread->least = spread->count ? min(spread->least, value) : value;
	spread->most = max(spread->most, value);
	spread->mean += step / ++spread->count;
	spread->squares += step * (value - spread->mean);
}

double spread_deviation(const struct spread *spread)
{
	return spread->count > 1 ? sqrt((double)spread->squares / (spread->count - 1)) : 0;
}

enum figure_state figure_state(const struct figure *figure)
{
	if (!figure->present)
		return FIGURE_ABSENT;
	if (!figure_is_known(figure))
		return figure->enabled ? FIGURE_UNSCHEDULED : FIGURE_NOT_RUN;
	return figure->running < figure->enabled ? FIGURE_MULTIPLEXED : FIGURE_EXACT;
}

const char *figure_state_name(enum figure_state state)
{
	static const char *const names[] = {
		[FIGURE_ABSENT] = "absent",	      [FIGURE_EXACT] = "exact",
		[FIGURE_MULTIPLEXED] = "multiplexed", [FIGURE_UNSCHEDULED] = "never-scheduled",
		[FIGURE_NOT_RUN] = "did-not-run",
	};

	return names[state];
}

static struct counts_place place_make(const struct counts *counts)
{
	return (struct counts_place){ .events = xcalloc(counts->events->list.count,
							sizeof(struct figure)) };
}

void counts_init(struct counts *counts, const struct pmc_events *events, enum counts_view view)
{
	*counts = (struct counts){ .events = events, .view = view };
	counts->total = place_make(counts);
}

struct counts_place *counts_place(struct counts *counts, size_t index)
{
	if (index == counts->places.count)
		vec_push(&counts->places, place_make(counts));
	return &counts->places.at[index];
}

/* Each counter is scaled by its own times, since a busy CPU and an idle one may differ in both. */
static void figure_add(struct figure *figure, const struct tracetool_pmc_count *count)
{
	figure->present = true;
	figure->raw += count->value;
	figure->enabled += count->time_enabled;
	figure->running += count->time_running;
	if (!count->time_running)
		return;
	figure->counted = true;
	figure->estimate += count->value * ((long double)count->time_enabled / count->time_running);
}

void counts_add(struct counts *counts, struct counts_place *place, size_t event,
		const struct tracetool_pmc_count *count)
{
	figure_add(&counts->total.events[event], count);
	if (place)
		figure_add(&place->events[event], count);
}

static void place_end_run(const struct counts *counts, struct counts_place *place)
{
	for (size_t i = 0; i < counts->events->list.count; i++) {
		struct figure *figure = &place->events[i];

		if (figure->counted)
			spread_add(&figure->count, figure->estimate);
		figure->estimate = 0;
		figure->counted = false;
	}
}

void counts_end_run(struct counts *counts, u64 elapsed)
{
	place_end_run(counts, &counts->total);
	vec_for_each(place, &counts->places)
		place_end_run(counts, place);
	spread_add(&counts->elapsed, elapsed);
}

void counts_free(struct counts *counts)
{
	vec_for_each(place, &counts->places)
		free(place->events);
	vec_free(&counts->places);
	free(counts->total.events);
}

/* An event is shown with the first of its ratios whose base event was counted too. */
static const struct {
	const char *event, *base;
	double factor;
	const char *unit;
} ratios[] = {
	{ "instructions", "cycles", 1, "instructions per cycle" },
	{ "cycles", "task-clock", 1, "GHz" },
	{ "cycles", "cpu-clock", 1, "GHz" },
	{ "stalled-cycles-frontend", "cycles", 100, "% of cycles" },
	{ "stalled-cycles-backend", "cycles", 100, "% of cycles" },
	{ "branches", "instructions", 100, "% of instructions" },
	{ "branch-misses", "branches", 100, "% of branches" },
	{ "branch-misses", "instructions", 1000, "per 1000 instructions" },
	{ "cache-misses", "cache-references", 100, "% of cache references" },
	{ "cache-misses", "instructions", 1000, "per 1000 instructions" },
	{ "L1-dcache-load-misses", "L1-dcache-loads", 100, "% of loads" },
	{ "L1-icache-load-misses", "L1-icache-loads", 100, "% of loads" },
	{ "LLC-load-misses", "LLC-loads", 100, "% of loads" },
	{ "dTLB-load-misses", "dTLB-loads", 100, "% of loads" },
	{ "iTLB-load-misses", "iTLB-loads", 100, "% of loads" },
};

/* Clock events include kernel time even when they are set to exclude it. */
static bool modes_agree(const struct pmc_event *event, const struct pmc_event *base)
{
	const struct perf_event_attr *a = &event->parts.at->attr, *b = &base->parts.at->attr;

	if (event_is_clock(base))
		return !a->exclude_user && !a->exclude_kernel;
	return a->exclude_user == b->exclude_user && a->exclude_kernel == b->exclude_kernel;
}

static const struct figure *find_base(const struct counts *counts, const struct counts_place *place,
				      const struct pmc_event *event, const char *name)
{
	vec_for_each(base, &counts->events->list) {
		const struct figure *figure = &place->events[base - counts->events->list.at];

		if (!strcmp(base->generic, name) && modes_agree(event, base) &&
		    figure->count.mean > 0)
			return figure;
	}
	return NULL;
}

struct ratio counts_ratio(const struct counts *counts, const struct counts_place *place,
			  size_t index)
{
	const struct pmc_event *event = &counts->events->list.at[index];
	const struct figure *figure = &place->events[index], *base;
	bool estimated = figure_state(figure) == FIGURE_MULTIPLEXED;
	long double count = figure->count.mean;

	if (!figure_is_known(figure) || counts->elapsed.mean <= 0)
		return (struct ratio){ 0 };
	if (event_is_clock(event))
		return (struct ratio){ count / counts->elapsed.mean, "CPUs", estimated };
	for (size_t i = 0; i < ARRAY_SIZE(ratios); i++) {
		base = strcmp(ratios[i].event, event->generic) != 0 ?
			       NULL :
			       find_base(counts, place, event, ratios[i].base);
		if (base)
			return (struct ratio){ ratios[i].factor * count / base->count.mean,
					       ratios[i].unit,
					       estimated ||
						       figure_state(base) == FIGURE_MULTIPLEXED };
	}
	return (struct ratio){ count * event->scale * NS_PER_SECOND / counts->elapsed.mean,
			       "per second", estimated };
}
