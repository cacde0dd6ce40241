// SPDX-License-Identifier: MIT
/* Writes a snapshot directory. All sources share one buffer, as readers use only the first. */
#include "base/draft.h"
#include "base/file.h"
#include "input/snapshot/layout.h"
#include "input/snapshot/path.h"
#include "output/export/export.h"
#include "output/export/formatter.h"
#include "output/export/trace_units.h"

#define SNAPSHOT_TRACE "trace.bin"
#define INDEX_START "[snapshot]\nversion=1.0\ndescription=Exported by tracetool\n"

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

	FILE *ini;
	char *ini_text;
	size_t ini_size;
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

/* Begins an ini file, for ini_save(). */
static FILE *ini_begin(struct snapshot_export *snapshot)
{
	return snapshot->ini = allocated(open_memstream(&snapshot->ini_text, &snapshot->ini_size));
}

/* save() and ini_save() take ownership of @name. */
static int save(struct snapshot_export *snapshot, char *name, const void *data, size_t size,
		struct error *err)
{
	int ret = draft_write(snapshot->draft, name, data, size, err);

	free(name);
	return ret;
}

static int ini_save(struct snapshot_export *snapshot, char *name, struct error *err)
{
	int ret;

	fclose(snapshot->ini);
	ret = save(snapshot, name, snapshot->ini_text, snapshot->ini_size, err);
	free(snapshot->ini_text);
	return ret;
}

/*
 * OpenCSD reads ARMv8-A as version 8.0, and then misses pointer-authentication branches. ARM-AA64
 * enables every extension that it knows.
 */
static const char *core_type(const struct source *source)
{
	static const char *const v7[] = {
		[PROFILE_A] = "ARMv7-A", [PROFILE_R] = "ARMv7-R", [PROFILE_M] = "ARMv7-M"
	};
	static const char *const later[] = {
		[PROFILE_A] = "ARM-AA64", [PROFILE_R] = "ARM-AA64-R", [PROFILE_M] = "ARMv8-M"
	};

	return (source_protocol(source)->etm4_packets ? later : v7)[source->profile];
}

static int write_core(struct snapshot_export *snapshot, const struct trace_unit *unit,
		      const mappings_t *dumps, struct error *err)
{
	FILE *out = ini_begin(snapshot);

	fprintf(out, "[device]\nname=cpu_%u\nclass=core\ntype=%s\n", unit->cpu,
		core_type(&unit->source));
	for (size_t i = 0; i < dumps->count; i++)
		fprintf(out, "\n; %.100s\n[dump%zu]\nfile=code_%zu.bin\naddress=0x%" PRIx64 "\n",
			basename(dumps->at[i].image->name), i, i, dumps->at[i].start);
	return ini_save(snapshot, xasprintf("/cpu_%u.ini", unit->cpu), err);
}

static int write_unit(struct snapshot_export *snapshot, const struct trace_unit *unit,
		      struct error *err)
{
	const struct protocol_info *protocol = source_protocol(&unit->source);
	FILE *out = ini_begin(snapshot);

	fprintf(out, "[device]\nname=unit_%u\nclass=trace_source\ntype=%s\n\n[regs]\n%s=0x%x\n",
		unit->cpu, protocol->device_type, protocol->id_register, unit->trace_id);
	for (const struct protocol_register *reg = protocol->registers; reg->name; reg++)
		fprintf(out, "%s=0x%x\n", reg->name, unit->source.regs[reg->index]);
	return ini_save(snapshot, xasprintf("/unit_%u.ini", unit->cpu), err);
}

/* @format has two conversions, and both get the CPU's number. */
static void write_pairs(FILE *out, const struct trace_units *units, const char *format)
{
	for (size_t i = 0; i < units->count; i++)
		fprintf(out, format, units->at[i].cpu, units->at[i].cpu);
}

static int write_metadata(struct snapshot_export *snapshot, const struct trace_clock *clock,
			  struct error *err)
{
	FILE *out = ini_begin(snapshot);

