// SPDX-License-Identifier: MIT
/* The formats that show call stacks. */
#include "cli/export.h"
#include "cli/stack_reader.h"
#include "output/disassembly/insn_text.h"
#include "output/export/callgrind.h"
#include "output/export/folded.h"
#include "output/export/trace_events.h"
#include "output/file.h"
#include "output/html/html.h"

/* Gives each input's calls to @take in turn. */
struct sum {
	struct export_request *request;
	void (*take)(void *context, const struct calls *calls);
	void *context;
	bool by_site;
	char *measure; /* what the first input's costs are in */
};

/* A file is kept only if it has something in it. */
static int finish_file(struct output_file *file, const struct export_request *request, int ret,
		       struct error *err)
{
	if (!ret && request->decoded)
		return output_file_close(file, err);
	output_file_abandon(file);
	return ret;
}

static int add_calls(struct sum *sum, const struct calls *calls, struct error *err)
{
	const char *measure =
		calls->sampled ? calls->functions->sampled->name : "traced instructions";

	if (!sum->measure)
		sum->measure = xstrdup(measure);
	if (strcmp(measure, sum->measure) != 0)
		return fail(err, "%s counts %s, which cannot be added to %s: export it by itself",
			    sum->request->reader.input->path, measure, sum->measure);
	if (calls->tree.abridged)
		notify(cli_notice,
		       "%s has too many call paths to keep, so the cheapest are merged into their callers",
		       sum->request->reader.input->path);
	sum->take(sum->context, calls);
	return 1;
}

static int add_input(void *context, const char *path, struct error *err)
{
	struct sum *sum = context;
	struct stack_reader source;
	int ret = stack_reader_open(&source, &sum->request->reader, path, err);

	source.stacks.calls.by_site = sum->by_site;
	ret = ret ?: stack_reader_read(&source, err);
	if (!ret && source.stacks.calls.tree.root.total)
		ret = add_calls(sum, &source.stacks.calls, err);
	stack_reader_free(&source);
	return ret;
}

static int add_inputs(struct sum sum, struct error *err)
{
	int ret = export_each_input(sum.request, add_input, &sum, err);

	free(sum.measure);
	return ret;
}

static void take_folded(void *folded, const struct calls *calls)
{
	folded_add(folded, calls);
}

int export_folded(struct export_request *request, struct error *err)
{
	struct output_file file;
	struct folded folded;
	int ret;

	if (output_file_open(&file, request->output, err))
		return -1;
	folded_init(&folded);
	ret = add_inputs(
		(struct sum){ .request = request, .take = take_folded, .context = &folded }, err);
	if (!ret)
		folded_write(file.stream, &folded);
	folded_free(&folded);
	return finish_file(&file, request, ret, err);
}

static void take_callgrind(void *callgrind, const struct calls *calls)
{
	callgrind_add(callgrind, calls);
}

int export_callgrind(struct export_request *request, struct error *err)
{
	struct callgrind callgrind;
	struct output_file file;
	int ret;

	if (output_file_open(&file, request->output, err))
		return -1;
	callgrind_init(&callgrind, file.stream);
	ret = add_inputs((struct sum){ .request = request,
				       .take = take_callgrind,
				       .context = &callgrind,
				       .by_site = true },
			 err);
	callgrind_end(&callgrind);
	return finish_file(&file, request, ret, err);
}

static int write_timeline(FILE *out, struct export_request *request, struct stack_reader *source,
			  struct error *err)
{
	struct trace_events *events;
	int ret;

	if (!HAVE_JANSSON)
		return fail_unbuilt(err, "JSON output", "libjansson-dev");
	events = trace_events_begin(out, &source->stacks, err);
	if (!events)
		return -1;
	ret = stack_reader_read(source, err) ?: trace_events_write(events, err);
	trace_events_free(events);
	if (!ret && source->stacks.calls.sampled)
		return fail(err, "%s has only samples, and a timeline needs a trace: use `capture`",
			    request->reader.input->path);
	return ret;
}

static int write_page(FILE *out, struct export_request *request, struct stack_reader *source,
		      struct error *err)
{
	const struct reader *reader = &request->reader;
	struct overview overview;
	struct page page = { .input = reader->input->path,
			     .profile = &reader->profile,
			     .losses = &reader->losses,
			     .calls = &source->stacks.calls,
			     .overview = &overview };
	int ret;

	overview_begin(&overview, &source->stacks);
	ret = stack_reader_read(source, err);
	if (HAVE_JANSSON && !ret && reader_has_profile(reader)) {
		page.llvm = insn_text_open(cli_notice);
		html_write(out, &page);
		llvm_close(page.llvm);
	}
	overview_free(&overview);
	return ret;
}

static int export_one(struct export_request *request, typeof(write_page) *write, struct error *err)
{
	struct stack_reader source;
	struct output_file file;
	int ret;

	if (output_file_open(&file, request->output, err))
		return -1;
	ret = stack_reader_open(&source, &request->reader, request->inputs[0], err) ?:
		      write(file.stream, request, &source, err);
	stack_reader_free(&source);
	request->decoded = reader_has_profile(&request->reader);
	return finish_file(&file, request, ret, err);
}

int export_timeline(struct export_request *request, struct error *err)
{
	return export_one(request, write_timeline, err);
}

int export_html(struct export_request *request, struct error *err)
{
	if (!HAVE_JANSSON)
		return fail_unbuilt(err, "HTML output", "libjansson-dev");
	return export_one(request, write_page, err);
}
