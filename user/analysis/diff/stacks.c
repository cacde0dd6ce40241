// SPDX-License-Identifier: MIT
/* Follows the first run's stacks as far as its last divergence, and copies them at each. */
#include "analysis/diff/diff.h"
#include "analysis/splitter.h"

struct awaited_thread {
	struct thread_key key;
	struct divergence *next, *end;
	u64 instructions;
};

struct stack_finder {
	struct stacks *stacks;
	struct table threads;
	size_t left; /* how many threads have a divergence to come */
	bool done;
};

static void copy_stack(struct divergence *place, const struct stack_thread *thread,
		       const struct block *block)
{
	vec_push(&place->stack,
		 (struct stack_place){ code_locate(block->code, block_last(block), NULL), false });
	for (size_t i = thread->frames.count - 1; i; i--) {
		const struct frame *callee = &thread->frames.at[i];
		struct location location = code_locate(block->code, frame_call_site(callee), NULL);
		bool returns = location.address != callee[-1].resume;

		location.address += returns;
		location.offset += returns;
		vec_push(&place->stack, (struct stack_place){ location, returns });
	}
}

static void take_event(void *context, const struct event *event)
{
	struct stack_finder *finder = context;
	u64 instructions = event_instructions(event);
	struct thread_key key =
		instructions ? track_thread_key(event->track) : (struct thread_key){ 0 };
	struct awaited_thread *thread = instructions ? table_find(&finder->threads, &key) : NULL;
	bool reaches = thread && thread->next < thread->end &&
		       thread->instructions + instructions >= thread->next->position[0];

	if (reaches && event->kind != EVENT_RANGE) {
		event_split(event, take_event, finder);
		return;
	}
	stacks_add(finder->stacks, event);
	if (thread)
		thread->instructions += instructions;
	if (!reaches)
		return;
	copy_stack(thread->next++, stacks_running(finder->stacks, event->track), event->block);
	finder->left -= thread->next == thread->end;
	finder->done = !finder->left;
}

int diff_find_stacks(struct diff *diff, struct results *results, struct error *err)
{
	struct stack_finder finder = { &results->stacks,
				       .threads = TABLE(struct awaited_thread, key) };
	int ret;

	vec_for_each(comparison, &diff->threads) {
		struct awaited_thread *thread;

		if (!comparison->shown.count)
			continue;
		thread = table_get(&finder.threads, &comparison->threads[0]->key);
		thread->next = comparison->shown.at;
		thread->end = thread->next + comparison->shown.count;
		finder.left++;
	}
	stacks_keep_only_frames(finder.stacks);
	results->pass.selection = (struct selection){ 0 };
	results->pass.cancelled = &finder.done;
	pass_add(&results->pass,
		 (struct analysis){ STACKS_EVENTS, take_event, .context = &finder });
	ret = pass_run(&results->pass, err);
	table_clear(&finder.threads);
	return ret;
}
