// SPDX-License-Identifier: MIT
#include "base/text.h"
#include "capture/recorder/recorder.h"
#include "cli/commands.h"
#include "cli/record.h"
#include "cli/target.h"
#include "uapi/linux/tracetool.h"

#define DEFAULT_BUFFER_SIZE (32 * MIB)

enum {
	OPTION_BUFFER_SIZE = OPTION_AFTER_TARGET,
	OPTION_TIMESTAMPS,
	OPTION_CYCLES,
	OPTION_RETURN_STACK,
	OPTION_TRIGGER,
};

struct request {
	struct capture_options capture;
	struct trace_options trace;
	struct recorder_options recorder;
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
	"  --trigger SPEC      keep only the last --buffer-size of trace, and save it at:\n"
	"                        crash, exit, or signal (SIGUSR2 or Ctrl-C to this tool)\n"
	"                        FUNCTION[@FILE]: the first entry to it\n"
	"                        'FUNCTION>DURATION': the end of the first call that slow\n"
	"                      It may be repeated; the first to fire ends the recording\n"
	"\n"
	"examples:\n"
	"  tracetool capture -- gzip -k notes.txt && tracetool report\n"
	"  tracetool capture --trigger crash --trigger 'handle_request>5ms' -- ./server\n"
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

static int take_option(struct request *request, int option)
{
	struct trace_options *trace = &request->trace;
	struct error err;

	switch (option) {
	case 'o':
		request->capture.path = optarg;
		return *optarg ? STATUS_DONE : cli_usage("-o needs a file's name");
	case OPTION_BUFFER_SIZE:
		if (!parse_buffer_size(optarg, &trace->buffer_size))
			return cli_usage("--buffer-size takes a size from 64K to 1G, not %s",
					 optarg);
		break;
	case OPTION_TIMESTAMPS:
		trace->timestamps = true;
		break;
	case OPTION_CYCLES:
		trace->cycles = true;
		break;
	case OPTION_RETURN_STACK:
		trace->return_stack = true;
		break;
	case OPTION_TRIGGER:
		if (triggers_add(&request->recorder.triggers, optarg, &err))
			return cli_usage("%s", err.text);
		break;
	default:
		return target_option(&request->capture.target, option);
	}
	return STATUS_DONE;
}

static int parse(int argc, char **argv, struct request *request)
{
	static const struct option table[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "buffer-size", required_argument, NULL, OPTION_BUFFER_SIZE },
		{ "timestamps", no_argument, NULL, OPTION_TIMESTAMPS },
		{ "cycles", no_argument, NULL, OPTION_CYCLES },
		{ "return-stack", no_argument, NULL, OPTION_RETURN_STACK },
		{ "trigger", required_argument, NULL, OPTION_TRIGGER },
		TARGET_OPTIONS,
	};

	for (int option; (option = cli_option(argc, argv, "+o:" TARGET_LETTERS, table)) != -1;)
		if (take_option(request, option))
			return STATUS_USAGE;
	return target_operands(&request->capture.target, argc, argv);
}

static int run(int argc, char **argv)
{
	struct request request = {
		.capture = { .path = DEFAULT_CAPTURE, .notice = cli_notice },
		.trace = { .buffer_size = DEFAULT_BUFFER_SIZE, .notice = cli_notice },
	};
	int status = parse(argc, argv, &request);

	if (status)
		return status;
	request.capture.feeds[0] = (struct capture_feed){ trace_open, &request.trace };
	request.recorder.trace = &request.trace;
	if (triggers_any(&request.recorder.triggers))
		request.capture.feeds[0] =
			(struct capture_feed){ recorder_open, &request.recorder };
	return cli_record(&request.capture);
}

const struct command capture_command = {
	.name = "capture",
	.summary = "run a command and record its instruction trace",
	.help = help,
	.run = run,
};
