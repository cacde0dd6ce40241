// SPDX-License-Identifier: MIT
#include "counters/counting.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>

#include "base/table.h"
#include "base/text.h"
#include "target/thread_watch.h"
#include "uapi/linux/tracetool.h"

struct event_counter {
	struct tracetool_pmc *pmc; /* NULL once its thread has gone */
	bool present;
	struct tracetool_pmc_count now, reported;
};

/* The counters of one CPU, thread or process. */
struct counter_set {
	s32 id;
	char name[16];
	bool exited;
	struct event_counter *counters; /* by event */
};

struct id_index {
	s32 id;
	size_t index;
};

static size_t *index_of(struct table *table, s32 id)
{
	return &((struct id_index *)table_get(table, &id))->index;
}

struct counting {
	const struct counting_options *options;
	struct tracetool_pmc_session *session;
	VEC(struct counter_set) sets;
	struct table newest; /* the newest set with each ID, because thread IDs can be reused */
	struct table events; /* the event of each sampling counter, by its ID */

	struct thread_watch *watch;
	pthread_mutex_t lock; /* protects this struct against the thread watch's callback */
	int watch_result;
	struct error watch_error;
};

#define for_each_counter(counter, counting, set)                 \
	for (struct event_counter * (counter) = (set)->counters; \
	     (counter) < (set)->counters + (counting)->options->events.list.count; (counter)++)

static void update_name(const struct counting *counting, struct counter_set *set)
{
	char *name __free(memory) = counting->options->per_thread && !set->exited ?
					    procfs_line("/proc/%d/comm", set->id) :
					    NULL;

	if (name)
		snprintf(set->name, sizeof(set->name), "%s", name);
	text_clean(set->name);
}

static int add_set(struct counting *counting, s32 id, u32 scope, u32 flags, struct error *err)
{
	const struct pmc_events *events = &counting->options->events;
	const struct tracetool_pmc_options *sampling = &counting->options->sampling;
	const struct tracetool_pmc_options options = {
		.scope = scope,
		.mode = sampling->mode,
		.flags = flags | (sampling->period ? sampling->flags : TRACETOOL_PMC_MULTIPLEX),
		.cpu = scope == TRACETOOL_PMC_SYSTEM ? id : 0,
		.period = sampling->period,
	};
	struct event_counter *counter = xcalloc(events->list.count, sizeof(*counter));
	int ret = 0;

	*index_of(&counting->newest, id) = counting->sets.count;
	vec_push(&counting->sets, (struct counter_set){ .id = id, .counters = counter });
	update_name(counting, vec_last(&counting->sets));
	for (size_t i = 0; !ret && i < events->list.count; i++, counter++) {
		if (scope == TRACETOOL_PMC_SYSTEM && !event_covers(&events->list.at[i], id))
			continue;
		ret = pmc_allocate(counting->session, &counter->pmc, &events->list.at[i], &options);
		if (!ret && scope != TRACETOOL_PMC_SYSTEM)
			ret = tracetool_pmc_attach(counter->pmc, id);
		counter->present = !ret;
		if (!ret && sampling->period)
			*index_of(&counting->events, tracetool_pmc_id(counter->pmc)) = i;
	}
	return pmc_check(ret, err);
}

static int run_set(const struct counting *counting, struct counter_set *set, bool running,
		   struct error *err)
{
	int (*change)(struct tracetool_pmc *) = running ? tracetool_pmc_start : tracetool_pmc_stop;

	for_each_counter(counter, counting, set)
		if (counter->pmc && counter->present && pmc_check(change(counter->pmc), err))
			return -1;
	return 0;
}

static int read_set(const struct counting *counting, struct counter_set *set, struct error *err)
{
	for_each_counter(counter, counting, set)
		if (counter->pmc && pmc_check(tracetool_pmc_read(counter->pmc, &counter->now), err))
			return -1;
	return 0;
}

static int retire_set(const struct counting *counting, struct counter_set *set, struct error *err)
{
	int ret = read_set(counting, set, err);

	for_each_counter(counter, counting, set) {
		tracetool_pmc_release(counter->pmc);
		counter->pmc = NULL;
	}
	return ret;
}

static int handle_thread_event(struct counting *counting, s32 tid, enum thread_event event,
			       struct error *err)
{
	struct counter_set *set;
	int ret;

	if (event == THREAD_BEGINS) {
		ret = add_set(counting, tid, TRACETOOL_PMC_THREAD, 0, err);
		if (ret)
			return ret == -ESRCH ? 0 : ret;
		return run_set(counting, vec_last(&counting->sets), true, err);
	}
	set = &counting->sets.at[*index_of(&counting->newest, tid)];
	if (event == THREAD_EXITS)
		update_name(counting, set);
	set->exited = true;
	return event == THREAD_IS_GONE ? retire_set(counting, set, err) : 0;
}

