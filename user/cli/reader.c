// SPDX-License-Identifier: MIT
#include "cli/reader.h"

#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/selection/find_call.h"
#include "base/figures.h"
#include "base/file.h"
#include "cli/progress.h"
#include "input/perf/spool.h"

#define TICK_RATE_MAX 1e11

static const char *existing(const char *option, const char *path)
{
	if (access(path, R_OK))
		cli_usage("%s %s: %m", option, path);
	return path;
}

static void take_list(const char *option, span_list *list)
{
	if (!span_list_add(list, optarg))
		cli_usage("%s takes a list such as 0,2-3, not %s", option, optarg);
}

static u64 parse_rate(const char *text)
{
	static const struct {
		const char *name;
		double hertz;
	} units[] = { { "", 1 }, { "Hz", 1 }, { "kHz", 1e3 }, { "MHz", 1e6 }, { "GHz", 1e9 } };
	char *end;
	double rate = strtod(text, &end);
	int unit = choice_find(CHOICES(units), end);

	rate *= unit < 0 ? 0 : units[unit].hertz;
	if (!(rate >= 1 && rate <= TICK_RATE_MAX))
		cli_usage("--tick-rate takes a frequency, such as 19200000 or 19.2MHz, not %s",
			  text);
	return llround(rate);
}

static bool take_option(struct reader *reader, int option)
{
	struct input_options *input = &reader->input_options;

	switch (option) {
	case OPTION_BUFFER:
		input->buffer = optarg;
		break;
	case OPTION_SYMFS:
		input->symfs = reader->search.symfs = optarg;
		/* The files may yet be found elsewhere. */
		if (access(optarg, X_OK))
			notify(cli_notice, "warning: --symfs %s: %m", optarg);
		break;
	case OPTION_VMLINUX:
		input->vmlinux = optarg;
		break;
	case OPTION_DEBUG:
		vec_push(&reader->search.debug, existing("--debug", optarg));
		vec_push(&reader->search.usage, (struct debug_usage){ 0 });
		break;
	case OPTION_SOURCE:
		vec_push(&reader->search.sources, existing("--source", optarg));
		break;
	case OPTION_EVENT:
		reader->event = optarg;
		break;
	case OPTION_THREADS:
		reader->decode_options.threads = option_number("--threads", 1, DECODE_THREADS_MAX);
		break;
	case OPTION_STRICT:
		reader->strict = true;
		break;
	case OPTION_PROTOCOL:
		input->protocol = optarg;
		break;
	case OPTION_CORE:
		input->core = optarg;
		break;
	case OPTION_REG:
		vec_push(&input->regs, optarg);
		break;
	case OPTION_IMAGE:
		vec_push(&input->images, optarg);
		break;
	case OPTION_UNFORMATTED:
		input->framing = "none";
		break;
	case OPTION_FRAMING:
		input->framing = optarg;
		break;
	case OPTION_TIME:
		if (reader->selection.time)
			cli_usage("--time can be given only once");
		if (!selection_set_time(&reader->selection, optarg))
			cli_usage("--time takes START,STOP, such as 12.5,12.6, not %s", optarg);
		break;
	case 'C':
		take_list("--cpu", &reader->selection.cpus);
		break;
	case OPTION_PID:
		take_list("--pid", &reader->selection.pids);
		break;
	case OPTION_TID:
		take_list("--tid", &reader->selection.tids);
		break;
	case OPTION_WITHIN:
		if (reader->selection.within.function)
			cli_usage("--within can be given only once");
		if (!selection_set_within(&reader->selection, optarg))
			cli_usage(
				"--within takes FUNCTION, and then #N from 1, #last or #slowest for one call, not %s",
				optarg);
		break;
	case OPTION_TICK_RATE:
		input->tick_rate = parse_rate(optarg);
		break;
	default:
		return false;
	}
	return true;
}

int reader_option(struct reader *reader, int argc, char **argv, const char *letters,
		  const struct option *options)
{
	const struct input_options *input = &reader->input_options;
	char *all __free(memory) = xasprintf("C:%s", letters);
	struct error err;
	int option;

	do
		option = option_next(argc, argv, all, options);
	while (take_option(reader, option));
	if (option == -1 && !input_is_raw(input) &&
	    (input->regs.count || input->images.count || input->framing))
		cli_usage(
			"--reg, --image and the framing describe a raw dump, which needs --protocol or --core");
	if (option == -1 && input_check_options(input, &err))
		cli_usage("%s", err.text);
	return option;
}

