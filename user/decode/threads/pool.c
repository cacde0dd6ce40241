// SPDX-License-Identifier: MIT
#include "decode/threads/pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include "decode/etm4/memo_table.h"

/* A single thread reads and deformats the input, and it cannot keep more threads than this busy. */
#define DEFAULT_THREADS_MAX 8
#define CACHE_BYTES_IN_ALL (96 * MIB)
/* The memory in logs that have not been consumed limits how far threads run ahead. */
#define AHEAD_BYTES_PER_THREAD (4 * MIB)
/* That is assumed of a job until it is done. A log of paths is much smaller. */
#define LOG_BYTES_PER_BYTE 10
/* With less trace than this, a new thread would finish before its cache was warm. */
#define BYTES_WORTH_A_THREAD (128 * KIB)

struct worker {
	struct pool *pool;
	pthread_t thread;
	struct workspace work;
};

struct pool {
	pthread_mutex_t lock, sink_lock;
	pthread_cond_t work_ready, job_done;
	struct job *waiting, **waiting_end;
	struct executor executor;
	struct task *tasks; /* oldest first */
	size_t submitted_bytes, ahead_bytes;
	bool complete; /* no more jobs will be submitted */
	bool stopping;

	const struct count_sink *sink;
	bool ordered;
	size_t cache_bytes;
	unsigned int threads, started;
	struct worker workers[]; /* the first is the calling thread */
};

static unsigned int default_threads(void)
{
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		return DEFAULT_THREADS_MAX;
	return min(CPU_COUNT(&cpus), DEFAULT_THREADS_MAX);
}

/* Returns the link to @task, or to the end of the queue. */
static struct task **find_task(struct pool *pool, const struct task *task)
{
	struct task **link = &pool->tasks;

	while (*link != task)
		link = &(*link)->next;
	return link;
}

static void submit_task(struct executor *executor, struct task *task)
{
	struct pool *pool = container_of(executor, struct pool, executor);

	pthread_mutex_lock(&pool->lock);
	task->state = TASK_QUEUED;
	task->next = NULL;
	*find_task(pool, NULL) = task;
	pthread_cond_signal(&pool->work_ready);
	pthread_mutex_unlock(&pool->lock);
}

static void withdraw_task(struct executor *executor, struct task *task)
{
	struct pool *pool = container_of(executor, struct pool, executor);

	pthread_mutex_lock(&pool->lock);
	if (task->state == TASK_QUEUED) {
		*find_task(pool, task) = task->next;
		task->state = TASK_IDLE;
	}
	while (task->state == TASK_RUNNING)
		pthread_cond_wait(&pool->job_done, &pool->lock);
	pthread_mutex_unlock(&pool->lock);
}

/* Called with the lock held. It drops the lock while the oldest task runs. */
static void run_task(struct pool *pool)
{
	struct task *task = pool->tasks;

	pool->tasks = task->next;
	task->state = TASK_RUNNING;
	pthread_mutex_unlock(&pool->lock);
	task->run(task);
	pthread_mutex_lock(&pool->lock);
	task->state = TASK_DONE;
	pthread_cond_signal(&pool->job_done);
}

struct executor *pool_executor(struct pool *pool)
{
	return pool->threads > 1 ? &pool->executor : NULL;
}

struct pool *pool_new(struct machine *machine, const struct decode_options *options, bool ordered)
{
	unsigned int threads = options->threads ?: default_threads();
	struct pool *pool = xcalloc(1, sizeof(*pool) + threads * sizeof(*pool->workers));

