// SPDX-License-Identifier: MIT
/* A debugger's snapshot directory. All sources share one buffer, since readers take the first. */
#include "output/draft.h"
#include "output/formatter.h"
#include "output/trace_units.h"
#include "output/trace_writer.h"

#define TRACE_FILE "trace.bin"
#define INDEX_FILE "snapshot.ini"
#define INDEX_START "[snapshot]\nversion=1.0\ndescription=Exported by tracetool\n"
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

/* One that we did not export is a recording, which cannot be made again. */
static bool holds_recording(const char *directory)
{
	char *path = xasprintf("%s/" INDEX_FILE, directory), start[sizeof(INDEX_START)] = "";
	FILE *index = fopen(path, "re");
	bool foreign;

	free(path);
	if (!index)
		return false;
	foreign = !fread(start, strlen(INDEX_START), 1, index) || strcmp(start, INDEX_START) != 0;
	fclose(index);
	return foreign;
}

static void *snapshot_open(const char *path, struct error *err)
{
	struct snapshot *snapshot;
	int fd;

	if (holds_recording(path)) {
		error_format(err, "%s is a recording: remove it, or choose another name with -o",
			     path);
		return NULL;
	}
	snapshot = xnew(struct snapshot);
	snapshot->path = path;
	snapshot->draft = draft_begin(path);
	fd = snapshot->draft ? draft_create(snapshot->draft, "/" TRACE_FILE, MODE_PRIVATE) : -1;
	if (fd >= 0) {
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

/* The text of one ini file. */
struct ini {
	FILE *out;
	char *text;
	size_t size;
};

static FILE *ini_begin(struct ini *ini)
{
	return ini->out = allocated(open_memstream(&ini->text, &ini->size));
}

/* Both take @name over. */
static int save(const struct snapshot *snapshot, char *name, const void *data, size_t size,
		struct error *err)
{
	char *path = xasprintf("/%s", name);
	int ret = draft_write(snapshot->draft, path, data, size, err) ? -1 : 0;

	free(path);
	free(name);
	return ret;
}

static int ini_save(const struct snapshot *snapshot, struct ini *ini, char *name, struct error *err)
{
	int ret;

	fclose(ini->out);
	ret = save(snapshot, name, ini->text, ini->size, err);
	free(ini->text);
	return ret;
}

static int write_core(const struct snapshot *snapshot, const struct trace_unit *unit,
		      const mappings_t *dumps, struct error *err)
{
	static const char profiles[] = { [PROFILE_A] = 'A', [PROFILE_R] = 'R', [PROFILE_M] = 'M' };
	struct ini ini;
	FILE *out = ini_begin(&ini);

	fprintf(out, "[device]\nname=cpu_%u\nclass=core\ntype=ARMv%d-%c\n", unit->cpu,
		unit->source.protocol <= PROTOCOL_ETE ? 8 : 7, profiles[unit->source.profile]);
	for (size_t i = 0; i < dumps->count; i++)
		fprintf(out, "\n; %.100s\n[dump%zu]\nfile=code_%zu.bin\naddress=0x%" PRIx64 "\n",
			basename(dumps->at[i].image->name), i, i, dumps->at[i].start);
	return ini_save(snapshot, &ini, xasprintf("cpu_%u.ini", unit->cpu), err);
}

static int write_unit(const struct snapshot *snapshot, const struct trace_unit *unit,
		      struct error *err)
{
	static const char *const types[] = { [PROTOCOL_ETMV4] = "ETM4",
					     [PROTOCOL_ETE] = "ETE",
					     [PROTOCOL_ETMV3] = "ETM3",
					     [PROTOCOL_PTM] = "PTM1" };
	const struct source *source = &unit->source;
	const u32 *regs = source->regs;
	struct ini ini;
	FILE *out = ini_begin(&ini);

	fprintf(out, "[device]\nname=unit_%u\nclass=trace_source\ntype=%s\n\n[regs]\n", unit->cpu,
		types[source->protocol]);
	if (source->protocol > PROTOCOL_ETE)
		fprintf(out, "ETMTRACEIDR=0x%x\nETMCR=0x%x\nETMIDR=0x%x\nETMCCER=0x%x\n",
			unit->trace_id, regs[ETMCR], regs[ETMIDR], regs[ETMCCER]);
	else
		fprintf(out,
			"TRCTRACEIDR=0x%x\nTRCCONFIGR=0x%x\n"
			"TRCIDR0=0x%x\nTRCIDR1=0x%x\nTRCIDR2=0x%x\nTRCIDR8=0x%x\n",
			unit->trace_id, regs[TRCCONFIGR], regs[TRCIDR0], regs[TRCIDR1],
			regs[TRCIDR2], regs[TRCIDR8]);
	if (source->protocol == PROTOCOL_ETE)
		fprintf(out, "TRCDEVARCH=0x%x\n", regs[TRCDEVARCH]);
	return ini_save(snapshot, &ini, xasprintf("unit_%u.ini", unit->cpu), err);
}

/* @format has two places for a CPU's number. */
static void write_pairs(FILE *out, const struct trace_units *units, const char *format)
{
	for (size_t i = 0; i < units->count; i++)
		fprintf(out, format, units->at[i].cpu, units->at[i].cpu);
}

static int write_metadata(const struct snapshot *snapshot, const struct trace_clock *clock,
			  struct error *err)
{
	struct ini ini;
	FILE *out = ini_begin(&ini);

	fputs("[trace_buffers]\nbuffers=buffer\n\n"
	      "[buffer]\nname=sink\nfile=" TRACE_FILE "\nformat=coresight\n\n[source_buffers]\n",
	      out);
	write_pairs(out, &snapshot->units, "unit_%u=sink\n");
	fputs("\n[core_trace_sources]\n", out);
	write_pairs(out, &snapshot->units, "cpu_%u=unit_%u\n");
	if (clock->known && clock->mult)
		fprintf(out, "\n[timestamp]\nfrequency=%.0f\n",
			(double)NS_PER_SECOND * BIT(clock->shift) / clock->mult);
	return ini_save(snapshot, &ini, xstrdup("trace.ini"), err);
}

static int write_index(const struct snapshot *snapshot, struct error *err)
{
	struct ini ini;
	FILE *out = ini_begin(&ini);

	fputs(INDEX_START "\n[device_list]\n", out);
	write_pairs(out, &snapshot->units, "core%u=cpu_%u.ini\n");
	write_pairs(out, &snapshot->units, "source%u=unit_%u.ini\n");
	fputs("\n[trace]\nmetadata=trace.ini\n", out);
	return ini_save(snapshot, &ini, xstrdup(INDEX_FILE), err);
}

/* OpenCSD has one memory for all cores, and refuses a dump that overlaps another. */
static int write_devices(const struct snapshot *snapshot, const mappings_t *dumps,
			 struct error *err)
{
	for (size_t i = 0; i < dumps->count; i++) {
		const struct mapping *dump = &dumps->at[i];

		if (save(snapshot, xasprintf("code_%zu.bin", i), dump->image->data + dump->offset,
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

static int finish_trace(struct snapshot *snapshot, struct error *err)
{
	bool failed;

	write_round(snapshot);
	formatter_flush(&snapshot->formatter);
	failed = ferror(snapshot->formatter.out);
	failed |= fclose(snapshot->formatter.out);
	snapshot->formatter.out = NULL;
	return failed ? fail(err, "cannot write %s/" TRACE_FILE ": %m", snapshot->path) : 0;
}

static int snapshot_finish(void *writer, struct trace_summary *summary, struct error *err)
{
	struct snapshot *snapshot = writer;
	mappings_t dumps = { 0 };
	int ret;

	if (trace_units_check(&snapshot->units, err) || finish_trace(snapshot, err))
		return -1;
	footprint_lay_out(summary->footprint->processes.entries.at[0], &dumps, &summary->clash);
	ret = write_devices(snapshot, &dumps, err);
	vec_free(&dumps);
	if (ret || write_metadata(snapshot, summary->clock, err) || write_index(snapshot, err))
		return -1;
	return draft_publish(snapshot->draft, err);
}

const struct trace_writer snapshot_writer = {
	.one_space = true,
	.open = snapshot_open,
	.take = snapshot_take,
	.finish = snapshot_finish,
	.close = snapshot_close,
};
