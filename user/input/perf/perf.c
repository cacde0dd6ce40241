// SPDX-License-Identifier: MIT
/*
 * Reads perf.data, as Linux's perf and Android's simpleperf write it.
 *
 * After a first pass over the file, records are processed in time order. Trace stays queued for as
 * long as the records only add code, so that a mapping that was recorded late still applies.
 */
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "input/perf/fragments.h"
#include "input/perf/order.h"
#include "input/perf/spe.h"
#include "input/perf/spool.h"
#include "input/perf/survey.h"
#include "input/perf/tasks.h"

#define QUEUE_MAX 4096
/* What Linux puts over the first frame of a sink that wrapped. */
#define BARRIER "\xff\xff\xff\x7f\xff\xff\xff\x7f\xff\xff\xff\x7f\xff\xff\xff\x7f"
#define BARRIER_SIZE (sizeof(BARRIER) - 1)

struct perf {
	struct perf_file file;
	struct search search;
	struct kernel kernel;
	struct perf_survey survey;
	struct perf_order order;
	struct perf_history history;
	struct perf_tasks tasks;
	struct perf_fragments fragments;
	struct perf_spe spe;
	u64 now;
	bool filling, ended; /* @filling: records are being read, and their trace queued */
	size_t pieces_given, sources_given;
	u64 piece_offset; /* how much of the current piece has been given */
	u8 *data;
};

/* Returns the allocated path of the perf.data in @directory, or NULL. With --kcore it is "data". */
static char *data_in(const char *directory)
{
	static const char *const names[] = { "data", "perf.data", "perf.data/data" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		char *path = xasprintf("%s/%s", directory, names[i]);

		if (file_begins_with(path, PERF_MAGIC))
			return path;
		free(path);
	}
	return NULL;
}

static bool perf_recognise(const struct input *input)
{
	char *path;
	bool found;

	if (input->probe.file)
		return !memcmp(input->probe.magic, PERF_MAGIC, INPUT_MAGIC_SIZE) ||
		       !memcmp(input->probe.magic, PERF_MAGIC_SWAPPED, INPUT_MAGIC_SIZE);
	path = data_in(input->probe.path);
	found = path;
	free(path);
	return found;
}

/* Returns the allocated path of @part in a recording that is a directory, or NULL. */
static char *part_beside(const char *data, const char *part)
{
	const char *name = basename(data);
	char *path = xasprintf("%.*s%s", (int)(name - data), data, part);

	if (!strcmp(name, "data") && !access(path, F_OK))
		return path;
	free(path);
	return NULL;
}

static int files_open(struct perf *perf, struct input *input, struct error *err)
{
	const struct input_probe *probe = &input->probe;
	char *found = probe->file ? NULL : data_in(probe->path);
	const char *path = found ?: probe->path;
	char *thread_part = part_beside(path, "data.0");
	bool is_split = thread_part;
	u64 size;

	perf->file.fd = probe->file ? spool_probe(probe, err) : file_open_regular(path, &size, err);
	if (found)
		input->modified = file_modified(found);
	perf->kernel.kcore_directory = part_beside(path, "kcore_dir");
	free(thread_part);
	free(found);
	if (is_split)
		return fail(
			err,
			"its records are in one file for each thread of perf: record without --threads, or join them with `perf inject`");
	return perf->file.fd < 0 ? -1 : perf_file_open(&perf->file, perf->file.fd, err);
}

static int check_limits(const struct perf *perf, struct error *err)
{
	return machine_check(perf->search.machine, perf->file.size, err);
}

/* simpleperf keeps the mappings from before a system-wide recording in a section of their own. */
static int initial_maps_apply(struct perf *perf, struct error *err)
{
	struct perf_records records;
	struct perf_record record;
	int ret;

	perf_records_open(&records, &perf->file, perf->file.features[FEATURE_SIMPLEPERF_INIT_MAP]);
	while ((ret = perf_records_next(&records, &record, err)) > 0 &&
	       !(ret = perf_tasks_apply(&perf->tasks, &record, 0, err) ?: check_limits(perf, err)))
		;
	perf_records_close(&records);
	return ret;
}

