// SPDX-License-Identifier: MIT
/* The part of a report that says why a flight recording was saved. */

#include "base/figures.h"
#include "output/report/report.h"

/* For a longer stack, the text shows only the innermost and outermost frames. */
#define INNER_FRAMES 48
#define OUTER_FRAMES 16
#define PLACE_WIDTH 32
/* A running core never averages this long per instruction. */
#define IDLE_NS_PER_INSTRUCTION 100

/* The numbers are AArch64's, which may differ from those of the machine that we run on. */
static const char *signal_name(s32 signal)
{
	static const char *const names[] = {
		[3] = "SIGQUIT",  [4] = "SIGILL",   [5] = "SIGTRAP",  [6] = "SIGABRT",
		[7] = "SIGBUS",	  [8] = "SIGFPE",   [10] = "SIGUSR1", [11] = "SIGSEGV",
		[12] = "SIGUSR2", [24] = "SIGXCPU", [25] = "SIGXFSZ", [31] = "SIGSYS",
	};

	return (u32)signal < ARRAY_SIZE(names) ? names[signal] : NULL;
}

static const char *function_of(const struct location *place)
{
	return place->symbol ? symbol_name(place->symbol) : NULL;
}

static const char *watched_function(const struct crash *crash)
{
	if (crash->trigger->kind == TRIGGER_DURATION && crash->timed.symbol)
		return function_of(&crash->timed);
	return crash->frames.count ? function_of(&crash->frames.at->place) : NULL;
}

/* Pads it to @width. */
static void write_place(FILE *out, const struct location *place, int width)
{
	char *text = place->image ?
			     location_text(place) :
			     xasprintf("0x%" PRIx64 " (no code is mapped here)", place->address);

	fprintf(out, "%-*s", width, text);
	free(text);
}

static void write_thread(FILE *out, const struct crash *crash)
{
	if (crash->tid != NO_TID)
		fprintf(out, "thread %d of ", crash->tid);
	fprintf(out, "process %d", crash->trigger->pid);
	if (crash->thread)
		fprintf(out, " (%s)", crash->thread->name);
}

static void write_crash(FILE *out, const struct crash *crash)
{
	const struct trigger *trigger = crash->trigger;

	fprintf(out, "Crash: %s", signal_name(trigger->signal) ?: "a signal");
	if (trigger->has_fault_address)
		fprintf(out, " at address 0x%" PRIx64, trigger->fault_address);
}

static void write_cause(FILE *out, const struct crash *crash)
{
	const struct trigger *trigger = crash->trigger;
	const char *function = watched_function(crash) ?: "the watched function";

	if (trigger->kind == TRIGGER_CRASH)
		write_crash(out, crash);
	else if (trigger->kind == TRIGGER_ENTRY)
		fprintf(out, "Trigger: entry to %s", function);
	else if (trigger->kind == TRIGGER_DURATION)
		fprintf(out, "Trigger: a call of %s took %s%.3f ms, over the limit of %g ms,",
			function, trigger->unfinished ? "at least " : "", trigger->duration / 1e6,
			trigger->limit / 1e6);
	else if (trigger->kind == TRIGGER_SIGNAL)
		fprintf(out, "Trigger: %s to the recorder",
			signal_name(trigger->signal) ?: "a signal");
	else
		fprintf(out, "Trigger: %s",
			trigger->kind == TRIGGER_EXIT ? "the end of the run" : "not known");
	if (trigger_has_place(trigger)) {
		fputs(" in ", out);
		write_thread(out, crash);
	}
	fputc('\n', out);
}

static void write_window(FILE *out, const struct trigger *trigger)
{
	if (trigger->overwritten)
		fprintf(out,
			"This report is of the last %" PRIu64 " of %" PRIu64 " bytes of trace.\n",
			trigger->kept, trigger->kept + trigger->overwritten);
	else
		fputs("No trace was overwritten.\n", out);
}

static void write_doubts(FILE *out, const struct crash *crash)
{
	if (!crash->reached)
		fputs("The trace does not reach that point: a gap or a filter hides it.\n", out);
	if (crash->guessed)
		fputs("The thread is a guess from the trace: without BPF, only the process is known.\n",
		      out);
	if (crash->ran_on && crash->trigger->runs_on)
		fputs("The trace's timestamps do not tell which call fired. This is the likeliest near that time.\n",
		      out);
	else if (crash->ran_on)
		fputs("The thread could not be stopped. This is its last hit of the probe, which may be after the trigger.\n",
		      out);
}

