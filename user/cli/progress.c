// SPDX-License-Identifier: MIT
#include "cli/progress.h"

#include <stdio.h>

#include "base/clock.h"

#define FIRST_MS 500
#define PERIOD_MS 100
#define BAR "========================================"
#define ERASE_LINE "\r\033[K"

static u64 due_ms;
static bool shown;

void progress_show(u64 done, u64 total)
{
	const int width = strlen(BAR);
	u64 ms = clock_ns(CLOCK_MONOTONIC_COARSE) / 1000000;

	if (!done && !total) {
		progress_clear();
		return;
	}
	due_ms = due_ms ?: ms + FIRST_MS;
	if (ms < due_ms)
		return;
	due_ms = ms + PERIOD_MS;
	shown = true;
	done = total ? min(done, total) : done;
	if (total)
		fprintf(stderr, ERASE_LINE "decoding [%-*.*s] %3" PRIu64 "%% of %" PRIu64 " MB",
			width, (int)(width * done / total), BAR, 100 * done / total,
			total / 1000000);
	else
		fprintf(stderr, ERASE_LINE "decoding: %" PRIu64 " MB", done / 1000000);
}

void progress_clear(void)
{
	if (shown)
		fputs(ERASE_LINE, stderr);
	shown = false;
}
