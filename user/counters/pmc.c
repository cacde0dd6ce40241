// SPDX-License-Identifier: MIT
/* libtracetool's counters: allocating, starting, stopping, reading and writing. */
#include <errno.h>

#include "counters/backend.h"
#include "counters/library.h"
#include "counters/pmu.h"
#include "counters/probe.h"

#define TARGET_FLAGS (TRACETOOL_PMC_DESCENDANTS | TRACETOOL_PMC_ON_EXEC)
#define SAMPLE_FLAGS (TRACETOOL_PMC_FREQUENCY | TRACETOOL_PMC_CALLERS | TRACETOOL_PMC_BRANCHES)
#define ALL_FLAGS (TARGET_FLAGS | SAMPLE_FLAGS | TRACETOOL_PMC_MULTIPLEX)
/* A thread's events are not read atomically, so allow their times to differ by 1 part in this. */
#define SKEW_PARTS 10000

static int check_options(const struct tracetool_pmc_options *options, struct error *err)
{
	static const u64 zeros[ARRAY_SIZE(options->reserved)];

	if (options->scope > TRACETOOL_PMC_THREAD || options->mode > TRACETOOL_PMC_SAMPLING ||
	    options->flags & ~ALL_FLAGS || memcmp(options->reserved, zeros, sizeof(zeros)) != 0)
		return fail_code(err, EINVAL, "this libtracetool does not know those options");
	if (options->scope == TRACETOOL_PMC_SYSTEM && options->flags & TARGET_FLAGS)
		return fail_code(
			err, EINVAL,
			"a counter at system scope cannot take flags that apply to a process");
	if (options->mode == TRACETOOL_PMC_COUNTING &&
	    (options->period || options->flags & SAMPLE_FLAGS))
		return fail_code(err, EINVAL,
				 "a period, call chains and branch stacks need the sampling mode");
	return 0;
}

static int check_sampling(const struct tracetool_pmc *pmc, struct error *err)
{
	u64 period = pmc->options.period, limit;

	if (pmc->options.mode != TRACETOOL_PMC_SAMPLING)
		return 0;
	if (pmc->event.uncore)
		return fail_code(err, EOPNOTSUPP,
				 "%s is an uncore event, which can only be counted",
				 pmc->event.name);
	if (!period || period > INT64_MAX)
		return fail_code(err, EINVAL, "sampling needs a period from 1 to 2^63 - 1");
	if (pmc_has(pmc, TRACETOOL_PMC_FREQUENCY) &&
	    procfs_number(&limit, "/proc/sys/kernel/perf_event_max_sample_rate") && period > limit)
		return fail_code(err, EINVAL,
				 "%" PRIu64 " samples a second are too many: "
				 "kernel.perf_event_max_sample_rate is %" PRIu64,
				 period, limit);
	if (pmc_has(pmc, TRACETOOL_PMC_CALLERS) &&
	    pmc->session->backend->kind != TRACETOOL_PMC_PERF)
		return fail_code(err, EOPNOTSUPP, "call chains need the perf backend");
	if (pmc_has(pmc, TRACETOOL_PMC_BRANCHES) &&
	    pmc->session->backend->kind != TRACETOOL_PMC_PERF)
		return fail_code(err, EOPNOTSUPP, "branch stacks need the perf backend");
	return 0;
}

static bool cpu_is_online(u32 cpu)
{
	id_list online __free(vec) = procfs_online_cpus();

	return cpu < CPUS_MAX && (!online.count || id_list_has(&online, cpu));
}

static int take_event(struct tracetool_pmc *pmc, const struct pmc_event *event, struct error *err)
{
	bool system = pmc->options.scope == TRACETOOL_PMC_SYSTEM;
	u32 cpu = pmc->options.cpu;

	pmc->event = (struct pmc_event){ .name = xstrdup(event->name), .uncore = event->uncore };
	if (event->uncore && !system)
		return fail_code(
			err, EINVAL,
			"%s is an uncore event, which belongs to no process: count it at system scope (-a)",
			event->name);
	if (system && !cpu_is_online(cpu))
		return fail_code(err, ENODEV, "CPU %u is not online", cpu);
	vec_for_each(part, &event->parts)
		if (!system || event_part_covers(part, cpu))
			vec_push(&pmc->event.parts, *part);
	if (!pmc->event.parts.count)
		return fail_code(err, EOPNOTSUPP, "%s cannot be counted on CPU %u: try CPU %d",
				 event->name, cpu, event->parts.at->pmu->cpus.at[0]);
	return 0;
}

/* Checks that the hardware can hold the counters of one CPU plus all that follow threads. */
static int check_room(const struct tracetool_pmc *pmc, struct error *err)
{
	const struct tracetool_pmc *system =
		pmc->options.scope == TRACETOOL_PMC_SYSTEM ? pmc : NULL;
	event_set competing __free(vec) = { 0 };

	if (pmc_has(pmc, TRACETOOL_PMC_MULTIPLEX))
		return 0;
	vec_for_each(other, &pmc->session->pmcs) {
		bool on_cpu = (*other)->options.scope == TRACETOOL_PMC_SYSTEM;

		system = on_cpu && !system ? *other : system;
		if (!pmc_has(*other, TRACETOOL_PMC_MULTIPLEX) &&
		    (!on_cpu || (*other)->options.cpu == system->options.cpu))
			vec_push(&competing, &(*other)->event);
	}
	vec_push(&competing, &pmc->event);
	return probe_fit(&competing, err);
}