static void write_source(FILE *out, const struct location *place, bool returns)
{
	const struct source_line *line = location_line(place, returns);

	if (place->image)
		fprintf(out, "  %s", basename(place->image->name));
	if (line)
		fprintf(out, "  %s:%" PRIu64, basename(line->file), line->number);
	if (line && line->caller && line->function)
		fprintf(out, " (in inlined %s)", line->function);
}

static void write_frame(FILE *out, const struct crash_frame *frame, u64 depth)
{
	fprintf(out, "%c #%-3" PRIu64 " %12" PRIx64 "  ", frame->traced ? ' ' : '?', depth,
		frame->place.address);
	write_place(out, &frame->place, PLACE_WIDTH);
	write_source(out, &frame->place, frame->returns);
	if (frame->repeats > 1)
		fprintf(out, "  (%" PRIu64 " times)", frame->repeats);
	if (frame->entry == ENTRY_JUMP)
		fputs("  (tail-called)", out);
	if (frame->entry == ENTRY_SIGNAL)
		fputs("  (signal handler)", out);
	fputc('\n', out);
}

static void write_stack(FILE *out, const struct crash *crash)
{
	size_t count = crash->frames.count;
	u64 depth = 0;

	fputs("\nCall stack, innermost first:\n", out);
	for (size_t i = 0; i < count; depth += crash->frames.at[i++].repeats) {
		if (i < INNER_FRAMES || i + OUTER_FRAMES >= count)
			write_frame(out, &crash->frames.at[i], depth);
		else if (i == INNER_FRAMES)
			fputs("  ...  (--json has them all)\n", out);
	}
	if (!vec_last(&crash->frames)->traced)
		fputs("Frames marked ? are not in the trace. They are from frame pointers, which can skip a function.\n",
		      out);
	if (!crash->complete)
		fputs("Any callers beyond the last are not known.\n", out);
}

static void write_calls(FILE *out, const struct crash *crash)
{
	fputs("\nLast calls of the functions on that stack, oldest first:\n", out);
	vec_for_each(call, &crash->calls) {
		const struct source_line *line = location_line(&call->from, true);

		fputs("  ", out);
		write_place(out, &call->from, PLACE_WIDTH);
		fputs(" => ", out);
		write_place(out, &call->to, 0);
		if (line)
			fprintf(out, "  at %s:%" PRIu64, basename(line->file), line->number);
		if (call->repeats > 1)
			fprintf(out, "  (%" PRIu64 " times)", call->repeats);
		fputc('\n', out);
	}
}

static void write_branches(FILE *out, const struct crash *crash)
{
	fputs("\nLast branches, oldest first:\n", out);
	vec_for_each(branch, &crash->branches) {
		fprintf(out, "  %-8s ", branch_kind_name(branch->kind));
		if (branch->kind == BRANCH_SYSCALL) {
			write_place(out, &branch->from, 0);
		} else {
			write_place(out, &branch->from, PLACE_WIDTH);
			fputs(" => ", out);
			write_place(out, &branch->to, 0);
		}
		if (branch->repeats > 1)
			fprintf(out, "  (%" PRIu64 " times)", branch->repeats);
		fputc('\n', out);
	}
}

static bool is_recursing(const struct crash *crash)
{
	u64 frames = 0;

	vec_for_each(frame, &crash->frames)
		if (frame->traced && frame->place.symbol == crash->frames.at->place.symbol)
			frames += frame->repeats;
	return frames > 1;
}

static void write_slow_call(FILE *out, const struct crash *crash, const struct breakdown *slow)
{
	enum time_unit unit = crash->stacks->calls.unit;
	u64 instructions = slow ? slow->rows.at->instructions : 0;

	if (!slow && crash->switched) {
		fputs("\nThe thread switched stacks during that call, so the call cannot be broken down.\n",
		      out);
		return;
	}
	if (!slow) {
		fputs("\nThe trace does not hold all of that call: a gap hides some, or it needs a larger --buffer-size.\n",
		      out);
		if (address_is_kernel(crash->trigger->function))
			fputs("With -C or Linux's drivers, a call in the kernel also has no breakdown if it slept.\n",
			      out);
		return;
	}
	fprintf(out, "\nWhat %s spent:\n",
		is_recursing(crash) ? "the outermost call of the recursion had" : "that call");
	breakdown_write_text(out, slow, unit);
	if (unit != UNIT_NANOSECONDS &&
	    instructions < crash->trigger->duration / IDLE_NS_PER_INSTRUCTION)
		fprintf(out, COUNT_FORMAT " would take far less time: the thread was probably %s\n",
			COUNT_OF(instructions, "instruction"),
			crash->has_kernel ?
				"asleep or preempted." :
				"in the kernel, asleep or preempted.\nCapture with --kernel to see what ran.");
	if (!slow->rows.at->duration || unit == UNIT_INSTRUCTIONS)
		fputs("The trace has no times, so the shares are of instructions and leave out any waiting.\n",
		      out);
}

