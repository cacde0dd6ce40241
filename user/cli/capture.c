// SPDX-License-Identifier: MIT
#include "base/draft.h"
#include "capture/recorder/recorder.h"
#include "capture/sideband/waits.h"
#include "cli/commands.h"
#include "cli/events.h"
#include "cli/record.h"
#include "cli/target.h"
#include "uapi/linux/tracetool.h"

#define DEFAULT_BUFFER_SIZE (32 * MIB)

enum {
	OPTION_BUFFER_SIZE = OPTION_AFTER_TARGET,
	OPTION_SINK_SIZE,
	OPTION_BACKEND,
	OPTION_KERNEL,
	OPTION_FILTER,
	OPTION_LOSSLESS,
	OPTION_LOSSY,
	OPTION_TIMESTAMPS,
	OPTION_CYCLES,
	OPTION_RETURN_STACK,
	OPTION_TRIGGER,
	OPTION_SKIP,
	OPTION_KEEP,
	OPTION_COMPRESS,
};

struct capture_request {
	struct capture_options capture;
	struct trace_options trace;
	struct recorder_options recorder;
	struct sampler_options sampling;
	bool lossless, lossy; /* whether --lossless and --lossy were given */
};

static void take_option(struct capture_request *request, int option)
{
	struct trace_options *trace = &request->trace;
	struct error err;

	switch (option) {
	case 'o':
		request->capture.path = option_output();
		break;
	case OPTION_BUFFER_SIZE:
		trace->buffer_size = option_ring_size();
		break;
	case OPTION_SINK_SIZE:
		trace->sink_size = option_size("--sink-size", TRACETOOL_SINK_SIZE_MIN,
					       TRACETOOL_SINK_SIZE_MAX);
		break;
	case OPTION_BACKEND:
		trace->backend = option_backend();
		break;
	case OPTION_KERNEL:
		trace->kernel = request->capture.kernel = true;
		break;
	case OPTION_FILTER:
		if (!*optarg)
			cli_usage("--filter needs a function, file or range");
		vec_push(&trace->filters, optarg);
		break;
	case OPTION_LOSSLESS:
		request->lossless = true;
		break;
	case OPTION_LOSSY:
		request->lossy = true;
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
	case OPTION_COMPRESS:
		request->capture.compress = true;
		break;
	case OPTION_TRIGGER:
		if (triggers_add(&request->recorder.triggers, optarg, &err))
			cli_usage("%s", err.text);
		break;
	case OPTION_SKIP:
		request->recorder.triggers.skip = option_number("--skip", 0, INT64_MAX);
		break;
	case OPTION_KEEP:
		request->recorder.triggers.keep = option_number("--keep", 1, TRIGGERS_KEEP_MAX);
		break;
	default:
		if (!sampling_option(&request->sampling, option))
			target_option(&request->capture.target, option);
	}
}

static void check_triggers(struct capture_request *request)
{
	const struct triggers *triggers = &request->recorder.triggers;
	const char *path = request->capture.path;

	if (triggers->skip && !triggers->function_count && !triggers->crash && !triggers->signal)
		cli_usage("--skip needs a --trigger that can fire more than once");
	if (triggers->keep && !triggers_any_duration(triggers))
		cli_usage("--keep needs calls to compare: add --trigger 'FUNCTION>DURATION'");
	if (triggers->keep && (!strcmp(path, "-") || path_is_stream(path)))
		cli_usage("--keep writes a file for each call: give -o the name of a file");
	if (triggers->kernel && request->lossless)
		cli_usage("--lossless cannot pause the kernel, which a trigger in it traces");
	if (triggers->kernel)
		request->trace.kernel = request->capture.kernel = true;
}

static void check_lossless(const struct capture_request *request)
{
	const struct target_options *target = &request->capture.target;

	if (!request->lossless)
		return;
	if (request->lossy)
		cli_usage("give --lossless or --lossy, not both");
	if (target->all_cpus || target->cpus || request->trace.kernel)
		cli_usage("--lossless cannot pause the kernel or the whole system: leave out %s",
			  request->trace.kernel ? "--kernel" : "-a and -C");
	if (request->trace.backend == BACKEND_PERF)
		cli_usage("--lossless needs the module, and not --backend perf");
}

