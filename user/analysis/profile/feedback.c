// SPDX-License-Identifier: MIT
#include "analysis/profile/feedback.h"

#include "analysis/profile/flow_graph.h"
#include "base/merge.h"

static u64 address_of(const struct feedback *feedback, const struct binary *binary, u64 offset)
{
	return binary == feedback->binary ? binary_address(binary, offset, OUTSIDE) : OUTSIDE;
}

static void add_run(struct feedback *feedback, const struct run *run)
{
	const struct binary *binary = feedback->binary;
	u64 first = address_of(feedback, binary, run->start), last = first + run->last - run->start;
	u64 onward = run->onward;

	if (first == OUTSIDE)
		return;
	/* SPE sees a branch fall through without seeing what comes next. */
	if (feedback->sampled && run->conditional && run->kind == INSN_JUMP)
		onward = run->count - min(run->taken, run->count);
	vec_push(&feedback->ranges,
		 (struct feedback_range){ first, last, first + run->end - run->start, run->count,
					  onward });
	if (!feedback->sampled && run->target != NO_OFFSET && run->taken)
		vec_push(&feedback->branches,
			 (struct feedback_branch){ last, address_of(feedback, binary, run->target),
						   run->taken, run->kind, 0 });
}

/* Called for other binaries too, since library functions and callbacks are entered from outside. */
static void add_links(struct feedback *feedback, const struct binary *binary)
{
	vec_for_each(link, &binary->links)
		if (binary == feedback->binary || link->to_binary == feedback->binary)
			vec_push(&feedback->branches,
				 (struct feedback_branch){
					 address_of(feedback, binary, link->from),
					 address_of(feedback, link->to_binary, link->to),
					 link->count, link->kind, link->outcomes.mispredicted });
}

static int range_order(const void *left, const void *right)
{
	return compare(((const struct feedback_range *)left)->first,
		       ((const struct feedback_range *)right)->first);
}

static int branch_order(const void *left, const void *right)
{
	const struct feedback_branch *a = left, *b = right;

	return compare(a->from, b->from) ?: compare(a->to, b->to);
}

/* All outside addresses merge into one. If the kinds differ, a call or jump wins over a return. */
static void add_up_branches(struct feedback_branch *sum, const struct feedback_branch *branch)
{
	sum->count += branch->count;
	sum->mispredicted += branch->mispredicted;
	sum->kind = min(sum->kind, branch->kind);
}

void feedback_build(struct feedback *feedback, const struct functions *functions,
		    const struct binary *binary)
{
	const struct binary *other;

	feedback->binary = binary;
	feedback->sampled = !functions->traced;
	vec_for_each(function, &functions->list) {
		runs_t runs = function->binary == binary ? runs_find(function) : (runs_t){ 0 };

		vec_for_each(run, &runs)
			add_run(feedback, run);
		vec_free(&runs);
	}
	table_for_each(other, &functions->binaries)
		add_links(feedback, other);
	vec_sort(&feedback->ranges, range_order);
	vec_merge(&feedback->branches, branch_order, add_up_branches);
}

void feedback_free(struct feedback *feedback)
{
	vec_free(&feedback->ranges);
	vec_free(&feedback->branches);
}
