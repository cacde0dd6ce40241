// SPDX-License-Identifier: MIT
#include "counters/counting.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>

#include "base/table.h"
#include "base/text.h"
#include "target/thread_watch.h"
#include "uapi/linux/tracetool.h"

struct counter {
	struct tracetool_pmc *pmc; /* NULL once its thread has gone */
	bool present;
	struct tracetool_pmc_count now, reported;
};

struct place {
	s32 id;
	char name[16];
	bool exited;
	struct counter *counters; /* by event */
};

/* An ID may be used again. */
struct newest_place {
	s32 id;
	size_t index;
};

struct counting {
	const struct counting_options *options;
	struct tracetool_pmc_session *session;
	VEC(struct place) places;
	struct table newest;

	struct thread_watch *watch;
	pthread_mutex_t lock; /* of all this, against the watch */
	int watch_result;
	struct error watch_error;
};

#define for_each_counter(counter, counting, place)           \
	for (struct counter * (counter) = (place)->counters; \
	     (counter) < (place)->counters + (counting)->options->events.list.count; (counter)++)

static void place_name(const struct counting *counting, struct place *place)
{
	char *name = counting->options->per_thread && !place->exited ?
			     procfs_line("/proc/%d/comm", place->id) :
			     NULL;

	if (name)
		snprintf(place->name, sizeof(place->name), "%s", name);
	text_clean(place->name);
	free(name);
}

static struct newest_place *newest_place(struct counting *counting, s32 id)
{
	return table_get(&counting->newest, &id);
}

static int place_add(struct counting *counting, s32 id, u32 scope, u32 flags, struct error *err)
{
	const struct pmc_events *events = &counting->options->events;
	const struct tracetool_pmc_options options = {
		.scope = scope,
		.flags = flags | TRACETOOL_PMC_MULTIPLEX,
		.cpu = scope == TRACETOOL_PMC_SYSTEM ? id : 0,
	};
	struct counter *counter = xcalloc(events->list.count, sizeof(*counter));
	int ret = 0;

	newest_place(counting, id)->index = counting->places.count;
	vec_push(&counting->places, (struct place){ .id = id, .counters = counter });
	place_name(counting, vec_last(&counting->places));
	for (size_t i = 0; !ret && i < events->list.count; i++, counter++) {
		if (scope == TRACETOOL_PMC_SYSTEM && !event_covers(&events->list.at[i], id))
			continue;
		ret = pmc_allocate(counting->session, &counter->pmc, &events->list.at[i], &options);
		if (!ret && scope != TRACETOOL_PMC_SYSTEM)
			ret = tracetool_pmc_attach(counter->pmc, id);
		counter->present = !ret;
	}
	return pmc_check(ret, err);
}

static int place_run(const struct counting *counting, struct place *place, bool running,
		     struct error *err)
{
	int (*change)(struct tracetool_pmc *) = running ? tracetool_pmc_start : tracetool_pmc_stop;

	for_each_counter(counter, counting, place)
		if (counter->pmc && counter->present && pmc_check(change(counter->pmc), err))
			return -1;
	return 0;
}

static int place_read(const struct counting *counting, struct place *place, struct error *err)
{
	for_each_counter(counter, counting, place)
		if (counter->pmc && pmc_check(tracetool_pmc_read(counter->pmc, &counter->now), err))
			return -1;
	return 0;
}

static int place_retire(const struct counting *counting, struct place *place, struct error *err)
{
	int ret = place_read(counting, place, err);

	for_each_counter(counter, counting, place) {
		tracetool_pmc_release(counter->pmc);
		counter->pmc = NULL;
	}
	return ret;
}

static int take_news(struct counting *counting, s32 tid, enum thread_news news, struct error *err)
{
	struct place *place;
	int ret;

	if (news == THREAD_BEGINS) {
		ret = place_add(counting, tid, TRACETOOL_PMC_THREAD, 0, err);
		if (ret)
			return ret == -ESRCH ? 0 : ret;
		return place_run(counting, vec_last(&counting->places), true, err);
	}
	place = &counting->places.at[newest_place(counting, tid)->index];
	if (news == THREAD_EXITS)
		place_name(counting, place);
	place->exited = true;
	return news == THREAD_IS_GONE ? place_retire(counting, place, err) : 0;
}

