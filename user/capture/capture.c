// SPDX-License-Identifier: MIT
#include "capture/capture.h"

#include <poll.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "capture/destination.h"
#include "capture/images/kernel_code.h"
#include "capture/sideband/proc_scan.h"
#include "capture/sideband/hotplug.h"
#include "capture/sideband/sideband.h"

/* A sample that reaches its feed within this time is still written in time order. */
#define FEED_LAG_NS (NS_PER_SECOND / 10)
/* Poll the feeds this often, because some only wake us at a watermark. */
#define POLL_MS 100

struct capture {
	const struct capture_options *options;
	struct target_options target_options;
	struct target target;
	struct destination destination;
	struct timeline timeline;
	struct sideband sideband;
	int hotplug, kernel_hold; /* or -1 */
	VEC(struct feed *) feeds;
	struct feed *trace; /* one of them, or NULL */
	bool stopping;
};

static void describe(struct capture *capture)
{
	struct timeline *timeline = &capture->timeline;
	char *date __free(memory) = xasprintf("%" PRIu64, clock_ns(CLOCK_REALTIME));
	struct utsname host;

	uname(&host);
	timeline_write_info(timeline, "date", (char *[]){ date, NULL });
	timeline_write_info(timeline, "tool", (char *[]){ "tracetool", VERSION, NULL });
	timeline_write_info(
		timeline, "kernel",
		(char *[]){ host.sysname, host.release, host.version, host.machine, NULL });
	if (capture->target_options.argv)
		timeline_write_info(timeline, "command", capture->target_options.argv);
}

static int check_writes(const struct capture *capture, struct error *err)
{
	int error = capture->timeline.spool.writer.error;

	return error ? destination_fail(&capture->destination, error, err) : 0;
}

static int open_feeds(struct capture *capture, struct error *err)
{
	for (size_t i = 0; i < CAPTURE_FEEDS_MAX; i++) {
		const struct capture_feed *wanted = &capture->options->feeds[i];
		struct feed *feed;

		if (!wanted->open)
			continue;
		feed = wanted->open(wanted->options, &capture->target, err);
		if (!feed)
			return -1;
		vec_push(&capture->feeds, feed);
		if (feed->traces)
			capture->trace = feed;
	}
	if (capture->trace)
		capture->timeline.cuts = capture->trace->cuts;
	capture->timeline.reports_detached =
		capture->target.scope != TARGET_CPUS &&
		!(capture->trace && capture->trace->reports_privileged);
	timeline_write_info(
		&capture->timeline, "backend",
		(char *[]){ (char *)(capture->trace ?: capture->feeds.at[0])->backend, NULL });
	vec_for_each(feed, &capture->feeds)
		if ((*feed)->ops->begin && (*feed)->ops->begin(*feed, &capture->timeline, err))
			return -1;
	if (capture->timeline.backend_reports_code)
		sideband_leave_code(&capture->sideband);
	return 0;
}

static bool is_tentative(const struct capture *capture)
{
	return capture->trace && capture->trace->tentative;
}

/*
 * Call this after opening the feeds, which patches the kernel's code. A failure is fatal only for
 * trace: samples are still useful without the kernel's symbols.
 */
static int store_kernel(struct capture *capture, struct error *err)
{
	if (!capture->options->kernel)
		return 0;
	if (!kernel_code_store(&capture->timeline, err))
		return 0;
	if (capture->trace)
		return -1;
	notify(capture->options->notice, "the kernel's functions will have no names: %s",
	       err->text);
	return 0;
}

static int open_sideband(struct capture *capture, struct error *err)
{
	if (capture->target.scope == TARGET_CPUS) {
		capture->hotplug = hotplug_open();
		if (capture->hotplug < 0)
			return fail(
				err,
				"cannot watch for CPUs that come online: %m; run outside any sandbox");
	}
	return sideband_open(&capture->sideband, &capture->target, capture->options->lossless,
			     capture->options->kernel, err);
}

