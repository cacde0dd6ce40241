// SPDX-License-Identifier: MIT
#include "output/annotate/annotate.h"

#include <sys/stat.h>
#include <unistd.h>

#include "analysis/stacks/crash.h"
#include "cli/commands.h"
#include "cli/reader.h"
#include "cli/terminal.h"

enum {
	OPTION_JSON = OPTION_OWN,
	OPTION_NO_PAGER,
	OPTION_NO_SOURCE,
};

struct annotate_request {
	struct reader reader;
	const char *path, *function;
	bool json, no_pager, no_source;
	struct image *bare; /* the input, if it is an ELF file */
	struct functions functions;
};

/* NULL unless @path is an ELF file. Opening a FIFO to find out would disturb its writer. */
static struct image *open_bare(const char *path)
{
	struct stat status;
	struct image *image;
	struct error err;

	if (!path || stat(path, &status) || !S_ISREG(status.st_mode))
		return NULL;
	image = image_new(path);
	if (!image_load(image, path, &err) && image_is_elf(image))
		return image;
	image_free(image);
	return NULL;
}

static bool can_read_twice(const char *path)
{
	struct stat status;

	return strcmp(path, "-") != 0 && !stat(path, &status) &&
	       (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
}

/* Placing cycles is slower, so a trace whose registers do not promise any is first read without. */
static int read_profile(struct reader *reader, const char *path, bool places_cycles,
			struct error *err)
{
	struct profile *profile = &reader->results.profile;

	if (reader_open(reader, path, err))
		return -1;
	profile->places_cycles = places_cycles || input_counts_cycles(reader->input);
	profile->branches.wanted = true;
	profile->samples.operations.lines.by_site = true;
	if (results_read(&reader->results, RESULTS_PROFILE, err))
		return -1;
	if (profile->places_cycles || !profile->cycles)
		return 0;
	reader_close(reader);
	reader->again = true;
	return read_profile(reader, path, true, err);
}

/* As in `perf annotate main`. */
static bool lacks_input(const struct annotate_request *request)
{
	return request->path && !request->function && !strpbrk(request->path, "./-") &&
	       access(request->path, F_OK) && !access(DEFAULT_CAPTURE, F_OK);
}

static int find_functions(struct annotate_request *request, struct error *err)
{
	if (lacks_input(request))
		return fail(err,
			    "there is no file %s: did you mean `tracetool annotate " DEFAULT_CAPTURE
			    " %s`?",
			    request->path, request->path);
	if (!request->reader.input_options.protocol)
		request->bare = open_bare(request->path);
	if (request->bare) {
		request->reader.search.notice = cli_notice;
		request->bare->search = &request->reader.search;
		return functions_from_image(&request->functions, request->bare, err);
	}
	if (read_profile(&request->reader, request->path,
			 !can_read_twice(request->path ?: DEFAULT_CAPTURE), err))
		return -1;
	functions_from_profile(&request->functions, &request->reader.results.profile);
	return 0;
}

static int select_function(struct annotate_request *request, struct error *err)
{
	struct functions *functions = &request->functions;

	if (functions_select(functions, request->function, err))
		return -1;
	if (functions->traced && !functions->list.at->instructions)
		notify(cli_notice,
		       "%s never ran%s%s; `tracetool report` lists the functions that did",
		       request->function,
		       selection_narrows(&request->reader.selection) ? " in the chosen part" : "",
		       request->reader.results.losses.count ? ", unless a gap hid it" : "");
	else if (!functions->traced && functions->sampled && !functions->list.at->samples.count &&
		 !functions->list.at->span_count)
		notify(cli_notice,
		       "%s has no samples; `tracetool report` lists the functions that do",
		       request->function);
	return 0;
}

/* Only where the user is watching, or has asked for lines: a script may not care for them. */
static void explain_no_lines(const struct annotate_request *request)
{
	const struct debug_search *search = &request->reader.search;
	const struct function *first = request->functions.list.at;
	struct error lack;

	if (!request->no_source && request->functions.list.count && function_has_code(first) &&
	    (isatty(STDOUT_FILENO) || search->debug.count || search->sources.count) &&
	    lines_check(first->binary->image, &lack))
		cli_notice(lack.text);
}

static void write_text(FILE *out, void *context)
{
	struct listing *listing = context;

	listing->out = out;
	annotate_write_text(listing);
}

static void write_listing(const struct annotate_request *request)
{
	struct location crash =
		request->bare ? (struct location){ 0 } : crash_site(request->reader.input);
	struct listing listing = { .out = stdout,
				   .crash_image = crash.image,
				   .crash_offset = crash.offset,
				   .functions = &request->functions,
				   .losses = &request->reader.results.losses,
				   .llvm = insn_text_open(cli_notice),
				   .abridged = !request->function && !request->bare,
				   .no_source = request->no_source,
				   .colour = terminal_has_colour(),
				   .unicode = terminal_has_unicode() };

	if (HAVE_JANSSON && request->json)
		annotate_write_json(&listing);
	else if (request->no_pager || !terminal_page(write_text, &listing))
		write_text(stdout, &listing);
	llvm_close(listing.llvm);
	explain_no_lines(request);
}

static int annotate(struct annotate_request *request, struct error *err)
{
	if (find_functions(request, err))
		return -1;
	if (request->function && request->functions.list.count && select_function(request, err))
		return -1;
	write_listing(request);
	return 0;
}

int annotate_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, OPTION_JSON },
		{ "no-pager", no_argument, NULL, OPTION_NO_PAGER },
		{ "no-source", no_argument, NULL, OPTION_NO_SOURCE },
		READER_OPTIONS,
	};
	struct annotate_request request = { 0 };
	struct error err;
	bool found;
	int option, ret;

	while ((option = reader_option(&request.reader, argc, argv, "", options)) != -1) {
		request.json |= option == OPTION_JSON && option_json();
		request.no_pager |= option == OPTION_NO_PAGER;
		request.no_source |= option == OPTION_NO_SOURCE;
	}
	if (argc - optind > 2)
		cli_usage("annotate takes one INPUT and one FUNCTION");
	request.path = argv[optind];
	request.function = request.path ? argv[optind + 1] : NULL;
	ret = annotate(&request, &err);
	found = request.bare || results_have_profile(&request.reader.results);
	functions_free(&request.functions);
	if (request.bare)
		image_free(request.bare);
	return reader_finish(&request.reader, ret, found, &err);
}