	pthread_mutex_init(&pool->lock, NULL);
	pthread_mutex_init(&pool->sink_lock, NULL);
	pthread_cond_init(&pool->work_ready, NULL);
	pthread_cond_init(&pool->job_done, NULL);
	pool->waiting_end = &pool->waiting;
	pool->executor = (struct executor){ submit_task, withdraw_task };
	pool->sink = options->sink;
	pool->ordered = ordered;
	pool->cache_bytes = options->cache_bytes ?: CACHE_BYTES_IN_ALL / max(threads, 2);
	pool->threads = threads;
	pool->started = 1;
	for (unsigned int i = 0; i < threads; i++)
		pool->workers[i] =
			(struct worker){ .pool = pool,
					 .work = { .machine = machine,
						   .counts = pool->sink,
						   .plain = options->plain,
						   .places_cycles =
							   ordered && options->places_cycles } };
	return pool;
}

unsigned int pool_threads(const struct pool *pool)
{
	return pool->threads;
}

static void retire_cache(struct worker *worker)
{
	struct workspace *work = &worker->work;
	struct pool *pool = worker->pool;

	if (work->cache && work->memos)
		memos_flush(work->memos, work->cache);
	if (work->cache && work->cache->paths && pool->sink->block)
		paths_flush(work->cache->paths, work->cache);
	if (work->cache && pool->sink && pool->sink->block) {
		pthread_mutex_lock(&pool->sink_lock);
		cache_report(work->cache, pool->sink);
		pthread_mutex_unlock(&pool->sink_lock);
	}
	cache_put(work->cache);
	work->cache = NULL;
}

static void prepare(struct worker *worker)
{
	struct workspace *work = &worker->work;
	struct pool *pool = worker->pool;
	size_t memo_bytes = pool->cache_bytes / 2;

	if (work->cache && (cache_size(work->cache) > pool->cache_bytes - memo_bytes ||
			    (work->cache->paths && paths_are_full(work->cache->paths))))
		retire_cache(worker);
	if (!work->cache) {
		work->cache = cache_get(cache_new());
		work->cache->no_edges = !pool->sink || !pool->sink->edge;
		work->cache->counts_apart = pool->sink && pool->ordered;
	}
	if (!work->memos && pool->sink && !work->plain)
		work->memos = memos_new(memo_bytes, pool->ordered);
	if (work->memos && pool->ordered && !work->cache->paths)
		work->cache->paths = paths_new(work->cache, memo_bytes);
}

static bool is_runnable(const struct job *job)
{
	return job->state == JOB_WAITING && job->turn == job->chain->done;
}

/* Takes the oldest job that can run. If @chain is not NULL, the job must be from that chain. */
static struct job *take(struct pool *pool, const struct chain *chain)
{
	for (struct job **link = &pool->waiting, *job; (job = *link); link = &job->next_waiting) {
		if (!is_runnable(job) || (chain && job->chain != chain))
			continue;
		*link = job->next_waiting;
		if (!*link)
			pool->waiting_end = link;
		job->state = JOB_RUNNING;
		pool->ahead_bytes += job->log_bytes = LOG_BYTES_PER_BYTE * job->size;
		return job;
	}
	return NULL;
}

static struct job *take_ahead(struct pool *pool)
{
	if (pool->ordered && pool->ahead_bytes >= pool->threads * AHEAD_BYTES_PER_THREAD)
		return NULL;
	return take(pool, NULL);
}

/* Called with the lock held. It drops the lock while the job runs. */
static void run(struct worker *worker, struct job *job)
{
	struct pool *pool = worker->pool;

	pthread_mutex_unlock(&pool->lock);
	prepare(worker);
	job_run(job, &worker->work);
	if (pool->ordered)
		job->cache = cache_get(worker->work.cache);
	pthread_mutex_lock(&pool->lock);
	pool->ahead_bytes -= job->log_bytes;
	pool->ahead_bytes += job->log_bytes = log_size(&job->log);
	job->state = JOB_DONE;
	job->chain->done++;
	pthread_cond_signal(&pool->job_done);
	if (pool->waiting)
		pthread_cond_signal(&pool->work_ready);
}

static void finish_work(struct worker *worker)
{
	retire_cache(worker);
	if (worker->work.memos)
		memos_free(worker->work.memos);
	worker->work.memos = NULL;
}