/* The command is forked first, so that it does not inherit a session or the output file. */
static int prepare(struct capture *capture, struct error *err)
{
	const struct capture_options *options = capture->options;

	capture->target_options = options->target;
	capture->target_options.output_to_stderr |= !strcmp(options->path, "-");
	if (target_hold(&capture->target, &capture->target_options, err) ||
	    destination_open(&capture->destination, options->path, err))
		return -1;
	/* Opening a FIFO can block indefinitely, so interrupts had to work until now. */
	target_defer_interrupts();
	/* Taking the hold may patch the kernel, so it comes before any trace. */
	if (options->kernel)
		capture->kernel_hold = kernel_code_hold();
	if (open_sideband(capture, err))
		return -1;
	if (options->traces)
		sideband_watch_rewrites(&capture->sideband);
	timeline_init(&capture->timeline, capture->destination.fd, options->notice);
	capture->timeline.names_only = !options->traces;
	if (options->traces)
		capture->timeline.images.inotify = capture->sideband.inotify;
	describe(capture);
	if (options->compress)
		writer_compress(&capture->timeline.spool.writer);
	if (proc_scan_initial(&capture->target, &capture->timeline, err) ||
	    open_feeds(capture, err) || store_kernel(capture, err))
		return -1;
	/* Detect a full disk before the command runs. Write nothing to a pipe until then. */
	if (capture->destination.draft)
		spool_work(&capture->timeline.spool);
	return check_writes(capture, err);
}

struct capture *capture_start(const struct capture_options *options, struct error *err)
{
	struct capture *capture = xnew(struct capture);

	capture->options = options;
	capture->hotplug = capture->kernel_hold = -1;
	if (prepare(capture, err) || target_release(&capture->target, err)) {
		capture_close(capture);
		return NULL;
	}
	if (options->traces && !sideband_sees_all_changes(&capture->sideband))
		notify(options->notice,
		       "code that a program patches or moves may be decoded as its file has it: run as root, with BPF and kprobes in the kernel");
	if (options->traces && options->kernel && !capture->timeline.backend_reports_code)
		notify(options->notice,
		       "the kernel is decoded as it is now: only the module can follow changes to its code");
	if (!is_tentative(capture))
		destination_commit(&capture->destination, options->notice);
	return capture;
}

/* Reads the sideband and the samples, which the timeline sorts by time. */
static void read_changes(struct capture *capture)
{
	struct record record;

	sideband_read(&capture->sideband, &capture->timeline);
	vec_for_each(feed, &capture->feeds)
		while (!(*feed)->traces && !(*feed)->ended && (*feed)->ops->next(*feed, &record))
			timeline_place(&capture->timeline, &record);
}

static void drain(struct capture *capture)
{
	struct feed *trace = capture->trace;
	u64 began = clock_now();
	struct record record;

	read_changes(capture);
	while (trace && !trace->ended && trace->ops->next(trace, &record)) {
		/* The segment has ended, so all the mappings that it needs can be read by now. */
		if (timeline_begins_segment(&record))
			read_changes(capture);
		/*
		 * The module reports a hold before the trace that preceded it, so sort it by time.
		 */
		if (record.type == TTR_HOLD)
			timeline_place(&capture->timeline, &record);
		else
			timeline_put(&capture->timeline, &record);
	}
	timeline_settle(&capture->timeline, trace ? trace->settled : began - FEED_LAG_NS);
}

static void wait_for_work(struct capture *capture, bool busy)
{
	struct pollfd polled[3 + CAPTURE_FEEDS_MAX] = {
		{ capture->target.fd, POLLIN, 0 },
		{ capture->sideband.fd, POLLIN, 0 },
		{ capture->hotplug, POLLIN, 0 },
	};
	size_t count = 3;

	vec_for_each(feed, &capture->feeds)
		if (!(*feed)->ended)
			polled[count++] = (struct pollfd){ (*feed)->fd, POLLIN, 0 };
	if (poll(polled, count, busy ? 0 : POLL_MS) > 0 && polled[0].revents)
		target_watch(&capture->target);
}

static int follow_hotplug(struct capture *capture, struct error *err)
{
	bool overrun = false;
	id_list cpus __free(vec) =
		capture->hotplug >= 0 ? hotplug_read(capture->hotplug, &overrun) : (id_list){ 0 };
	int ret = 0;

	if (cpus.count)
		ret = sideband_reopen_cpus(&capture->sideband, &cpus, &capture->timeline, err);
	if (overrun)
		notify(capture->options->notice,
		       "some hotplug notifications were lost, so a CPU may have come online unnoticed");
	for (size_t i = 0; !overrun && i < cpus.count; i++)
		notify(capture->options->notice,
		       "CPU %d came online, and the first mappings made on it may have been missed",
		       cpus.at[i]);
	return ret;
}

