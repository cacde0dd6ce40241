// SPDX-License-Identifier: MIT
#include "output/annotate/sampled_branches.h"

#include "base/figures.h"

#define SHARE_WIDTH ((int)strlen("~Mispred"))

static struct branch_outcomes outcomes_of(const struct annotated *line)
{
	struct branch_outcomes sum = { 0 };

	for (size_t i = 0; i < line->link_count; i++)
		branch_outcomes_add(&sum, line->links[i].outcomes);
	return sum;
}

void sampled_branches_write_summary(const struct listing *listing)
{
	const struct branch_summary *summary = &listing->functions->branches;

	if (summary->records)
		fprintf(listing->out,
			"%s.\nFigures marked ~ are from those samples, and are not totals.%s\n\n",
			branch_summary_text(summary).text,
			summary->filtered ? " Only some kinds of branch were recorded." : "");
}

static int count_width(const struct function *function)
{
	return max(digit_count(function->sampled_instructions, 10), (int)strlen("~Count"));
}

void sampled_branches_write_titles(const struct listing *listing, const struct function *function)
{
	const struct branch_summary *summary = &listing->functions->branches;

	if (!summary->records)
		return;
	fprintf(listing->out, "%*s  ", count_width(function), "~Count");
	if (!summary->filtered)
		fprintf(listing->out, "%*s  ", SHARE_WIDTH, "~Taken");
	if (summary->predictions)
		fprintf(listing->out, "%*s  ", SHARE_WIDTH, "~Mispred");
	if (summary->cycles)
		fprintf(listing->out, "%*s  ", SHARE_WIDTH, "~Cycles");
}

static void write_share(FILE *out, u64 part, u64 whole)
{
	if (whole)
		fprintf(out, "%*.2f%%  ", SHARE_WIDTH - 1, percent_strict(part, whole));
	else
		fprintf(out, "%*s  ", SHARE_WIDTH, "");
}

void sampled_branches_write_cells(const struct listing *listing, const struct function *function,
				  const struct annotated *line)
{
	const struct branch_summary *summary = &listing->functions->branches;
	struct branch_outcomes outcomes = outcomes_of(line);
	FILE *out = listing->out;

	if (!summary->records)
		return;
	/* With a precision of zero, a count of zero is blank. */
	fprintf(out, "%*.0" PRIu64 "  ", count_width(function), line->count);
	if (!summary->filtered)
		write_share(out, line->taken, annotated_forks(line) ? line->count : 0);
	if (summary->predictions)
		write_share(out, outcomes.mispredicted, outcomes.predicted + outcomes.mispredicted);
	if (summary->cycles && outcomes.timed)
		fprintf(out, "%*.1f  ", SHARE_WIDTH, (double)outcomes.cycles / outcomes.timed);
	else if (summary->cycles)
		fprintf(out, "%*s  ", SHARE_WIDTH, "");
}

#if HAVE_JANSSON
#include "output/json.h"

json_t *branch_summary_to_json(const struct branch_summary *summary)
{
	if (!summary->records)
		return NULL;
	return JSON_OBJECT({ "records", json_count(summary->records) },
			   { "ranges", json_count(summary->ranges) },
			   { "impossible", json_count(summary->impossible) },
			   { "no_code", json_count(summary->no_code) },
			   { "filtered", json_boolean(summary->filtered) });
}

json_t *sampled_line_to_json(const struct branch_summary *summary, const struct annotated *line)
{
	struct branch_outcomes outcomes = outcomes_of(line);
	bool judged = summary->predictions && outcomes.predicted + outcomes.mispredicted;

	if (!summary->records || (!line->count && !line->link_count))
		return NULL;
	return JSON_OBJECT({ "count", json_count(line->count) },
			   { "taken", json_count(line->taken) },
			   { "predicted", json_count_if(judged, outcomes.predicted) },
			   { "mispredicted", json_count_if(judged, outcomes.mispredicted) },
			   { "cycles", json_count_if(outcomes.timed, outcomes.cycles) },
			   { "timed", json_count_if(outcomes.timed, outcomes.timed) });
}
#endif
