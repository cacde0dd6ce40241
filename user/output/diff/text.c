// SPDX-License-Identifier: MIT
#include "base/figures.h"
#include "image/lines.h"
#include "output/columns.h"
#include "output/diff/diff.h"

#define FRAMES_SHOWN 8

static void write_summary(FILE *out, const struct diff *diff)
{
	u64 a = diff->results[0]->functions.instructions,
	    b = diff->results[1]->functions.instructions;

	fprintf(out, "A: " COUNT_FORMAT " in %s\n", COUNT_OF(a, "instruction"),
		diff->results[0]->pass.input->path);
	fprintf(out, "B: " COUNT_FORMAT " in %s", COUNT_OF(b, "instruction"),
		diff->results[1]->pass.input->path);
	if (a != b)
		fprintf(out, ", %+" PRId64 " (%+.2f%%)", (s64)(b - a), percent(b, a) - 100);
	fputc('\n', out);
}

static void write_place(FILE *out, const struct location *place, bool returns)
{
	const struct source_line *line = location_line(place, returns);
	char *text __free(memory) = place->image ? location_text(place) : xstrdup(UNKNOWN_NAME);

	fputs(text, out);
	if (line)
		fprintf(out, " (%s:%" PRIu64 ")", basename(line->file), line->number);
	fputc('\n', out);
}

static void write_divergence(FILE *out, const struct divergence *place)
{
	struct location location = divergence_location(place);

	fputs("\n  At ", out);
	write_place(out, &location, false);
	for (size_t i = 1; i < min(place->stack.count, FRAMES_SHOWN + 1); i++) {
		fputs("      from ", out);
		write_place(out, &place->stack.at[i].location, place->stack.at[i].returns);
	}
	if (place->stack.count > FRAMES_SHOWN + 1)
		fprintf(out, "      and %zu more, which --json has\n",
			place->stack.count - FRAMES_SHOWN - 1);
	for (int run = 0; run < RUNS; run++) {
		fprintf(out, "    %c, after %" PRIu64 " instructions, %s", 'A' + run,
			place->position[run], place->next[run] ? "went to " : "has no more\n");
		if (!place->next[run])
			continue;
		location = step_location(place->next[run]);
		write_place(out, &location, false);
	}
	fprintf(out,
		"    They parted here " COUNT_FORMAT ", for %" PRIu64
		" instructions in A and %" PRIu64 " in B, and %s.\n",
		COUNT_OF(place->count, "time"), place->instructions[0], place->instructions[1],
		place->rejoined ? "rejoined" : "did not rejoin");
}

static void write_thread(FILE *out, const struct thread_comparison *thread)
{
	const struct thread_history *a = thread->threads[0], *b = thread->threads[1];

	fputs("\nThe paths ", out);
	if (a->thread)
		fprintf(out, "of %s (thread %d in A, %d in B) ", a->thread->name, a->key.tid,
			b->key.tid);
	fprintf(out, "part at " COUNT_FORMAT "%s:\n", COUNT_OF(thread->count, "place"),
		thread->count > thread->shown.count ? ". The first few, and the most expensive" :
						      "");
	vec_for_each(place, &thread->shown)
		write_divergence(out, place);
}

static void add_functions(struct columns *columns, const void *context)
{
	const struct diff *diff = context;

	cell(columns, "Change");
	for (int run = 0; run < RUNS; run++) {
		columns_spare(columns, 1);
		cell(columns, "Instructions %c", 'A' + run);
	}
	for (int run = 0; run < RUNS; run++)
		cell(columns, "Calls %c", 'A' + run);
	cell_last(columns, "Function");
	vec_for_each(change, &diff->functions) {
		cell(columns, "%+" PRId64,
		     (s64)(change->instructions[1] - change->instructions[0]));
		for (int run = 0; run < RUNS; run++)
			cell_count(columns, change->instructions[run]);
		for (int run = 0; run < RUNS; run++)
			cell_count(columns, change->calls[run]);
		cell_last(columns, "%s", change->name);
	}
}

void diff_write_text(FILE *out, const struct diff *diff)
{
	string_list limits __free(strings) = diff_limits(diff);
	bool compared = false;

	write_summary(out, diff);
	vec_for_each(limit, &limits)
		fprintf(out, "%s\n", *limit);
	vec_for_each(thread, &diff->threads) {
		compared |= thread->position[0];
		if (thread->count)
			write_thread(out, thread);
	}
	if (compared && !diff_diverges(diff))
		fprintf(out, "\nThe runs took the same path%s.\n",
			limits.count ? ", as far as they could be compared" : "");
	fputc('\n', out);
	if (diff->functions.count)
		columns_write(out, add_functions, diff);
	else
		fputs("No function's instructions or calls changed.\n", out);
}