static void on_thread_event(void *context, s32 tid, enum thread_event event)
{
	struct counting *counting = context;

	pthread_mutex_lock(&counting->lock);
	if (!counting->watch_result)
		counting->watch_result =
			handle_thread_event(counting, tid, event, &counting->watch_error);
	pthread_mutex_unlock(&counting->lock);
}

static int add_cpus(struct counting *counting, const struct target *target, struct error *err)
{
	if (events_check_cpus(&counting->options->events, &target->cpus, err))
		return -1;
	vec_for_each(cpu, &target->cpus)
		if (add_set(counting, *cpu, TRACETOOL_PMC_SYSTEM, 0, err))
			return -1;
	return 0;
}

/* We do not ptrace a running process, so a new thread's counts go to its parent thread. */
static int add_threads(struct counting *counting, const struct target *target, u32 flags,
		       struct error *err)
{
	id_list threads __free(vec) = procfs_threads(target->pid);
	int ret = threads.count ? 0 : fail(err, "process %d has exited", target->pid);

	vec_for_each(tid, &threads) {
		ret = ret ?: add_set(counting, *tid, TRACETOOL_PMC_THREAD, flags, err);
		ret = ret == -ESRCH ? 0 : ret;
	}
	return ret;
}

static int add_sets(struct counting *counting, const struct target *target, struct error *err)
{
	const struct counting_options *options = counting->options;
	u32 follow = options->no_children ? 0 : TRACETOOL_PMC_DESCENDANTS;
	u32 wait = target->scope == TARGET_COMMAND ? TRACETOOL_PMC_ON_EXEC : 0;

	if (target->scope == TARGET_CPUS)
		return add_cpus(counting, target, err);
	if (!options->per_thread)
		return add_set(counting, target->pid, TRACETOOL_PMC_PROCESS, follow | wait, err);
	if (target->scope == TARGET_PROCESS)
		return add_threads(counting, target, follow, err);
	if (add_set(counting, target->pid, TRACETOOL_PMC_THREAD, wait, err))
		return -1;
	counting->watch = thread_watch_start(target->pid, follow, on_thread_event, counting, err);
	return counting->watch ? 0 : -1;
}

struct counting *counting_open(const struct counting_options *options, const struct target *target,
			       struct error *err)
{
	struct counting *counting = xnew(struct counting);

	counting->options = options;
	counting->newest = counting->events = TABLE(struct id_index, id);
	pthread_mutex_init(&counting->lock, NULL);
	if (!pmc_check(tracetool_pmc_open(&counting->session, options->backend,
					  options->buffer_size ?: TRACETOOL_RING_SIZE_MIN),
		       err) &&
	    !add_sets(counting, target, err))
		return counting;
	counting_close(counting);
	return NULL;
}

int counting_run(struct counting *counting, bool running, struct error *err)
{
	int ret = 0;

	if (!running) {
		thread_watch_stop(counting->watch);
		counting->watch = NULL;
	}
	pthread_mutex_lock(&counting->lock);
	vec_for_each(set, &counting->sets)
		ret = ret ?: run_set(counting, set, running, err);
	pthread_mutex_unlock(&counting->lock);
	return ret;
}

static struct tracetool_pmc_count counter_delta(struct event_counter *counter)
{
	struct tracetool_pmc_count before = counter->reported, count = counter->now;

	counter->reported = count;
	count.value -= before.value;
	count.time_enabled -= before.time_enabled;
	count.time_running = min(count.time_running - min(before.time_running, count.time_running),
				 count.time_enabled);
	return count;
}

static void report_set(struct counting *counting, struct counter_set *set, bool total,
		       counter_value_fn *take, void *context)
{
	update_name(counting, set);
	for_each_counter(counter, counting, set)
		if (counter->present)
			take(context, &(struct counter_value){ set - counting->sets.at, set->id,
							       set->name, counter - set->counters,
							       total ? counter->now :
								       counter_delta(counter) });
}

int counting_read(struct counting *counting, bool total, counter_value_fn *take, void *context,
		  struct error *err)
{
	int ret;

	pthread_mutex_lock(&counting->lock);
	ret = counting->watch_result;
	if (ret)
		*err = counting->watch_error;
	vec_for_each(set, &counting->sets)
		ret = ret ?: read_set(counting, set, err);
	for (size_t i = 0; !ret && i < counting->sets.count; i++)
		report_set(counting, &counting->sets.at[i], total, take, context);
	pthread_mutex_unlock(&counting->lock);
	return ret;
}

struct tracetool_pmc_session *counting_session(const struct counting *counting)
{
	return counting->session;
}

size_t counting_event_of(const struct counting *counting, u32 id)
{
	return ((const struct id_index *)table_find(&counting->events, &id))->index;
}

void counting_close(struct counting *counting)
{
	if (!counting)
		return;
	thread_watch_stop(counting->watch);
	tracetool_pmc_close(counting->session);
	vec_for_each(set, &counting->sets)
		free(set->counters);
	vec_free(&counting->sets);
	table_clear(&counting->newest);
	table_clear(&counting->events);
	free(counting);
}
