// SPDX-License-Identifier: MIT
#include "base/text.h"
#include "capture/recorder/recorder.h"
#include "cli/commands.h"
#include "cli/events.h"
#include "cli/record.h"
#include "cli/target.h"
#include "cli/values.h"
#include "uapi/linux/tracetool.h"

#define DEFAULT_BUFFER_SIZE (32 * MIB)

enum {
	OPTION_BUFFER_SIZE = OPTION_AFTER_TARGET,
	OPTION_SINK_SIZE,
	OPTION_BACKEND,
	OPTION_KERNEL,
	OPTION_FILTER,
	OPTION_LOSSLESS,
	OPTION_TIMESTAMPS,
	OPTION_CYCLES,
	OPTION_RETURN_STACK,
	OPTION_TRIGGER,
};

struct request {
	struct capture_options capture;
	struct trace_options trace;
	struct recorder_options recorder;
	struct sampler_options sampling;
};

static const char help[] =
	"usage: tracetool capture [OPTIONS] -- COMMAND [ARGUMENT...]\n"
	"       tracetool capture [OPTIONS] -p PID | -a | -C LIST [-- COMMAND...]\n"
	"\n"
	"Runs COMMAND and records every instruction that it, its threads and its children\n"
	"execute. The file holds their code too, so it decodes anywhere. It needs root, and\n"
	"tracetool.ko or Linux's CoreSight drivers. The exit status is COMMAND's.\n"
	"\n" TARGET_HELP
	"  --kernel            trace the kernel too, and store its code and symbols\n"
	"  --filter CODE       trace only FUNCTION, FUNCTION@FILE, FUNCTION@kernel, FILE,\n"
	"                      0xSTART-0xEND or 0xSTART-0xEND@FILE; may be repeated\n"
	"  --lossless          slow the target down rather than lose trace\n"
	"  --timestamps        put timestamps in the trace\n"
	"  --cycles            put cycle counts in the trace\n"
	"  --return-stack      leave out the addresses of predictable returns: less trace\n"
	"  -e, --event LIST    also sample these events, such as cycles:u, for `annotate`\n" SAMPLING_HELP
	"  -o, --output FILE   where to write (default: " DEFAULT_CAPTURE "); an earlier FILE\n"
	"                      becomes FILE.old. With -, the capture goes to standard output\n"
	"                      and COMMAND's output to standard error\n"
	"  --buffer-size SIZE  the ring that trace waits in, 64K to 1G (default: 32M)\n"
	"  --sink-size SIZE    the module's memory for the hardware, 1M to 1G (default: 32M)\n"
	"  --backend NAME      module, perf (Linux's cs_etm) or auto (the default)\n"
	"  --trigger SPEC      keep only the last --buffer-size of trace, and save it at:\n"
	"                        crash, exit, or signal (SIGUSR2 or Ctrl-C to this tool)\n"
	"                        FUNCTION[@FILE]: the first entry to it\n"
	"                        'FUNCTION>DURATION': the end of the first call that slow\n"
	"                      It may be repeated; the first to fire ends the recording\n"
	"\n"
	"examples:\n"
	"  tracetool capture -- gzip -k notes.txt && tracetool report\n"
	"  tracetool capture -p \"$(pidof server)\" --duration 2 --filter handle_request\n"
	"  tracetool capture -a --kernel -- sleep 1\n"
	"  tracetool capture --trigger crash --trigger 'handle_request>5ms' -- ./server\n"
	"  tracetool capture --lossless -o - -- ./server | tracetool report -\n";

