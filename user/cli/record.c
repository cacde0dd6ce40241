// SPDX-License-Identifier: MIT
#include "cli/record.h"

#include <stdio.h>

#include "cli/cli.h"

static const char *size_text(char text[16], u64 bytes)
{
	if (bytes < MIB)
		snprintf(text, 16, "%.1f KiB", (double)bytes / KIB);
	else
		snprintf(text, 16, "%.1f MiB", (double)bytes / MIB);
	return text;
}

/* Do not claim that there are no gaps: some are found only by decoding. */
static void show_summary(const struct capture_summary *summary)
{
	char trace[16], file[16], lost[16], gaps[128] = "no loss seen while recording";

	if (summary->gaps)
		snprintf(gaps, sizeof(gaps),
			 "%" PRIu64 " gap%s%s%s so far, which `tracetool report` explains",
			 summary->gaps, summary->gaps > 1 ? "s" : "",
			 summary->lost_bytes ? " of at least " : "",
			 summary->lost_bytes ? size_text(lost, summary->lost_bytes) : "");
	notify(cli_notice, "wrote %s to %s: %s%s%s", size_text(file, summary->file_bytes),
	       summary->name, summary->traced ? size_text(trace, summary->trace_bytes) : "",
	       summary->traced ? " of trace, " : "", gaps);
}

int cli_record(const struct capture_options *options)
{
	struct capture_summary summary;
	struct error err;
	struct capture *capture = capture_start(options, &err);

	if (!capture)
		return cli_fail(&err);
	if (capture_run(capture, &summary, &err)) {
		cli_fail(&err);
		capture_close(capture);
		return STATUS_FAILED;
	}
	if (summary.held)
		notify(cli_notice,
		       "the target was held for %.3f s so that no trace was dropped; --lossy lets it run",
		       summary.held / 1e9);
	if (summary.name)
		show_summary(&summary);
	return capture_close(capture);
}
