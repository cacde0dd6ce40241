// SPDX-License-Identifier: MIT
/* A debugger's snapshot directory. All sources share one buffer, since readers take the first. */
#include "input/snapshot/layout.h"
#include "input/snapshot/path.h"
#include "output/export/formatter.h"
#include "output/export/snapshot_layout.h"
#include "output/export/trace_writer.h"

/* An A-sync is this many zeros and then 0x80. */
#define ETM4_SYNC_ZEROS 11
#define ETM3_SYNC_ZEROS 5
#define SYNC_END 0x80

/* Consecutive bytes of one unit, in the round that is being gathered. */
struct strand {
	u64 position;
	size_t offset, size;
	int unit;
};

struct seeker {
	bool broken; /* its trace has ended, and no sync has come since */
	size_t zeros;
};

struct snapshot {
	const char *path;
	struct draft *draft;
	struct formatter formatter;
	struct trace_units units;
	struct seeker seekers[TRACE_UNITS_MAX];

	u64 position;
	VEC(u8) bytes;
	VEC(struct strand) strands;
};

static void snapshot_close(void *writer)
{
	struct snapshot *snapshot = writer;

	if (snapshot->formatter.out)
		fclose(snapshot->formatter.out);
	draft_end(snapshot->draft);
	vec_free(&snapshot->bytes);
	vec_free(&snapshot->strands);
	free(snapshot);
}

static void *snapshot_open(const char *path, struct error *err)
{
	bool exported = snapshot_is_exported(path);
	struct snapshot *snapshot;
	int fd;

	if (!exported && snapshot_has(path, SNAPSHOT_INI)) {
		error_format(err, "%s is a recording: remove it, or choose another name with -o",
			     path);
		return NULL;
	}
	snapshot = xnew(struct snapshot);
	snapshot->path = path;
	snapshot->draft = draft_begin(path);
	fd = snapshot->draft ? draft_create(snapshot->draft, "/" SNAPSHOT_TRACE, MODE_PRIVATE) : -1;
	if (fd >= 0) {
		/* A raw dump may well be called trace.bin. */
		if (!exported)
			draft_spare_files(snapshot->draft);
		snapshot->formatter.out = allocated(fdopen(fd, "w"));
		return snapshot;
	}
	error_format(err, "cannot create %s: %m", path);
	snapshot_close(snapshot);
	return NULL;
}

/*
 * The format cannot mark a break, so after one the bytes up to the next sync are left out: a
 * reader would take them for the rest of what came before. Gives how many of @size that is.
 */
static size_t seek_sync(struct snapshot *snapshot, int index, const u8 *data, size_t size)
{
	static const u8 zeros[ETM4_SYNC_ZEROS];
	const struct trace_unit *unit = &snapshot->units.at[index];
	size_t wanted = unit->source.protocol <= PROTOCOL_ETE ? ETM4_SYNC_ZEROS : ETM3_SYNC_ZEROS;
	struct seeker *seeker = &snapshot->seekers[index];

	for (size_t i = 0; i < size; i++) {
		if (data[i] == SYNC_END && seeker->zeros >= wanted) {
			formatter_add(&snapshot->formatter, unit->trace_id, zeros, wanted);
			*seeker = (struct seeker){ 0 };
			return i;
		}
		seeker->zeros = data[i] ? 0 : seeker->zeros + 1;
	}
	return size;
}

static int strand_order(const void *left, const void *right)
{
	const struct strand *a = left, *b = right;

	return compare(a->position, b->position) ?: compare(a->offset, b->offset);
}

/* Without timestamps, only their order in the buffer tells how the sources interleave. */
static void write_round(struct snapshot *snapshot)
{
	vec_sort(&snapshot->strands, strand_order);
	vec_for_each(strand, &snapshot->strands) {
		const u8 *data = snapshot->bytes.at + strand->offset;
		size_t skip = snapshot->seekers[strand->unit].broken ?
				      seek_sync(snapshot, strand->unit, data, strand->size) :
				      0;

		formatter_add(&snapshot->formatter, snapshot->units.at[strand->unit].trace_id,
			      data + skip, strand->size - skip);
	}
	snapshot->strands.count = snapshot->bytes.count = 0;
}

static void add_strands(struct snapshot *snapshot, const struct piece *piece, int unit)
{
	for (size_t i = 0; i < piece->mark_count && piece->marks[i].offset < piece->size; i++) {
		const struct lane_mark *mark = &piece->marks[i];
		size_t end =
			i + 1 < piece->mark_count ? min(mark[1].offset, piece->size) : piece->size;

		vec_push(&snapshot->strands,
			 (struct strand){ mark->position, snapshot->bytes.count + mark->offset,
					  end - mark->offset, unit });
	}
	vec_append(&snapshot->bytes, piece->data, piece->size);
}

static void snapshot_take(void *writer, const struct piece *piece)
{
	struct snapshot *snapshot = writer;
	int unit = piece->stream ? trace_units_find(&snapshot->units, piece->stream) : -1;

	if (unit < 0)
		return;
	if (piece->kind == PIECE_END || piece->position != snapshot->position)
		write_round(snapshot);
	snapshot->position = piece->position;
	if (piece->kind == PIECE_END)
		snapshot->seekers[unit] = (struct seeker){ .broken = true };
	else
		add_strands(snapshot, piece, unit);
}

static int finish_trace(struct snapshot *snapshot, struct error *err)
{
	bool failed;

	write_round(snapshot);
	formatter_flush(&snapshot->formatter);
	failed = ferror(snapshot->formatter.out);
	failed |= fclose(snapshot->formatter.out);
	snapshot->formatter.out = NULL;
	return failed ? fail(err, "cannot write %s/" SNAPSHOT_TRACE ": %m", snapshot->path) : 0;
}

static int snapshot_finish(void *writer, struct trace_summary *summary, struct error *err)
{
	struct snapshot *snapshot = writer;
	mappings_t dumps = { 0 };
	int ret;

	if (trace_units_check(&snapshot->units, err) || finish_trace(snapshot, err))
		return -1;
	footprint_lay_out(summary->footprint->processes.entries.at[0], &dumps, &summary->clash);
	ret = snapshot_write_layout(snapshot->draft, &snapshot->units, &dumps, summary->clock, err);
	vec_free(&dumps);
	return ret ?: draft_publish(snapshot->draft, err);
}

const struct trace_writer snapshot_writer = {
	.one_space = true,
	.open = snapshot_open,
	.take = snapshot_take,
	.finish = snapshot_finish,
	.close = snapshot_close,
};
