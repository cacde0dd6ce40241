// SPDX-License-Identifier: MIT
#include "cli/commands.h"
#include "cli/reader.h"
#include "output/blocks.h"
#include "output/file.h"

enum {
	OPTION_FORMAT = OPTION_OWN
};

static const struct option options[] = {
	{ "format", required_argument, NULL, OPTION_FORMAT },
	{ "output", required_argument, NULL, 'o' },
	READER_OPTIONS,
};

static int write_blocks(const struct profile *profile, const char *path, struct error *err)
{
	struct output_file file;

	if (output_file_open(&file, path, err))
		return -1;
	blocks_write(file.stream, profile);
	return output_file_close(&file, err);
}

static int run(int argc, char **argv)
{
	struct reader reader = { .profile.as_traced = true };
	const char *format = NULL, *path = NULL;
	struct error err;
	int option, ret;

	while ((option = reader_option(&reader, argc, argv, "o:", options)) != -1)
		*(option == 'o' ? &path : &format) = optarg;
	if (!format || strcmp(format, "blocks") != 0)
		exit(cli_usage("export needs --format blocks"));
	if (!path)
		exit(cli_usage("export needs -o PATH, or -o - for standard output"));
	if (argc - optind > 1)
		exit(cli_usage("blocks are at run-time addresses, so they are of one INPUT"));
	ret = reader_profile(&reader, argv[optind], &err);
	if (!ret && reader.profile.instructions)
		ret = write_blocks(&reader.profile, path, &err);
	return reader_finish(&reader, ret, reader.profile.instructions, &err);
}

const struct command export_command = {
	.name = "export",
	.summary = "write a trace in a format for other programs",
	.help = "usage: tracetool export --format NAME -o PATH [OPTIONS] [INPUT]\n"
		"\n"
		"  --format blocks        START END EXECUTED TAKEN IMAGE, for each distinct range\n"
		"  -o, --output PATH      where to write; - is standard output\n"
		"\n"
		"Example:\n"
		"  tracetool export --format blocks -o - | sort -k3,3nr | head\n",
	.reads_trace = true,
	.run = run,
};
