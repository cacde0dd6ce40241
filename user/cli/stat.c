// SPDX-License-Identifier: MIT
#include <errno.h>
#include <poll.h>

#include "base/clock.h"
#include "base/text.h"
#include "capture/admission.h"
#include "capture/counting.h"
#include "cli/commands.h"
#include "cli/events.h"
#include "cli/target.h"
#include "cli/values.h"
#include "counters/probe.h"
#include "output/file.h"
#include "output/stat.h"

#define DEFAULT_EVENTS \
	"context-switches,cpu-migrations,page-faults,cycles,instructions,branches,branch-misses"
#define REPEATS_MAX 1000000
#define NS_PER_MS (NS_PER_SECOND / 1000)

enum {
	OPTION_BACKEND = OPTION_AFTER_TARGET,
	OPTION_PER_THREAD,
	OPTION_NO_MULTIPLEX,
	OPTION_CSV,
	OPTION_JSON,
};

struct request {
	struct target_options target;
	struct counting_options counting;
	bool per_cpu, no_multiplex;
	u64 repeats, interval;
	const char *path;
	struct stat_writer writer;
};

static const char help[] =
	"usage: tracetool stat [OPTIONS] -- COMMAND [ARGUMENT...]\n"
	"       tracetool stat [OPTIONS] -p PID | -a | -C LIST [-- COMMAND...]\n"
	"\n"
	"Counts events in COMMAND, its threads and its children. The table goes to standard\n"
	"error. A count that is an estimate begins with ~. The exit status is COMMAND's.\n"
	"\n"
	"  -e, --event LIST    events, as `list events` names them; add :u for user space\n"
	"                      alone, or :k for the kernel\n" TARGET_HELP
	"  -I, --interval MS   also print the counts of every MS milliseconds\n"
	"  -r, --repeat N      run N times, and give the mean and the standard deviation\n"
	"  -A, --per-cpu       count each CPU apart, with -a or -C\n"
	"  --per-thread        count each thread apart\n"
	"  -i, --no-children   leave out the processes that it starts\n"
	"  --no-multiplex      fail if the events outnumber the counters, and do not estimate\n"
	"  --csv, --json       print that to standard output, and COMMAND's to standard error\n"
	"  -o, --output FILE   write to FILE\n"
	"  --backend NAME      module, perf (perf_event_open) or auto (the default)\n"
	"\n"
	"examples:\n"
	"  tracetool stat -- gzip -k notes.txt\n"
	"  tracetool stat -e cycles:u,instructions:u -r 10 -- ./benchmark\n"
	"  tracetool stat -a --per-cpu -I 1000 --csv\n"
	"  tracetool stat -p \"$(pidof server)\" --per-thread --duration 5 --json\n";

static int take_interval(u64 *interval)
{
	if (text_to_number(optarg, interval) && *interval && *interval <= INT32_MAX)
		*interval *= NS_PER_MS;
	else if (!strpbrk(optarg, "smh") || !text_to_duration(optarg, interval))
		*interval = 0;
	if (*interval < NS_PER_MS)
		return cli_usage("-I takes a number of milliseconds, or a time such as 2s, not %s",
				 optarg);
	return STATUS_DONE;
}

static int take_format(struct request *request, const struct stat_format *format)
{
	if (!format) {
		cli_notice("this build has no JSON output: install libjansson-dev and build again");
		return STATUS_FAILED;
	}
	if (request->writer.format != &stat_text && request->writer.format != format)
		return cli_usage("give either --csv or --json");
	request->writer.format = format;
	return STATUS_DONE;
}

static int take_option(struct request *request, int option)
{
	switch (option) {
	case 'e':
		return events_option(&request->counting.events, optarg);
	case 'I':
		return take_interval(&request->interval);
	case 'r':
		if (!text_to_number(optarg, &request->repeats) || !request->repeats ||
		    request->repeats > REPEATS_MAX)
			return cli_usage("-r takes a number from 1 to %d, not %s", REPEATS_MAX,
					 optarg);
		return STATUS_DONE;
	case 'o':
		request->path = optarg;
		return *optarg ? STATUS_DONE : cli_usage("-o needs a file's name");
	case OPTION_BACKEND:
		return parse_backend(&request->counting.backend);
	case OPTION_CSV:
		return take_format(request, &stat_csv);
	case OPTION_JSON:
		return take_format(request, HAVE_JANSSON ? &stat_json : NULL);
	default:
		request->per_cpu |= option == 'A';
		request->no_multiplex |= option == OPTION_NO_MULTIPLEX;
		request->counting.per_thread |= option == OPTION_PER_THREAD;
		request->counting.no_children |= option == 'i';
		return target_option(&request->target, option);
	}
}

