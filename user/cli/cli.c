// SPDX-License-Identifier: MIT
/* Messages and option parsing, for every command. */
#include "cli/cli.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli/progress.h"
#include "cli/reader.h"

static const struct command *current;

void cli_enter(const struct command *command)
{
	current = command;
}

void cli_notice(const char *text)
{
	char *line = text_clean(xstrdup(text));

	progress_clear();
	fprintf(stderr, "tracetool: %s\n", line);
	free(line);
}

int cli_fail(const struct error *err)
{
	cli_notice(err->text);
	return STATUS_FAILED;
}

int cli_usage(const char *format, ...)
{
	struct error problem;
	va_list args;

	va_start(args, format);
	vsnprintf(problem.text, sizeof(problem.text), format, args);
	va_end(args);
	notify(cli_notice, "%s; see `tracetool %s%s--help`", problem.text,
	       current ? current->name : "", current ? " " : "");
	return STATUS_USAGE;
}

static int show_help(void)
{
	fputs(current->help, stdout);
	if (current->reads_trace)
		fputs(READER_HELP, stdout);
	return STATUS_DONE;
}

int cli_option(int argc, char **argv, const char *letters, const struct option *options)
{
	bool stop = *letters == '+';
	char *quiet = xasprintf("%s:h%s", stop ? "+" : "", letters + stop);
	int option = getopt_long(argc, argv, quiet, options, NULL);

	free(quiet);
	if (option == 'h' || (option == '?' && !optopt && !strcmp(argv[optind - 1], "--help")))
		exit(show_help());
	if (option == ':')
		exit(cli_usage("%s needs a value", argv[optind - 1]));
	if (option == '?' && optopt && strncmp(argv[optind - 1], "--", 2) != 0)
		exit(cli_usage("unknown option -%c", optopt));
	if (option == '?')
		exit(cli_usage("unknown option %s", argv[optind - 1]));
	return option;
}
