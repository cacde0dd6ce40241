// SPDX-License-Identifier: MIT
/* The formats that add any number of inputs up: coverage, and profiles for optimisers. */
#include "analysis/profile/binary_choice.h"
#include "analysis/profile/fleet.h"
#include "cli/export.h"
#include "image/lines.h"
#include "output/export/feedback.h"
#include "output/export/lcov.h"
#include "output/figures.h"
#include "output/file.h"

#define AUTOFDO_DWARF_MAX 4

struct sum {
	struct export_request *request;
	struct fleet fleet;
	struct functions functions;
	struct binary_choice choice;
	bool any_autofdo; /* the profile must suit every version */
};

static int add_input(void *context, const char *path, struct error *err)
{
	struct sum *sum = context;
	struct reader *reader = &sum->request->reader;

	if (reader_profile(reader, path, err))
		return -1;
	if (!reader->profile.instructions && reader->profile.samples.event)
		return fail(err,
			    "%s has only samples, and this format needs a trace: use `capture`",
			    reader->input->path);
	fleet_add(&sum->fleet, &reader->profile);
	return reader->profile.instructions > 0;
}

/* That of its hottest function that has lines. Zero, after a warning, if none has. */
static unsigned int check_lines(const struct sum *sum, const struct binary *binary)
{
	struct error lack;

	vec_for_each(function, &sum->functions.list)
		if (function->binary == binary &&
		    lines_dwarf_version(binary->image, function->start))
			return lines_dwarf_version(binary->image, function->start);
	if (!lines_check(binary->image, &lack))
		error_format(&lack, "the traced code in %s has no source lines: build it with -g",
			     binary->image->name);
	notify(cli_notice, "warning: without DWARF, converting this gives an empty profile; %s",
	       lack.text);
	return 0;
}

/* None of the three tools says why its result is empty. */
static void check_consumer(const struct sum *sum, const struct binary *binary,
			   feedback_writer *write)
{
	unsigned int version = write == bolt_write ? 0 : check_lines(sum, binary);

	if (write == autofdo_0_19_write && version > AUTOFDO_DWARF_MAX)
		notify(cli_notice,
		       "warning: %s has DWARF %u, from which autofdo 0.19 makes an empty profile: build it with -gdwarf-4, or use --format llvm-profgen",
		       binary->image->name, version);
	if (write == bolt_write && debug_level(debug_file_of(binary->image)) == DEBUG_NONE)
		notify(cli_notice, "warning: %s is stripped, and BOLT needs the unstripped build",
		       binary->image->name);
}

static int write_feedback(const struct sum *sum, feedback_writer *write, struct error *err)
{
	const struct binary *binary =
		binary_choice_best(&sum->choice, &sum->functions, cli_notice, err);
	struct feedback feedback = { 0 };
	struct output_file file;
	int ret = -1;

	if (!binary)
		return -1;
	feedback_build(&feedback, &sum->functions, binary);
	if (!feedback.ranges.count || binary->layout.relocatable) {
		error_format(err, "nothing ran in the linked code of %s", binary->image->name);
	} else if (sum->any_autofdo && !autofdo_versions_agree(&feedback)) {
		error_format(
			err,
			"versions of autofdo need different addresses for %s: use --format autofdo-0.19, as for Debian's, or autofdo-0.20 for any later one",
			binary->image->name);
	} else if (!output_file_open(&file, sum->request->output, err)) {
		check_consumer(sum, binary, write);
		write(file.stream, &feedback);
		ret = output_file_close(&file, err);
	}
	feedback_free(&feedback);
	return ret;
}

/* Libraries often have no lines, so only a program without them is worth a word. */
static int gather_coverage(const struct sum *sum, struct coverage *coverage, struct error *err)
{
	const struct binary *binary;
	bool any = false;
	struct error lack;

	error_format(err, "the traced code has no source lines: build it with -g, or see --debug");
	table_for_each(binary, &sum->functions.binaries) {
		if (!binary->spans.count || !binary_choice_allows(&sum->choice, binary))
			continue;
		any = true;
		if (!lines_check(binary->image, &lack))
			coverage_add(coverage, binary);
		else if (binary_choice_prefers(&sum->choice, binary))
			notify(cli_notice, "warning: %s", lack.text);
	}
	coverage_finish(coverage);
	return !any && sum->request->binary ?
		       binary_choice_fail(&sum->choice, &sum->functions, err) :
		       0;
}

static bool any_ran(const struct coverage *coverage, bool in_found_files)
{
	const struct covered *item;

	table_for_each(item, &coverage->items)
		if (item->count && (item->file->found || !in_found_files))
			return true;
	return false;
}

static void warn_of_missing(const struct coverage *coverage, bool left_out)
{
	const struct covered_file *file, *first = NULL;
	u64 count = 0;

	table_for_each(file, &coverage->files) {
		count += !file->found;
		first = first ?: file->found ? NULL : file;
	}
	if (first)
		notify(cli_notice,
		       "warning: %s " COUNT_FORMAT " not found here, such as %s: see --source",
		       left_out ? "left out" : "genhtml will need", COUNT_OF(count, "source file"),
		       first->path);
}

/* If no source is here, the file is taken to be for another machine. */
static int write_coverage(const struct sum *sum, struct error *err)
{
	struct coverage coverage;
	struct output_file file;
	int ret = -1;

	coverage_init(&coverage, &sum->functions);
	if (!gather_coverage(sum, &coverage, err) && any_ran(&coverage, false) &&
	    !output_file_open(&file, sum->request->output, err)) {
		bool found_only = any_ran(&coverage, true);

		warn_of_missing(&coverage, found_only);
		lcov_write(file.stream, &coverage, found_only);
		ret = output_file_close(&file, err);
	}
	coverage_free(&coverage);
	return ret;
}

/* Coverage, if @write is NULL. */
static int export_sum(struct sum sum, feedback_writer *write, struct error *err)
{
	struct export_request *request = sum.request;
	int ret;

	fleet_init(&sum.fleet);
	/* A file is also a place to find DWARF. */
	if (binary_choice_init(&sum.choice, request->binary))
		vec_push(&request->reader.search.debug, request->binary);
	ret = export_each_input(request, add_input, &sum, err);
	if (!ret && request->decoded && !sum.fleet.profile.instructions) {
		ret = fail(err,
			   "this format needs the ELF files that ran, and not dumps of memory");
	} else if (!ret && request->decoded) {
		functions_from_profile(&sum.functions, &sum.fleet.profile);
		ret = write ? write_feedback(&sum, write, err) : write_coverage(&sum, err);
	}
	functions_free(&sum.functions);
	fleet_free(&sum.fleet);
	return ret;
}

int export_lcov(struct export_request *request, struct error *err)
{
	return export_sum((struct sum){ .request = request }, NULL, err);
}

int export_autofdo(struct export_request *request, struct error *err)
{
	return export_sum((struct sum){ .request = request, .any_autofdo = true },
			  autofdo_0_19_write, err);
}

int export_autofdo_0_19(struct export_request *request, struct error *err)
{
	return export_sum((struct sum){ .request = request }, autofdo_0_19_write, err);
}

int export_autofdo_0_20(struct export_request *request, struct error *err)
{
	return export_sum((struct sum){ .request = request }, autofdo_0_20_write, err);
}

int export_profgen(struct export_request *request, struct error *err)
{
	return export_sum((struct sum){ .request = request }, profgen_write, err);
}

int export_bolt(struct export_request *request, struct error *err)
{
	return export_sum((struct sum){ .request = request }, bolt_write, err);
}
