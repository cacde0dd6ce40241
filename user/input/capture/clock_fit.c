// SPDX-License-Identifier: MIT
/*
 * A clock is a line: time = origin + period * ticks. For one period, the bounds give a lowest and a
 * highest origin. The room between those is a concave function of the period, so the periods that
 * fit are one interval, and a ternary search finds each extreme.
 */
#include <math.h>

#include "input/capture/calibration.h"

#define SEARCH_STEPS 80
/* A less certain rate would make durations misleading. */
#define RATE_ERROR_MAX 0.1
/* Two crystals drift apart with temperature, so over a long capture no line fits exactly. */
#define DRIFT_MAX 1e-4
#define HERTZ_MAX 1e11

/* Ticks and times count from those of the first bound. */
struct fit {
	const time_bounds *bounds;
	double first, last; /* of all the ticks */
	double slack;	    /* in nanoseconds: how far each bound is moved out */
	double low, high;   /* the periods that fit */
	double ticks;	    /* where the search is for the latest or the earliest time */
};

typedef double measure_fn(const struct fit *fit, double period);

/* Programs that link the library's archive need no libm. */
static s64 rounded(double value)
{
	return (s64)(value < 0 ? value - 0.5 : value + 0.5);
}

static double since(u64 value, u64 base)
{
	return (double)(s64)(value - base);
}

static double origin_limit(const struct fit *fit, double period, bool highest)
{
	const struct time_bound *base = fit->bounds->at;
	double limit = INFINITY;

	vec_for_each(bound, fit->bounds) {
		if (highest)
			limit = min(limit, since(bound->end, base->start) -
						   period * since(bound->last, base->first));
		else
			limit = min(limit, period * since(bound->first, base->first) -
						   since(bound->start, base->start));
	}
	return highest ? limit + fit->slack : -limit - fit->slack;
}

static double room(const struct fit *fit, double period)
{
	return origin_limit(fit, period, true) - origin_limit(fit, period, false);
}

static double lateness(const struct fit *fit, double period)
{
	return origin_limit(fit, period, true) + period * fit->ticks;
}

static double earliness(const struct fit *fit, double period)
{
	return -origin_limit(fit, period, false) - period * fit->ticks;
}

/* Returns the period, from @fit->low to @fit->high, at which @measure is greatest. */
static double find_peak(const struct fit *fit, measure_fn *measure)
{
	double low = fit->low, high = fit->high;

	for (int i = 0; i < SEARCH_STEPS; i++) {
		double third = (high - low) / 3;

		if (measure(fit, low + third) < measure(fit, high - third))
			low += third;
		else
			high -= third;
	}
	return low;
}

/* Returns the last period that fits, on the way from @inside to @outside. */
static double find_edge(const struct fit *fit, double inside, double outside)
{
	for (int i = 0; i < SEARCH_STEPS; i++) {
		double middle = (inside + outside) / 2;

		*(room(fit, middle) >= 0 ? &inside : &outside) = middle;
	}
	return inside;
}

/* Returns false if none fits. */
static bool find_periods(struct fit *fit, u64 hertz)
{
	const struct time_bound *base = fit->bounds->at;
	double earliest = 0, latest = 0, best;

	vec_for_each(bound, fit->bounds) {
		fit->first = min(fit->first, since(bound->first, base->first));
		fit->last = max(fit->last, since(bound->last, base->first));
		earliest = min(earliest, since(bound->start, base->start));
		latest = max(latest, since(bound->end, base->start));
	}
	if (fit->last <= fit->first)
		return false;
	fit->low = hertz ? (double)NS_PER_SECOND / hertz : 0;
	fit->high = hertz ? fit->low : 2 * (latest - earliest) / (fit->last - fit->first);
	best = find_peak(fit, room);
	fit->slack = max(-room(fit, best), 0);
	fit->low = find_edge(fit, best, fit->low);
	fit->high = find_edge(fit, best, fit->high);
	return fit->slack <= DRIFT_MAX * (latest - earliest);
}

/* Returns the most by which a line that fits may differ from @clock, at @ticks. */
static double error_at(struct fit *fit, const struct trace_clock *clock, double ticks)
{
	const struct time_bound *base = fit->bounds->at;
	double time = since(trace_time(clock, base->first + (s64)ticks), base->start);

	fit->ticks = ticks;
	return max(lateness(fit, find_peak(fit, lateness)) - time,
		   earliness(fit, find_peak(fit, earliness)) + time);
}

static bool fits(const struct trace_clock *clock, const time_bounds *bounds)
{
	vec_for_each(bound, bounds)
		if (trace_time(clock, bound->first) < bound->start ||
		    trace_time(clock, bound->last) > bound->end)
			return false;
	return true;
}

struct trace_clock clock_fit(const time_bounds *bounds, struct trace_clock likely, u64 hertz)
{
	struct fit fit = { .bounds = bounds };
	struct trace_clock clock = likely;
	double period, origin;

	if (!bounds->count || !find_periods(&fit, hertz))
		return (struct trace_clock){ 0 };
	period = (fit.low + fit.high) / 2;
	origin = (origin_limit(&fit, period, true) + origin_limit(&fit, period, false)) / 2;
	if (likely.known && !hertz && fits(&likely, bounds))
		period = (double)likely.mult / (double)BIT(likely.shift);
	else if (fit.high - period <= RATE_ERROR_MAX * period && period <= NS_PER_SECOND &&
		 period * HERTZ_MAX >= NS_PER_SECOND)
		clock = trace_clock_of(rounded(NS_PER_SECOND / period), bounds->at->first,
				       bounds->at->start + rounded(origin));
	else
		return (struct trace_clock){ 0 };
	clock.error = 1 + rounded(max(error_at(&fit, &clock, fit.first),
				      error_at(&fit, &clock, fit.last)) +
				  fit.slack);
	clock.rate_error = max(fit.high - period, period - fit.low) / period;
	return clock;
}
