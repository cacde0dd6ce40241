// SPDX-License-Identifier: MIT
#include "output/operations.h"

#include "base/figures.h"

static const struct {
	const char *title, *key, *noun;
} misses[MISS_KIND_COUNT] = {
	[MISS_L1] = { "L1 miss", "l1_misses", "L1" },
	[MISS_L2] = { NULL, "l2_misses", "L2" },
	[MISS_LLC] = { "LLC miss", "llc_misses", "last-level cache" },
	[MISS_TLB] = { "TLB miss", "tlb_misses", "TLB" },
	[MISS_PREDICTION] = { "Mispred", "mispredictions", "branch prediction" },
};

static const char *const latency_names[LATENCY_COUNT] = { "total", "issue", "translation" };
/* Few cores report L2 misses, so those have no column. The latency follows these. */
static const enum miss_kind shown[OPERATION_FIGURE_COUNT - 1] = { MISS_L1, MISS_LLC, MISS_TLB,
								  MISS_PREDICTION };

const char *operation_figure_title(int figure)
{
	return figure < (int)ARRAY_SIZE(shown) ? misses[shown[figure]].title : "Latency";
}

static struct operation_text mean_text(struct latency latency)
{
	struct operation_text mean = { "" };

	if (latency.samples)
		snprintf(mean.text, sizeof(mean.text), "%.1f",
			 (double)latency.cycles / latency.samples);
	return mean;
}

struct operation_text operation_figure(const struct operation_counts *counts, int figure)
{
	struct operation_text count = { "" };

	if (figure == ARRAY_SIZE(shown))
		return mean_text(counts->latencies[0]);
	if (counts->misses[shown[figure]])
		snprintf(count.text, sizeof(count.text), "%" PRIu64, counts->misses[shown[figure]]);
	return count;
}

/* Returns SOURCE_UNKNOWN if no load has a known source but @except. */
static enum data_source commonest(const struct operation_counts *counts, enum data_source except)
{
	enum data_source best = SOURCE_UNKNOWN;
	u64 most = 0;

	for (enum data_source source = 0; source < SOURCE_UNKNOWN; source++) {
		if (source != except && counts->sources[source] > most) {
			most = counts->sources[source];
			best = source;
		}
	}
	return best;
}

static double share_of(const struct operation_counts *counts, enum data_source source)
{
	return percent(counts->sources[source], counts->kinds[OPERATION_LOAD]);
}

struct operation_text operation_sources(const struct operation_counts *counts)
{
	enum data_source first = commonest(counts, SOURCE_UNKNOWN),
			 second = commonest(counts, first);
	struct operation_text sources = { "" };
	int length = 0;

	if (first != SOURCE_UNKNOWN)
		length = snprintf(sources.text, sizeof(sources.text), "%s %.0f%%",
				  data_source_name(first), share_of(counts, first));
	if (second != SOURCE_UNKNOWN)
		snprintf(sources.text + length, sizeof(sources.text) - length, ", %s %.0f%%",
			 data_source_name(second), share_of(counts, second));
	return sources;
}

void operations_add_titles(struct columns *columns)
{
	for (int i = 0; i < OPERATION_FIGURE_COUNT; i++)
		cell(columns, "%s", operation_figure_title(i));
	columns_spare(columns, 1);
	cell_left(columns, "Loads from");
}

void operations_add_cells(struct columns *columns, struct operation_counts counts)
{
	for (int i = 0; i < OPERATION_FIGURE_COUNT; i++)
		cell(columns, "%s", operation_figure(&counts, i).text);
	cell_left(columns, operation_sources(&counts).text);
}

/* A line such as "Title: a 1, b 2", which is left out if it has no item. */
struct item_line {
	FILE *out;
	const char *title;
	bool begun;
};

static FILE *next_item(struct item_line *line)
{
	fputs(line->begun ? ", " : line->title, line->out);
	line->begun = true;
	return line->out;
}

static void next_line(struct item_line *line, const char *title)
{
	if (line->begun)
		fputc('\n', line->out);
	*line = (struct item_line){ line->out, title, false };
}

