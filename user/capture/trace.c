// SPDX-License-Identifier: MIT
#include "capture/trace.h"

#include <fcntl.h>
#include <unistd.h>

#include "capture/backends/backend.h"
#include "capture/backends/perf/cs_etm.h"
#include "target/code_search.h"

static int add_filter(struct trace_request *request, const char *spec,
		      const struct code_place *place, struct error *err)
{
	struct tracetool_filter filter = { place->start, place->end, TRACETOOL_NO_FILE, 0 };

	if (code_place_in_kernel(place) && !request->options->kernel)
		return fail(err, "%s is in the kernel: add --kernel", spec);
	if (place->path && request->target->scope == TARGET_CPUS)
		return fail(
			err,
			"%s has a different address in each process: to filter on it, give a command or -p PID",
			spec);
	if (request->filters.count == TRACETOOL_FILTERS_MAX)
		return fail(err,
			    "with %s, the filters need more than %d address ranges: give fewer",
			    spec, TRACETOOL_FILTERS_MAX);
	if (place->path) {
		filter.fd = open(place->path, O_RDONLY | O_CLOEXEC);
		if (filter.fd < 0)
			return fail(err, "cannot open %s: %m", place->path);
	}
	vec_push(&request->filters, filter);
	return 0;
}

static int resolve_filter(struct trace_request *request, const char *spec, struct error *err)
{
	place_list places = { 0 };
	int ret = code_search(spec, request->target, &places, err);

	vec_for_each(place, &places)
		ret = ret ?: add_filter(request, spec, place, err);
	place_list_free(&places);
	return ret;
}

/* If perf has a cs_etm PMU, Linux's drivers own the hardware and the module would refuse. */
static struct feed *open_backend(const struct trace_request *request, struct error *err)
{
	const struct trace_options *options = request->options;
	struct feed *feed;

	if (options->backend == BACKEND_PERF)
		return perf_backend_open(request, err);
	if (options->backend == BACKEND_MODULE || !cs_etm_is_present())
		return module_backend_open(request, err);
	feed = perf_backend_open(request, err);
	if (feed)
		notify(options->notice,
		       "Linux's own drivers hold the trace hardware, so perf's cs_etm is recording (--backend perf)");
	return feed;
}

static struct feed *open_with_preferences(const struct trace_request *request, struct error *err)
{
	struct trace_options timed = *request->options;
	struct trace_request first = *request;
	struct feed *feed;

	if (!timed.prefer_timestamps || timed.timestamps)
		return open_backend(request, err);
	timed.timestamps = true;
	first.options = &timed;
	feed = open_backend(&first, err);
	if (feed)
		return feed;
	feed = open_backend(request, err);
	if (feed)
		notify(timed.notice,
		       "the trace units give no timestamps, so the report cannot say where a slow call waited");
	return feed;
}

struct feed *trace_open(const void *options, const struct target *target, struct error *err)
{
	struct trace_request request = { .options = options, .target = target };
	struct feed *feed;
	int ret = 0;

	vec_for_each(spec, &request.options->filters)
		ret = ret ?: resolve_filter(&request, *spec, err);
	feed = ret ? NULL : open_with_preferences(&request, err);
	vec_for_each(filter, &request.filters)
		if (filter->fd != TRACETOOL_NO_FILE)
			close(filter->fd);
	vec_free(&request.filters);
	return feed;
}