static int perf_open(struct input *input, struct error *err)
{
	struct perf *perf = xnew(struct perf);
	const struct perf_event_attr *attr;

	input->reader = perf;
	search_init(&perf->search, input);
	kernel_init(&perf->kernel, &perf->search);
	perf_survey_init(&perf->survey, &perf->file, &perf->search);
	perf_history_init(&perf->history, input);
	perf_tasks_init(&perf->tasks, &perf->search, &perf->history);
	perf_fragments_init(&perf->fragments, &perf->survey);
	if (files_open(perf, input, err) || perf_survey_run(&perf->survey, err) ||
	    perf_samples_announce(&perf->survey.samples, input, perf->search.arch, err))
		return -1;
	attr = perf->survey.attr;
	perf->kernel.sampled = perf->survey.samples.in_kernel;
	if (perf->kernel.sampled ||
	    (perf->survey.units.all.count && !(attr && attr->exclude_kernel)))
		perf->tasks.kernel = &perf->kernel;
	input->has_trace = perf->tasks.traced = perf->survey.units.all.count;
	input->traceless = !input->has_trace;
	perf->tasks.jit.monotonic = perf->file.attrs.count && perf->file.attrs.at->use_clockid &&
				    perf->file.attrs.at->clockid == CLOCK_MONOTONIC;
	perf->tasks.awaits_exec = attr && attr->enable_on_exec;
	perf->data = xrealloc(NULL, INPUT_CHUNK_SIZE, 1);
	input->clock = perf->survey.clock;
	input->total = perf->survey.store.size;
	perf_order_open(&perf->order, &perf->file, perf->file.data);
	if (initial_maps_apply(perf, err) ||
	    (perf->survey.spe.present && perf_spe_open(&perf->spe, &perf->survey, input, err)) ||
	    (perf->tasks.traced && perf_guests_find(&perf->survey, perf->search.release[0], err)))
		return -1;
	if (perf->tasks.kernel && !perf->survey.has_kernel_map)
		return kernel_map_text(&perf->kernel, 0, 0, "_text", 0, err);
	return 0;
}

/* Trace that spans a mapping change must be passed on before later records map more code. */
static bool queue_is_due(const struct perf *perf, size_t from)
{
	for (size_t i = from; i < perf->fragments.queue.count; i++)
		if (perf_history_changed(&perf->history, perf->fragments.queue.at[i].since))
			return true;
	return perf->fragments.queue.count >= QUEUE_MAX;
}

static bool switch_give(const struct perf_record *record, struct input_item *item)
{
	if (record->type != PERF_RECORD_SWITCH && record->type != PERF_RECORD_SWITCH_CPU_WIDE)
		return false;
	item->kind = ITEM_SWITCH;
	item->context_switch =
		(struct context_switch){ record->time == NO_TIME ? 0 : record->time, record->cpu,
					 record->pid, record->tid,
					 record->misc & PERF_RECORD_MISC_SWITCH_OUT };
	return true;
}

/* Gives what SPE has before @next, which is NULL at the end. Returns 1 with an item, 0 or -1. */
static int spe_give(struct perf *perf, const struct perf_record *next, struct input_item *item,
		    struct error *err)
{
	struct perf_jit *jit = &perf->tasks.jit;
	u64 time = !next ? NO_TIME : next->time == NO_TIME ? 0 : next->time;

	if (!perf->survey.spe.present)
		return 0;
	/* Generated code changes at times of its own, between the records. */
	while (time && perf_jit_is_due(jit, time - 1)) {
		struct perf_record load = { .time = generated_next_time(&jit->generated) };
		int ret = perf_spe_next(&perf->spe, load.time, item, err);

		if (ret)
			return ret;
		perf_jit_advance(jit, &load, ++perf->now);
	}
	return perf_spe_next(&perf->spe, time, item, err);
}

/* Applies one record, unless the queue must be emptied first. Returns 1 with an item, 0 or -1. */
static int queue_fill(struct perf *perf, struct input_item *item, struct error *err)
{
	size_t queued = perf->fragments.queue.count;
	const struct perf_record *record;
	int ret = perf_order_peek(&perf->order, &record, err);
	int given = ret < 0 ? 0 : spe_give(perf, ret ? record : NULL, item, err);

	if (given)
		return given;
	perf->ended = ret <= 0;
	if (perf->ended) {
		perf_samples_finish(&perf->survey.samples);
		perf_fragments_finish(&perf->fragments);
	}
	perf->filling = !perf->ended && !(queued && perf_tasks_invalidates(&perf->tasks, record));
	if (!perf->filling)
		return min(ret, 0);
	if (perf_tasks_apply(&perf->tasks, record, ++perf->now, err) || check_limits(perf, err) ||
	    perf_samples_give(&perf->survey.samples, record, err))
		return -1;
	perf_fragments_apply(&perf->fragments, record, perf->now);
	perf_spe_apply(&perf->spe, record);
	ret = switch_give(record, item);
	perf_order_drop(&perf->order);
	perf->filling = !queue_is_due(perf, queued);
	return ret;
}

/*
 * perf pads an extent with zeros, and a driver may align a fragment with its own padding.
 * Returns 1 if the piece is only that, or begins with a whole chunk of it; 0 if not; or -1.
 */
static int piece_is_padding(struct perf *perf, const struct perf_piece *piece, struct error *err)
{
	size_t size = min(piece->extent.size, INPUT_CHUNK_SIZE);

	if (!piece->unannounced || !piece->restart)
		return 0;
	if (perf_store_read(&perf->survey.store, &piece->extent, perf->data, size, err))
		return -1;
	for (size_t i = 0; i < size; i++)
		if (perf->data[i] && perf->data[i] != perf->survey.units.type->padding)
			return 0;
	return 1;
}

static bool source_give(struct perf *perf, struct input_item *item)
{
	if (perf->sources_given == perf->survey.units.announced.count)
		return false;
	item->kind = ITEM_SOURCE;
	item->source = perf->survey.units.announced.at[perf->sources_given++];
	return true;
}

