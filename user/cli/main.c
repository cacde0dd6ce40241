// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <unistd.h>

#include "base/memory.h"
#include "cli/cli.h"
#include "cli/commands.h"
#include "cli/signals.h"
#include "output/draft.h"

static const struct command *const commands[] = {
	&capture_command, &report_command, &annotate_command, &decode_command, &export_command,
	&stat_command,	  &sample_command, &bench_command,    &list_command,   &doctor_command,
};

static int show_commands(FILE *out, int status)
{
	fputs("usage: tracetool COMMAND [OPTIONS]\n\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
	fputs("\n`tracetool COMMAND --help` describes one; --version lists this build's features.\n",
	      out);
	return status;
}

static int show_version(void)
{
	static const struct {
		bool built;
		const char *name, *package;
	} features[] = {
		{ HAVE_BPF, "function triggers", "libbpf-dev, bpftool, clang" },
		{ HAVE_INIH, "snapshot directories", "libinih-dev" },
		{ HAVE_JANSSON, "JSON output", "libjansson-dev" },
		{ HAVE_LIBIBERTY, "demangled names", "libiberty-dev" },
		{ HAVE_LIBDW, "source lines", "libdw-dev" },
		{ HAVE_LLVM, "instruction text", "llvm-19-dev" },
		{ HAVE_OPENCSD, "ETMv3 and PTM", "libopencsd-dev" },
		{ HAVE_PFM, "processors' events", "libpfm4-dev" },
	};

	puts("tracetool " VERSION);
	for (size_t i = 0; i < ARRAY_SIZE(features); i++)
		printf("  %-22s %-4s (%s)\n", features[i].name, features[i].built ? "yes" : "no",
		       features[i].package);
	return STATUS_DONE;
}

static void exit_without_memory(void)
{
	draft_discard();
	fputs("tracetool: out of memory\n", stderr);
	_exit(STATUS_FAILED);
}

int main(int argc, char **argv)
{
	out_of_memory = exit_without_memory;
	signals_prepare();
	if (argc < 2)
		return show_commands(stderr, STATUS_USAGE);
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help"))
		return show_commands(stdout, STATUS_DONE);
	if (!strcmp(argv[1], "--version"))
		return show_version();
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(argv[1], commands[i]->name)) {
			cli_enter(commands[i]);
			return commands[i]->run(argc - 1, argv + 1);
		}
	}
	return cli_usage("unknown command %s", argv[1]);
}
