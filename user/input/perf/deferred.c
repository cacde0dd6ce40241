// SPDX-License-Identifier: MIT
#include "input/perf/deferred.h"

struct waiting {
	struct sample sample;
	u64 callers[]; /* in the kernel */
};

/* A thread's latest visit to the kernel. */
struct visit {
	s32 tid;
	u64 cookie;
	VEC(u8) chain; /* once it has come, after a marker as in a sample */
	VEC(struct waiting *) waiting;
};

static size_t waiting_size(const struct sample *sample)
{
	return sizeof(struct waiting) + sample->caller_count * sizeof(u64);
}

void perf_deferred_init(struct perf_deferred *deferred, const struct sample_stream *stream)
{
	*deferred = (struct perf_deferred){ stream, TABLE(struct visit, tid), 0 };
}

void perf_deferred_free(struct perf_deferred *deferred)
{
	struct visit *visit;

	table_for_each(visit, &deferred->threads) {
		vec_for_each(waiting, &visit->waiting)
			free(*waiting);
		vec_free(&visit->waiting);
		vec_free(&visit->chain);
	}
	table_clear(&deferred->threads);
}

static void give(const struct perf_deferred *deferred, const struct visit *visit,
		 const struct waiting *waiting)
{
	struct sample sample = waiting->sample;
	const struct perf_sample user = { .address = sample.address,
					  .chain = visit->chain.at,
					  .chain_length = visit->chain.count / sizeof(u64) };
	u64 callers[2 * PERF_CALLERS_MAX];

	memcpy(callers, waiting->callers, sample.caller_count * sizeof(u64));
	sample.caller_count += perf_sample_callers(&user, callers + sample.caller_count);
	sample.caller_count = min(sample.caller_count, SAMPLE_CALLERS_MAX);
	sample.callers = callers;
	sample_stream_put(deferred->stream, &sample);
}

static void release(struct perf_deferred *deferred, struct visit *visit)
{
	vec_for_each(waiting, &visit->waiting) {
		give(deferred, visit, *waiting);
		deferred->size -= waiting_size(&(*waiting)->sample);
		free(*waiting);
	}
	vec_free(&visit->waiting);
}

static struct visit *visit_of(struct perf_deferred *deferred, s32 tid, u64 cookie)
{
	struct visit *visit = table_get(&deferred->threads, &tid);

	if (visit->cookie == cookie)
		return visit;
	release(deferred, visit);
	deferred->size -= visit->chain.count;
	vec_free(&visit->chain);
	visit->cookie = cookie;
	return visit;
}

/* A sample may also come just after its user frames, before the thread has left the kernel. */
void perf_deferred_hold(struct perf_deferred *deferred, const struct sample *sample, u64 cookie)
{
	struct visit *visit = visit_of(deferred, sample->tid, cookie);
	struct waiting *waiting = xrealloc(NULL, waiting_size(sample), 1);

	waiting->sample = *sample;
	memcpy(waiting->callers, sample->callers, sample->caller_count * sizeof(u64));
	vec_push(&visit->waiting, waiting);
	deferred->size += waiting_size(sample);
	if (visit->chain.count)
		release(deferred, visit);
}

void perf_deferred_join(struct perf_deferred *deferred, const struct perf_record *record)
{
	struct perf_deferred_chain fixed = perf_record_as(record, struct perf_deferred_chain);
	const u64 marker = PERF_CONTEXT_USER;
	struct visit *visit;

	if (record->size < sizeof(fixed) ||
	    fixed.length > (record->size - sizeof(fixed)) / sizeof(u64))
		return;
	visit = visit_of(deferred, record->tid, fixed.cookie);
	if (visit->chain.count)
		return;
	vec_append(&visit->chain, &marker, sizeof(marker));
	vec_append(&visit->chain, record->body + sizeof(fixed), fixed.length * sizeof(u64));
	deferred->size += visit->chain.count;
	release(deferred, visit);
}

void perf_deferred_finish(struct perf_deferred *deferred)
{
	struct visit *visit;

	table_for_each(visit, &deferred->threads)
		release(deferred, visit);
}
