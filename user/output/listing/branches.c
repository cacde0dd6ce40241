// SPDX-License-Identifier: MIT
#include "analysis/branches.h"
#include "output/listing/listing.h"

#define LINE_BITS 14
#define ENDS_SIZE 48
#define NAMES_SIZE 96

/* The cached text of a branch's line, apart from the columns that put_track() writes. */
struct line {
	u64 from, to;
	const struct space *spaces[2];
	u8 kind;
	u8 ends_length, names_length;
	char text[ENDS_SIZE + NAMES_SIZE];
} __attribute__((aligned(CACHE_LINE)));

struct lines {
	struct trace_output *out;
	struct branches branches;
	struct line recent[1 << LINE_BITS];
};

/* Writes the line, and keeps its text in @line unless that is NULL or too small. */
static void compose(struct trace_output *out, const struct branch *branch, struct line *line)
{
	const struct code *code = &branch->track->runner.code;
	char *ends = printer_room(&out->printer), *track, *names, *at;
	u64 flushes = out->printer.flushes;

	at = put_hex(ends, branch->from);
	*at++ = ' ';
	at = put_hex(at, branch->to);
	*at++ = ' ';
	track = stpcpy(at, branch_kind_name(branch->kind));
	names = put_track(out, track, branch->track);
	at = stpcpy(put_label(out, names, code, branch->from), " =>");
	at = put_label(out, at, branch->to_code, branch->to);
	trace_output_end_line(out, at, branch->track);

	if (!line || out->printer.flushes != flushes || at - names > NAMES_SIZE)
		return;
	*line = (struct line){ branch->from,
			       branch->to,
			       { code->spaces[0], code->spaces[1] },
			       branch->kind,
			       track - ends,
			       at - names,
			       "" };
	memcpy(mempcpy(line->text, ends, line->ends_length), names, line->names_length);
}

static bool is_line_of(const struct line *line, const struct branch *branch)
{
	const struct code *code = branch->to_code;

	return line->from == branch->from && line->to == branch->to && line->kind == branch->kind &&
	       line->spaces[0] == code->spaces[0] && line->spaces[1] == code->spaces[1] &&
	       line->ends_length;
}

/* Fixed-size copies compile without calls or branches. The excess bytes are overwritten. */
static void repeat(struct trace_output *out, const struct branch *branch, const struct line *line)
{
	char *at = memcpy(printer_room(&out->printer), line->text, ENDS_SIZE);

	at = put_track(out, at + line->ends_length, branch->track);
	memcpy(at, line->text + line->ends_length, NAMES_SIZE / 2);
	if (line->names_length > NAMES_SIZE / 2)
		memcpy(at, line->text + line->ends_length, NAMES_SIZE);
	printer_end_line(&out->printer, at + line->names_length);
}

/* A branch is selected as a whole, by its source's track, and either end may be in the function. */
static bool is_wanted(struct trace_output *out, const struct branch *branch)
{
	return !branch->track->outside &&
	       (trace_output_wants(out, &branch->track->runner.code, branch->from) ||
		trace_output_wants(out, branch->to_code, branch->to));
}

static void write_branch(void *context, const struct branch *branch)
{
	const struct code *from_code = &branch->track->runner.code;
	struct lines *lines = context;
	struct line *line = &lines->recent[bits(branch->from * 5 + branch->to, LINE_BITS + 1, 2)];
	struct trace_output *out = lines->out;

	if (out->narrows && !is_wanted(out, branch))
		return;
	if (out->options->stacks || from_code->spaces[0] != branch->to_code->spaces[0] ||
	    from_code->spaces[1] != branch->to_code->spaces[1])
		compose(out, branch, NULL);
	else if (!is_line_of(line, branch))
		compose(out, branch, line);
	else
		repeat(out, branch, line);
}

int branches_write(struct trace_output *out, struct error *err)
{
	struct lines *lines = huge_alloc(sizeof(*lines));
	int ret;

	lines->out = out;
	lines->branches = (struct branches){ .emit = write_branch, .context = lines };
	ret = trace_output_run(out,
			       (struct analysis){ TRACE_EVENTS | BIT(EVENT_RUN), branches_add,
						  &lines->branches, .sees_all = true,
						  .times_each_range = true },
			       err);
	branches_free(&lines->branches);
	huge_free(lines, sizeof(*lines));
	return ret;
}
