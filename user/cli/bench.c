// SPDX-License-Identifier: MIT
#include "output/bench.h"

#include <sched.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/commands.h"

enum {
	OPTION_MODE = 256,
	OPTION_REPEAT,
	OPTION_MIN_INSTRUCTIONS,
	OPTION_ROUNDS,
	OPTION_TIMEOUT,
	OPTION_DUMP,
	OPTION_JSON,
};

static const struct option options[] = { { "event", required_argument, NULL, 'e' },
					 { "snippet", required_argument, NULL, 's' },
					 { "cpu", required_argument, NULL, 'C' },
					 { "mode", required_argument, NULL, OPTION_MODE },
					 { "repeat", required_argument, NULL, OPTION_REPEAT },
					 { "min-instructions", required_argument, NULL,
					   OPTION_MIN_INSTRUCTIONS },
					 { "rounds", required_argument, NULL, OPTION_ROUNDS },
					 { "timeout", required_argument, NULL, OPTION_TIMEOUT },
					 { "dump", no_argument, NULL, OPTION_DUMP },
					 { "json", no_argument, NULL, OPTION_JSON },
					 { 0 } };

struct request {
	struct bench_options options;
	enum bench_mode only; /* for snippets with placeholders; BENCH_AS_WRITTEN is both */
	bool json;
	VEC(const char *) texts, events;
	VEC(struct snippet) snippets;
	VEC(struct bench_result) results;
};

static u64 number(const char *option, u64 least, u64 most)
{
	u64 value;

	if (!text_to_number(optarg, &value) || value < least || value > most)
		exit(cli_usage("%s takes a number from %" PRIu64 " to %" PRIu64, option, least,
			       most));
	return value;
}

static bool is_second(const char *option, const char *first, const char *second)
{
	if (strcmp(optarg, first) != 0 && strcmp(optarg, second) != 0)
		exit(cli_usage("%s takes %s or %s", option, first, second));
	return !strcmp(optarg, second);
}

static void take_option(struct request *request, int option)
{
	struct bench_options *bench = &request->options;

	switch (option) {
	case 'e':
		vec_push(&request->events, optarg);
		break;
	case 's':
		vec_push(&request->texts, optarg);
		break;
	case 'C':
		bench->cpu = number("--cpu", 0, CPU_SETSIZE - 1);
		break;
	case OPTION_MODE:
		request->only = BENCH_LATENCY + is_second("--mode", "latency", "throughput");
		break;
	case OPTION_REPEAT:
		bench->duplicate = is_second("--repeat", "loop", "duplicate");
		break;
	case OPTION_MIN_INSTRUCTIONS:
		bench->min_instructions = number("--min-instructions", 1, 1000000000);
		break;
	case OPTION_ROUNDS:
		bench->rounds = number("--rounds", 1, 1000000);
		break;
	case OPTION_TIMEOUT:
		bench->timeout = number("--timeout", 1, 86400);
		break;
	case OPTION_DUMP:
		bench->dump = true;
		break;
	default:
		request->json = true;
	}
}

static struct snippet *add_snippet(struct request *request)
{
	vec_push(&request->snippets, (struct snippet){ 0 });
	return vec_last(&request->snippets);
}

/* A text is named by its last line, which variants of one snippet often share. */
static void distinguish_last(struct request *request)
{
	struct snippet *last = vec_last(&request->snippets);

	for (const struct snippet *other = request->snippets.at; other < last; other++) {
		if (!strcmp(other->name, last->name)) {
			free(last->name);
			last->name = xasprintf("%s [%zu]", other->name, request->snippets.count);
		}
	}
}

static int load(struct request *request, char **paths, struct error *err)
{
	if (request->json && !HAVE_JANSSON)
		return fail_unbuilt(err, "JSON output", "libjansson-dev");
	if (!request->events.count)
		vec_push(&request->events, "cycles");
	vec_for_each(list, &request->events) {
		if (events_parse(&request->options.events, *list, err))
			return -1;
	}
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

static int measure(struct request *request, const struct snippet *snippet, enum bench_mode mode)
{
	struct error err;

	vec_push(&request->results, (struct bench_result){ .snippet = snippet, .mode = mode });
	return bench_measure(vec_last(&request->results), &request->options, &err) ?
		       cli_fail(&err) :
		       STATUS_DONE;
}

static int measure_modes(struct request *request, const struct snippet *snippet)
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

/* One snippet's failure does not cost the others their results. */
static int measure_all(struct request *request)
{
	int status = STATUS_DONE;

	vec_for_each(snippet, &request->snippets)
		status |= measure_modes(request, snippet);
	if (HAVE_JANSSON && request->json)
		bench_write_json(stdout, request->results.at, request->results.count);
	else
		bench_write_text(stdout, request->results.at, request->results.count);
	if (fflush(stdout)) {
		notify(cli_notice, "cannot write the results: %m");
		return STATUS_FAILED;
	}
	return status;
}

static void request_free(struct request *request)
{
	vec_for_each(result, &request->results)
		bench_result_free(result);
	vec_for_each(snippet, &request->snippets)
		snippet_free(snippet);
	vec_free(&request->results);
	vec_free(&request->snippets);
	vec_free(&request->texts);
	vec_free(&request->events);
	events_free(&request->options.events);
}

static int run(int argc, char **argv)
{
	struct request request = {
		.options = { .min_instructions = 10000,
			     .timeout = 10,
			     .cpu = sched_getcpu(),
			     .notice = cli_notice },
	};
	struct error err;
	int option, status;

	while ((option = cli_option(argc, argv, "e:s:C:", options)) != -1)
		take_option(&request, option);
	if (!request.texts.count && optind == argc && isatty(STDIN_FILENO))
		exit(cli_usage("bench needs a FILE, -s TEXT, or a snippet on standard input"));
	status = load(&request, argv + optind, &err) ? cli_fail(&err) : measure_all(&request);
	request_free(&request);
	return status;
}

const struct command bench_command = {
	.name = "bench",
	.summary = "measure what a snippet of assembly costs",
	.help = "usage: tracetool bench [OPTIONS] [-s TEXT]... [FILE]...\n"
		"\n"
		"Runs each snippet many times in a process of its own. With none, or for -, it reads\n"
		"standard input. llvm-exegesis's comment directives work, and {x} stands for a register.\n"
		"  -s, --snippet TEXT     a snippet\n"
		"  -e, --event EVENTS     what to count, as for stat (default: cycles)\n"
		"  --mode NAME            only latency or throughput, for snippets with placeholders\n"
		"  --repeat HOW           loop (the default) or duplicate\n"
		"  --min-instructions N   in the shorter of the two runs (default: 10000)\n"
		"  --rounds N             how many pairs of runs (default: 9 to 501, in a quarter second)\n"
		"  -C, --cpu N            where to run (default: where tracetool started)\n"
		"  --timeout SECONDS      for one run (default: 10)\n"
		"  --dump                 show the code that was measured\n"
		"  --json                 print one JSON object\n"
		"\n"
		"Examples:\n"
		"  tracetool bench -s 'mul {x}, {x}, {x}'     (AArch64)\n"
		"  tracetool bench -s 'imul {x}, {x}'         (x86-64)\n"
		"  tracetool bench -e cycles,instructions before.s after.s\n",
	.run = run,
};
