// SPDX-License-Identifier: MIT
#include "views.h"

#include "output/annotate/annotate.h"
#include "output/export/export.h"
#include "output/report/report.h"

/* It fills up, as a disk does. A short input can rightly ask for a very long listing. */
static FILE *output_open(void)
{
	static char text[32 * KIB];

	return allocated(fmemopen(text, sizeof(text), "w"));
}

static void ignore(const char *text __maybe_unused)
{
}

static bool is_json(const struct view *view)
{
	return view->kind % VIEW_COUNT == VIEW_JSON;
}

static void annotate(const struct view *view, struct functions *functions,
		     const struct losses *losses)
{
	static struct llvm *llvm;
	struct listing listing = { .functions = functions, .losses = losses };
	struct error err;

	if (view->function && functions->list.count &&
	    functions_select(functions, view->function, &err))
		return;
	listing.llvm = llvm = llvm ?: insn_text_open(ignore);
	listing.abridged = !view->function && functions->traced;
	listing.out = output_open();
	(is_json(view) ? annotate_write_json : annotate_write_text)(&listing);
	fclose(listing.out);
}

/* JSON has call stacks, and text is from the counts alone. */
static void write_functions(const struct view *view, struct results *results, FILE *out)
{
	struct report report = { .results = results };
	struct error err;

	results->profile.branches.wanted = true;
	if (results_read(results, is_json(view) ? RESULTS_CALLS : RESULTS_FUNCTIONS, &err))
		return;
	if (is_json(view)) {
		report.calls = &results->stacks.calls;
		report.view = VIEW_TREE;
	}
	vec_for_each(function, &results->functions.list)
		vec_push(&report.rows, function);
	(is_json(view) ? report_write_json : report_write_text)(out, &report);
	vec_free(&report.rows);
	annotate(view, &results->functions, &results->losses);
}

void view_input(struct view *view, struct input *input, const struct decode_options *options)
{
	static listing_fn *const listings[VIEW_COUNT] = {
		[VIEW_BRANCHES] = branches_write,
		[VIEW_PACKETS] = packets_write,
		[VIEW_RANGES] = ranges_write,
		[VIEW_INSTRUCTIONS] = instructions_write,
	};
	enum view_kind kind = view->kind % VIEW_COUNT;
	FILE *out = output_open();
	struct results results;
	struct error err;

	results_init(&results, input, options);
	results.pass.selection = view->selection;
	if (kind == VIEW_BRANCHES && input->sampled_events.count)
		listing_write(out, branch_stacks_write, &results, &view->listed, &err);
	else if (listings[kind])
		listing_write(out, listings[kind], &results, &view->listed, &err);
	else if (kind == VIEW_BLOCKS)
		blocks_export(&(struct export_job){ .out = out, .results = &results }, &err);
	else
		write_functions(view, &results, out);
	results_free(&results);
	fclose(out);
}

void view_path(struct view *view, const char *path, struct input_options *options)
{
	struct input *input;
	struct error err;

	options->notice = ignore;
	input = input_open(path, options, &err);
	if (!input)
		return;
	view_input(view, input, &SMALL_DECODER);
	input_close(input);
}

void view_elf(const struct view *view, const struct image *image)
{
	struct functions functions = { 0 };
	struct error err;

	if (!functions_from_image(&functions, image, &err))
		annotate(view, &functions, &(struct losses){ 0 });
	functions_free(&functions);
}
