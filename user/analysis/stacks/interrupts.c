// SPDX-License-Identifier: MIT
/*
 * A trace does not have the number of an interrupt, so each is known by its handler: the function
 * that one of Linux's dispatchers calls through a pointer.
 */
#include "analysis/stacks/interrupts.h"

#include "analysis/stacks/frames.h"

#define TRACEPOINT_PREFIX "__traceiter_"
#define A64_SIZE 4

struct handler_stack {
	VEC(struct interrupt *) running;
	bool served; /* the latest ROLE_ONE_IRQ has called its handler */
};

static bool has_called_pointer(const struct frame *caller)
{
	const struct image *image = caller->function->image;
	u64 offset = caller->resume - caller->bias - A64_SIZE;
	struct insn insn;

	return address_is_kernel(caller->low) && image->data &&
	       image_holds(image, offset, A64_SIZE) &&
	       insn_decode(ISA_A64, image->data + offset, A64_SIZE, offset, &insn) && insn.indirect;
}

static bool is_tracepoint(const struct stack_function *function)
{
	return function->symbol && !strncmp(symbol_name(function->symbol), TRACEPOINT_PREFIX,
					    strlen(TRACEPOINT_PREFIX));
}

static bool is_handler(const struct handler_stack *stack, const struct frame *frame)
{
	enum function_role role =
		frame->entry == ENTRY_CALL ? frame[-1].function->role : ROLE_PLAIN;

	return (role == ROLE_IRQS || role == ROLE_SOFTIRQS ||
		(role == ROLE_ONE_IRQ && frame[-1].announced && !stack->served)) &&
	       has_called_pointer(frame - 1) && !is_tracepoint(frame->function);
}

static void take_entry(void *context, const struct stack_thread *thread)
{
	struct interrupts *interrupts = context;
	struct handler_stack *stack = vec_grow_to(&interrupts->threads, thread->index);
	const struct frame *frame = vec_last(&thread->frames);
	struct interrupt_key key = { .handler = frame->function, .cpu = thread->latest_cpu };

	if (frame->function->role == ROLE_ONE_IRQ)
		stack->served = false;
	if (!is_handler(stack, frame))
		return;
	key.soft = frame[-1].function->role == ROLE_SOFTIRQS;
	stack->served = true;
	vec_push(&stack->running, table_get(&interrupts->table, &key));
	(*vec_last(&stack->running))->count++;
}

static void take_slice(void *context, const struct slice *slice, size_t count __maybe_unused)
{
	struct interrupts *interrupts = context;
	struct handler_stack *stack = vec_grow_to(&interrupts->threads, slice->thread->index);
	struct interrupt *interrupt = stack->running.count ? *vec_last(&stack->running) : NULL;
	u64 duration = slice->end - slice->start;

	if (!interrupt || !slice->announced || interrupt->key.handler != slice->function)
		return;
	stack->running.count--;
	if (slice->cut)
		return;
	if (!interrupt->timed++ || duration > interrupt->longest) {
		interrupt->longest = duration;
		interrupt->longest_start = slice->start;
	}
	interrupt->total += duration;
}

void interrupts_watch(struct interrupts *interrupts, struct stacks *stacks)
{
	*interrupts = (struct interrupts){ .table = TABLE(struct interrupt, key) };
	stacks_listen(stacks,
		      (struct stack_listener){ take_entry, take_slice, .context = interrupts });
}

static int interrupt_order(const void *left, const void *right)
{
	const struct interrupt *a = *(void *const *)left, *b = *(void *const *)right;

	return compare(a->key.cpu, b->key.cpu)	       ?:
		       compare(b->longest, a->longest) ?:
		       compare(a->key.handler->runtime, b->key.handler->runtime);
}

void interrupts_finish(struct interrupts *interrupts)
{
	struct interrupt *interrupt;

	table_for_each(interrupt, &interrupts->table)
		vec_push(&interrupts->list, interrupt);
	vec_sort(&interrupts->list, interrupt_order);
}

void interrupts_free(struct interrupts *interrupts)
{
	vec_for_each(stack, &interrupts->threads)
		vec_free(&stack->running);
	vec_free(&interrupts->threads);
	vec_free(&interrupts->list);
	table_clear(&interrupts->table);
}
