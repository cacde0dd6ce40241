// SPDX-License-Identifier: MIT
/* Lists calls in order, indented by depth, with their durations. */
#include "analysis/stacks/call_log.h"
#include "base/figures.h"
#include "output/listing/listing.h"

/* Deeper calls are not indented further, and show their depth as a number. */
#define INDENT_MAX 64
#define TIME_WIDTH 16
#define DURATION_WIDTH 12
#define TID_WIDTH 7

struct titled_function {
	const struct stack_function *function;
	char *title;
	size_t length;
	bool wanted;
};

struct listed_stack {
	VEC(struct logged_call) calls; /* by their index on the stack */
};

struct call_lister {
	struct trace_output *out;
	const struct calls *calls;
	struct table titles;
	VEC(struct listed_stack) stacks; /* by thread */
	bool begun;
};

static const struct titled_function *title_of(struct call_lister *lister,
					      const struct stack_function *function)
{
	struct titled_function *titled = table_get(&lister->titles, &function);

	if (!titled->title) {
		titled->title = stack_function_title(function);
		titled->length = strlen(titled->title);
		titled->wanted = trace_output_wants_function(
			lister->out, &(struct location){ function->runtime, function->image,
							 function->start, function->symbol });
	}
	return titled;
}

static const struct recent_line *site_of(struct call_lister *lister, const struct logged_call *call)
{
	const struct stack_function *caller = call->caller;

	return line_filter_find(&lister->out->lines, caller ? caller->image : NULL,
				caller ? caller->start + call->site : 0);
}

/* Moves the text from @start up to @at to the right of a column of @width. */
static char *align(char *start, const char *at, size_t width)
{
	size_t length = at - start, padding = width - min(width, length);

	memmove(start + padding, start, length);
	memset(start, ' ', padding);
	return stpcpy(start + padding + length, " ");
}

static char *put_columns(struct call_lister *lister, char *at, const struct logged_call *call)
{
	bool timed = call->duration != NO_DURATION && !call->function->uncounted;
	u64 start = calls_trace_time(lister->calls, call->start);
	s32 tid = call->thread->key.tid;

	at = align(at, put_time(at, start, lister->calls->unit == UNIT_NANOSECONDS), TIME_WIDTH);
	at = align(at, timed ? put_decimal(at, call->duration) : stpcpy(at, "-"), DURATION_WIDTH);
	return align(at, tid >= 0 ? put_decimal(at, tid) : stpcpy(at, "-"), TID_WIDTH);
}

static char *put_title(struct call_lister *lister, char *at, const struct stack_function *function)
{
	const struct titled_function *titled = title_of(lister, function);

	return put_text(&lister->out->printer, at, titled->title, titled->length);
}

static char *put_callers(struct call_lister *lister, char *at, const struct listed_stack *stack)
{
	for (size_t i = stack->calls.count; i-- && stack->calls.at[i].caller;) {
		at = put_title(lister, stpcpy(at, " <- "), stack->calls.at[i].caller);
		at = put_source_line(lister->out, at, site_of(lister, &stack->calls.at[i])->line);
	}
	return at;
}

static void write_heading(struct call_lister *lister)
{
	enum time_unit unit = lister->calls->unit;
	char *at = printer_room(&lister->out->printer);

	at += sprintf(at, "# %*s %*s %*s  FUNCTION (CALLED AT), in %s", TIME_WIDTH - 2, "START",
		      DURATION_WIDTH, "DURATION", TID_WIDTH, "TID",
		      unit == UNIT_NANOSECONDS ? "seconds and nanoseconds" : time_unit_name(unit));
	printer_end_line(&lister->out->printer, at);
	lister->begun = true;
}

static void write_call(struct call_lister *lister, const struct logged_call *call,
		       const struct listed_stack *stack)
{
	struct trace_output *out = lister->out;
	size_t indent = 1 + 2 * min(call->depth, INDENT_MAX);
	char *at = put_columns(lister, printer_room(&out->printer), call);

	at = (char *)memset(at, ' ', indent) + indent;
	if (call->depth > INDENT_MAX)
		at += sprintf(at, "[%u] ", call->depth);
	at = put_title(lister, at, call->function);
	if (call->kind == LOGGED_CONTINUED)
		at = stpcpy(at, " continues");
	else if (call->kind == LOGGED_ENTERED || call->function->uncounted)
		at = stpcpy(at, " entered");
	at = out->options->stacks ? put_callers(lister, at, stack) :
				    put_source_line(out, at, site_of(lister, call)->line);
	printer_end_line(&out->printer, at);
	out->passed = true;
}

static void write_gap(struct call_lister *lister, const struct logged_call *gap)
{
	char *start = printer_room(&lister->out->printer),
	     *at = put_columns(lister, start + 1, gap);

	*start = '#';
	printer_end_line(&lister->out->printer,
			 stpcpy(stpcpy(at, "gap "), gap_text(gap->gap_reason)->name));
}

static bool is_wanted(struct call_lister *lister, const struct logged_call *call)
{
	return call->kind != LOGGED_OUTSIDE && title_of(lister, call->function)->wanted &&
	       (!lister->out->options->line.file ||
		(call->kind != LOGGED_CONTINUED && site_of(lister, call)->passes));
}

static bool take_call(void *context, const struct logged_call *call)
{
	struct call_lister *lister = context;
	struct listed_stack *stack = vec_grow_to(&lister->stacks, call->thread->index);

	if (call->kind != LOGGED_GAP) {
		stack->calls.count = min(stack->calls.count, call->index);
		*vec_grow_to(&stack->calls, call->index) = *call;
		if (!is_wanted(lister, call))
			return true;
	}
	if (!lister->begun)
		write_heading(lister);
	if (call->kind == LOGGED_GAP)
		write_gap(lister, call);
	else
		write_call(lister, call, stack);
	return !lister->out->printer.failed;
}

static void lister_free(struct call_lister *lister)
{
	struct titled_function *titled;

	table_for_each(titled, &lister->titles)
		free(titled->title);
	table_clear(&lister->titles);
	vec_for_each(stack, &lister->stacks)
		vec_free(&stack->calls);
	vec_free(&lister->stacks);
}

int calls_write(struct trace_output *out, struct error *err)
{
	struct stacks *stacks = &out->results->stacks;
	struct call_lister lister = { out, &stacks->calls,
				      .titles = TABLE(struct titled_function, function) };
	struct call_log log = { .depth_max = out->options->depth_max,
				.keeps_outside = out->options->stacks };
	int ret = call_log_begin(&log, stacks, err);

	call_tree_make_flat(&stacks->calls.tree);
	ret = ret ?: results_read(out->results, RESULTS_CALLS, err);
	if (!ret && stacks->calls.sampled)
		ret = fail(err,
			   "%s has only samples, and a list of calls needs a trace: use `capture`",
			   out->pass->input->path);
	ret = ret ?: call_log_read(&log, take_call, &lister, err);
	out->decoded = pass_saw_ranges(out->pass);
	call_log_free(&log);
	lister_free(&lister);
	return ret;
}
