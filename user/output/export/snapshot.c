// SPDX-License-Identifier: MIT
/* Writes a snapshot directory. All sources share one buffer, as readers use only the first. */
#include "input/snapshot/layout.h"
#include "input/snapshot/path.h"
#include "output/export/export.h"
#include "output/export/formatter.h"
#include "output/export/snapshot_layout.h"

/* Consecutive bytes of one trace unit, in the batch that is being collected. */
struct snapshot_chunk {
	u64 position;
	size_t offset, size;
	int unit;
};

struct sync_search {
	bool broken; /* its trace has ended, and no sync has come since */
	size_t zeros;
};

struct snapshot_export {
	const char *path;
	struct draft *draft;
	struct formatter formatter;
	struct trace_units units;
	struct sync_search searches[TRACE_UNITS_MAX];

	u64 position;
	VEC(u8) bytes;
	VEC(struct snapshot_chunk) chunks;
};

/*
 * The format cannot mark a break in the trace, and a reader would decode straight across it. So
 * after a break we drop the bytes up to the next sync. Returns how many bytes to drop.
 */
static size_t seek_sync(struct snapshot_export *snapshot, int index, const u8 *data, size_t size)
{
	static const u8 zeros[ASYNC_SIZE];
	const struct trace_unit *unit = &snapshot->units.at[index];
	size_t wanted = source_protocol(&unit->source)->async_size - 1;
	struct sync_search *search = &snapshot->searches[index];

	for (size_t i = 0; i < size; i++) {
		if (data[i] == ASYNC_END && search->zeros >= wanted) {
			formatter_add(&snapshot->formatter, unit->trace_id, zeros, wanted);
			*search = (struct sync_search){ 0 };
			return i;
		}
		search->zeros = data[i] ? 0 : search->zeros + 1;
	}
	return size;
}

static int chunk_order(const void *left, const void *right)
{
	const struct snapshot_chunk *a = left, *b = right;

	return compare(a->position, b->position) ?: compare(a->offset, b->offset);
}

/* Without timestamps, only their order in the buffer tells how the sources interleave. */
static void write_batch(struct snapshot_export *snapshot)
{
	vec_sort(&snapshot->chunks, chunk_order);
	vec_for_each(chunk, &snapshot->chunks) {
		const u8 *data = snapshot->bytes.at + chunk->offset;
		size_t skip = snapshot->searches[chunk->unit].broken ?
				      seek_sync(snapshot, chunk->unit, data, chunk->size) :
				      0;

		formatter_add(&snapshot->formatter, snapshot->units.at[chunk->unit].trace_id,
			      data + skip, chunk->size - skip);
	}
	snapshot->chunks.count = snapshot->bytes.count = 0;
}

static void add_chunks(struct snapshot_export *snapshot, const struct piece *piece, int unit)
{
	for (size_t i = 0; i < piece->mark_count && piece->marks[i].offset < piece->size; i++) {
		const struct lane_mark *mark = &piece->marks[i];
		size_t end =
			i + 1 < piece->mark_count ? min(mark[1].offset, piece->size) : piece->size;

		vec_push(&snapshot->chunks,
			 (struct snapshot_chunk){ mark->position,
						  snapshot->bytes.count + mark->offset,
						  end - mark->offset, unit });
	}
	vec_append(&snapshot->bytes, piece->data, piece->size);
}

static void snapshot_take(void *writer, const struct piece *piece)
{
	struct snapshot_export *snapshot = writer;
	int unit = trace_units_find(&snapshot->units, piece->stream);

	if (unit < 0)
		return;
	if (piece->kind == PIECE_END || piece->position != snapshot->position)
		write_batch(snapshot);
	snapshot->position = piece->position;
	if (piece->kind == PIECE_END)
		snapshot->searches[unit] = (struct sync_search){ .broken = true };
	else
		add_chunks(snapshot, piece, unit);
}

static int finish_trace(struct snapshot_export *snapshot, struct error *err)
{
	bool failed;

	write_batch(snapshot);
	formatter_flush(&snapshot->formatter);
	failed = ferror(snapshot->formatter.out);
	failed |= fclose(snapshot->formatter.out);
	snapshot->formatter.out = NULL;
	return failed ? fail(err, "cannot write %s/" SNAPSHOT_TRACE ": %m", snapshot->path) : 0;
}

static int snapshot_finish(void *writer, const struct export_job *job, struct footprint *footprint,
			   struct error *err)
{
	struct snapshot_export *snapshot = writer;
	mappings_t dumps = { 0 };
	int ret;

	if (trace_units_check(&snapshot->units, err) || finish_trace(snapshot, err))
		return -1;
	footprint_lay_out(footprint, footprint->processes.entries.at[0], &dumps);
	ret = snapshot_write_layout(snapshot->draft, &snapshot->units, &dumps,
				    &job->results->pass.input->clock, err);
	vec_free(&dumps);
	return ret ?: draft_publish(snapshot->draft, err);
}

static int create_trace(struct snapshot_export *snapshot, struct error *err)
{
	bool exported = snapshot_is_exported(snapshot->path);
	int fd;

	if (!exported && snapshot_has(snapshot->path, SNAPSHOT_INI))
		return fail(err, "%s is a recording: remove it, or choose another name with -o",
			    snapshot->path);
	snapshot->draft = draft_begin(snapshot->path);
	fd = snapshot->draft ? draft_create(snapshot->draft, "/" SNAPSHOT_TRACE, MODE_PRIVATE) : -1;
	if (fd < 0)
		return fail(err, "cannot create %s: %m", snapshot->path);
	/* A raw dump may well be called trace.bin. */
	if (!exported)
		draft_spare_files(snapshot->draft);
	snapshot->formatter.out = allocated(fdopen(fd, "w"));
	return 0;
}

int snapshot_export(struct export_job *job, struct error *err)
{
	struct snapshot_export *snapshot = xnew(struct snapshot_export);
	int ret;

	snapshot->path = job->path;
	ret = create_trace(snapshot, err) ?:
					    export_trace(job,
							 &(struct trace_writer){ true, snapshot_take, snapshot_finish },
							 snapshot, err);
	if (snapshot->formatter.out)
		fclose(snapshot->formatter.out);
	draft_end(snapshot->draft);
	vec_free(&snapshot->bytes);
	vec_free(&snapshot->chunks);
	free(snapshot);
	return ret;
}
