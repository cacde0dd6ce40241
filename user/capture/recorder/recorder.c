// SPDX-License-Identifier: MIT
/*
 * The window is kept in user space, so it works with both backends. It receives records after the
 * timeline has ordered them, so it saves an ordinary capture that starts with a summary of the
 * evicted records. Images are never evicted, and go straight to the file.
 */
#include "capture/recorder/recorder.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "capture/recorder/functions.h"
#include "capture/recorder/keeper.h"

/* The backend's ring only has to hold the trace that arrives between two polls. */
#define RING_SIZE_MIN (4 * MIB)
#define RING_SIZE_MAX (32 * MIB)

struct recorder {
	struct feed feed;
	const struct triggers *triggers;
	const struct target *target;
	struct trace_options trace_options;
	struct feed *trace;
	u64 stopped; /* when, on the clock of a hit; or zero */

	struct timeline *timeline;
	struct window window;
	int signals;
	struct watch *watch; /* or NULL */
	struct watched_functions functions;
	struct keeper keeper;
	__u64 firings;	/* if there is no watch to count them */
	u64 slow_calls; /* how many were over the limit when the trace stopped */

	struct ttr_trigger fired; /* its kind is zero until a trigger fires */
	u64 time;
	const struct watch_hit *hit; /* or NULL */
};

static struct recorder *recorder_of(struct feed *feed)
{
	return container_of(feed, struct recorder, feed);
}

/* A macro, so that a build without BPF drops the calls that it guards. */
#define is_watching(recorder) (HAVE_BPF && (recorder)->watch)

static void fire(struct recorder *recorder, enum ttr_trigger_kind kind, s32 signal)
{
	recorder->fired = (struct ttr_trigger){
		.kind = kind, .signal = signal, .pid = recorder->target->pid, .tid = TTR_NONE
	};
	recorder->time = clock_now();
}

/*
 * Whether trace continues after the trigger. A crash or SIGSTOP stops only the one process, and not
 * the kernel or other processes.
 */
static bool trace_runs_on(const struct recorder *recorder, const struct watch_hit *hit)
{
	return recorder->trace_options.kernel || recorder->target->scope == TARGET_CPUS ||
	       (!hit->signal && !(HAVE_BPF && watch_holds(recorder->watch)));
}

static void fire_at(struct recorder *recorder, const struct watch_hit *hit)
{
	recorder->fired = triggers_describe(recorder->triggers, hit);
	recorder->time = clock_from_monotonic(hit->time);
	recorder->hit = hit;
	window_trigger(&recorder->window, recorder->time, trace_runs_on(recorder, hit));
}

/* A call that ends after the trace has stopped must not displace one that was traced. */
static void take_slow_calls(struct recorder *recorder)
{
	volatile struct watch_state *state;
	struct watch_hit hit;

	if (!is_watching(recorder) || !recorder->triggers->keep)
		return;
	state = watch_state(recorder->watch);
	while (watch_take_slow_call(recorder->watch, &hit))
		if (!recorder->stopped || hit.time < recorder->stopped)
			keeper_add(&recorder->keeper, &hit, clock_from_monotonic(hit.time));
	state->floor = recorder->stopped ? UINT64_MAX : keeper_floor(&recorder->keeper);
}

static void check_watch(struct recorder *recorder)
{
	const struct watch_hit *hit;

	if (recorder->fired.kind || !is_watching(recorder))
		return;
	hit = watch_hit(recorder->watch);
	take_slow_calls(recorder);
	if (hit)
		fire_at(recorder, hit);
}

/* The BPF programs count their firings in the same way. */
static bool is_passed_over(struct recorder *recorder)
{
	volatile __u64 *firings =
		is_watching(recorder) ? &watch_state(recorder->watch)->firings : &recorder->firings;

	return __atomic_fetch_add(firings, 1, __ATOMIC_SEQ_CST) < recorder->triggers->skip;
}

static void check_signals(struct recorder *recorder)
{
	struct signalfd_siginfo info;

	while (read(recorder->signals, &info, sizeof(info)) == sizeof(info))
		if (!recorder->fired.kind &&
		    !(recorder->triggers->signal && is_passed_over(recorder)))
			fire(recorder, TTR_TRIGGER_SIGNAL, info.ssi_signo);
	if (!recorder->fired.kind && recorder->triggers->signal && recorder->target->interrupts)
		fire(recorder, TTR_TRIGGER_SIGNAL, 0);
}