/* Sends the counts while the consumer is still busy with the logs. Called with the lock held. */
static void finish_early(struct worker *worker)
{
	pthread_mutex_unlock(&worker->pool->lock);
	finish_work(worker);
	pthread_mutex_lock(&worker->pool->lock);
}

static void *work(void *argument)
{
	struct worker *worker = argument;
	struct pool *pool = worker->pool;

	pthread_mutex_lock(&pool->lock);
	while (!pool->stopping) {
		struct job *job = pool->tasks ? NULL : take_ahead(pool);

		if (job)
			run(worker, job);
		else if (pool->tasks)
			run_task(pool);
		else if (pool->complete && !pool->waiting && worker->work.cache)
			finish_early(worker);
		else
			pthread_cond_wait(&pool->work_ready, &pool->lock);
	}
	pthread_mutex_unlock(&pool->lock);
	finish_work(worker);
	return NULL;
}

/* Workers block signals, so that the program's own threads receive them. */
static bool start(struct worker *worker)
{
	sigset_t all, before;
	bool started;

	sigfillset(&all);
	/* SIGBUS from a mapped file goes to the faulting thread, and is fatal if it is blocked. */
	sigdelset(&all, SIGBUS);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	started = !pthread_create(&worker->thread, NULL, work, worker);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return started;
}

void pool_submit(struct pool *pool, struct job *job)
{
	pthread_mutex_lock(&pool->lock);
	*pool->waiting_end = job;
	pool->waiting_end = &job->next_waiting;
	pthread_cond_signal(&pool->work_ready);
	pthread_mutex_unlock(&pool->lock);

	/* Failing to start a thread is not an error: decoding is only slower. */
	pool->submitted_bytes += job->size;
	if (pool->started < pool->threads &&
	    pool->submitted_bytes >
		    pool->started * min(BYTES_WORTH_A_THREAD, pool->cache_bytes / 64) &&
	    start(&pool->workers[pool->started]))
		pool->started++;
}

void pool_complete(struct pool *pool)
{
	pthread_mutex_lock(&pool->lock);
	pool->complete = true;
	pthread_cond_broadcast(&pool->work_ready);
	pthread_mutex_unlock(&pool->lock);
}

bool pool_advance(struct pool *pool, struct job *job)
{
	bool done;

	pthread_mutex_lock(&pool->lock);
	if (job->state != JOB_DONE) {
		struct job *next = job->state == JOB_WAITING ? take(pool, job->chain) : NULL;

		next = next ?: take_ahead(pool);
		if (next)
			run(&pool->workers[0], next);
		else
			pthread_cond_wait(&pool->job_done, &pool->lock);
	}
	done = job->state == JOB_DONE;
	pthread_mutex_unlock(&pool->lock);
	return done;
}

void pool_release(struct pool *pool, struct job *job)
{
	cache_put(job->cache);
	job->cache = NULL;
	if (!pool->ordered)
		return;
	pthread_mutex_lock(&pool->lock);
	pool->ahead_bytes -= job->log_bytes;
	pthread_cond_broadcast(&pool->work_ready);
	pthread_mutex_unlock(&pool->lock);
}

void pool_stop(struct pool *pool)
{
	pthread_mutex_lock(&pool->lock);
	pool->stopping = true;
	for (; pool->tasks; pool->tasks = pool->tasks->next)
		pool->tasks->state = TASK_IDLE;
	pthread_cond_broadcast(&pool->work_ready);
	pthread_mutex_unlock(&pool->lock);
	finish_work(&pool->workers[0]);
	for (unsigned int i = 1; i < pool->started; i++)
		pthread_join(pool->workers[i].thread, NULL);
}

void pool_free(struct pool *pool)
{
	pthread_mutex_destroy(&pool->lock);
	pthread_mutex_destroy(&pool->sink_lock);
	pthread_cond_destroy(&pool->work_ready);
	pthread_cond_destroy(&pool->job_done);
	free(pool);
}
