// SPDX-License-Identifier: MIT
#include "cli/signals.h"

#include <signal.h>

#include "output/draft.h"

/* timeout(1) sends a signal twice, so the default comes back only when the work is done. */
static void discard_and_die(int number)
{
	draft_discard();
	signal(number, SIG_DFL);
	raise(number);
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

	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		handle(fatal[i], discard_and_die);
	handle(SIGXFSZ, carry_on);
}