void crash_write_text(FILE *out, const struct crash *crash, const struct breakdown *slow)
{
	write_cause(out, crash);
	write_window(out, crash->trigger);
	if (trigger_has_place(crash->trigger))
		write_doubts(out, crash);
	if (crash->frames.count)
		write_stack(out, crash);
	if (crash->trigger->kind != TRIGGER_DURATION && crash->calls.count)
		write_calls(out, crash);
	if (crash->trigger->kind == TRIGGER_DURATION && crash->reached)
		write_slow_call(out, crash, slow);
	else if (crash->branches.count)
		write_branches(out, crash);
	fputc('\n', out);
}

#if HAVE_JANSSON
#include "output/place.h"

static json_t *stack_to_json(const struct crash *crash)
{
	static const char *const entries[] = {
		[ENTRY_UNSEEN] = "unseen",
		[ENTRY_CALL] = "call",
		[ENTRY_JUMP] = "tail-call",
		[ENTRY_SIGNAL] = "signal",
		[ENTRY_SIGNAL_RETURN] = "signal-return",
		[ENTRY_EXCEPTION] = "exception",
	};

	return JSON_ARRAY(
		frame, &crash->frames,
		JSON_EXTEND(place_to_json(&frame->place, frame->returns),
			    { "source", json_text(frame->traced ? "trace" : "frame-pointer") },
			    { "entered", json_text(entries[frame->entry]) },
			    { "count", json_count(frame->repeats) }));
}

static json_t *branch_to_json(const struct crash_branch *branch, bool returns)
{
	return JSON_OBJECT({ "kind", json_text(branch_kind_name(branch->kind)) },
			   { "from", place_to_json(&branch->from, returns) },
			   { "to", place_to_json(&branch->to, false) },
			   { "count", json_count(branch->repeats) });
}

static json_t *with_thread(json_t *object, const struct crash *crash)
{
	return JSON_EXTEND(object, { "pid", json_integer(crash->trigger->pid) },
			   { "tid", json_id(crash->tid) },
			   { "thread", json_text(crash->thread ? crash->thread->name : NULL) },
			   { "thread_guessed", json_boolean(crash->guessed) },
			   { "function", json_text(watched_function(crash)) },
			   { "reached", json_boolean(crash->reached) },
			   { "ran_on", json_boolean(crash->ran_on) },
			   { "stack_complete", json_boolean(crash->complete) },
			   { "stack", stack_to_json(crash) },
			   { "calls", JSON_ARRAY(call, &crash->calls, branch_to_json(call, true)) },
			   { "branches",
			     JSON_ARRAY(branch, &crash->branches, branch_to_json(branch, false)) });
}

json_t *crash_to_json(const struct crash *crash, const struct breakdown *slow)
{
	static const char *const kinds[] = {
		[TRIGGER_CRASH] = "crash",	 [TRIGGER_EXIT] = "exit",
		[TRIGGER_SIGNAL] = "signal",	 [TRIGGER_ENTRY] = "entry",
		[TRIGGER_DURATION] = "duration", [TRIGGER_OTHER] = "other",
	};
	const struct trigger *trigger = crash->trigger;
	bool timed = trigger->kind == TRIGGER_DURATION;
	json_t *object = JSON_OBJECT(
		{ "kind", json_text(kinds[trigger->kind]) },
		{ "kept_bytes", json_count(trigger->kept) },
		{ "overwritten_bytes", json_count(trigger->overwritten) },
		{ "signal", trigger->signal ? json_text(signal_name(trigger->signal)) : NULL },
		{ "fault_address",
		  trigger->has_fault_address ? json_address(trigger->fault_address) : NULL },
		{ "duration_ns", timed ? json_count(trigger->duration) : NULL },
		{ "unfinished", timed ? json_boolean(trigger->unfinished) : NULL },
		{ "limit_ns", timed ? json_count(trigger->limit) : NULL },
		{ "tree", breakdown_to_json(slow) }, { "time", time_split_to_json(slow) });

	return trigger_has_place(trigger) ? with_thread(object, crash) : object;
}
#endif
