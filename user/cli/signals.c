// SPDX-License-Identifier: MIT
#include "cli/signals.h"

#include <signal.h>
#include <unistd.h>

#include "cli/cli.h"
#include "base/draft.h"

/* timeout(1) sends its signal twice, so restore the default action only after cleaning up. */
static void discard_and_die(int number)
{
	draft_discard();
	signal(number, SIG_DFL);
	raise(number);
}

/* We mmap() ELF files, so a rebuild that truncates one causes SIGBUS. */
static void explain_bus_error(int number, siginfo_t *info, __maybe_unused void *context)
{
	static const char text[] =
		"tracetool: a file was truncated while it was being read, or its disk failed: try again\n";

	if (info->si_code != BUS_ADRERR) {
		discard_and_die(number);
		return;
	}
	draft_discard();
	(void)!write(STDERR_FILENO, text, strlen(text));
	_exit(STATUS_FAILED);
}

/* An empty handler, because a command that we run would inherit SIG_IGN. */
static void ignore_signal(__maybe_unused int number)
{
}

/* A signal that was ignored at start-up, as under nohup, stays ignored. */
static void handle(int number, void (*handler)(int))
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_RESTART }, before;

	if (!sigaction(number, NULL, &before) && before.sa_handler != SIG_IGN)
		sigaction(number, &action, NULL);
}

void signals_prepare(void)
{
	static const int fatal[] = { SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU };
	const struct sigaction on_bus_error = { .sa_sigaction = explain_bus_error,
						.sa_flags = SA_SIGINFO };

	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		handle(fatal[i], discard_and_die);
	handle(SIGXFSZ, ignore_signal);
	sigaction(SIGBUS, &on_bus_error, NULL);
}
