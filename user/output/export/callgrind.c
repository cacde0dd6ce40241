// SPDX-License-Identifier: MIT
/* Writes Callgrind's profile format. Readers sum repeated entries, so inputs are appended. */
#include "analysis/profile/annotation.h"
#include "output/export/export.h"
#include "output/export/name_table.h"

#define NO_FILE "???"

/* Callgrind numbers each kind of name separately. */
enum name_kind {
	KIND_OBJECT,
	KIND_FILE,
	KIND_FUNCTION
};

struct callgrind {
	FILE *out;
	struct name_table names;
	u64 total;
};

/* Always use a number, or readers could take "(anonymous namespace)::f" for one. */
static void write_name(FILE *out, const char *key, enum name_kind kind, struct name *name)
{
	if (name->mark & BIT(kind))
		fprintf(out, "%s=(%zu)\n", key, name->number);
	else
		fprintf(out, "%s=(%zu) %s\n", key, name->number, name->text);
	name->mark |= BIT(kind);
}

/* Inlined code is charged to its call site, so that a function's cost stays in one file. */
static const struct source_line *own_line(const struct function *function, u64 offset)
{
	return outermost_line(lines_find(function->binary->image, offset));
}

static void write_function_name(struct callgrind *callgrind, const struct function *function,
				bool callee)
{
	const struct source_line *first = own_line(function, function->start);
	struct name_table *names = &callgrind->names;
	FILE *out = callgrind->out;

	write_name(out, callee ? "cob" : "ob", KIND_OBJECT,
		   name_table_build(names, function->binary));
	write_name(out, callee ? "cfi" : "fl", KIND_FILE,
		   name_table_get(names, first ? first->file : NO_FILE));
	write_name(out, callee ? "cfn" : "fn", KIND_FUNCTION, name_table_function(names, function));
}

static void write_position(FILE *out, const struct function *function, u64 offset)
{
	const struct source_line *first = own_line(function, function->start);
	const struct source_line *line = own_line(function, offset);

	fprintf(out, "0x%" PRIx64 " %" PRIu64, function->address + (offset - function->start),
		first && line && line->file == first->file ? line->number : 0);
}

static void write_cost(FILE *out, const struct function *function, u64 offset, u64 cost)
{
	write_position(out, function, offset);
	fprintf(out, " %" PRIu64 "\n", cost);
}

typedef VEC(u64) offsets_t;

/* Also adds to @offsets the offset of each instruction that has a cost. */
static void write_instructions(FILE *out, const struct function *function, offsets_t *offsets)
{
	struct annotated line;

	annotation_for_each(&line, function, 0) {
		if (!line.count)
			continue;
		write_cost(out, function, line.offset, line.count);
		vec_push(offsets, line.offset);
	}
}

/* Readers treat a call with a count of zero as the caller's own cost, so write at least 1. */
static void write_call(struct callgrind *callgrind, const struct arc *arc, const offsets_t *offsets)
{
	const struct function *caller = arc->caller->flat, *callee = arc->callee->flat;
	size_t after = vec_partition(offsets, offset, *offset < arc->site);
	u64 site = arc->site > caller->start ? arc->site - 1 : caller->start;

	write_function_name(callgrind, callee, true);
	fprintf(callgrind->out, "calls=%" PRIu64 " ", max(arc->calls, 1));
	write_position(callgrind->out, callee, callee->start);
	fputc('\n', callgrind->out);
	write_cost(callgrind->out, caller, after ? offsets->at[after - 1] : site, arc->outer);
}

static void write_function(struct callgrind *callgrind, const struct calls *calls,
			   const struct stack_function *function)
{
	const struct function *flat = function->flat;
	struct arc_slice arcs = calls_arcs(calls, function, false);
	offsets_t offsets = { 0 };

	fputc('\n', callgrind->out);
	write_function_name(callgrind, flat, false);
	if (!calls->sampled)
		write_instructions(callgrind->out, flat, &offsets);
	for (size_t i = 0; calls->sampled && i < flat->hit_count; i++)
		write_cost(callgrind->out, flat, flat->hits[i].offset,
			   flat->hits[i].samples.period);
	vec_for_each(arc, &arcs)
		write_call(callgrind, *arc, &offsets);
	vec_free(&offsets);
}

/* Readers sum a function's total from its callers, so add a caller for the untraced calls. */
static void write_unseen_calls(struct callgrind *callgrind, const struct calls *calls,
			       const struct stack_function *function)
{
	struct arc_slice arcs = calls_arcs(calls, function, true);
	struct name_table *names = &callgrind->names;
	FILE *out = callgrind->out;
	u64 unseen = function->total, count = function->flat->calls;

	for (size_t i = 0; i < arcs.count; i++) {
		unseen -= min(unseen, arcs.at[i]->outer);
		count -= min(count, arcs.at[i]->calls);
	}
	if (!count && (!unseen || !arcs.count))
		return;
	write_name(out, "ob", KIND_OBJECT, name_table_get(names, NO_FILE));
	write_name(out, "fl", KIND_FILE, name_table_get(names, NO_FILE));
	write_name(out, "fn", KIND_FUNCTION, name_table_get(names, "[unknown caller]"));
	write_function_name(callgrind, function->flat, true);
	fprintf(out, "calls=%" PRIu64 " 0 0\n0 0 %" PRIu64 "\n", max(count, 1), unseen);
}

static void write_header(FILE *out, const struct calls *calls)
{
	fputs("# callgrind format\nversion: 1\ncreator: tracetool " VERSION "\n"
	      "positions: instr line\n",
	      out);
	if (calls->sampled)
		fprintf(out,
			"desc: Sampled: costs are estimates, and counts of calls are counts of samples\n"
			"event: Events : %s, sampled\nevents: Events\n",
			calls->functions->sampled->name);
	else
		fputs("event: Ir : Instructions\nevents: Ir\n", out);
}

static void add_calls(void *context, const struct calls *calls)
{
	struct callgrind *callgrind = context;

	if (!callgrind->total)
		write_header(callgrind->out, calls);
	vec_for_each(function, &calls->list) {
		write_function(callgrind, calls, *function);
		write_unseen_calls(callgrind, calls, *function);
	}
	callgrind->total += calls->tree.root.total;
}

int callgrind_export(struct export_job *job, struct error *err)
{
	struct callgrind callgrind = { .out = job->out };
	int ret;

	name_table_init(&callgrind.names);
	ret = export_calls(job, true, add_calls, &callgrind, err);
	if (callgrind.total)
		fprintf(job->out, "\ntotals: %" PRIu64 "\n", callgrind.total);
	name_table_free(&callgrind.names);
	return ret;
}
