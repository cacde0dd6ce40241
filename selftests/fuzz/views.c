// SPDX-License-Identifier: MIT
#include "views.h"

#include "analysis/stacks/stacks.h"
#include "output/annotate/annotate.h"
#include "output/export/blocks.h"
#include "output/listing/listing.h"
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

static void write_functions(const struct view *view, const struct profile *profile,
			    struct stacks *stacks, const struct trace_output *out)
{
	struct functions functions;
	struct report report = { .functions = &functions,
				 .samples = &profile->samples,
				 .losses = out->losses };

	functions_from_profile(&functions, profile);
	if (profile->in_order) {
		stacks_end(stacks);
		if (!functions.traced)
			calls_add_samples(&stacks->calls, &profile->samples);
		calls_finish(&stacks->calls, &functions);
		report.calls = &stacks->calls;
		report.view = VIEW_TREE;
	}
	vec_for_each(function, &functions.list)
		vec_push(&report.rows, function);
	(is_json(view) ? report_write_json : report_write_text)(out->printer.file, &report);
	vec_free(&report.rows);
	annotate(view, &functions, out->losses);
	functions_free(&functions);
}

/* JSON has call stacks, and text is from the counts alone. */
static void write_counts(const struct view *view, struct trace_output *out)
{
	struct stacks stacks;
	struct profile profile = { .as_traced = view->kind % VIEW_COUNT == VIEW_BLOCKS,
				   .in_order = is_json(view),
				   .observe = stacks_add,
				   .context = &stacks,
				   .samples.keep_chains = is_json(view) };
	struct decode_options options = *out->options;
	struct error err;
	int ret;

	options.runs = true;
	stacks_init(&stacks, &out->input->clock);
	ret = profile_build(&profile, out->losses, out->input, &options, &err);
	if (!ret && profile.as_traced)
		blocks_write(out->printer.file, &profile);
	else if (!ret)
		write_functions(view, &profile, &stacks, out);
	stacks_free(&stacks);
	profile_free(&profile);
}

void view_input(struct view *view, struct input *input, const struct decode_options *options)
{
	static int (*const listings[VIEW_COUNT])(struct trace_output *, struct error *) = {
		[VIEW_BRANCHES] = branches_write,
		[VIEW_PACKETS] = packets_write,
		[VIEW_RANGES] = ranges_write,
		[VIEW_INSTRUCTIONS] = instructions_write,
	};
	struct trace_output *out = xnew(struct trace_output);
	struct losses losses = { 0 };
	struct error err;

	out->input = input;
	out->options = options;
	out->filter = &view->filter;
	out->losses = &losses;
	printer_init(&out->printer, output_open());
	if (listings[view->kind % VIEW_COUNT])
		listings[view->kind % VIEW_COUNT](out, &err);
	else
		write_counts(view, out);
	fclose(out->printer.file);
	losses_free(&losses);
	free(out);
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