static int pmc_prepare(struct tracetool_pmc *pmc, const struct pmc_event *event, struct error *err)
{
	int ret = check_options(&pmc->options, err) ?: take_event(pmc, event, err);

	if (!ret && event->spe)
		return fail_code(err, EINVAL, SPE_COUNTS_NOTHING, event->name);
	ret = ret ?: check_sampling(pmc, err);
	ret = ret ?: check_room(pmc, err);
	if (ret)
		return ret;
	ret = pmc->session->backend->allocate(pmc, err);
	if (pmc_has(pmc, TRACETOOL_PMC_BRANCHES) && (ret == -EOPNOTSUPP || ret == -EINVAL) &&
	    probe_exists(&pmc->event))
		return branches_refused(&pmc->event, err);
	return ret ? event_refused(&pmc->event, -ret, err) : 0;
}

int pmc_allocate(struct tracetool_pmc_session *session, struct tracetool_pmc **result,
		 const struct pmc_event *event, const struct tracetool_pmc_options *options)
{
	struct tracetool_pmc *pmc = xnew(struct tracetool_pmc);
	int ret;

	pmc->session = session;
	if (options)
		pmc->options = *options;
	ret = pmc_prepare(pmc, event, &pmc_error);
	*result = ret ? NULL : pmc;
	if (ret) {
		event_free(&pmc->event);
		free(pmc);
		return ret;
	}
	pmc->running = pmc_has(pmc, TRACETOOL_PMC_ON_EXEC);
	vec_push(&session->pmcs, pmc);
	return 0;
}

int tracetool_pmc_allocate(struct tracetool_pmc_session *session, struct tracetool_pmc **pmc,
			   const char *event, const struct tracetool_pmc_options *options)
{
	struct pmc_event parsed __free(event) = { 0 };
	int ret = event_parse(&parsed, event, &pmc_error);

	*pmc = NULL;
	return ret ?: pmc_allocate(session, pmc, &parsed, options);
}

void tracetool_pmc_release(struct tracetool_pmc *pmc)
{
	struct tracetool_pmc_session *session;
	size_t index;

	if (!pmc)
		return;
	session = pmc->session;
	for (index = session->pmcs.count - 1; session->pmcs.at[index] != pmc;)
		index--;
	session->pmcs.at[index] = session->pmcs.at[--session->pmcs.count];
	session->backend->release(pmc);
	vec_for_each(target, &pmc->targets)
		vec_free(&target->threads);
	vec_free(&pmc->targets);
	event_free(&pmc->event);
	free(pmc);
}

uint32_t tracetool_pmc_id(const struct tracetool_pmc *pmc)
{
	return pmc->id;
}

static int pmc_run(struct tracetool_pmc *pmc, bool running)
{
	int ret =
		running == pmc->running ? 0 : pmc->session->backend->run(pmc, running, &pmc_error);

	if (!ret)
		pmc->running = running;
	return ret;
}

int tracetool_pmc_start(struct tracetool_pmc *pmc)
{
	bool untargeted = pmc->options.scope != TRACETOOL_PMC_SYSTEM && !pmc->ever_attached;

	return (untargeted ? tracetool_pmc_attach(pmc, 0) : 0) ?: pmc_run(pmc, true);
}

int tracetool_pmc_stop(struct tracetool_pmc *pmc)
{
	return pmc_run(pmc, false);
}

static enum tracetool_pmc_state pmc_state(u64 enabled, u64 running)
{
	if (running >= enabled)
		return TRACETOOL_PMC_EXACT;
	return running ? TRACETOOL_PMC_MULTIPLEXED : TRACETOOL_PMC_UNSCHEDULED;
}

static int pmc_exchange(struct tracetool_pmc *pmc, const u64 *value,
			struct tracetool_pmc_count *count)
{
	u64 skew;
	int ret;

	*count = (struct tracetool_pmc_count){ 0 };
	ret = pmc->session->backend->read(pmc, value, count, &pmc_error);
	skew = pmc->several_events ? count->time_enabled / SKEW_PARTS : 0;
	if (count->time_running + skew >= count->time_enabled)
		count->time_running = count->time_enabled;
	count->state = pmc_state(count->time_enabled, count->time_running);
	return ret;
}

int tracetool_pmc_read(struct tracetool_pmc *pmc, struct tracetool_pmc_count *count)
{
	return pmc_exchange(pmc, NULL, count);
}

int tracetool_pmc_swap(struct tracetool_pmc *pmc, uint64_t value, struct tracetool_pmc_count *old)
{
	return pmc_exchange(pmc, &value, old);
}

int tracetool_pmc_write(struct tracetool_pmc *pmc, uint64_t value)
{
	struct tracetool_pmc_count old;

	return pmc_exchange(pmc, &value, &old);
}
