// SPDX-License-Identifier: MIT
#include "cli/cli.h"

#include <poll.h>
#include <stdarg.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli/help.h"
#include "cli/progress.h"

static const char *current;
static bool failure_reported;

void cli_enter(const char *command)
{
	current = command;
}

/* If SIGPIPE is ignored, detect a closed pipe here so that we still exit without messages. */
static bool stdout_pipe_closed(void)
{
	struct pollfd output = { .fd = STDOUT_FILENO };

	return ferror(stdout) && poll(&output, 1, 0) > 0 && output.revents & (POLLERR | POLLHUP);
}

void cli_notice(const char *text)
{
	char *line = text_clean(xstrdup(text));

	progress_clear();
	if (!stdout_pipe_closed())
		fprintf(stderr, "tracetool: %s\n", line);
	free(line);
}

int cli_fail(const struct error *err)
{
	failure_reported |= ferror(stdout);
	cli_notice(err->text);
	return STATUS_FAILED;
}

int cli_leave(int status)
{
	if (!fflush(stdout) && !ferror(stdout))
		return status;
	if (failure_reported)
		return STATUS_FAILED;
	/* errno from the failed write is gone, so write again to find the cause. */
	putchar('\n');
	notify(cli_notice, fflush(stdout) ? "cannot write to standard output: %m" :
					    "some of standard output could not be written");
	return STATUS_FAILED;
}

void cli_usage(const char *format, ...)
{
	struct error problem;
	const char *end;
	va_list args;

	va_start(args, format);
	vsnprintf(problem.text, sizeof(problem.text), format, args);
	va_end(args);
	end = strchr(problem.text, '\0');
	if (end > problem.text && end[-1] == '?')
		cli_notice(problem.text);
	else
		notify(cli_notice, "%s; see `tracetool %s%s--help`", problem.text, current ?: "",
		       current ? " " : "");
	exit(STATUS_USAGE);
}

void cli_help(void)
{
	help_write(stdout, current ?: "tracetool");
	exit(cli_leave(STATUS_DONE));
}