void operations_write_summary(FILE *out, struct operation_counts counts)
{
	struct item_line line = { out, "Sampled operations: ", false };

	for (int i = 0; i < OPERATION_KIND_COUNT; i++)
		if (counts.kinds[i])
			fprintf(next_item(&line), "%s %" PRIu64, operation_kind_name(i),
				counts.kinds[i]);
	if (counts.retired < counts.samples)
		fprintf(out, "; %" PRIu64 " did not retire", counts.samples - counts.retired);
	next_line(&line, "Sampled misses: ");
	for (int i = 0; i < MISS_KIND_COUNT; i++)
		if (counts.misses[i])
			fprintf(next_item(&line), "%s %" PRIu64, misses[i].noun, counts.misses[i]);
	next_line(&line, "Mean latency in cycles: ");
	for (int i = 0; i < LATENCY_COUNT; i++)
		if (counts.latencies[i].samples)
			fprintf(next_item(&line), "%s %s", latency_names[i],
				mean_text(counts.latencies[i]).text);
	next_line(&line, "Loads from: ");
	for (int i = 0; i < DATA_SOURCE_COUNT; i++)
		if (counts.sources[i])
			fprintf(next_item(&line), "%s %.1f%%", data_source_name(i),
				share_of(&counts, i));
	next_line(&line, NULL);
}

static char *site_text(const struct code_site *site)
{
	struct location location = image_locate(site->image, site->offset, 0);

	return location_text(&location);
}

static void add_cache_lines(struct columns *columns, const void *context)
{
	static const char *const titles[] = { "Samples", "Stores",  "L1 miss", "Latency",
					      "PID",	 "Threads", "Address" };
	const cache_line_list *list = context;

	for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
		cell(columns, "%s", titles[i]);
	cell_last(columns, "Slowest access");
	vec_for_each(line, list) {
		char *slowest __free(memory) = site_text(&line->slowest);

		cell(columns, "%s%" PRIu64, line->missed ? ">=" : "", line->samples);
		cell_count(columns, line->stores);
		cell_count(columns, line->l1_misses);
		cell(columns, "%s", mean_text((struct latency){ line->latency, line->timed }).text);
		if (line->pid == KERNEL_PID)
			cell(columns, "-");
		else
			cell(columns, "%" PRId64, line->pid);
		cell(columns, "%s", line->shared ? "several" : line->tid == NO_TID ? "-" : "one");
		cell(columns, "0x%" PRIx64, line->address);
		cell_last(columns, "%s", slowest);
	}
}

void cache_lines_write_text(FILE *out, cache_line_list list)
{
	if (list.count) {
		fprintf(out, "\nThe most sampled data, by cache line of %d bytes:\n",
			CACHE_LINE_SIZE);
		columns_write(out, add_cache_lines, &list);
	}
	vec_free(&list);
}

#if HAVE_JANSSON
#include "output/json.h"

static json_t *latency_to_json(struct latency latency)
{
	return JSON_OBJECT({ "cycles", json_count(latency.cycles) },
			   { "samples", json_count(latency.samples) });
}

json_t *operations_to_json(struct operation_counts counts)
{
	json_t *latencies = allocated(json_object()), *sources = allocated(json_object());
	json_t *object = JSON_OBJECT({ "loads", json_count(counts.kinds[OPERATION_LOAD]) },
				     { "stores", json_count(counts.kinds[OPERATION_STORE]) },
				     { "branches", json_count(counts.kinds[OPERATION_BRANCH]) },
				     { "retired", json_count(counts.retired) });

	for (int i = 0; i < MISS_KIND_COUNT; i++)
		JSON_EXTEND(object, { misses[i].key, json_count(counts.misses[i]) });
	for (int i = 0; i < LATENCY_COUNT; i++)
		JSON_EXTEND(latencies, { latency_names[i], latency_to_json(counts.latencies[i]) });
	for (int i = 0; i < DATA_SOURCE_COUNT; i++)
		JSON_EXTEND(sources, { data_source_name(i),
				       json_count_if(counts.sources[i], counts.sources[i]) });
	return JSON_EXTEND(object, { "latency", latencies }, { "sources", sources });
}

static json_t *cache_line_to_json(const struct cache_line *line)
{
	return JSON_OBJECT(
		{ "address", json_address(line->address) }, { "pid", json_id(line->pid) },
		{ "samples", json_count(line->samples) },
		{ "complete", json_boolean(!line->missed) }, { "stores", json_count(line->stores) },
		{ "l1_misses", json_count(line->l1_misses) },
		{ "latency", latency_to_json((struct latency){ line->latency, line->timed }) },
		{ "shared", json_boolean(line->shared) },
		{ "slowest", json_take_text(site_text(&line->slowest)) });
}

json_t *cache_lines_to_json(cache_line_list list)
{
	json_t *array = JSON_ARRAY(line, &list, cache_line_to_json(line));

	vec_free(&list);
	return array;
}
#endif