const char *reader_keep(struct reader *reader, const char *path, struct error *err)
{
	bool is_stdin = !strcmp(path, "-");
	struct input_probe probe = { .path = path };
	struct stat status;
	int copy;

	if (!is_stdin &&
	    (stat(path, &status) || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
		return path;
	probe.file = is_stdin ? stdin : fopen(path, "rbe");
	if (!probe.file)
		return path;
	copy = spool_probe(&probe, err);
	if (!is_stdin)
		fclose(probe.file);
	if (copy < 0)
		return NULL;
	free(reader->copy);
	reader->copy = xstrdup(path_of_fd(copy));
	reader->input_options.name = is_stdin ? STANDARD_INPUT_NAME : path;
	return reader->copy;
}

static int open_input(struct reader *reader, const char *path, bool quiet, struct error *err)
{
	reader->input_options.notice = quiet ? NULL : cli_notice;
	reader->input = input_open(path, &reader->input_options, err);
	if (!reader->input)
		return -1;
	reader->search.notice = reader->input_options.notice;
	reader->search.recorded = reader->input->modified;
	machine_set_search(reader->input->machine, &reader->search);
	results_init(&reader->results, reader->input, &reader->decode_options);
	reader->results.pass.selection = reader->selection;
	reader->results.pass.selection.untimed = reader->untimed;
	reader->results.profile.samples.wanted = reader->event;
	reader->results.stacks.untimed = reader->untimed;
	return 0;
}

int reader_open(struct reader *reader, const char *path, struct error *err)
{
	static bool heap_prepared;

	if (!path && access(DEFAULT_CAPTURE, F_OK))
		return fail(
			err,
			"there is no " DEFAULT_CAPTURE
			" here: name an INPUT, or record one with `tracetool capture -- COMMAND`");
	path = path ?: DEFAULT_CAPTURE;
	if (!heap_prepared)
		heap_prepare();
	heap_prepared = true;
	if (!reader->prints_while_reading && isatty(STDERR_FILENO))
		reader->decode_options.progress = progress_show;
	if (path != reader->copy)
		reader->input_options.name = NULL;
	if (reader->selection.within.which && !reader->again) {
		path = reader_keep(reader, path, err);
		if (!path || open_input(reader, path, true, err) ||
		    find_call(&reader->results, &reader->selection.within, err))
			return -1;
		reader_close(reader);
	}
	return open_input(reader, path, reader->again, err);
}

/* The place with the most gaps, if any has one. */
static char *describe_places(const struct loss *loss)
{
	const struct loss_place *worst = loss_worst_place(loss);
	const char *share = loss->places.entries.count > 1 ? "mostly " : "";

	if (!worst)
		return xstrdup("");
	if (worst->image)
		return xasprintf(", %sin %s", share, worst->image->name);
	return xasprintf(", %snear %#" PRIx64, share, worst->lowest);
}

static void warn_of_gaps(const char *subject, const struct losses *losses)
{
	for (int reason = 0; reason < GAP_REASON_COUNT; reason++) {
		const struct loss *loss = &losses->by_reason[reason];
		char bytes[64] = "", *places;

		if (!loss->count)
			continue;
		if (loss->bytes)
			snprintf(bytes, sizeof(bytes), ", " COUNT_FORMAT,
				 COUNT_OF(loss->bytes, "byte"));
		places = describe_places(loss);
		notify(cli_notice, "%s: %s (" COUNT_FORMAT "%s%s): %s", subject,
		       gap_text(reason)->cause, COUNT_OF(loss->count, "gap"), bytes, places,
		       gap_text(reason)->remedy);
		free(places);
	}
}

/* A command that @failed may have stopped before it needed them. */
static void warn_of_unused(const struct debug_search *search, bool failed)
{
	for (size_t i = 0; i < search->usage.count; i++) {
		const struct debug_usage *usage = &search->usage.at[i];
		bool needed = usage->outcome != OUTCOME_NOT_NEEDED;

		if (usage->outcome != OUTCOME_USED && (needed || !failed))
			notify(cli_notice, "warning: --debug %s is not used: %s",
			       search->debug.at[i],
			       needed ? usage->why.text :
					"no file needed it for this command's output");
	}
}

static const char *why_nothing(const struct reader *reader)
{
	if (reader->input->sampled_events.count && !reader->input->has_trace)
		return "it has no trace, and no samples that this command shows; `report` counts samples, and `capture` records a trace";
	if (reader->results.losses.count)
		return "its gaps say why";
	return "it traces no instructions; check the filters that it was recorded with";
}

static int conclude(const struct reader *reader, int ret, bool decoded, const struct error *err)
{
	const struct losses *losses = &reader->results.losses;

	progress_clear();
	/* The warnings come after the output. */
	fflush(stdout);
	if (!reader->losses_shown || !isatty(STDOUT_FILENO))
		warn_of_gaps("warning", losses);
	warn_of_unused(&reader->search, ret);
	if (ret)
		return cli_fail(err);
	if (!decoded) {
		notify(cli_notice, "nothing was decoded from %s: %s", reader->input->path,
		       why_nothing(reader));
		return STATUS_FAILED;
	}
	return reader->strict && (losses->count || reader->earlier_gaps) ? STATUS_FAILED :
									   STATUS_DONE;
}

void reader_close(struct reader *reader)
{
	if (!reader->input)
		return;
	results_free(&reader->results);
	input_close(reader->input);
	reader->input = NULL;
}

void reader_leave(struct reader *reader)
{
	char *subject = xasprintf("warning: %s", reader->input->path);

	warn_of_gaps(subject, &reader->results.losses);
	reader->earlier_gaps |= reader->results.losses.count > 0;
	reader_close(reader);
	free(subject);
}

int reader_finish(struct reader *reader, int ret, bool decoded, const struct error *err)
{
	int status = conclude(reader, ret, decoded, err);

	reader_close(reader);
	selection_free(&reader->selection);
	free(reader->copy);
	vec_free(&reader->search.debug);
	vec_free(&reader->search.usage);
	vec_free(&reader->search.sources);
	vec_free(&reader->input_options.regs);
	vec_free(&reader->input_options.images);
	return status;
}