static int take_option(struct request *request, int option)
{
	struct trace_options *trace = &request->trace;
	struct error err;

	switch (option) {
	case 'e':
	case 'F':
	case 'c':
	case 'g':
		return sampling_option(&request->sampling, option);
	case 'o':
		request->capture.path = optarg;
		return *optarg ? STATUS_DONE : cli_usage("-o needs a file's name");
	case OPTION_BUFFER_SIZE:
		return parse_buffer_size(&trace->buffer_size);
	case OPTION_SINK_SIZE:
		if (!parse_size(TRACETOOL_SINK_SIZE_MIN, TRACETOOL_SINK_SIZE_MAX,
				&trace->sink_size))
			return cli_usage("--sink-size takes a size from 1M to 1G, not %s", optarg);
		break;
	case OPTION_BACKEND:
		return parse_backend(&trace->backend);
	case OPTION_KERNEL:
		trace->kernel = request->capture.kernel = true;
		break;
	case OPTION_FILTER:
		vec_push(&trace->filters, optarg);
		return *optarg ? STATUS_DONE :
				 cli_usage("--filter needs a function, file or range");
	case OPTION_LOSSLESS:
		trace->lossless = true;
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

static int check_lossless(const struct request *request)
{
	const struct target_options *target = &request->capture.target;

	if (!request->trace.lossless)
		return STATUS_DONE;
	if (target->all_cpus || target->cpus || request->trace.kernel)
		return cli_usage(
			"--lossless cannot hold the kernel or the whole system: leave out %s",
			request->trace.kernel ? "--kernel" : "-a and -C");
	if (request->trace.backend == BACKEND_PERF)
		return cli_usage("--lossless needs the module, and not --backend perf");
	return STATUS_DONE;
}

static int parse(int argc, char **argv, struct request *request)
{
	static const struct option table[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "buffer-size", required_argument, NULL, OPTION_BUFFER_SIZE },
		{ "sink-size", required_argument, NULL, OPTION_SINK_SIZE },
		{ "backend", required_argument, NULL, OPTION_BACKEND },
		{ "kernel", no_argument, NULL, OPTION_KERNEL },
		{ "filter", required_argument, NULL, OPTION_FILTER },
		{ "lossless", no_argument, NULL, OPTION_LOSSLESS },
		{ "timestamps", no_argument, NULL, OPTION_TIMESTAMPS },
		{ "cycles", no_argument, NULL, OPTION_CYCLES },
		{ "return-stack", no_argument, NULL, OPTION_RETURN_STACK },
		{ "trigger", required_argument, NULL, OPTION_TRIGGER },
		SAMPLING_OPTIONS,
		TARGET_OPTIONS,
	};

	for (int option;
	     (option = cli_option(argc, argv, "+o:" SAMPLING_LETTERS TARGET_LETTERS, table)) != -1;)
		if (take_option(request, option))
			return STATUS_USAGE;
	return target_operands(&request->capture.target, argc, argv) ?: check_lossless(request);
}

static int add_samples(struct request *request)
{
	struct sampler_options *sampling = &request->sampling;

	if (!sampling->events.list.count)
		return sampling->period || sampling->frequency || sampling->callers ?
			       cli_usage("-F, -c and -g need an event to sample: add -e") :
			       STATUS_DONE;
	if (triggers_any(&request->recorder.triggers))
		return cli_usage("--trigger keeps no samples: leave out -e");
	sampling->backend = (enum tracetool_pmc_backend)request->trace.backend;
	return sampling_prepare(sampling, &request->capture, 1);
}

static int run(int argc, char **argv)
{
	struct request request = {
		.capture = { .path = DEFAULT_CAPTURE, .notice = cli_notice },
		.trace = { .buffer_size = DEFAULT_BUFFER_SIZE, .notice = cli_notice },
	};
	int status = parse(argc, argv, &request);

	request.capture.feeds[0] = (struct capture_feed){ trace_open, &request.trace };
	request.recorder.trace = &request.trace;
	if (triggers_any(&request.recorder.triggers))
		request.capture.feeds[0] =
			(struct capture_feed){ recorder_open, &request.recorder };
	status = status ?: add_samples(&request);
	status = status ?: cli_record(&request.capture);
	events_free(&request.sampling.events);
	vec_free(&request.trace.filters);
	return status;
}

const struct command capture_command = {
	.name = "capture",
	.summary = "record the instruction trace of a command, a process or the system",
	.help = help,
	.run = run,
};