static bool is_system(const struct request *request)
{
	return request->target.all_cpus || request->target.cpus;
}

static int check_request(const struct request *request)
{
	if (request->per_cpu && !is_system(request))
		return cli_usage("--per-cpu needs -a or -C");
	if (request->counting.per_thread && is_system(request))
		return cli_usage("--per-thread needs a command or -p, and not -a or -C");
	if (request->repeats > 1 && (request->interval || request->counting.per_thread))
		return cli_usage("-r cannot be used with %s",
				 request->interval ? "-I" : "--per-thread: each run has its own");
	if (request->repeats > 1 && !request->target.argv && !request->target.duration)
		return cli_usage("-r needs a command or --duration, to end each run");
	return STATUS_DONE;
}

static int parse(int argc, char **argv, struct request *request)
{
	static const struct option table[] = {
		{ "event", required_argument, NULL, 'e' },
		{ "interval", required_argument, NULL, 'I' },
		{ "repeat", required_argument, NULL, 'r' },
		{ "per-cpu", no_argument, NULL, 'A' },
		{ "per-thread", no_argument, NULL, OPTION_PER_THREAD },
		{ "no-children", no_argument, NULL, 'i' },
		{ "no-multiplex", no_argument, NULL, OPTION_NO_MULTIPLEX },
		{ "csv", no_argument, NULL, OPTION_CSV },
		{ "json", no_argument, NULL, OPTION_JSON },
		{ "output", required_argument, NULL, 'o' },
		{ "backend", required_argument, NULL, OPTION_BACKEND },
		TARGET_OPTIONS,
	};
	int status = STATUS_DONE, option;

	while (!status &&
	       (option = cli_option(argc, argv, "+e:I:r:Aio:" TARGET_LETTERS, table)) != -1)
		status = take_option(request, option);
	status = status ?: target_operands(&request->target, argc, argv);
	return status ?: check_request(request);
}

static int choose_events(struct request *request, struct error *err)
{
	struct pmc_events *events = &request->counting.events;
	const char *defaults =
		is_system(request) ? "cpu-clock," DEFAULT_EVENTS : "task-clock," DEFAULT_EVENTS;
	bool given = events->list.count;
	event_set all = { 0 };
	int ret;

	if ((!given && events_parse(events, defaults, err)) ||
	    admit_events(events, !given, &request->counting.backend, cli_notice, err))
		return -1;
	vec_for_each(event, &events->list)
		vec_push(&all, event);
	ret = probe_fit(&all, err);
	vec_free(&all);
	if (ret && !request->no_multiplex)
		notify(cli_notice, "%s; they take turns, so their counts are estimates", err->text);
	return request->no_multiplex ? ret : 0;
}

static void take_count(void *context, const struct counted *counted)
{
	struct counts *counts = context;
	struct counts_place *place =
		counts->view == COUNTS_TOTAL ? NULL : counts_place(counts, counted->place);

	if (place) {
		place->id = counted->id;
		snprintf(place->name, sizeof(place->name), "%s", counted->name);
	}
	counts_add(counts, place, counted->event, &counted->count);
}

/* One run of the target. */
struct run {
	struct request *request;
	struct target target;
	struct counting *counting;
	struct counts *counts;
	u64 began, reported;
};

static int report_interval(struct run *run, u64 now, struct error *err)
{
	struct stat_writer *writer = &run->request->writer;
	struct counts counts;
	int ret;

	counts_init(&counts, run->counts->events, run->counts->view);
	ret = counting_read(run->counting, false, take_count, &counts, err);
	counts_end_run(&counts, now - run->reported);
	run->reported = now;
	if (!ret)
		writer->format->interval(writer, &counts, now - run->began);
	counts_free(&counts);
	if (!ret && fflush(writer->out))
		return fail(err, "cannot write the counts: %m");
	return ret;
}