/* Without BPF, a crash shows only in the command's status. */
static void check_end(struct recorder *recorder)
{
	const struct triggers *triggers = recorder->triggers;
	const struct target *target = recorder->target;

	check_watch(recorder);
	check_signals(recorder);
	if (recorder->fired.kind)
		return;
	if (((triggers->crash && !triggers->skip) || triggers->exit) &&
	    target->scope == TARGET_COMMAND && signal_is_crash(target->launch.signal))
		fire(recorder, TTR_TRIGGER_CRASH, target->launch.signal);
	else if (triggers->exit)
		fire(recorder, TTR_TRIGGER_EXIT, 0);
}

static int recorder_stop(struct feed *feed, struct error *err)
{
	struct recorder *recorder = recorder_of(feed);
	struct feed *trace = recorder->trace;
	int ret;

	if (recorder->stopped)
		return 0;
	recorder->stopped = clock_ns(CLOCK_MONOTONIC);
	if (is_watching(recorder)) {
		recorder->slow_calls = watch_state(recorder->watch)->slow_calls;
		watch_wait_stopped(recorder->watch);
	}
	ret = trace->ended ? 0 : trace->ops->stop(trace, err);
	check_end(recorder);
	if (is_watching(recorder))
		watch_release(recorder->watch);
	return ret;
}

static bool recorder_next(struct feed *feed, struct record *record)
{
	struct recorder *recorder = recorder_of(feed);
	struct feed *trace = recorder->trace;
	bool given = trace->ops->next(trace, record);
	struct error err;

	/* The window must know of a trigger before it takes the trace that followed. */
	check_watch(recorder);
	feed->settled = trace->settled;
	feed->ended = trace->ended;
	if (given && !feed->ended)
		return true;
	check_signals(recorder);
	if (!given)
		keeper_save(&recorder->keeper, false);
	if (feed->ended && !recorder->stopped && !recorder->fired.kind)
		notify(recorder->trace_options.notice,
		       "tracing has ended early, at a suspend or a failure of the sink, so no later trigger can fire");
	if ((recorder->fired.kind || feed->ended) && recorder_stop(feed, &err)) {
		notify(recorder->trace_options.notice, "%s", err.text);
		feed->ended = true;
	}
	return given;
}

static void announce(const struct recorder *recorder)
{
	const struct ttr_trigger *fired = &recorder->fired;
	notice_fn *notice = recorder->trace_options.notice;
	const char *function =
		recorder->triggers->functions[recorder->hit ? recorder->hit->function : 0].name;
	char *slow __free(memory) =
		fired->kind == TTR_TRIGGER_DURATION ?
			triggers_slow_call_text(recorder->triggers, recorder->hit) :
			NULL;

	if (fired->kind == TTR_TRIGGER_CRASH)
		notify(notice, "triggered: process %d crashed with SIG%s", fired->pid,
		       sigabbrev_np(fired->signal));
	else if (slow)
		notify(notice, "triggered: %s", slow);
	else if (fired->kind == TTR_TRIGGER_ENTRY)
		notify(notice, "triggered: thread %d entered %s", fired->tid, function);
	else if (fired->kind == TTR_TRIGGER_SIGNAL)
		notify(notice, "triggered by a signal");
}

static void write_trigger(struct recorder *recorder, struct spool *spool)
{
	const struct watch_hit *hit = recorder->hit;

	recorder->fired.kept = recorder->window.trace_bytes;
	recorder->fired.overwritten = recorder->window.overwritten;
	spool_put(spool, RECORD(TTR_TRIGGER, recorder->time, &recorder->fired,
				.tail = hit ? hit->chain : NULL,
				.tail_size = hit ? hit->depth * sizeof(*hit->chain) : 0));
}

static void save(struct recorder *recorder)
{
	struct timeline *timeline = recorder->timeline;
	struct window_losses losses;

	announce(recorder);
	window_trim(&recorder->window);
	write_trigger(recorder, &timeline->spool);
	timeline->trace_bytes = recorder->window.trace_bytes;
	losses = window_write(&recorder->window, &timeline->spool);
	timeline->gaps = losses.gaps;
	timeline->lost_bytes = losses.bytes;
	recorder->feed.tentative = false;
}

