// SPDX-License-Identifier: MIT
#include "cli/stat.h"

#include "base/text.h"
#include "cli/commands.h"
#include "cli/events.h"
#include "cli/overwrite.h"
#include "cli/target.h"
#include "counters/admission.h"
#include "counters/probe.h"
#include "output/file.h"

#define DEFAULT_EVENTS \
	"context-switches,cpu-migrations,page-faults,cycles,instructions,branches,branch-misses"
#define REPEATS_MAX 1000000

enum {
	OPTION_BACKEND = OPTION_AFTER_TARGET,
	OPTION_PER_THREAD,
	OPTION_NO_MULTIPLEX,
	OPTION_CSV,
	OPTION_JSON,
};

static void take_interval(u64 *interval)
{
	if (text_to_number(optarg, interval) && *interval && *interval <= INT32_MAX)
		*interval *= NS_PER_MS;
	else if (!strpbrk(optarg, "smh") || !text_to_duration(optarg, interval))
		*interval = 0;
	if (*interval < NS_PER_MS)
		cli_usage("-I takes a number of milliseconds, or a time such as 2s, not %s",
			  optarg);
}

static void take_format(struct stat_request *request, const struct stat_format *format)
{
	if (request->writer.format != &stat_text && request->writer.format != format)
		cli_usage("give either --csv or --json");
	request->writer.format = format;
}

static void take_option(struct stat_request *request, int option)
{
	switch (option) {
	case 'e':
		events_option(&request->counting.events, optarg);
		break;
	case 'I':
		take_interval(&request->interval);
		break;
	case 'r':
		request->repeats = option_number("-r", 1, REPEATS_MAX);
		break;
	case 'o':
		request->path = option_output();
		break;
	case OPTION_BACKEND:
		request->counting.backend = option_backend();
		break;
	case OPTION_CSV:
		take_format(request, &stat_csv);
		break;
	case OPTION_JSON:
		if (option_json() && HAVE_JANSSON)
			take_format(request, &stat_json);
		break;
	default:
		request->per_cpu |= option == 'A';
		request->no_multiplex |= option == OPTION_NO_MULTIPLEX;
		request->counting.per_thread |= option == OPTION_PER_THREAD;
		request->counting.no_children |= option == 'i';
		target_option(&request->target, option);
	}
}

static bool is_system(const struct stat_request *request)
{
	return request->target.all_cpus || request->target.cpus;
}

static void check_request(const struct stat_request *request)
{
	if (request->per_cpu && !is_system(request))
		cli_usage("--per-cpu needs -a or -C");
	if (request->counting.per_thread && is_system(request))
		cli_usage("--per-thread needs a command or -p, and not -a or -C");
	if (request->repeats > 1 && (request->interval || request->counting.per_thread))
		cli_usage("-r cannot be used with %s",
			  request->interval ? "-I" : "--per-thread: each run has its own");
	if (request->repeats > 1 && !request->target.argv && !request->target.duration)
		cli_usage("-r needs a command or --duration, to end each run");
}

static void parse(int argc, char **argv, struct stat_request *request)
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
	int option;

	while ((option = option_next(argc, argv, "+e:I:r:Aio:" TARGET_LETTERS, table)) != -1)
		take_option(request, option);
	target_operands(&request->target, argc, argv);
	check_request(request);
}

static int choose_events(struct stat_request *request, struct error *err)
{
	struct pmc_events *events = &request->counting.events;
	const char *defaults =
		is_system(request) ? "cpu-clock," DEFAULT_EVENTS : "task-clock," DEFAULT_EVENTS;
	bool given = events->list.count;
	event_set all __free(vec) = { 0 };
	int ret;

	if ((!given && events_parse(events, defaults, err)) ||
	    admit_events(events, !given, &request->counting.backend, cli_notice, err))
		return -1;
	vec_for_each(event, &events->list)
		vec_push(&all, event);
	ret = probe_fit(&all, err);
	if (ret && !request->no_multiplex)
		notify(cli_notice, "%s; they are multiplexed, so their counts are estimates",
		       err->text);
	return request->no_multiplex ? ret : 0;
}

static char *describe(const struct target_options *target)
{
	if (target->pid)
		return xasprintf("process %d", target->pid);
	if (target->cpus)
		return xasprintf("CPU %s", target->cpus);
	return target->all_cpus ? xstrdup("all CPUs") : xstrdup(target->argv[0]);
}

static int check_output(const struct stat_request *request, struct error *err)
{
	for (char *const *word = request->target.argv; request->path && word && *word; word++)
		if (overwrite_check(request->path, *word, err))
			return -1;
	return 0;
}

static int count(struct stat_request *request)
{
	const char *path = request->path ?: request->writer.format == &stat_text ? NULL : "-";
	struct output_file file = { .stream = stderr };
	char *subject __free(memory) = text_clean(describe(&request->target));
	struct error err;
	int status;

	if (check_output(request, &err) || choose_events(request, &err) ||
	    (path && output_file_open(&file, path, &err)))
		return cli_fail(&err);
	request->target.output_to_stderr = file.stream == stdout;
	request->writer.out = file.stream;
	request->writer.subject = subject;
	request->writer.backend = pmc_backend_name(request->counting.backend);
	status = stat_run(request, &err);
	if (status >= 0 && ferror(file.stream) && !path)
		return STATUS_FAILED;
	if (status < 0 && path)
		output_file_abandon(&file);
	return status < 0 || (path && output_file_close(&file, &err)) ? cli_fail(&err) : status;
}

int stat_main(int argc, char **argv)
{
	struct stat_request request = { .repeats = 1, .writer.format = &stat_text };
	int status;

	parse(argc, argv, &request);
	status = count(&request);
	events_free(&request.counting.events);
	return status;
}
