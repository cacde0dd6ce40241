// SPDX-License-Identifier: MIT
#include "analysis/selection/inventory.h"

#include "analysis/stacks/stacks.h"
#include "base/figures.h"
#include "base/suggest.h"

#define IDS_SHOWN 12

void inventory_init(struct inventory *inventory, const struct selection *selection)
{
	*inventory = (struct inventory){ selection, .threads = TABLE(struct listed_thread, key) };
}

void inventory_free(struct inventory *inventory)
{
	table_clear(&inventory->threads);
	vec_free(&inventory->cpus);
}

struct listed_thread *inventory_thread(struct inventory *inventory, struct thread_key key,
				       const struct thread *thread)
{
	struct listed_thread *listed = table_get(&inventory->threads, &key);

	listed->thread = thread;
	return listed;
}

void inventory_add_cpu(struct inventory *inventory, s32 cpu)
{
	size_t index;

	if (inventory->cpus.count && cpu == inventory->last_cpu)
		return;
	inventory->last_cpu = cpu;
	index = vec_partition(&inventory->cpus, each, *each < cpu);
	if (index < inventory->cpus.count && inventory->cpus.at[index] == cpu)
		return;
	vec_push(&inventory->cpus, cpu);
	for (size_t i = inventory->cpus.count - 1; i > index; i--)
		swap(inventory->cpus.at[i], inventory->cpus.at[i - 1]);
}

void inventory_add_times(struct inventory *inventory, enum time_unit unit, struct number_span times,
			 bool chosen)
{
	if (!inventory->has_times) {
		inventory->unit = unit;
		inventory->times = times;
	}
	inventory->has_times = true;
	inventory->has_chosen_time |= chosen;
	if (unit != inventory->unit)
		return;
	inventory->times.first = min(inventory->times.first, times.first);
	inventory->times.last = max(inventory->times.last, times.last);
}

/* Each of these returns false if its choice matches something. */

static bool explain_cpus(const struct inventory *inventory, struct error *err)
{
	const s32 *cpus = inventory->cpus.at;
	size_t count = inventory->cpus.count, first = *cpus == NO_CPU;

	vec_for_each(cpu, &inventory->cpus)
		if (span_list_has(&inventory->selection->cpus, *cpu))
			return false;
	error_format(err, "--cpu matches nothing: %s",
		     first < count ? "the CPUs that ran anything are " :
				     "the input does not say which CPUs ran");
	for (size_t i = first, last; i < count; i = last + 1) {
		for (last = i; last + 1 < count && cpus[last + 1] == cpus[last] + 1;)
			last++;
		error_append(err, "%s%d", i > first ? "," : "", cpus[i]);
		if (last > i)
			error_append(err, "-%d", cpus[last]);
	}
	return true;
}

static s32 id_of(const struct listed_thread *listed, bool process)
{
	if (!listed->instructions && !listed->samples)
		return NO_TID;
	if (!process)
		return listed->key.tid;
	return listed->thread ? listed->thread->pid : NO_TID;
}

static int busiest_first(const void *left, const void *right)
{
	const struct listed_thread *a = left, *b = right;

	return compare(b->instructions, a->instructions) ?:
		       compare(b->samples, a->samples)	 ?:
							   compare(a->key.tid, b->key.tid);
}

static bool explain_ids(const struct inventory *inventory, bool process, struct error *err)
{
	const span_list *chosen =
		process ? &inventory->selection->pids : &inventory->selection->tids;
	VEC(struct listed_thread) known __free(vec) = { 0 };
	const char *noun = process ? "processes" : "threads";
	struct table shown = TABLE_OF_KEYS(s32);
	const struct listed_thread *listed;

	table_for_each(listed, &inventory->threads) {
		if (span_list_has(chosen, id_of(listed, process)))
			return false;
		if (id_of(listed, process) >= 0)
			vec_push(&known, *listed);
	}
	vec_sort(&known, busiest_first);
	error_format(err, "--%s matches nothing: %s %s %s", process ? "pid" : "tid",
		     known.count ? "the" : "the input does not say which", noun,
		     known.count ? "that ran are" : "ran");
	vec_for_each(each, &known) {
		s32 id = id_of(each, process);

		if (!table_add(&shown, &id) || shown.entries.count > IDS_SHOWN)
			continue;
		error_append(err, "%s %d", shown.entries.count > 1 ? "," : "", id);
		if (each->thread && *each->thread->name)
			error_append(err, " (%s)", each->thread->name);
	}
	if (shown.entries.count > IDS_SHOWN)
		error_append(err, " and %zu more, which `tracetool report --by %s` lists",
			     shown.entries.count - IDS_SHOWN, process ? "process" : "thread");
	table_clear(&shown);
	return true;
}

