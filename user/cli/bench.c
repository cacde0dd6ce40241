// SPDX-License-Identifier: MIT
#include "output/counters/bench.h"

#include <sched.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/events.h"

enum {
	OPTION_MODE = 256,
	OPTION_REPETITION,
	OPTION_MIN_INSTRUCTIONS,
	OPTION_ROUNDS,
	OPTION_TIMEOUT,
	OPTION_DUMP,
	OPTION_JSON,
};

static const struct option options[] = {
	{ "event", required_argument, NULL, 'e' },
	{ "snippet", required_argument, NULL, 's' },
	{ "cpu", required_argument, NULL, 'C' },
	{ "mode", required_argument, NULL, OPTION_MODE },
	{ "repetition", required_argument, NULL, OPTION_REPETITION },
	{ "min-instructions", required_argument, NULL, OPTION_MIN_INSTRUCTIONS },
	{ "rounds", required_argument, NULL, OPTION_ROUNDS },
	{ "timeout", required_argument, NULL, OPTION_TIMEOUT },
	{ "dump", no_argument, NULL, OPTION_DUMP },
	{ "json", no_argument, NULL, OPTION_JSON },
	{ 0 }
};

struct bench_request {
	struct bench_options options;
	enum bench_mode only; /* the value of --mode; BENCH_AS_WRITTEN means both modes */
	bool json;
	VEC(const char *) texts;
	VEC(struct snippet) snippets;
	VEC(struct bench_result) results;
};

static void take_option(struct bench_request *request, int option)
{
	static const char *const modes[] = { "latency", "throughput" };
	static const char *const repetitions[] = { "loop", "duplicate" };
	struct bench_options *bench = &request->options;

	switch (option) {
	case 'e':
		events_option(&bench->events, optarg);
		break;
	case 's':
		vec_push(&request->texts, optarg);
		break;
	case 'C':
		bench->cpu = option_number("--cpu", 0, CPU_SETSIZE - 1);
		break;
	case OPTION_MODE:
		request->only = BENCH_LATENCY + option_choice("--mode", CHOICES(modes));
		break;
	case OPTION_REPETITION:
		bench->duplicate = option_choice("--repetition", CHOICES(repetitions));
		break;
	case OPTION_MIN_INSTRUCTIONS:
		bench->min_instructions = option_number("--min-instructions", 1, 1000000000);
		break;
	case OPTION_ROUNDS:
		bench->rounds = option_number("--rounds", 1, 1000000);
		break;
	case OPTION_TIMEOUT:
		bench->timeout = option_number("--timeout", 1, 86400);
		break;
	case OPTION_DUMP:
		bench->dump = true;
		break;
	default:
		request->json = option_json();
	}
}

static struct snippet *add_snippet(struct bench_request *request)
{
	vec_push(&request->snippets, (struct snippet){ 0 });
	return vec_last(&request->snippets);
}

/* A -s snippet is named after its last line, so add a number if that name is taken. */
static void distinguish_last(struct bench_request *request)
{
	struct snippet *last = vec_last(&request->snippets);

	for (const struct snippet *other = request->snippets.at; other < last; other++) {
		if (!strcmp(other->name, last->name)) {
			free(last->name);
			last->name = xasprintf("%s [%zu]", other->name, request->snippets.count);
		}
	}
}

static int load(struct bench_request *request, char **paths, struct error *err)
{
	vec_for_each(text, &request->texts) {
		if (snippet_from_text(add_snippet(request), *text, err))
			return -1;
		distinguish_last(request);
	}
	for (; *paths; paths++) {
		if (snippet_from_file(add_snippet(request), *paths, err))
			return -1;
	}
	return request->snippets.count ? 0 : snippet_from_file(add_snippet(request), "-", err);
}

static int measure(struct bench_request *request, const struct snippet *snippet,
		   enum bench_mode mode)
{
	struct error err;

	vec_push(&request->results, (struct bench_result){ .snippet = snippet, .mode = mode });
	return bench_measure(vec_last(&request->results), &request->options, &err) ?
		       cli_fail(&err) :
		       STATUS_DONE;
}

static int measure_modes(struct bench_request *request, const struct snippet *snippet)
{
	if (!bench_has_placeholders(snippet))
		return measure(request, snippet, BENCH_AS_WRITTEN);
	if (request->only)
		return measure(request, snippet, request->only);
	if (measure(request, snippet, BENCH_LATENCY) || measure(request, snippet, BENCH_THROUGHPUT))
		return STATUS_FAILED;
	if (bench_modes_agree(vec_last(&request->results) - 1, vec_last(&request->results)))
		notify(cli_notice,
		       "%s: latency and throughput are alike; they differ only if a copy reads a placeholder that it writes, and no other register links the copies",
		       snippet->name);
	return STATUS_DONE;
}

/* If one snippet fails, the others are still measured. */
static int measure_all(struct bench_request *request)
{
	int status = STATUS_DONE;

	vec_for_each(snippet, &request->snippets)
		status |= measure_modes(request, snippet);
	if (HAVE_JANSSON && request->json)
		bench_write_json(stdout, request->results.at, request->results.count);
	else
		bench_write_text(stdout, request->results.at, request->results.count);
	return status;
}

static void request_free(struct bench_request *request)
{
	vec_release(&request->results, bench_result_free);
	vec_release(&request->snippets, snippet_free);
	vec_free(&request->texts);
	events_free(&request->options.events);
}

int bench_main(int argc, char **argv)
{
	struct bench_request request = {
		.options = { .min_instructions = 10000,
			     .timeout = 10,
			     .cpu = sched_getcpu(),
			     .notice = cli_notice },
	};
	struct error err;
	int option, status;

	while ((option = option_next(argc, argv, "e:s:C:", options)) != -1)
		take_option(&request, option);
	if (!request.options.events.list.count)
		events_option(&request.options.events, "cycles");
	if (!request.texts.count && optind == argc && isatty(STDIN_FILENO))
		cli_usage("bench needs a FILE, -s TEXT, or a snippet on standard input");
	status = load(&request, argv + optind, &err) ? cli_fail(&err) : measure_all(&request);
	request_free(&request);
	return status;
}
