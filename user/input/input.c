// SPDX-License-Identifier: MIT
#include "input/input.h"

#include <sys/stat.h>

#include "base/clock.h"
#include "input/format.h"
#include "perf/abi.h"

/* A flight recording may begin with a gap and a switch for each CPU. */
#define PREVIEW_ITEMS_MAX 8192

struct input_preview {
	VEC(struct input_item) items;
	size_t taken;
	int ret; /* of the last read */
	struct error err;
};

static const struct input_format *const formats[] = {
	&raw_format, &capture_format, &snapshot_format, &perf_format, NULL,
};

struct trace_clock trace_clock_of(u64 hertz, u64 ticks, u64 ns)
{
	u32 shift = 32;

	while (((u64)NS_PER_SECOND << shift) / hertz > UINT32_MAX)
		shift--;
	return (struct trace_clock){ true, ticks, ns, ((u64)NS_PER_SECOND << shift) / hertz,
				     .shift = shift };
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

/* Returns the program that unpacks the file, or NULL. */
static const char *unpacker_of(const struct input_probe *probe)
{
	static const char *const kinds[][2] = {
		{ "\x1f\x8b\x08", "zcat" },
		{ "\xfd"
		  "7zXZ",
		  "xzcat" },
		{ "\x28\xb5\x2f\xfd", "zstdcat" },
		{ "BZh", "bzcat" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!memcmp(probe->magic, kinds[i][0], strlen(kinds[i][0])))
			return kinds[i][1];
	return NULL;
}

static int open_format(struct input *input, struct error *err)
{
	const char *unpacker;

	for (const struct input_format *const *format = formats; *format; format++) {
		if (!(*format)->recognise(input))
			continue;
		input->format = *format;
		return input->format->open(input, err) ? fail_in(err, "%s", input->path) : 0;
	}
	unpacker = unpacker_of(&input->probe);
	if (unpacker)
		return fail(
			err,
			"%s is compressed: unpack it, or pipe it through %s and give - as the input",
			input->path, unpacker);
	return fail(
		err,
		"%s is not a trace: give a capture, a perf.data or a snapshot directory, or describe a raw dump with --protocol",
		input->path);
}

struct input *input_open(const char *path, const struct input_options *options, struct error *err)
{
	struct input *input = xnew(struct input);

	input->options = options;
	input->path = xstrdup(options->name ?: strcmp(path, "-") != 0 ? path : STANDARD_INPUT_NAME);
	input->machine = machine_new();
	input->probe.path = path;
	if (probe_path(input, &input->probe, err) || open_format(input, err)) {
		input_close(input);
		return NULL;
	}
	return input;
}

/* A thread that began before the recording may have no record of its own. */
struct thread_view input_view_of(const struct input *input, const struct sample *sample)
{
	struct machine *machine = input->machine;
	u64 epoch = sample->epoch ?: machine_epoch(machine);
	struct thread_view view = machine_view(machine, sample->tid, epoch);

	return view.thread ? view : machine_view(machine, sample->pid, epoch);
}

/* Code without frame pointers can fill a chain with addresses that are not code. */
bool input_chain_is_full(const struct input *input, const struct sample *sample, u16 limit)
{
	u64 kernels = input->chain_limit ?: PERF_MAX_STACK_DEPTH;
	size_t frames = min(limit ?: kernels, SAMPLE_CALLERS_MAX + 1);
	struct thread_view view;
	u64 outermost;

	if (!sample->caller_count || sample->caller_count + 1 != frames)
		return false;
	view = input_view_of(input, sample);
	outermost = sample->callers[sample->caller_count - 1] - 1;
	return thread_view_find(&view, outermost);
}

static void find_view(struct input *input, struct sample *sample)
{
	typeof(input->last_sampled) *last = &input->last_sampled;
	u64 epoch = sample->epoch ?: machine_epoch(input->machine);

	if (epoch != last->epoch || sample->tid != last->tid || sample->pid != last->pid)
		*last = (typeof(*last)){ epoch, sample->pid, sample->tid,
					 input_view_of(input, sample) };
	sample->view = last->view;
}

static void apply_tick_rate(struct input *input)
{
	if (!input->options->tick_rate || input->has_chunks)
		return;
	input->has_chunks = true;
	if (input->clock.known) {
		if (!input->clock.error)
			notify(input->options->notice,
			       "--tick-rate is not used: %s gives its timestamps' rate",
			       input->path);
		return;
	}
	input->clock = trace_clock_of(input->options->tick_rate, 0, 0);
	input->clock.adrift = true;
}

static int read_item(struct input *input, struct input_item *item, struct error *err)
{
	int ret = input->format->next(input, item, err);

	if (ret > 0 && item->kind == ITEM_SAMPLE)
		find_view(input, &item->sample);
	if (ret > 0 && item->kind == ITEM_CHUNK)
		apply_tick_rate(input);
	return ret < 0 ? fail_in(err, "%s", input->path) : ret;
}

/* Returns NULL if trace or a sample comes first. Reading stops there, since those borrow memory. */
static const struct source *first_source(struct input *input)
{
	struct input_preview *preview = input->preview;
	struct input_item item;

	if (!preview) {
		preview = input->preview = xnew(struct input_preview);
		while ((preview->ret = read_item(input, &item, &preview->err)) > 0) {
			vec_push(&preview->items, item);
			if ((item.kind != ITEM_GAP && item.kind != ITEM_SWITCH &&
			     item.kind != ITEM_WAIT) ||
			    preview->items.count == PREVIEW_ITEMS_MAX)
				break;
		}
	}
	vec_for_each(each, &preview->items)
		if (each->kind == ITEM_SOURCE)
			return &each->source;
	return NULL;
}

bool input_counts_cycles(struct input *input)
{
	return first_source(input) && source_counts_cycles(first_source(input));
}

bool input_has_timestamps(struct input *input)
{
	return first_source(input) && source_has_timestamps(first_source(input));
}

int input_next(struct input *input, struct input_item *item, struct error *err)
{
	struct input_preview *preview = input->preview;

	if (preview && preview->taken < preview->items.count) {
		*item = preview->items.at[preview->taken++];
		return 1;
	}
	if (preview && preview->ret <= 0) {
		*err = preview->err;
		return preview->ret;
	}
	return read_item(input, item, err);
}

void input_close(struct input *input)
{
	if (input->reader)
		input->format->close(input);
	if (input->probe.file && input->probe.file != stdin)
		fclose(input->probe.file);
	if (input->preview)
		vec_free(&input->preview->items);
	free(input->preview);
	vec_for_each(name, &input->sampled_events)
		free(*name);
	vec_free(&input->sampled_events);
	vec_free(&input->trigger.chain);
	vec_free(&input->probes);
	machine_free(input->machine);
	free(input->path);
	free(input);
}