static void explain_no_times(const struct inventory *inventory, struct error *err)
{
	const struct listed_thread *listed;

	error_format(
		err,
		"--time needs timestamps, and this input has none: record it with timestamps enabled");
	table_for_each(listed, &inventory->threads) {
		if (listed->instructions && listed->key.tid >= 0 &&
		    !inventory->selection->tids.count) {
			error_append(
				err,
				", or add --tid to choose by a thread's count of instructions");
			return;
		}
	}
}

static bool explain_times(const struct inventory *inventory, struct error *err)
{
	const struct selection *selection = inventory->selection;
	u64 first = inventory->times.first, last = inventory->times.last;

	if (!selection->time || inventory->has_chosen_time)
		return false;
	error_format(err, "--time %s matches nothing: ", selection->time);
	if (!inventory->has_times)
		explain_no_times(inventory, err);
	else if (inventory->unit == UNIT_INSTRUCTIONS)
		error_append(err, "it counts the instructions of a thread, from 0 to %" PRIu64,
			     last);
	else if (inventory->unit == UNIT_TICKS)
		error_append(err,
			     "the trace runs from %" PRIu64 " to %" PRIu64
			     " ticks, which --tick-rate turns into seconds",
			     first, last);
	else
		error_append(err, "the input runs from " SECONDS_FORMAT " to " SECONDS_FORMAT " s",
			     SECONDS_OF(first), SECONDS_OF(last));
	return true;
}

/* Returns false if some function that ran has the name. */
static bool explain_function(const struct stack_functions *functions, struct error *err)
{
	struct suggestions near = { .typed = functions->watched };
	const struct stack_function *function;

	table_for_each(function, &functions->table)
		if (function->watched)
			return false;
	table_for_each(function, &functions->table)
		if (function->symbol)
			suggestions_consider(&near, symbol_name(function->symbol));
	error_format(err, "--within matches nothing: no function %s was seen to run",
		     functions->watched);
	if (!suggestions_append(&near, ": ", err))
		error_append(
			err,
			"; `tracetool report` lists those that did, and an inlined one has no calls of its own");
	return true;
}

static bool chooses_more_than_calls(const struct selection *selection)
{
	return selection->cpus.count || selection->pids.count || selection->tids.count ||
	       selection->time;
}

void explain_missing_call(const struct selection *selection, u64 calls, struct error *err)
{
	const struct call_choice *within = &selection->within;

	error_format(err, "--within matches nothing: %s has " COUNT_FORMAT "%s", within->function,
		     COUNT_OF(calls, "call"),
		     chooses_more_than_calls(selection) ?
			     " in the part that the other options choose" :
			     "");
	if (!calls && !chooses_more_than_calls(selection))
		error_append(err,
			     " whose start was traced; leave out the # to choose what ran in it");
	else if (calls && within->which == CALL_SLOWEST)
		error_append(err, ", of which none was traced whole; choose one by its number");
	else if (calls)
		error_append(err, ", so the last is #%" PRIu64, calls);
}

static bool explain_within(const struct inventory *inventory, const struct pass *pass,
			   struct error *err)
{
	const struct call_choice *within = &inventory->selection->within;

	if (!within->function)
		return false;
	if (!pass_saw_ranges(pass) && within->which)
		error_format(err, "samples do not show single calls: give --within %s, with no #",
			     within->function);
	else if (!explain_function(&pass->stacks->calls.stack_functions, err))
		explain_missing_call(inventory->selection, pass->stacks->within.calls, err);
	else if (!pass_saw_ranges(pass) && !inventory->has_chains)
		error_append(err, ". These samples have no call chains: " CHAINS_ADVICE);
	return true;
}

void inventory_explain(const struct inventory *inventory, const struct pass *pass,
		       struct error *err)
{
	if (!explain_cpus(inventory, err) && !explain_ids(inventory, true, err) &&
	    !explain_ids(inventory, false, err) && !explain_times(inventory, err) &&
	    !explain_within(inventory, pass, err))
		error_format(
			err,
			"each choice matches something, but nothing matches them all: leave one out, and `tracetool report --by` shows what the rest have");
}