	fputs("[trace_buffers]\nbuffers=buffer\n\n"
	      "[buffer]\nname=sink\nfile=" SNAPSHOT_TRACE
	      "\nformat=coresight\n\n[source_buffers]\n",
	      out);
	write_pairs(out, &snapshot->units, "unit_%u=sink\n");
	fputs("\n[core_trace_sources]\n", out);
	write_pairs(out, &snapshot->units, "cpu_%u=unit_%u\n");
	if (clock->known && clock->mult)
		fprintf(out, "\n[timestamp]\nfrequency=%.0f\n",
			(double)NS_PER_SECOND * BIT(clock->shift) / clock->mult);
	return ini_save(snapshot, xstrdup("/trace.ini"), err);
}

static int write_index(struct snapshot_export *snapshot, struct error *err)
{
	FILE *out = ini_begin(snapshot);

	fputs(INDEX_START "\n[device_list]\n", out);
	write_pairs(out, &snapshot->units, "core%u=cpu_%u.ini\n");
	write_pairs(out, &snapshot->units, "source%u=unit_%u.ini\n");
	fputs("\n[trace]\nmetadata=trace.ini\n", out);
	return ini_save(snapshot, xstrdup("/" SNAPSHOT_INI), err);
}

/* OpenCSD has one memory for all cores, and refuses a dump that overlaps another. */
static int write_devices(struct snapshot_export *snapshot, const mappings_t *dumps,
			 struct error *err)
{
	for (size_t i = 0; i < dumps->count; i++) {
		const struct mapping *dump = &dumps->at[i];

		if (save(snapshot, xasprintf("/code_%zu.bin", i), dump->image->data + dump->offset,
			 dump->end - dump->start, err))
			return -1;
	}
	for (size_t i = 0; i < snapshot->units.count; i++)
		if (write_core(snapshot, &snapshot->units.at[i], i ? &(mappings_t){ 0 } : dumps,
			       err) ||
		    write_unit(snapshot, &snapshot->units.at[i], err))
			return -1;
	return 0;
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
			   struct omissions *omissions, struct error *err)
{
	struct snapshot_export *snapshot = writer;
	mappings_t dumps = { 0 };
	int ret;

	if (trace_units_check(&snapshot->units, err) || finish_trace(snapshot, err))
		return -1;
	footprint_lay_out(footprint, footprint->processes.entries.at[0], &dumps);
	vec_for_each(dump, &dumps)
		omissions_note(omissions, OMIT_SYMBOLS, image_is_elf(dump->image));
	omissions_note(omissions, OMIT_GENERATED_NAMES, footprint->gathered.count);
	omissions_note(omissions, OMIT_CPU_NUMBERS, snapshot->units.renumbered);
	ret = write_devices(snapshot, &dumps, err) ||
	      write_metadata(snapshot, &job->results->pass.input->clock, err) ||
	      write_index(snapshot, err);
	vec_free(&dumps);
	return ret ? -1 : draft_publish(snapshot->draft, err);
}

static int create_trace(struct snapshot_export *snapshot, struct error *err)
{
	char *index = xasprintf("%s/" SNAPSHOT_INI, snapshot->path);
	bool exported = file_begins_with(index, INDEX_START); /* and so is safe to replace */
	int fd;

	free(index);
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
	static const struct trace_writer format = {
		.one_space = true,
		.carries = BIT(OMIT_CLOCK_RATE),
		.take = snapshot_take,
		.finish = snapshot_finish,
	};
	struct snapshot_export *snapshot = xnew(struct snapshot_export);
	int ret;

	snapshot->path = job->path;
	ret = create_trace(snapshot, err) ?: export_trace(job, &format, snapshot, err);
	if (snapshot->formatter.out)
		fclose(snapshot->formatter.out);
	draft_end(snapshot->draft);
	vec_free(&snapshot->bytes);
	vec_free(&snapshot->chunks);
	free(snapshot);
	return ret;
}
