// SPDX-License-Identifier: MIT
#include "output/annotate.h"

#include <sys/stat.h>

#include "cli/commands.h"
#include "cli/reader.h"

struct request {
	struct reader reader;
	const char *path, *function;
	bool json;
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

static int find_functions(struct request *request, struct error *err)
{
	if (!request->reader.input_options.protocol)
		request->bare = open_bare(request->path);
	if (request->bare) {
		request->bare->search = &request->reader.search;
		return functions_from_image(&request->functions, request->bare, err);
	}
	if (reader_profile(&request->reader, request->path, err))
		return -1;
	functions_from_profile(&request->functions, &request->reader.profile);
	return 0;
}

static int select_function(struct request *request, struct error *err)
{
	struct functions *functions = &request->functions;

	if (functions_select(functions, request->function, err))
		return -1;
	if (functions->traced && !functions->list.at->instructions)
		notify(cli_notice,
		       "%s never ran%s; `tracetool report` lists the functions that did",
		       request->function, request->reader.losses.count ? ", unless in a gap" : "");
	return 0;
}

static void write_listing(const struct request *request)
{
	struct listing listing = { .out = stdout,
				   .functions = &request->functions,
				   .losses = &request->reader.losses,
				   .llvm = insn_text_open(cli_notice),
				   .abridged = !request->function && !request->bare };

	if (HAVE_JANSSON && request->json)
		annotate_write_json(&listing);
	else
		annotate_write_text(&listing);
	llvm_close(listing.llvm);
}

static int annotate(struct request *request, struct error *err)
{
	if (request->json && !HAVE_JANSSON)
		return fail_unbuilt(err, "JSON output", "libjansson-dev");
	if (find_functions(request, err))
		return -1;
	if (request->function && request->functions.list.count && select_function(request, err))
		return -1;
	write_listing(request);
	return 0;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = { { "json", no_argument, NULL, OPTION_OWN },
						 READER_OPTIONS };
	struct request request = { 0 };
	struct error err;
	bool found;
	int ret;

	while (reader_option(&request.reader, argc, argv, "", options) == OPTION_OWN)
		request.json = true;
	if (argc - optind > 2)
		return cli_usage("annotate takes one INPUT and one FUNCTION");
	request.path = argv[optind];
	request.function = request.path ? argv[optind + 1] : NULL;
	ret = annotate(&request, &err);
	found = request.bare || request.reader.profile.instructions;
	functions_free(&request.functions);
	if (request.bare)
		image_free(request.bare);
	return reader_finish(&request.reader, ret, found, &err);
}

const struct command annotate_command = {
	.name = "annotate",
	.summary = "disassemble what ran, with counts and branch behaviour",
	.help = "usage: tracetool annotate [--json] [INPUT [FUNCTION]]\n\n"
		"Shows how often each instruction ran and where each branch went, hottest function\n"
		"first. FUNCTION is a name, or an address in it such as 0x4005d0; it is shown in\n"
		"full. An Arm ELF file as INPUT is disassembled without counts.\n"
		"  --json                 print one JSON object\n",
	.reads_trace = true,
	.run = run,
};
