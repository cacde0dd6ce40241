// SPDX-License-Identifier: MIT
#include "input/input.h"

#include <sys/stat.h>

#include "base/clock.h"
#include "base/clock.h"
#include "input/format.h"

static const struct input_format *const formats[] = {
	&raw_format, &capture_format, &snapshot_format, &perf_format, NULL,
};

struct trace_clock trace_clock_of(u64 hertz, u64 ticks, u64 ns)
{
	u32 shift = 32;

	while (((u64)NS_PER_SECOND << shift) / hertz > UINT32_MAX)
		shift--;
	return (struct trace_clock){ true, ticks, ns, ((u64)NS_PER_SECOND << shift) / hertz,
				     shift };
}

static int probe_path(struct input *input, struct input_probe *probe, struct error *err)
{
	struct stat status;

	probe->file = strcmp(probe->path, "-") != 0 ? fopen(probe->path, "rbe") : stdin;
	if (!probe->file || fstat(fileno(probe->file), &status))
		return fail(err, "cannot open %s: %m", input->path);
	if (S_ISDIR(status.st_mode)) {
		fclose(probe->file);
		probe->file = NULL;
		if (input_is_raw(input->options))
			return fail(err, "%s is a directory, and %s describes one file",
				    input->path,
				    input->options->protocol ? "--protocol" : "--core");
		return 0;
	}
	if (S_ISREG(status.st_mode)) {
		input->total = status.st_size;
		input->modified = timespec_ns(status.st_mtim);
	}
	probe->magic_size = fread(probe->magic, 1, sizeof(probe->magic), probe->file);
	if (ferror(probe->file))
		return fail(err, "cannot read %s: %m", input->path);
	if (!probe->magic_size)
		return fail(err, "%s is empty: record the trace again", input->path);
	return 0;
}

static int open_format(struct input *input, struct error *err)
{
	for (const struct input_format *const *format = formats; *format; format++) {
		if (!(*format)->recognise(input))
			continue;
		input->format = *format;
		return input->format->open(input, err) ? fail_in(err, "%s", input->path) : 0;
	}
	return fail(
		err,
		"%s is not a trace: give a capture, a perf.data or a snapshot directory, or describe a raw dump with --protocol",
		input->path);
}

struct input *input_open(const char *path, const struct input_options *options, struct error *err)
{
	struct input *input = xnew(struct input);

	input->options = options;
	input->path = xstrdup(strcmp(path, "-") != 0 ? path : "standard input");
	input->machine = machine_new();
	input->probe.path = path;
	if (probe_path(input, &input->probe, err) || open_format(input, err)) {
		input_close(input);
		return NULL;
	}
	return input;
}

/* A thread that began before the recording may have no record of its own. */
static struct thread_view view_of(struct machine *machine, const struct sample *sample)
{
	struct thread_view view = machine_view(machine, sample->tid, machine_epoch(machine));

	return view.thread ? view : machine_view(machine, sample->pid, machine_epoch(machine));
}

int input_next(struct input *input, struct input_item *item, struct error *err)
{
	int ret = input->format->next(input, item, err);

	if (ret > 0 && item->kind == ITEM_SAMPLE)
		item->sample.view = view_of(input->machine, &item->sample);
	return ret < 0 ? fail_in(err, "%s", input->path) : ret;
}

void input_close(struct input *input)
{
	if (input->reader)
		input->format->close(input);
	if (input->probe.file && input->probe.file != stdin)
		fclose(input->probe.file);
	vec_for_each(name, &input->sampled_events)
		free(*name);
	vec_free(&input->sampled_events);
	vec_free(&input->trigger.chain);
	vec_free(&input->probes);
	machine_free(input->machine);
	free(input->path);
	free(input);
}
