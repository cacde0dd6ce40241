// SPDX-License-Identifier: MIT
#include "cli/signals.h"

#include <signal.h>
#include <unistd.h>

#include "cli/cli.h"
#include "base/draft.h"

/* timeout(1) sends a signal twice, so the default comes back only when the work is done. */
static void discard_and_die(int number)
{
	draft_discard();
	signal(number, SIG_DFL);
	raise(number);
}

/* Code is mapped, and a build may rewrite its file meanwhile. */
static void explain_bus_error(int number, siginfo_t *info, __maybe_unused void *context)
{
	static const char text[] =
		"tracetool: a file was cut short while it was being read, or its disk failed: try again\n";

	if (info->si_code != BUS_ADRERR) {
		discard_and_die(number);
		return;
	}
	draft_discard();
	(void)!write(STDERR_FILENO, text, strlen(text));
	_exit(STATUS_FAILED);
}

/* Unlike SIG_IGN, this is not handed down to a command that we run. */
static void carry_on(__maybe_unused int number)
{
}

/* What the caller ignores, as nohup does, stays ignored. */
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
	handle(SIGXFSZ, carry_on);
	sigaction(SIGBUS, &on_bus_error, NULL);
}
