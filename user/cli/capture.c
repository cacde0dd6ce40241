// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "base/text.h"
#include "capture/capture.h"
#include "cli/commands.h"
#include "uapi/linux/tracetool.h"

#define DEFAULT_BUFFER_SIZE (32 * MIB)

enum {
	OPTION_BUFFER_SIZE = 256,
	OPTION_TIMESTAMPS,
	OPTION_CYCLES,
	OPTION_RETURN_STACK,
};

static const char help[] =
	"usage: tracetool capture [OPTIONS] -- COMMAND [ARGUMENT...]\n"
	"\n"
	"Runs COMMAND and records every instruction that it, its threads and its children\n"
	"execute in user space. The file holds their code too, so it decodes anywhere.\n"
	"It needs tracetool.ko loaded, and root. The exit status is COMMAND's.\n"
	"\n"
	"  -o, --output FILE   where to write (default: " DEFAULT_CAPTURE "); an earlier FILE\n"
	"                      becomes FILE.old. With -, the capture goes to standard output\n"
	"                      and COMMAND's output to standard error\n"
	"  --buffer-size SIZE  the ring that trace waits in, 64K to 1G (default: 32M)\n"
	"  --timestamps        put timestamps in the trace\n"
	"  --cycles            put cycle counts in the trace\n"
	"  --return-stack      leave out the addresses of predictable returns: less trace\n"
	"\n"
	"examples:\n"
	"  tracetool capture -- gzip -k notes.txt && tracetool report\n"
	"  tracetool capture -o - -- ./server | tracetool report -\n";

static bool parse_buffer_size(const char *text, u64 *size)
{
	u64 wanted;

	if (!text_to_size(text, &wanted) || wanted < TRACETOOL_RING_SIZE_MIN ||
	    wanted > TRACETOOL_RING_SIZE_MAX)
		return false;
	for (*size = TRACETOOL_RING_SIZE_MIN; *size < wanted;)
		*size *= 2;
	return true;
}

static int parse(int argc, char **argv, struct capture_options *options)
{
	static const struct option table[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "buffer-size", required_argument, NULL, OPTION_BUFFER_SIZE },
		{ "timestamps", no_argument, NULL, OPTION_TIMESTAMPS },
		{ "cycles", no_argument, NULL, OPTION_CYCLES },
		{ "return-stack", no_argument, NULL, OPTION_RETURN_STACK },
		{ 0 },
	};
	struct trace_options *trace = &options->trace;

	for (int option; (option = cli_option(argc, argv, "+o:", table)) != -1;) {
		if (option == 'o')
			options->path = optarg;
		if (option == OPTION_BUFFER_SIZE && !parse_buffer_size(optarg, &trace->buffer_size))
			return cli_usage("--buffer-size takes a size from 64K to 1G, not %s",
					 optarg);
		trace->timestamps |= option == OPTION_TIMESTAMPS;
		trace->cycles |= option == OPTION_CYCLES;
		trace->return_stack |= option == OPTION_RETURN_STACK;
	}
	if (!*options->path)
		return cli_usage("-o needs a file's name");
	if (optind == argc)
		return cli_usage("give a command to trace, after --");
	options->argv = argv + optind;
	return STATUS_DONE;
}

static const char *size_text(char text[16], u64 bytes)
{
	if (bytes < MIB)
		snprintf(text, 16, "%.1f KiB", (double)bytes / KIB);
	else
		snprintf(text, 16, "%.1f MiB", (double)bytes / MIB);
	return text;
}

static void show_summary(const struct capture_summary *summary)
{
	char trace[16], file[16], lost[16], gaps[128] = "no gaps";

	if (summary->gaps)
		snprintf(gaps, sizeof(gaps),
			 "%" PRIu64 " gap%s%s%s, which `tracetool report` explains", summary->gaps,
			 summary->gaps > 1 ? "s" : "", summary->lost_bytes ? " of at least " : "",
			 summary->lost_bytes ? size_text(lost, summary->lost_bytes) : "");
	notify(cli_notice, "wrote %s to %s: %s of trace, %s", size_text(file, summary->file_bytes),
	       summary->name, size_text(trace, summary->trace_bytes), gaps);
}

static int run(int argc, char **argv)
{
	struct capture_options options = {
		.path = DEFAULT_CAPTURE,
		.backend = &module_backend,
		.trace.buffer_size = DEFAULT_BUFFER_SIZE,
		.notice = cli_notice,
	};
	struct capture_summary summary;
	struct capture *capture;
	struct error err;
	int status = parse(argc, argv, &options);

	if (status)
		return status;
	capture = capture_start(&options, &err);
	if (!capture)
		return cli_fail(&err);
	if (capture_run(capture, &summary, &err)) {
		status = cli_fail(&err);
		capture_close(capture);
		return status;
	}
	show_summary(&summary);
	return capture_close(capture);
}

const struct command capture_command = {
	.name = "capture",
	.summary = "run a command and record its instruction trace",
	.help = help,
	.run = run,
};