static void explain_no_trigger(struct recorder *recorder)
{
	u64 firings =
		is_watching(recorder) ? watch_state(recorder->watch)->firings : recorder->firings;
	bool missed_crash =
		!recorder->triggers->crash && signal_is_crash(recorder->target->launch.signal);

	if (firings && recorder->triggers->skip)
		notify(recorder->trace_options.notice,
		       "no trigger fired after the %" PRIu64
		       " that --skip passed over, so no trace was saved",
		       min(firings, recorder->triggers->skip));
	else
		notify(recorder->trace_options.notice, "no trigger fired, so no trace was saved%s",
		       missed_crash ? ": add --trigger crash to save it at a crash" : "");
}

static void finish(struct recorder *recorder)
{
	recorder->timeline->spool.divert = NULL;
	keeper_save(&recorder->keeper, true);
	if (recorder->fired.kind)
		save(recorder);
	else if (!recorder->keeper.calls.count)
		explain_no_trigger(recorder);
}

/*
 * Only WATCH_HOLDABLE_MAX processes can be registered to stop at a trigger, so register only those
 * that map a probed file.
 */
static void follow_processes(struct recorder *recorder, const struct record *record)
{
	if (record->type == TTR_MAP) {
		struct ttr_map map = record_fixed(record, struct ttr_map);

		if (watched_functions_are_in(&recorder->functions, map.image))
			watch_allow_hold(recorder->watch, map.pid);
	} else if (record->type == TTR_FORK) {
		struct ttr_fork fork = record_fixed(record, struct ttr_fork);

		watch_fork(recorder->watch, fork.parent_pid, fork.pid);
	} else if (record->type == TTR_EXIT) {
		struct ttr_thread thread = record_fixed(record, struct ttr_thread);

		if (thread.pid == thread.tid)
			watch_forget(recorder->watch, thread.pid);
	}
}

static bool divert(void *context, const struct record *record)
{
	struct recorder *recorder = context;

	if (is_watching(recorder))
		follow_processes(recorder, record);
	if (record->type == TTR_END)
		finish(recorder);
	if (!window_put(&recorder->window, record))
		return false;
	keeper_note(&recorder->keeper, record);
	return true;
}

static int recorder_begin(struct feed *feed, struct timeline *timeline, struct error *err)
{
	struct recorder *recorder = recorder_of(feed);
	struct feed *trace = recorder->trace;

	recorder->timeline = recorder->keeper.timeline = timeline;
	if (watched_functions_record(&recorder->functions, timeline, err))
		return -1;
	timeline->spool.divert = divert;
	timeline->spool.context = recorder;
	if (trace->ops->begin && trace->ops->begin(trace, timeline, err))
		return -1;
	if (is_watching(recorder) && recorder->target->scope != TARGET_COMMAND)
		watch_arm(recorder->watch);
	return 0;
}

/* This is not part of finish(), so that the files are listed after a failure too. */
static void list_kept(const struct recorder *recorder)
{
	volatile struct watch_state *state;

	if (!is_watching(recorder) || !recorder->triggers->keep)
		return;
	state = watch_state(recorder->watch);
	if (state->slowest_lost > keeper_floor(&recorder->keeper))
		notify(recorder->trace_options.notice,
		       "a call that took %.3f ms was missed, because slow calls came too fast: raise the limit",
		       state->slowest_lost / 1e6);
	keeper_list(&recorder->keeper,
		    recorder->stopped ? recorder->slow_calls : state->slow_calls);
}

static void recorder_close(struct feed *feed)
{
	struct recorder *recorder = recorder_of(feed);

	if (recorder->trace)
		recorder->trace->ops->close(recorder->trace);
	list_kept(recorder);
	if (is_watching(recorder))
		watch_close(recorder->watch);
	keeper_free(&recorder->keeper);
	watched_functions_free(&recorder->functions);
	window_free(&recorder->window);
	close(recorder->signals);
	close(feed->fd);
	free(recorder);
}

