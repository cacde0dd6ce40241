// SPDX-License-Identifier: MIT
#include "capture/spe/splitter.h"

#include "protocol/spe/parser.h"

#define PIECE_SIZE (TTR_RECORD_MAX / 4)

static const struct spe_run unknown = { 0, TTR_NONE, TTR_NONE };

void spe_splitter_switch(struct spe_splitter *splitter, struct spe_run run)
{
	if (!splitter->runs.count || vec_last(&splitter->runs)->tid != run.tid)
		vec_push(&splitter->runs, run);
}

/* The kernel reports a switch a little late, so the first run also has what precedes it. */
static const struct spe_run *run_of(const struct spe_splitter *splitter, u64 timestamp)
{
	u64 time = ttr_spe_time(&splitter->fixed, timestamp);
	size_t begun = vec_partition(&splitter->runs, run, run->start <= time);

	if (!splitter->runs.count || (!time && splitter->runs.count > 1))
		return &unknown;
	return &splitter->runs.at[begun ? begun - 1 : 0];
}

static void emit(struct spe_splitter *splitter, const struct spe_run *run, const u8 *data,
		 size_t size, u64 time)
{
	struct ttr_spe *fixed = &splitter->fixed;

	fixed->pid = run->pid;
	fixed->tid = run->tid;
	for (size_t part; size; size -= part, data += part, fixed->offset += part) {
		part = min(size, 2 * PIECE_SIZE);
		splitter->emit(splitter->context, RECORD(TTR_SPE | TTR_REQUIRED, time, fixed,
							 .tail = data, .tail_size = part));
	}
}

/* Invalid bytes are kept too, so that the reader reports them. */
void spe_splitter_put(struct spe_splitter *splitter, const u8 *data, size_t size, u64 offset,
		      u64 time)
{
	struct spe_parser parser = { data, data + size, .end_offset = size };
	const struct spe_run *run = NULL;
	struct operation operation;
	size_t start = 0;

	splitter->fixed.offset = offset;
	for (; spe_next(&parser, &operation); splitter->samples++) {
		const struct spe_run *next = run_of(splitter, operation.fields[FIELD_TIMESTAMP]);

		run = run ?: next;
		if (next == run && operation.offset - start < PIECE_SIZE)
			continue;
		emit(splitter, run, data + start, operation.offset - start, time);
		start = operation.offset;
		run = next;
	}
	emit(splitter, run ?: &unknown, data + start, size - start, time);
}

void spe_splitter_drained(struct spe_splitter *splitter)
{
	if (splitter->runs.count)
		vec_drop_first(&splitter->runs, splitter->runs.count - 1);
}

void spe_splitter_free(struct spe_splitter *splitter)
{
	vec_free(&splitter->runs);
}