static int gap_give(struct perf *perf, const struct perf_piece *piece, struct input_item *item)
{
	item->kind = ITEM_GAP;
	item->gap = (struct gap){ .reason = piece->reason,
				  .cpu = piece->cpu,
				  .bytes = piece->reason == GAP_SAMPLES_LOST ? 0 : piece->lost,
				  .samples = piece->reason == GAP_SAMPLES_LOST ? piece->lost : 0,
				  .time_start = piece->time,
				  .time_end = piece->time };
	perf->pieces_given++;
	return 1;
}

/* If a wrap gap is already queued, skip the barrier so that the wrap is not reported twice. */
static int piece_begin(struct perf *perf, struct perf_piece *piece, const struct chunk *chunk,
		       struct error *err)
{
	u8 first[BARRIER_SIZE] = { 0 };
	struct exec_search search = { &perf->survey, .buffer = chunk->buffer,
				      .framing = chunk->framing };

	if (piece->formatted && piece->restart &&
	    (piece->wrapped || perf_history_changed(&perf->history, piece->since)) &&
	    piece->extent.size > sizeof(first) &&
	    perf_store_read(&perf->survey.store, &piece->extent, first, sizeof(first), err))
		return -1;
	if (!memcmp(first, BARRIER, sizeof(first))) {
		piece->lost_start = true;
		perf_extent_skip(&piece->extent, piece->wrapped ? sizeof(first) : 0);
	}
	search.extent = piece->extent;
	perf_history_begin(&perf->history, piece->since, &search, piece->lost_start,
			   piece->formatted || !perf->survey.store.whole_cpus ? NO_CPU :
										piece->cpu);
	return 0;
}

static int trace_give(struct input *input, struct perf_piece *piece, struct input_item *item,
		      struct error *err)
{
	struct perf *perf = input->reader;
	struct chunk chunk = {
		.buffer = perf_units_buffer(&perf->survey.units, piece->cpu, piece->formatted),
		.framing = piece->formatted ? FRAMING_MEMORY : FRAMING_NONE,
		.data = perf->data,
		.restart = piece->restart,
		.tid = piece->tid,
	};

	if (source_give(perf, item))
		return 1;
	if (!perf->piece_offset && piece_begin(perf, piece, &chunk, err))
		return -1;
	chunk.size = min(piece->extent.size, INPUT_CHUNK_SIZE);
	if (perf_history_prepare_chunk(&perf->history, perf->piece_offset, &chunk, err) ||
	    check_limits(perf, err) ||
	    perf_store_read(&perf->survey.store, &piece->extent, perf->data, chunk.size, err))
		return -1;
	perf_extent_skip(&piece->extent, chunk.size);
	perf->piece_offset = piece->extent.size ? perf->piece_offset + chunk.size : 0;
	perf->pieces_given += !piece->extent.size;
	input->done += chunk.size;
	piece->restart = false;
	item->kind = ITEM_CHUNK;
	item->chunk = chunk;
	return 1;
}

/* Returns 1 with an item for the next piece of the queue, 0 after skipping padding, or -1. */
static int piece_give(struct input *input, struct input_item *item, struct error *err)
{
	struct perf *perf = input->reader;
	struct perf_piece *piece = &perf->fragments.queue.at[perf->pieces_given];
	int padding;

	if (!piece->extent.size)
		return gap_give(perf, piece, item);
	padding = piece_is_padding(perf, piece, err);
	if (padding <= 0)
		return padding ?: trace_give(input, piece, item, err);
	perf_extent_skip(&piece->extent, min(piece->extent.size, INPUT_CHUNK_SIZE));
	perf->pieces_given += !piece->extent.size;
	return 0;
}

static int perf_next(struct input *input, struct input_item *item, struct error *err)
{
	struct perf *perf = input->reader;
	int ret = 0;

	while (!ret) {
		/* A sample goes first, while the machine is still as it was at its time. */
		if (perf_samples_next(&perf->survey.samples, &item->sample)) {
			item->kind = ITEM_SAMPLE;
			ret = 1;
		} else if (perf->filling) {
			ret = queue_fill(perf, item, err);
		} else if (perf->pieces_given < perf->fragments.queue.count) {
			ret = piece_give(input, item, err);
		} else if (perf->ended) {
			break;
		} else {
			perf_history_end(&perf->history);
			perf->fragments.queue.count = perf->pieces_given = 0;
			perf->filling = true;
		}
	}
	return ret;
}

static void perf_close(struct input *input)
{
	struct perf *perf = input->reader;

	perf_spe_free(&perf->spe);
	perf_fragments_free(&perf->fragments);
	perf_tasks_free(&perf->tasks);
	perf_history_free(&perf->history);
	perf_order_close(&perf->order);
	perf_survey_free(&perf->survey);
	kernel_free(&perf->kernel);
	search_free(&perf->search);
	perf_file_close(&perf->file);
	free(perf->data);
	free(perf);
}

const struct input_format perf_format = {
	.recognise = perf_recognise,
	.open = perf_open,
	.next = perf_next,
	.close = perf_close,
};