/* By default we slow down a command that we launched, but not a running process. */
static void choose_lossless(struct capture_request *request)
{
	const struct target_options *target = &request->capture.target;
	struct trace_options *trace = &request->trace;
	bool launched = !target->pid && !target->all_cpus && !target->cpus;

	if (request->lossless)
		trace->backend = BACKEND_MODULE;
	trace->lossless = request->lossless || (launched && !trace->kernel && !request->lossy);
	request->capture.lossless = trace->lossless;
}

static void check_sampling(const struct capture_request *request)
{
	const struct sampler_options *sampling = &request->sampling;

	if (!sampling->events.list.count &&
	    (sampling->period || sampling->frequency || sampling->callers))
		cli_usage("-F, -c and -g need an event to sample: add -e");
	if (sampling->events.list.count && triggers_any(&request->recorder.triggers))
		cli_usage("--trigger keeps no samples: leave out -e");
}

static void parse(int argc, char **argv, struct capture_request *request)
{
	static const struct option table[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "buffer-size", required_argument, NULL, OPTION_BUFFER_SIZE },
		{ "sink-size", required_argument, NULL, OPTION_SINK_SIZE },
		{ "backend", required_argument, NULL, OPTION_BACKEND },
		{ "kernel", no_argument, NULL, OPTION_KERNEL },
		{ "filter", required_argument, NULL, OPTION_FILTER },
		{ "lossless", no_argument, NULL, OPTION_LOSSLESS },
		{ "lossy", no_argument, NULL, OPTION_LOSSY },
		{ "timestamps", no_argument, NULL, OPTION_TIMESTAMPS },
		{ "cycles", no_argument, NULL, OPTION_CYCLES },
		{ "return-stack", no_argument, NULL, OPTION_RETURN_STACK },
		{ "trigger", required_argument, NULL, OPTION_TRIGGER },
		{ "skip", required_argument, NULL, OPTION_SKIP },
		{ "keep", required_argument, NULL, OPTION_KEEP },
		{ "compress", no_argument, NULL, OPTION_COMPRESS },
		SAMPLING_OPTIONS,
		TARGET_OPTIONS,
	};

	for (int option; (option = option_next(argc, argv, "+o:" SAMPLING_LETTERS TARGET_LETTERS,
					       table)) != -1;)
		take_option(request, option);
	target_operands(&request->capture.target, argc, argv);
	check_triggers(request);
	check_lossless(request);
	check_sampling(request);
	request->sampling.backend = (enum tracetool_pmc_backend)request->trace.backend;
	choose_lossless(request);
}

static int record(struct capture_request *request)
{
	struct capture_feed *feeds = request->capture.feeds;
	struct error err;

	request->recorder.trace = &request->trace;
	request->recorder.path = request->capture.path;
	/* Only timestamps show where a slow call waited, and which hit of a kprobe fired. */
	request->trace.prefer_timestamps = triggers_any_duration(&request->recorder.triggers) ||
					   request->recorder.triggers.kernel;
	/* This patches the kernel, so it comes before any trace. */
	if (HAVE_BPF && (request->trace.timestamps || request->trace.prefer_timestamps))
		*feeds++ = (struct capture_feed){ waits_open, NULL };
	if (triggers_any(&request->recorder.triggers))
		feeds[0] = (struct capture_feed){ recorder_open, &request->recorder };
	else
		feeds[0] = (struct capture_feed){ trace_open, &request->trace };
	if (request->sampling.events.list.count &&
	    sampling_prepare(&request->sampling, &feeds[1], &err))
		return cli_fail(&err);
	return cli_record(&request->capture);
}

int capture_main(int argc, char **argv)
{
	struct capture_request request = {
		.capture = { .path = DEFAULT_CAPTURE, .traces = true, .notice = cli_notice },
		.trace = { .buffer_size = DEFAULT_BUFFER_SIZE, .notice = cli_notice },
	};
	int status;

	parse(argc, argv, &request);
	status = record(&request);
	events_free(&request.sampling.events);
	vec_free(&request.trace.filters);
	return status;
}
