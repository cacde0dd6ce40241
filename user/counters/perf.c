// SPDX-License-Identifier: MIT
/* The counter backend that uses perf_event_open(). */
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/sysinfo.h>
#include <time.h>

#include "counters/backend.h"
#include "counters/perf_buffers.h"

#define ANY (-1)

struct perf_counter_session {
	struct tracetool_pmc_session session;
	struct perf_buffers buffers;
	u32 last_id;
};

/* The layout that read() returns. Only a sampling event has @lost. */
struct perf_read_values {
	u64 value, enabled, running, lost;
};

/* The perf events of the counter's CPU, or of one attached thread. */
struct counter_source {
	s32 tid;
	id_list fds;
};

struct perf_counter {
	VEC(struct counter_source) sources;
	struct perf_read_values
		offset; /* counts from detached threads, plus adjustments by writes */
};

static struct perf_counter_session *backend_of(struct tracetool_pmc_session *session)
{
	return container_of(session, struct perf_counter_session, session);
}

static bool is_sampling(const struct tracetool_pmc *pmc)
{
	return pmc->options.mode == TRACETOOL_PMC_SAMPLING;
}

/* With PERF_SAMPLE_PERIOD, a software event ignores a fixed period and samples every time. */
static void set_sampling(const struct tracetool_pmc *pmc, struct perf_event_attr *attr)
{
	attr->sample_period = pmc->options.period;
	attr->freq = pmc_has(pmc, TRACETOOL_PMC_FREQUENCY);
	attr->sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			    PERF_SAMPLE_TIME | PERF_SAMPLE_CPU |
			    (attr->freq ? PERF_SAMPLE_PERIOD : 0) |
			    (pmc_has(pmc, TRACETOOL_PMC_CALLERS) ? PERF_SAMPLE_CALLCHAIN : 0);
	if (pmc_has(pmc, TRACETOOL_PMC_BRANCHES)) {
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr->branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
	}
#ifdef __aarch64__
	if (pmc_has(pmc, TRACETOOL_PMC_CALLERS)) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER;
		attr->sample_regs_user = PERF_REGS_LINK;
	}
#endif
	attr->read_format |= PERF_FORMAT_LOST;
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC_RAW;
}

static struct perf_event_attr attr_of(const struct tracetool_pmc *pmc,
				      const struct event_part *part)
{
	bool descendants = pmc_has(pmc, TRACETOOL_PMC_DESCENDANTS);
	struct perf_event_attr attr = part->attr;

	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	attr.disabled = 1;
	/* Linux 7.3 needs privilege for kernel call chains, even with exclude_kernel set. */
	attr.exclude_callchain_kernel = attr.exclude_kernel;
	attr.enable_on_exec = pmc_has(pmc, TRACETOOL_PMC_ON_EXEC);
	attr.inherit = descendants || pmc->options.scope == TRACETOOL_PMC_PROCESS;
	if (attr.inherit && !descendants)
		perf_attr_set(&attr, PERF_ATTR_INHERIT_THREAD);
	if (is_sampling(pmc))
		set_sampling(pmc, &attr);
	return attr;
}

/* Opens the parts that can count on @cpu. */
static int source_open_on(struct tracetool_pmc *pmc, struct counter_source *source, int cpu)
{
	int ret = 0;

	vec_for_each(part, &pmc->event.parts) {
		struct perf_event_attr attr = attr_of(pmc, part);
		int fd;

		if (ret || (cpu != ANY && !event_part_covers(part, cpu)))
			continue;
		fd = perf_event_open(attr, source->tid, cpu, -1);
		if (fd < 0)
			return -errno;
		vec_push(&source->fds, fd);
		if (is_sampling(pmc))
			ret = perf_buffers_add(&backend_of(pmc->session)->buffers, fd, cpu, &attr,
					       pmc->id);
	}
	return ret;
}

static void source_close(struct counter_source *source)
{
	vec_for_each(fd, &source->fds)
		close(*fd);
	vec_free(&source->fds);
}

/* An event that threads inherit can have a ring only if it is bound to one CPU. */
static int source_open(struct tracetool_pmc *pmc, struct counter_source *source, s32 tid)
{
	int ret = 0;

	*source = (struct counter_source){ .tid = tid };
	if (tid == ANY || !is_sampling(pmc))
		ret = source_open_on(pmc, source, tid == ANY ? (int)pmc->options.cpu : ANY);
	else
		for (int cpu = 0, cpus = get_nprocs_conf(); !ret && cpu < cpus; cpu++)
			ret = source_open_on(pmc, source, cpu);
	pmc->several_events |= source->fds.count > 1;
	if (ret)
		source_close(source);
	return ret;
}

