// SPDX-License-Identifier: MIT
#include "cli/terminal.h"

#include <langinfo.h>
#include <limits.h>
#include <locale.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"

#define DEFAULT_PAGER "exec less 2>/dev/null"
/* The shell's exit statuses for a command that cannot be executed or is not found. */
#define NOT_RUN 126
#define NOT_FOUND 127
#define SERIAL_WIDTH 80

static bool is_capable(void)
{
	return isatty(STDOUT_FILENO) && strcmp(getenv("TERM") ?: "", "dumb") != 0;
}

bool terminal_has_colour(void)
{
	return is_capable() && !*(getenv("NO_COLOR") ?: "");
}

bool terminal_has_unicode(void)
{
	locale_t locale = is_capable() ? newlocale(LC_CTYPE_MASK, "", NULL) : NULL;
	bool unicode = locale && !strcmp(nl_langinfo_l(CODESET, locale), "UTF-8");

	if (locale)
		freelocale(locale);
	return unicode;
}

int terminal_width(void)
{
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size))
		return INT_MAX;
	/* A board's serial console does not know its size. */
	return size.ws_col ?: SERIAL_WIDTH;
}

/* -R passes colours through. Unless $LESS is set, short output stays on the screen. */
static void set_less_options(void)
{
	char *options = xasprintf("-R %s", getenv("LESS") ?: "-FSX");

	setenv("LESS", options, true);
	free(options);
}

bool terminal_page(void (*write)(FILE *out, void *context), void *context)
{
	const char *command = getenv("PAGER") ?: DEFAULT_PAGER;
	sighandler_t on_pipe, on_interrupt;
	FILE *pager;
	int status;

	if (!is_capable() || !*command)
		return false;
	set_less_options();
	pager = popen(command, "we");
	if (!pager)
		return false;
	/* The user may quit the pager early, and Ctrl-C is meant for the pager. */
	on_pipe = signal(SIGPIPE, SIG_IGN);
	on_interrupt = signal(SIGINT, SIG_IGN);
	write(pager, context);
	status = WEXITSTATUS(pclose(pager));
	signal(SIGINT, on_interrupt);
	signal(SIGPIPE, on_pipe);
	return status != NOT_RUN && status != NOT_FOUND;
}