static void hear_news(void *context, s32 tid, enum thread_news news)
{
	struct counting *counting = context;

	pthread_mutex_lock(&counting->lock);
	if (!counting->watch_result)
		counting->watch_result = take_news(counting, tid, news, &counting->watch_error);
	pthread_mutex_unlock(&counting->lock);
}

static int add_cpus(struct counting *counting, const struct target *target, struct error *err)
{
	if (events_check_cpus(&counting->options->events, &target->cpus, err))
		return -1;
	vec_for_each(cpu, &target->cpus)
		if (place_add(counting, *cpu, TRACETOOL_PMC_SYSTEM, 0, err))
			return -1;
	return 0;
}

/* A running process is not disturbed with ptrace: its later threads count with their makers. */
static int add_threads(struct counting *counting, const struct target *target, u32 flags,
		       struct error *err)
{
	id_list threads = target_threads(target);
	int ret = threads.count ? 0 : fail(err, "process %d has exited", target->pid);

	vec_for_each(tid, &threads) {
		ret = ret ?: place_add(counting, *tid, TRACETOOL_PMC_THREAD, flags, err);
		ret = ret == -ESRCH ? 0 : ret;
	}
	vec_free(&threads);
	return ret;
}

static int add_places(struct counting *counting, const struct target *target, struct error *err)
{
	const struct counting_options *options = counting->options;
	u32 follow = options->no_children ? 0 : TRACETOOL_PMC_DESCENDANTS;
	u32 wait = target->scope == TARGET_COMMAND ? TRACETOOL_PMC_ON_EXEC : 0;

	if (target->scope == TARGET_CPUS)
		return add_cpus(counting, target, err);
	if (!options->per_thread)
		return place_add(counting, target->pid, TRACETOOL_PMC_PROCESS, follow | wait, err);
	if (target->scope == TARGET_PROCESS)
		return add_threads(counting, target, follow, err);
	if (place_add(counting, target->pid, TRACETOOL_PMC_THREAD, wait, err))
		return -1;
	counting->watch = thread_watch_start(target->pid, follow, hear_news, counting, err);
	return counting->watch ? 0 : -1;
}

struct counting *counting_open(const struct counting_options *options, const struct target *target,
			       struct error *err)
{
	struct counting *counting = xnew(struct counting);

	counting->options = options;
	counting->newest = TABLE(struct newest_place, id);
	pthread_mutex_init(&counting->lock, NULL);
	if (!pmc_check(tracetool_pmc_open(&counting->session, options->backend,
					  TRACETOOL_RING_SIZE_MIN),
		       err) &&
	    !add_places(counting, target, err))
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
	vec_for_each(place, &counting->places)
		ret = ret ?: place_run(counting, place, running, err);
	pthread_mutex_unlock(&counting->lock);
	return ret;
}

static struct tracetool_pmc_count counter_progress(struct counter *counter)
{
	struct tracetool_pmc_count before = counter->reported, count = counter->now;

	counter->reported = count;
	count.value -= before.value;
	count.time_enabled -= before.time_enabled;
	count.time_running = min(count.time_running - min(before.time_running, count.time_running),
				 count.time_enabled);
	return count;
}

static void place_give(struct counting *counting, struct place *place, bool in_all,
		       counted_fn *take, void *context)
{
	place_name(counting, place);
	for_each_counter(counter, counting, place)
		if (counter->present)
			take(context, &(struct counted){ place - counting->places.at, place->id,
							 place->name, counter - place->counters,
							 in_all ? counter->now :
								  counter_progress(counter) });
}

int counting_read(struct counting *counting, bool in_all, counted_fn *take, void *context,
		  struct error *err)
{
	int ret;

	pthread_mutex_lock(&counting->lock);
	ret = counting->watch_result;
	if (ret)
		*err = counting->watch_error;
	vec_for_each(place, &counting->places)
		ret = ret ?: place_read(counting, place, err);
	for (size_t i = 0; !ret && i < counting->places.count; i++)
		place_give(counting, &counting->places.at[i], in_all, take, context);
	pthread_mutex_unlock(&counting->lock);
	return ret;
}

void counting_close(struct counting *counting)
{
	thread_watch_stop(counting->watch);
	tracetool_pmc_close(counting->session);
	vec_for_each(place, &counting->places)
		free(place->counters);
	vec_free(&counting->places);
	table_clear(&counting->newest);
	free(counting);
}