static void source_run(const struct counter_source *source, bool running)
{
	vec_for_each(fd, &source->fds)
		ioctl(*fd, running ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

/* A thread's events count in turn, so their times add up. Uncore boxes count in parallel. */
static int source_add_to(const struct counter_source *source, struct perf_read_values *total,
			 struct error *err)
{
	size_t boxes = source->tid == ANY ? source->fds.count : 1;
	u64 least = UINT64_MAX, enabled = 0, running = 0;

	vec_for_each(fd, &source->fds) {
		struct perf_read_values one = { 0 };

		if (read(*fd, &one, sizeof(one)) < 0)
			return fail_code(err, errno, "cannot read a counter: %m");
		total->value += one.value;
		total->lost += one.lost;
		least = min(least, one.enabled);
		enabled += one.enabled;
		running += one.running;
	}
	total->enabled += source->tid == ANY ? enabled / max(boxes, 1) : least;
	total->running += running / max(boxes, 1);
	return 0;
}

/* Try the event on the calling thread, so that a bad event fails now and not at attach. */
static int perf_allocate(struct tracetool_pmc *pmc, struct error *err __maybe_unused)
{
	bool system = pmc->options.scope == TRACETOOL_PMC_SYSTEM;
	struct counter_source source;
	struct perf_counter *state;
	int ret;

	pmc->id = ++backend_of(pmc->session)->last_id;
	ret = source_open(pmc, &source, system ? ANY : 0);
	if (ret)
		return ret;
	pmc->state = state = xnew(struct perf_counter);
	if (system)
		vec_push(&state->sources, source);
	else
		source_close(&source);
	return 0;
}

static void perf_release(struct tracetool_pmc *pmc)
{
	struct perf_counter *state = pmc->state;

	vec_release(&state->sources, source_close);
	free(state);
}

static int perf_attach(struct tracetool_pmc *pmc, s32 tid, struct error *err __maybe_unused)
{
	struct perf_counter *state = pmc->state;
	struct counter_source source;
	int ret = source_open(pmc, &source, tid);

	if (ret)
		return ret;
	if (pmc->running && !pmc_has(pmc, TRACETOOL_PMC_ON_EXEC))
		source_run(&source, true);
	vec_push(&state->sources, source);
	return 0;
}

static int perf_detach(struct tracetool_pmc *pmc, s32 tid, struct error *err)
{
	struct perf_counter *state = pmc->state;
	int ret;

	vec_for_each(source, &state->sources) {
		if (source->tid != tid)
			continue;
		ret = source_add_to(source, &state->offset, err);
		source_close(source);
		*source = state->sources.at[--state->sources.count];
		return ret;
	}
	return fail_code(err, ESRCH, "thread %d is not attached", tid);
}

static int perf_run(struct tracetool_pmc *pmc, bool running, struct error *err __maybe_unused)
{
	struct perf_counter *state = pmc->state;

	vec_for_each(source, &state->sources)
		source_run(source, running);
	return 0;
}

static int perf_read(struct tracetool_pmc *pmc, const u64 *value, struct tracetool_pmc_count *count,
		     struct error *err)
{
	struct perf_counter *state = pmc->state;
	struct perf_read_values total = state->offset;

	vec_for_each(source, &state->sources) {
		int ret = source_add_to(source, &total, err);

		if (ret)
			return ret;
	}
	*count = (struct tracetool_pmc_count){ total.value, total.enabled, total.running,
					       .lost = total.lost };
	if (value) {
		state->offset.value += *value - total.value;
		state->offset.enabled -= total.enabled;
		state->offset.running -= total.running;
	}
	return 0;
}

static bool perf_next(struct tracetool_pmc_session *session)
{
	return perf_buffers_next(&backend_of(session)->buffers, &session->sample);
}

static void perf_close(struct tracetool_pmc_session *session)
{
	perf_buffers_free(&backend_of(session)->buffers);
	free(backend_of(session));
}

static const struct pmc_backend perf_backend = {
	.kind = TRACETOOL_PMC_PERF,
	.allocate = perf_allocate,
	.release = perf_release,
	.attach = perf_attach,
	.detach = perf_detach,
	.run = perf_run,
	.read = perf_read,
	.next = perf_next,
	.close = perf_close,
};

int pmc_perf_open(struct tracetool_pmc_session **session, size_t buffer_size, struct error *err)
{
	struct perf_counter_session *backend = xnew(struct perf_counter_session);
	int ret = perf_buffers_init(&backend->buffers, buffer_size);

	if (ret) {
		perf_close(&backend->session);
		return fail_code(err, -ret, "cannot open another file: check `ulimit -n`");
	}
	backend->session.backend = &perf_backend;
	backend->session.fd = backend->buffers.rings.fd;
	*session = &backend->session;
	return 0;
}
