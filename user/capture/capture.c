// SPDX-License-Identifier: MIT
#include "capture/capture.h"

#include <poll.h>
#include <sys/utsname.h>

#include "base/clock.h"
#include "capture/destination.h"
#include "capture/launch.h"
#include "capture/sideband.h"

#define INFO_MAX (64 * KIB)

enum {
	POLL_SIGNALS,
	POLL_BACKEND,
	/* The sideband's rings follow. */
};

struct capture {
	const struct capture_options *options;
	struct destination destination;
	struct timeline timeline;
	struct launch launch;
	struct backend *backend;
	struct sideband sideband;
	VEC(struct pollfd) polled;
	bool stopping;
};

static u64 now(void)
{
	return clock_ns(CLOCK_MONOTONIC_RAW);
}

/* @values ends with NULL. */
static void write_info(struct timeline *timeline, const char *key, char *const *values)
{
	VEC(char) text = { 0 };

	vec_append(&text, key, strlen(key) + 1);
	for (; *values && text.count + strlen(*values) < INFO_MAX; values++)
		vec_append(&text, *values, strlen(*values) + 1);
	timeline_put(timeline,
		     &(struct record){ TTR_INFO, now(), .tail = text.at, .tail_size = text.count });
	vec_free(&text);
}

static void describe(struct capture *capture)
{
	struct timeline *timeline = &capture->timeline;
	char *date = xasprintf("%" PRIu64, clock_ns(CLOCK_REALTIME));
	struct utsname host;

	uname(&host);
	write_info(timeline, "date", (char *[]){ date, NULL });
	write_info(timeline, "tool", (char *[]){ "tracetool", VERSION, NULL });
	write_info(timeline, "backend", (char *[]){ (char *)capture->backend->ops->name, NULL });
	write_info(timeline, "kernel",
		   (char *[]){ host.sysname, host.release, host.version, host.machine, NULL });
	write_info(timeline, "command", capture->options->argv);
	free(date);
}

static int check_writes(const struct capture *capture, struct error *err)
{
	int error = capture->timeline.spool.writer.error;

	return error ? destination_fail(&capture->destination, error, err) : 0;
}

static void watch(struct capture *capture, int fd)
{
	vec_push(&capture->polled, (struct pollfd){ .fd = fd, .events = POLLIN });
}

/* The child is forked first, so that it never holds the session or the file. */
static int prepare(struct capture *capture, struct error *err)
{
	const struct capture_options *options = capture->options;
	struct launch *launch = &capture->launch;

	if (launch_hold(launch, options->argv, !strcmp(options->path, "-"), err))
		return -1;
	capture->backend = options->backend->open(&options->trace, launch->pid, err);
	if (!capture->backend || sideband_open(&capture->sideband, launch->pid, err) ||
	    destination_open(&capture->destination, options->path, err))
		return -1;
	watch(capture, launch->signals);
	watch(capture, capture->backend->fd);
	vec_for_each(ring, &capture->sideband.rings)
		watch(capture, ring->fd);

	timeline_init(&capture->timeline, capture->destination.fd, options->notice);
	describe(capture);
	/* Find a full disk before the command runs. A pipe gets nothing until it does. */
	if (capture->destination.temporary)
		spool_work(&capture->timeline.spool);
	return check_writes(capture, err);
}

struct capture *capture_start(const struct capture_options *options, struct error *err)
{
	struct capture *capture = xnew(struct capture);

	capture->options = options;
	if (prepare(capture, err) || launch_release(&capture->launch, err)) {
		capture_close(capture);
		return NULL;
	}
	destination_commit(&capture->destination, options->notice);
	return capture;
}

static void drain(struct capture *capture)
{
	struct backend *backend = capture->backend;
	struct record record;

	sideband_read(&capture->sideband, &capture->timeline);
	while (backend->ops->next(backend, &record)) {
		/* Now that the segment has ended, all that its code needed has been reported. */
		if (timeline_begins_segment(&record))
			sideband_read(&capture->sideband, &capture->timeline);
		timeline_put(&capture->timeline, &record);
	}
}

static void wait_for_work(struct capture *capture, bool busy)
{
	if (poll(capture->polled.at, capture->polled.count, busy ? 0 : -1) <= 0)
		return;
	if (capture->polled.at[POLL_SIGNALS].revents)
		launch_watch(&capture->launch);
	/* An event whose tasks have all gone would be ready for ever. */
	for (size_t i = POLL_BACKEND + 1; i < capture->polled.count; i++)
		if (capture->polled.at[i].revents & POLLHUP)
			capture->polled.at[i].fd = -1;
}

/* The first interrupt is the command's to deal with, and how it does so is traced. */
static int stop_if_due(struct capture *capture, struct error *err)
{
	struct ttr_gap rest = { .reason = TTR_GAP_STOPPED, .cpu = TTR_NONE, .pid = TTR_NONE };

	if (capture->stopping || (!capture->launch.exited && capture->launch.interrupts < 2))
		return 0;
	capture->stopping = true;
	if (!capture->launch.exited) {
		rest.time_start = now();
		timeline_put(&capture->timeline, RECORD(TTR_GAP, 0, &rest));
	}
	return capture->backend->ops->stop(capture->backend, err);
}

static int record_trace(struct capture *capture, struct error *err)
{
	bool busy = true;

	while (!capture->backend->ended) {
		wait_for_work(capture, busy);
		if (stop_if_due(capture, err))
			return -1;
		drain(capture);
		busy = spool_work(&capture->timeline.spool);
		if (check_writes(capture, err))
			return -1;
	}
	return 0;
}

static int complete_file(struct capture *capture, struct error *err)
{
	const struct launch *launch = &capture->launch;
	int error;

	sideband_finish(&capture->sideband, &capture->timeline);
	timeline_finish(&capture->timeline, now(), launch->exited ? launch->status : TTR_NONE);
	if (check_writes(capture, err))
		return -1;
	error = destination_close(&capture->destination);
	return error ? destination_fail(&capture->destination, error, err) : 0;
}

int capture_run(struct capture *capture, struct capture_summary *summary, struct error *err)
{
	const struct timeline *timeline = &capture->timeline;

	if (record_trace(capture, err) || complete_file(capture, err))
		return -1;
	*summary = (struct capture_summary){
		.name = capture->destination.name,
		.file_bytes = timeline->spool.writer.offset,
		.trace_bytes = timeline->trace_bytes,
		.gaps = timeline->gaps,
		.lost_bytes = timeline->lost_bytes,
	};
	return 0;
}

int capture_close(struct capture *capture)
{
	int status;

	if (capture->backend)
		capture->backend->ops->close(capture->backend);
	sideband_close(&capture->sideband);
	timeline_free(&capture->timeline);
	destination_free(&capture->destination);
	vec_free(&capture->polled);
	launch_close(&capture->launch);
	status = capture->launch.status;
	free(capture);
	return status;
}
