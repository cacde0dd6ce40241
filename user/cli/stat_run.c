// SPDX-License-Identifier: MIT
/* Runs the target of `stat`, once or repeatedly, and reports each interval. */
#include <poll.h>

#include "base/clock.h"
#include "cli/cli.h"
#include "cli/stat.h"

static void take_count(void *context, const struct counter_value *value)
{
	struct counts *counts = context;
	struct counts_place *place =
		counts->view == COUNTS_TOTAL ? NULL : counts_place(counts, value->place);

	if (place) {
		place->id = value->id;
		snprintf(place->name, sizeof(place->name), "%s", value->name);
	}
	counts_add(counts, place, value->event, &value->count);
}

/* One run of the target. */
struct target_run {
	struct stat_request *request;
	struct target target;
	struct counting *counting;
	struct counts *counts;
	u64 began, reported;
};

static int report_interval(struct target_run *run, u64 now, struct error *err)
{
	struct stat_writer *writer = &run->request->writer;
	struct counts counts;
	int ret;

	counts_init(&counts, run->counts->events, run->counts->view);
	ret = counting_read(run->counting, false, take_count, &counts, err);
	counts_end_run(&counts, now - run->reported);
	run->reported = now;
	if (!ret)
		writer->format->interval(writer, &counts, now - run->began);
	counts_free(&counts);
	if (!ret && fflush(writer->out))
		return fail(err, "cannot write the counts: %m");
	return ret;
}

/* Intervals end at multiples of the period, so a late one does not delay the rest. */
static int await_end(struct target_run *run, struct error *err)
{
	const u64 interval = run->request->interval;
	struct pollfd polled = { .fd = run->target.fd, .events = POLLIN };

	while (!run->target.over) {
		u64 now = clock_ns(CLOCK_MONOTONIC), left = 0;

		if (interval) {
			u64 due =
				run->reported + interval - (run->reported - run->began) % interval;

			if (now >= due && report_interval(run, now, err))
				return -1;
			left = due - min(now, due);
		}
		ppoll(&polled, 1,
		      interval ? &(struct timespec){ left / NS_PER_SECOND, left % NS_PER_SECOND } :
				 NULL,
		      NULL);
		target_watch(&run->target);
	}
	return 0;
}

static int measure(struct target_run *run, struct error *err)
{
	u64 ended;

	if (counting_run(run->counting, true, err))
		return -1;
	run->began = run->reported = clock_ns(CLOCK_MONOTONIC);
	if (target_release(&run->target, err) || await_end(run, err))
		return -1;
	ended = clock_ns(CLOCK_MONOTONIC);
	if (counting_run(run->counting, false, err) ||
	    (run->request->interval && report_interval(run, ended, err)) ||
	    counting_read(run->counting, true, take_count, run->counts, err))
		return -1;
	counts_end_run(run->counts, ended - run->began);
	return 0;
}

/*
 * Returns the command's status, or -1. After the last run, the counts are written before waiting
 * for the command. A failed or interrupted run ends the series, since it is not comparable.
 */
static int run_once(struct stat_request *request, struct counts *counts, bool *last,
		    struct error *err)
{
	struct target_run run = { .request = request, .counts = counts };
	int ret = target_hold(&run.target, &request->target, err), status;

	run.counting = ret ? NULL : counting_open(&request->counting, &run.target, err);
	ret = run.counting ? measure(&run, err) : -1;
	counting_close(run.counting);
	*last = counts->elapsed.count == request->repeats || run.target.interrupts ||
		run.target.launch.status;
	if (!ret && *last)
		request->writer.format->finish(&request->writer, counts);
	status = target_close(&run.target);
	return ret ?: status;
}

int stat_run(struct stat_request *request, struct error *err)
{
	enum counts_view view = request->per_cpu ? COUNTS_PER_CPU : COUNTS_TOTAL;
	struct counts counts;
	bool last = false;
	int status = 0;

	counts_init(&counts, &request->counting.events,
		    request->counting.per_thread ? COUNTS_PER_THREAD : view);
	while (status >= 0 && !last)
		status = run_once(request, &counts, &last, err);
	if (status > 0 && counts.elapsed.count < request->repeats)
		notify(cli_notice, "stopped at run %u, whose status was %d", counts.elapsed.count,
		       status);
	counts_free(&counts);
	return status;
}
