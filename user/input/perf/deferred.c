// SPDX-License-Identifier: MIT
#include "input/perf/deferred.h"

/* A thread's latest entry to the kernel. */
struct kernel_entry {
	s32 tid;
	u64 cookie;
	VEC(u8) chain; /* the user frames once they arrive, after a PERF_CONTEXT_USER */
	VEC(struct sample *) waiting; /* copies, with only their callers in the kernel */
};

void perf_deferred_init(struct perf_deferred *deferred)
{
	*deferred = (struct perf_deferred){ .threads = TABLE(struct kernel_entry, tid) };
}

void perf_deferred_free(struct perf_deferred *deferred)
{
	struct kernel_entry *entry;

	table_for_each(entry, &deferred->threads) {
		vec_for_each(waiting, &entry->waiting)
			free(*waiting);
		vec_free(&entry->waiting);
		vec_free(&entry->chain);
	}
	table_clear(&deferred->threads);
	vec_for_each(sample, &deferred->ready)
		free(*sample);
	vec_free(&deferred->ready);
}

static void give(struct perf_deferred *deferred, const struct kernel_entry *entry,
		 struct sample sample)
{
	const struct perf_sample user = { .address = sample.address,
					  .chain = entry->chain.at,
					  .chain_length = entry->chain.count / sizeof(u64) };
	u64 callers[2 * PERF_CALLERS_MAX];

	memcpy(callers, sample.callers, sample.caller_count * sizeof(u64));
	sample.caller_count += perf_sample_callers(&user, callers + sample.caller_count);
	sample.caller_count = min(sample.caller_count, SAMPLE_CALLERS_MAX);
	sample.callers = callers;
	vec_push(&deferred->ready, sample_copy(&sample));
}

static void release(struct perf_deferred *deferred, struct kernel_entry *entry)
{
	vec_for_each(waiting, &entry->waiting) {
		give(deferred, entry, **waiting);
		deferred->size -= sample_size(*waiting);
		free(*waiting);
	}
	vec_free(&entry->waiting);
}

static struct kernel_entry *entry_of(struct perf_deferred *deferred, s32 tid, u64 cookie)
{
	struct kernel_entry *entry = table_get(&deferred->threads, &tid);

	if (entry->cookie == cookie)
		return entry;
	release(deferred, entry);
	deferred->size -= entry->chain.count;
	vec_free(&entry->chain);
	entry->cookie = cookie;
	return entry;
}

void perf_deferred_add(struct perf_deferred *deferred, const struct sample *sample, u64 cookie)
{
	struct kernel_entry *entry = cookie ? entry_of(deferred, sample->tid, cookie) : NULL;

	if (!entry) {
		vec_push(&deferred->ready, sample_copy(sample));
	} else if (entry->chain.count) {
		/* It came just after its user frames, before the thread had left the kernel. */
		give(deferred, entry, *sample);
	} else {
		vec_push(&entry->waiting, sample_copy(sample));
		deferred->size += sample_size(sample);
	}
}

void perf_deferred_join(struct perf_deferred *deferred, const struct perf_record *record)
{
	struct perf_deferred_chain fixed = perf_record_as(record, struct perf_deferred_chain);
	const u64 marker = PERF_CONTEXT_USER;
	struct kernel_entry *entry;

	if (record->size < sizeof(fixed) ||
	    fixed.length > (record->size - sizeof(fixed)) / sizeof(u64))
		return;
	entry = entry_of(deferred, record->tid, fixed.cookie);
	if (entry->chain.count)
		return;
	vec_append(&entry->chain, &marker, sizeof(marker));
	vec_append(&entry->chain, record->body + sizeof(fixed), fixed.length * sizeof(u64));
	deferred->size += entry->chain.count;
	release(deferred, entry);
}

void perf_deferred_finish(struct perf_deferred *deferred)
{
	struct kernel_entry *entry;

	table_for_each(entry, &deferred->threads)
		release(deferred, entry);
}
