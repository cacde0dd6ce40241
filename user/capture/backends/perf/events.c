// SPDX-License-Identifier: MIT
#include "capture/backends/perf/events.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/sysinfo.h>

#include "base/clock.h"

/* Each switch takes four records. */
#define RING_SIZE MIB
#define SWITCHES_RING_SIZE (256 * KIB)
/* Every CPU's buffer is pinned, so on a large machine they get less than was asked for. */
#define AUX_TOTAL_MAX (1024 * MIB)

struct opener {
	const struct trace_request *request;
	struct perf_event_attr attr;
	struct perf_rings *rings;
	struct aux *aux;
};

static int explain(const struct perf_rings *rings, s32 cpu, struct error *err)
{
	if (rings->unmapped && errno == EPERM)
		return fail_advise(err, 0, "run as root, or give a smaller --buffer-size",
				   "no permission to pin the trace buffers");
	if (rings->unmapped)
		return fail_advise(err, 0,
				   "see `tracetool doctor`, or give a smaller --buffer-size",
				   "perf has no sink for CPU %d, or no memory for it", cpu);
	if (errno == EACCES || errno == EPERM)
		return fail_advise(err, 0, "run as root", "no permission to use perf's cs_etm");
	if (errno == EBUSY)
		return fail_advise(err, 0, "wait for it to end",
				   "another capture or perf is using cs_etm");
	return fail_advise(err, 0, "see `tracetool doctor`",
			   "cannot open perf's cs_etm on CPU %d: %m", cpu);
}

static int set_filters(const struct opener *opener, struct error *err)
{
	char *text = cs_etm_filter_text(opener->request);
	int ret = 0;

	if (*text &&
	    perf_ring_ioctl(vec_last(&opener->rings->all), PERF_EVENT_IOC_SET_FILTER, text))
		ret = fail(err, "perf's cs_etm refused the filters: %m; record with the module");
	free(text);
	return ret;
}

static int open_traced(struct opener *opener, s32 number, struct error *err)
{
	const struct trace_request *request = opener->request;
	struct aux_cpu cpu = { 0 };

	if (cs_etm_describe(number, request->options, request->filters.count, &cpu.unit, err))
		return -1;
	if (perf_rings_add(opener->rings, &opener->attr, request->target, number))
		return explain(opener->rings, number, err);
	cpu.data = vec_last(&opener->rings->all)->aux;
	vec_push(&opener->aux->cpus, cpu);
	return set_filters(opener, err);
}

/* On a CPU with no trace unit, a dummy event shows when the target ran, which becomes a gap. */
static int open_untraced(struct opener *opener, s32 number, struct error *err)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TID,
		.exclude_kernel = 1,
		.context_switch = 1,
		.task = 1,
	};

	if (perf_rings_add(opener->rings, &attr, opener->request->target, number))
		return explain(opener->rings, number, err);
	vec_push(&opener->aux->cpus, (struct aux_cpu){ .unit.source.fixed.cpu = number });
	return 0;
}

/* A process may move to a CPU that is offline now. */
static int open_cpus(struct opener *opener, struct error *err)
{
	const struct target *target = opener->request->target;
	int count = get_nprocs_conf();

	for (s32 cpu = 0; cpu < count; cpu++) {
		bool online = id_list_has(&target->cpus, cpu);

		if (!online && target->scope == TARGET_CPUS)
			continue;
		if (online && cs_etm_has_unit(cpu) ? open_traced(opener, cpu, err) :
						     open_untraced(opener, cpu, err))
			return -1;
	}
	return 0;
}

static void emit_clock(const struct aux *aux)
{
	struct ttr_clock clock = { .flags = TTR_CLOCK_IN_TRACE };

	vec_for_each(cpu, &aux->cpus)
		if (cpu->data && !cpu->unit.virtual_timestamps)
			clock.flags = 0;
#ifdef __aarch64__
	asm volatile("isb; mrs %0, cntvct_el0; mrs %1, cntfrq_el0"
		     : "=r"(clock.counter), "=r"(clock.frequency));
#endif
	aux->emit(aux->context, RECORD(TTR_CLOCK, clock_now(), &clock));
}

int perf_events_open(const struct trace_request *request, struct perf_rings *rings, struct aux *aux,
		     struct error *err)
{
	struct opener opener = {
		.request = request,
		/* An inherited event keeps running across a switch between two targets. */
		.attr = { .sample_type = PERF_SAMPLE_TID, .context_switch = 1 },
		.rings = rings,
		.aux = aux,
	};

	aux->size = request->options->buffer_size;
	while (aux->size * request->target->cpus.count > AUX_TOTAL_MAX)
		aux->size /= 2;
	/* A TRBE stops at the watermark, and loses trace until its interrupt is served. */
	opener.attr.aux_watermark = aux->size;
	perf_rings_init(rings, RING_SIZE, aux->size);
	if (cs_etm_configure(request->options, &opener.attr, err) || open_cpus(&opener, err))
		return -1;
	emit_clock(aux);
	return 0;
}

void perf_events_open_switches(struct perf_rings *rings, const struct aux *aux)
{
	const struct target everything = { .scope = TARGET_CPUS, .pid = -1 };
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TID,
		.exclude_kernel = 1,
		.context_switch = 1,
	};

	perf_rings_init(rings, SWITCHES_RING_SIZE, 0);
	vec_for_each(cpu, &aux->cpus)
		if (cpu->data && !cpu->unit.has_trbe)
			perf_rings_add(rings, &attr, &everything, cpu->unit.source.fixed.cpu);
	perf_rings_start(rings, &everything);
}
