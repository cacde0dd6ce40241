// SPDX-License-Identifier: MIT
#include "base/relay.h"

#include "base/memory.h"

/* Enough that another thread is likely to become free before the next ones are ready. */
#define BATCHES_FOR_A_THREAD 96

static struct executor *executor_of(const struct relay *relay)
{
	return relay->executor ? *relay->executor : NULL;
}

static void consume(struct task *task)
{
	const struct relay *relay = container_of(task, struct relay, task);
	const size_t size = relay->batch * relay->item_size;

	for (size_t at = 0; at < relay->passed_size; at += size)
		relay->take(relay->context, relay->passed + at,
			    min(size, relay->passed_size - at) / relay->item_size);
}

void relay_wait(struct relay *relay)
{
	if (relay->passed_size)
		task_finish(executor_of(relay), &relay->task);
	relay->passed_size = 0;
}

void relay_pass(struct relay *relay)
{
	struct executor *executor = executor_of(relay);
	size_t size = relay->batch * relay->item_size;

	relay_wait(relay);
	if (!relay->filling) {
		relay->next = relay->filling = xrealloc(NULL, BATCHES_FOR_A_THREAD, size);
		relay->passed = xrealloc(NULL, BATCHES_FOR_A_THREAD, size);
	}
	relay->passed_size = relay->next - relay->filling;
	relay->task.run = consume;
	swap(relay->filling, relay->passed);
	if (relay->passed_size)
		task_submit(executor, &relay->task);
	if (!executor)
		relay_wait(relay);
	relay->next = relay->filling;
	relay->end = relay->next + (executor ? BATCHES_FOR_A_THREAD : 1) * size;
}

void relay_flush(struct relay *relay)
{
	if (relay->next != relay->filling)
		relay_pass(relay);
	relay_wait(relay);
}

void relay_free(struct relay *relay)
{
	free(relay->filling);
	free(relay->passed);
}