/* Intervals keep to their grid, however late one of them is. */
static int await_end(struct run *run, struct error *err)
{
	const u64 interval = run->request->interval;
	struct pollfd polled = { .fd = run->target.fd, .events = POLLIN };

	while (!run->target.over) {
		u64 now = clock_ns(CLOCK_MONOTONIC), left = 0;

		if (interval) {
			u64 due =
				run->reported + interval - (run->reported - run->began) % interval;

			if (now >= due && report_interval(run, now, err))
				return -1;
			left = due - min(now, due);
		}
		ppoll(&polled, 1,
		      interval ? &(struct timespec){ left / NS_PER_SECOND, left % NS_PER_SECOND } :
				 NULL,
		      NULL);
		target_watch(&run->target);
	}
	return 0;
}

static int measure(struct run *run, struct error *err)
{
	u64 ended;

	if (counting_run(run->counting, true, err))
		return -1;
	run->began = run->reported = clock_ns(CLOCK_MONOTONIC);
	if (target_release(&run->target, err) || await_end(run, err))
		return -1;
	ended = clock_ns(CLOCK_MONOTONIC);
	if (counting_run(run->counting, false, err) ||
	    (run->request->interval && report_interval(run, ended, err)) ||
	    counting_read(run->counting, true, take_count, run->counts, err))
		return -1;
	counts_end_run(run->counts, ended - run->began);
	return 0;
}

/*
 * Gives the command's status, or -1. The last run is written before the command is waited for. A
 * run that fails or is interrupted is the last, since it would not be like the others.
 */
static int run_once(struct request *request, struct counts *counts, bool *last, struct error *err)
{
	struct run run = { .request = request, .counts = counts };
	int ret = target_hold(&run.target, &request->target, err), status;

	run.counting = ret ? NULL : counting_open(&request->counting, &run.target, err);
	ret = run.counting ? measure(&run, err) : -1;
	if (run.counting)
		counting_close(run.counting);
	*last = counts->elapsed.count == request->repeats || run.target.interrupts ||
		run.target.launch.status;
	if (!ret && *last)
		request->writer.format->finish(&request->writer, counts);
	status = target_close(&run.target);
	return ret ?: status;
}

static int run_all(struct request *request, struct error *err)
{
	enum counts_view view = request->per_cpu ? COUNTS_PER_CPU : COUNTS_TOTAL;
	struct counts counts;
	bool last = false;
	int status = 0;

	counts_init(&counts, &request->counting.events,
		    request->counting.per_thread ? COUNTS_PER_THREAD : view);
	while (status >= 0 && !last)
		status = run_once(request, &counts, &last, err);
	if (status > 0 && counts.elapsed.count < request->repeats)
		notify(cli_notice, "stopped at run %u, whose status was %d", counts.elapsed.count,
		       status);
	counts_free(&counts);
	return status;
}

static char *describe(const struct target_options *target)
{
	if (target->pid)
		return xasprintf("process %d", target->pid);
	if (target->cpus)
		return xasprintf("CPU %s", target->cpus);
	return target->all_cpus ? xstrdup("all CPUs") : xstrdup(target->argv[0]);
}

static int count(struct request *request)
{
	const char *path = request->path ?: request->writer.format == &stat_text ? NULL : "-";
	struct output_file file = { .stream = stderr };
	struct error err;
	char *subject;
	int status;

	if (choose_events(request, &err) || (path && output_file_open(&file, path, &err)))
		return cli_fail(&err);
	subject = text_clean(describe(&request->target));
	request->target.output_to_stderr = file.stream == stdout;
	request->writer.out = file.stream;
	request->writer.subject = subject;
	request->writer.backend = pmc_backend_name(request->counting.backend);
	status = run_all(request, &err);
	free(subject);
	if (status < 0 && path)
		output_file_abandon(&file);
	return status < 0 || (path && output_file_close(&file, &err)) ? cli_fail(&err) : status;
}

static int run(int argc, char **argv)
{
	struct request request = { .repeats = 1, .writer.format = &stat_text };
	int status = parse(argc, argv, &request) ?: count(&request);

	events_free(&request.counting.events);
	return status;
}

const struct command stat_command = {
	.name = "stat",
	.summary = "count events with the performance counters",
	.help = help,
	.run = run,
};