/*
 * Whether the target's exit ends the capture while its children may still run. That is no loss if
 * the trace had already ended, or if a signal killed the target of a flight recording.
 */
static bool exit_cuts_short(const struct capture *capture)
{
	return capture->target.exited && !(capture->trace && capture->trace->ended) &&
	       !(is_tentative(capture) && capture->target.launch.signal);
}

static int stop_if_due(struct capture *capture, struct error *err)
{
	if (capture->stopping ||
	    !(capture->target.over || (capture->trace && capture->trace->ended)))
		return 0;
	capture->stopping = true;
	if (exit_cuts_short(capture))
		timeline_target_exited(&capture->timeline, clock_now());
	if (capture->target.abandoned) {
		struct ttr_gap rest = ttr_gap_of(TTR_GAP_STOPPED, clock_now(), TTR_NONE);

		timeline_put(&capture->timeline, RECORD(TTR_GAP, 0, &rest));
	}
	vec_for_each(feed, &capture->feeds)
		if (!(*feed)->ended && (*feed)->ops->stop(*feed, err))
			return -1;
	return 0;
}

static bool feeds_ended(const struct capture *capture)
{
	vec_for_each(feed, &capture->feeds)
		if (!(*feed)->ended)
			return false;
	return true;
}

static int record_feeds(struct capture *capture, struct error *err)
{
	bool busy = true;

	while (!feeds_ended(capture)) {
		wait_for_work(capture, busy);
		if (follow_hotplug(capture, err) || stop_if_due(capture, err))
			return -1;
		drain(capture);
		busy = spool_work(&capture->timeline.spool);
		busy |= !capture->stopping && capture->trace && capture->trace->ended;
		if (check_writes(capture, err))
			return -1;
	}
	return 0;
}

static int complete_file(struct capture *capture, struct error *err)
{
	const struct launch *launch = &capture->target.launch;
	int error;

	sideband_read(&capture->sideband, &capture->timeline);
	/* The events wait for the command's exec, and a set-user-ID command never enables them. */
	if (capture->target.scope == TARGET_COMMAND && !capture->timeline.saw_exec)
		timeline_detached(&capture->timeline, capture->target.began, capture->target.pid);
	timeline_finish(&capture->timeline, clock_now(),
			launch->exited ? launch->status : TTR_NONE);
	/* Keep the file even after a write error, since the part that was written is usable. */
	if (!is_tentative(capture))
		destination_commit(&capture->destination, capture->options->notice);
	if (check_writes(capture, err))
		return -1;
	error = destination_close(&capture->destination);
	return error ? destination_fail(&capture->destination, error, err) : 0;
}

int capture_run(struct capture *capture, struct capture_summary *summary, struct error *err)
{
	const struct timeline *timeline = &capture->timeline;

	if (record_feeds(capture, err)) {
		writer_flush_all(&capture->timeline.spool.writer);
		return -1;
	}
	if (complete_file(capture, err))
		return -1;
	if (timeline->survivors)
		notify(capture->options->notice,
		       "the target has exited, so recording stops for its children that still run (%zu)",
		       timeline->survivors);
	*summary = (struct capture_summary){
		.name = is_tentative(capture) ? NULL : capture->destination.name,
		.traced = capture->trace,
		.file_bytes = timeline->spool.writer.offset,
		.trace_bytes = timeline->trace_bytes,
		.gaps = timeline->gaps,
		.lost_bytes = timeline->lost_bytes,
		.held = timeline->held,
	};
	return 0;
}

int capture_close(struct capture *capture)
{
	int status;

	for (size_t i = capture->feeds.count; i--;)
		capture->feeds.at[i]->ops->close(capture->feeds.at[i]);
	vec_free(&capture->feeds);
	sideband_close(&capture->sideband);
	fd_close(capture->hotplug);
	fd_close(capture->kernel_hold);
	timeline_free(&capture->timeline);
	destination_free(&capture->destination);
	status = target_close(&capture->target);
	free(capture);
	return status;
}
