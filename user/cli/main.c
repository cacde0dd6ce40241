// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <unistd.h>

#include "base/draft.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/options.h"
#include "cli/signals.h"

#define LIST_COMMAND(name) { #name, name##_main },

static int help_main(int argc, char **argv);

static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
} commands[] = { COMMANDS(LIST_COMMAND) LIST_COMMAND(help) };

static const struct command *find_command(const char *name)
{
	static const struct {
		const char *typed, *ours;
	} synonyms[] = { { "record", "capture" },
			 { "script", "decode" },
			 { "version", "--version" } };
	int synonym = choice_find(CHOICES(synonyms), name);

	if (synonym >= 0)
		cli_usage("unknown command %s: did you mean %s?", name, synonyms[synonym].ours);
	return &commands[operand_choice("command", CHOICES(commands), name)];
}

static int help_main(int argc, char **argv)
{
	const struct command *command = argc > 1 && *argv[1] != '-' ? find_command(argv[1]) : NULL;

	if (argc > 2)
		cli_usage("help takes one COMMAND");
	if (command && command->run != help_main)
		cli_enter(command->name);
	cli_help();
}

static int show_version(void)
{
	static const struct {
		bool built;
		const char *name, *package;
	} features[] = {
		{ HAVE_BPF, "function triggers", "libbpf-dev, bpftool, clang" },
		{ HAVE_JANSSON, "JSON output", "libjansson-dev" },
		{ HAVE_LIBIBERTY, "demangled names", "libiberty-dev" },
		{ HAVE_LIBDW, "source lines", "libdw-dev" },
		{ HAVE_DEBUGINFOD, "debuginfod", "libdebuginfod-dev" },
		{ HAVE_LZMA, "MiniDebugInfo", "liblzma-dev" },
		{ HAVE_LLVM, "instruction text", "llvm-dev" },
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

static int run(int argc, char **argv)
{
	static const struct option options[] = { { "version", no_argument, NULL, 'V' }, { 0 } };
	const struct command *command;

	if (option_next(argc, argv, "+", options) != -1)
		return show_version();
	if (optind >= argc) {
		help_write(stderr, "tracetool");
		return STATUS_USAGE;
	}
	argc -= optind;
	argv += optind;
	command = find_command(argv[0]);
	if (command->run != help_main)
		cli_enter(command->name);
	/* optind = 0, unlike 1, also makes getopt forget the "+" of the first pass. */
	optind = 0;
	return command->run(argc, argv);
}

int main(int argc, char **argv)
{
	out_of_memory = exit_without_memory;
	signals_prepare();
	return cli_leave(run(argc, argv));
}
