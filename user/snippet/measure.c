// SPDX-License-Identifier: MIT
/* A round is a short run and a long run. Their difference cancels the harness's cost. */
#include "snippet/measure.h"

#include <math.h>

#include "base/clock.h"
#include "snippet/child.h"

#define WARM_UP_ROUNDS 2
#define ROUNDS_FOR_SPREAD 3
#define ROUNDS_MIN 9
#define ROUNDS_MAX 501
#define TIME_BUDGET_NS (NS_PER_SECOND / 4)
#define DISCARDS_PER_ROUND 20 /* give up if undisturbed rounds are rarer than this */

#define SIMILAR_RATIO 0.85
#define NOISY_FRACTION 0.05
#define NOISY_FLOOR 0.005 /* a spread that is printed as zero */

struct pair {
	struct reading before[2], after[2]; /* short, and long */
};

struct round {
	struct pair snippet, chain;
};

struct bench {
	const struct bench_options *options;
	struct bench_result *result;
	struct meter meter;
	struct plan plan;
	struct executable executable;
	struct child child;
	VEC(double) values; /* for each round, for each event */
};

static long switches(const struct reading *reading)
{
	return reading->usage.ru_nvcsw + reading->usage.ru_nivcsw;
}

static bool was_switched(const struct pair *pair)
{
	return switches(&pair->before[0]) != switches(&pair->after[0]) ||
	       switches(&pair->before[1]) != switches(&pair->after[1]);
}

static bool was_multiplexed(const struct meter *meter, const struct pair *pair)
{
	return meter_was_multiplexed(meter, &pair->before[0], &pair->after[0]) ||
	       meter_was_multiplexed(meter, &pair->before[1], &pair->after[1]);
}

static double extra_time(const struct pair *pair)
{
	return (s64)(timespec_ns(pair->after[1].time) - timespec_ns(pair->before[1].time) -
		     (timespec_ns(pair->after[0].time) - timespec_ns(pair->before[0].time)));
}

static double extra_count(const struct meter *meter, const struct pmc_event *event,
			  const struct pair *pair)
{
	u64 counts[2];

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		counts[i] = meter_count(meter, event, &pair->after[i]) -
			    meter_count(meter, event, &pair->before[i]);
	return (s64)(counts[1] - counts[0]) * (event_is_clock(event) ? 1 : event->scale);
}

/* The chain of additions ran just after the snippet, so at the same clock frequency. */
static double estimate_cycles(const struct bench *bench, const struct round *round)
{
	double cycles = CHAIN_LENGTH * CHAIN_ITERATIONS * bench->plan.snippet->harness->add_latency;

	return extra_time(&round->snippet) * cycles / extra_time(&round->chain);
}

/* Preemption by a hypervisor is not counted, but can make the short chain the slower. */
static bool was_interrupted(const struct bench *bench, const struct round *round)
{
	return was_switched(&round->snippet) ||
	       (bench->meter.estimated &&
		(was_switched(&round->chain) || extra_time(&round->chain) <= 0));
}

static void keep_round(struct bench *bench, const struct round *round)
{
	vec_for_each(event, &bench->options->events.list) {
		double total = event == bench->meter.estimated ?
				       estimate_cycles(bench, round) :
				       extra_count(&bench->meter, event, &round->snippet);

		vec_push(&bench->values, total / bench->result->copies);
	}
	bench->result->rounds++;
}

static int run_pair(struct bench *bench, enum label shorter, struct pair *pair, struct error *err)
{
	return child_run(&bench->child, shorter, &pair->before[0], &pair->after[0], err) ?:
		       child_run(&bench->child, shorter + 1, &pair->before[1], &pair->after[1],
				 err);
}

static int run_round(struct bench *bench, struct round *round, struct error *err)
{
	if (run_pair(bench, LABEL_SHORT, &round->snippet, err))
		return -1;
	return bench->meter.estimated ? run_pair(bench, LABEL_SHORT_CHAIN, &round->chain, err) : 0;
}

static bool wants_more(const struct bench *bench, u64 start)
{
	const struct bench_result *result = bench->result;
	u64 least = bench->options->rounds ?: ROUNDS_MIN;
	u64 discarded = result->switched + result->multiplexed;
	u64 spent = clock_ns(CLOCK_MONOTONIC) - start;

	if (discarded >= DISCARDS_PER_ROUND * max(least, result->rounds) ||
	    (discarded > result->rounds && spent > bench->options->timeout * NS_PER_SECOND))
		return false;
	if (result->rounds < least)
		return true;
	return !bench->options->rounds && result->rounds < ROUNDS_MAX && spent < TIME_BUDGET_NS;
}