static const struct feed_ops recorder_ops = {
	.next = recorder_next,
	.stop = recorder_stop,
	.close = recorder_close,
	.begin = recorder_begin,
};

static struct watch_settings settings_for(const struct triggers *triggers,
					  const struct target *target)
{
	struct watch_settings settings = { .tool = getpid(),
					   .root = max(target->pid, 0),
					   .keeps = triggers->keep,
					   .skip = triggers->skip };

	if (triggers->crash)
		settings.crashes = WATCH_ANY_CRASH;
	else if (triggers->exit && settings.root)
		settings.crashes = WATCH_ROOT_CRASH;
	for (unsigned int i = 0; i < triggers->function_count; i++)
		settings.limits[i] = triggers->functions[i].limit;
	for (s32 cpu = 0; cpu < WATCH_CPUS_MAX; cpu++)
		if (!target->options->cpus || id_list_has(&target->cpus, cpu))
			settings.cpus[cpu / 8] |= 1 << cpu % 8;
	return settings;
}

static int do_without_watch(const struct recorder *recorder, struct error *err)
{
	const struct triggers *triggers = recorder->triggers;

	if (triggers->function_count ||
	    (triggers->crash && recorder->target->scope != TARGET_COMMAND))
		return -1;
	if (triggers->crash)
		notify(recorder->trace_options.notice,
		       "crashes in the command's children will not be detected: %s", err->text);
	return 0;
}

static int open_watch(struct recorder *recorder, struct error *err)
{
	const struct triggers *triggers = recorder->triggers;
	struct watch_settings settings = settings_for(triggers, recorder->target);

	if (!settings.crashes && !triggers->function_count)
		return 0;
	recorder->functions.notice = recorder->trace_options.notice;
	recorder->functions.traces_kernel = recorder->trace_options.kernel;
	if (watched_functions_find(&recorder->functions, triggers, recorder->target, err))
		return -1;
	if (HAVE_BPF)
		recorder->watch = watch_open(&settings, err);
	else
		(void)fail_unbuilt(err, "BPF triggers", "libbpf-dev, bpftool and clang");
	if (!is_watching(recorder))
		return do_without_watch(recorder, err);
	if (watched_functions_probe(&recorder->functions, recorder->watch, err))
		return -1;
	if (settings.root)
		watch_allow_hold(recorder->watch, settings.root);
	return 0;
}

/* The signals stay blocked, so that a second one cannot kill the tool while it saves or waits. */
static int open_signals(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGUSR1);
	sigaddset(&set, SIGUSR2);
	sigprocmask(SIG_BLOCK, &set, NULL);
	return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

static int open_trace(struct recorder *recorder, struct error *err)
{
	struct trace_options *options = &recorder->trace_options;
	struct feed *trace;

	options->buffer_size = min(max(options->buffer_size, RING_SIZE_MIN), RING_SIZE_MAX);
	trace = recorder->trace = trace_open(options, recorder->target, err);
	if (!trace)
		return -1;
	recorder->feed.backend = trace->backend;
	recorder->feed.cuts = trace->cuts;
	recorder->feed.reports_privileged = trace->reports_privileged;
	if (epoll_add(recorder->feed.fd, trace->fd, 0) ||
	    epoll_add(recorder->feed.fd, recorder->signals, 0) ||
	    (is_watching(recorder) && epoll_add(recorder->feed.fd, watch_fd(recorder->watch), 0)))
		return fail_no_descriptor(err);
	return 0;
}

struct feed *recorder_open(const void *options, const struct target *target, struct error *err)
{
	const struct recorder_options *wanted = options;
	struct recorder *recorder = xnew(struct recorder);

	*recorder = (struct recorder){
		.feed = { &recorder_ops, .fd = epoll_create1(EPOLL_CLOEXEC), .traces = true,
			  .tentative = true },
		.triggers = &wanted->triggers,
		.target = target,
		.trace_options = *wanted->trace,
		.signals = open_signals(),
		.keeper = { &wanted->triggers, wanted->path, wanted->trace->notice,
			    .window = &recorder->window },
	};
	window_init(&recorder->window, wanted->trace->buffer_size);
	if (!open_watch(recorder, err) && !open_trace(recorder, err))
		return &recorder->feed;
	recorder_close(&recorder->feed);
	return NULL;
}