static int run_rounds(struct bench *bench, struct error *err)
{
	struct bench_result *result = bench->result;
	u64 start = clock_ns(CLOCK_MONOTONIC);
	struct round round = { 0 };

	for (u64 i = 0; wants_more(bench, start); i++) {
		if (run_round(bench, &round, err))
			return -1;
		if (i < WARM_UP_ROUNDS)
			continue;
		if (was_interrupted(bench, &round))
			result->switched++;
		else if (was_multiplexed(&bench->meter, &round.snippet))
			result->multiplexed++;
		else
			keep_round(bench, &round);
	}
	if (result->rounds)
		return 0;
	return fail(err, "%s: every run was disturbed by %s", result->snippet->name,
		    result->switched > result->multiplexed ?
			    "a context switch: lower --min-instructions, or choose an idle --cpu" :
			    "multiplexing: measure fewer events, or stop what else is counting");
}

static int by_value(const void *a, const void *b)
{
	return compare(*(const double *)a, *(const double *)b);
}

static struct measurement summarise(const struct bench *bench, size_t index)
{
	const struct pmc_events *events = &bench->options->events;
	struct measurement summary = { .event = &events->list.at[index] };
	size_t count = bench->result->rounds;
	double *values __free(memory) = xcalloc(count, sizeof(*values));

	for (size_t i = 0; i < count; i++)
		values[i] = bench->values.at[i * events->list.count + index];
	qsort(values, count, sizeof(*values), by_value);
	summary.value = (values[(count - 1) / 2] + values[count / 2]) / 2;
	summary.spread = (values[count - 1 - count / 4] - values[count / 4]) / 2;
	summary.unit = event_is_clock(summary.event) ? "ns" : summary.event->unit;
	summary.estimated = summary.event == bench->meter.estimated;
	summary.noisy = summary.spread > max(NOISY_FRACTION * fabs(summary.value), NOISY_FLOOR) ||
			summary.value < -NOISY_FLOOR || count < ROUNDS_FOR_SPREAD ||
			count < (bench->options->rounds ?: ROUNDS_MIN);
	return summary;
}

static int run_child(struct bench *bench, struct error *err)
{
	struct child *child = &bench->child;
	int ret;

	*child = (struct child){ &bench->plan, &bench->executable,
				 .timeout = bench->options->timeout };
	ret = child_start(child, &bench->meter, bench->options->cpu, err) ?:
		      child_check_loop(child, err)			  ?:
									    run_rounds(bench, err);
	child_end(child);
	for (size_t i = 0; !ret && i < bench->options->events.list.count; i++)
		vec_push(&bench->result->measurements, summarise(bench, i));
	return ret;
}

/* A first build with one copy reports the assembler's errors and the snippet's length. */
static int build(struct bench *bench, struct error *err)
{
	struct bench_result *result = bench->result;
	struct plan *plan = &bench->plan;

	plan->groups = bench->meter.groups;
	if (executable_build(&bench->executable, plan, bench->options->notice, err))
		return -1;
	result->instructions = bench->executable.instructions;
	executable_free(&bench->executable);
	if (plan_repeat(plan, result->instructions, bench->options->min_instructions, err))
		return -1;
	result->copies = plan->copies * plan->iterations;
	return executable_build(&bench->executable, plan, NULL, err);
}

static int build_and_run(struct bench *bench, struct error *err)
{
	int ret;

	if (build(bench, err))
		return -1;
	if (bench->options->dump)
		bench->result->code = executable_listing(&bench->executable, err);
	ret = bench->options->dump && !bench->result->code ? -1 : run_child(bench, err);
	executable_free(&bench->executable);
	return ret;
}

int bench_measure(struct bench_result *result, const struct bench_options *options,
		  struct error *err)
{
	struct bench bench = { .options = options, .result = result };
	int ret =
		plan_make(&bench.plan, result->snippet, !options->duplicate, result->mode == BENCH_THROUGHPUT, err) ?:
			meter_make(&bench.meter, &options->events, options->cpu, err) ?:
			build_and_run(&bench, err);

	meter_free(&bench.meter);
	plan_free(&bench.plan);
	vec_free(&bench.values);
	return ret;
}

bool bench_has_placeholders(const struct snippet *snippet)
{
	struct expansion expansion = { 0 };
	bool has;

	expansion_survey(&expansion, snippet);
	has = expansion.slots.count;
	expansion_free(&expansion);
	return has;
}

bool bench_modes_agree(const struct bench_result *latency, const struct bench_result *throughput)
{
	for (size_t i = 0; i < latency->measurements.count; i++) {
		const struct measurement *chained = &latency->measurements.at[i];

		if (!strcmp(chained->event->generic, "cycles"))
			return throughput->measurements.at[i].value >
			       SIMILAR_RATIO * chained->value;
	}
	return false;
}

void bench_result_free(struct bench_result *result)
{
	vec_free(&result->measurements);
	free(result->code);
}
