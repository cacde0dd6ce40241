// SPDX-License-Identifier: MIT
/*
 * Writes a perf.data with a cs_etm event, which perf decodes in its timeless mode. In that mode
 * perf mixes up sources that share a queue, and restarts its decoder at each AUXTRACE record. So
 * each source gets its own queue, and one record for each unbroken run of its trace.
 */
#include <sys/mman.h>
#include <unistd.h>

#include "image/elf.h"
#include "input/perf/cs_etm.h"
#include "input/perf/spool.h"
#include "output/export/export.h"
#include "output/export/formatter.h"
#include "output/export/symfs.h"
#include "output/export/trace_units.h"
#include "output/file.h"

#define PMU_TYPE 8 /* any type above the kernel's fixed ones */
#define EVENT_ID 1
#define METADATA_VERSION 1
/*
 * perf refuses an attribute that is larger than its own. This is the size in perf 5.13, the first
 * to read this version of the metadata.
 */
#define ATTR_SIZE 128
#define TRCIDR1_MINOR 0xf0U
#define TRCIDR1_MINOR_4 0x40U

struct sample_id {
	s32 pid, tid;
	u64 cpu, id;
};

/* A unit's frames go to a temporary file, because the metadata must be written first. */
struct queue {
	struct formatter formatter;
	VEC(u64) ends; /* the end offset of each unbroken run */
};

struct perf_data {
	struct output_file file;
	char *path;		  /* a copy, for use after @file is closed */
	FILE *out;		  /* NULL once @file is closed */
	struct error spool_error; /* empty unless a temporary file failed */
	struct trace_units units;
	struct queue queues[TRACE_UNITS_MAX];
	VEC(struct perf_section) index; /* the AUXTRACE records, without their trace data */
	struct symfs symfs;
	bool has_kernel_elf; /* some kernel code was taken out of an ELF file */
};

static void perf_take(void *writer, const struct piece *piece)
{
	struct perf_data *perf = writer;
	int unit = trace_units_find(&perf->units, piece->stream);
	struct queue *queue;

	if (unit < 0 || *perf->spool_error.text)
		return;
	queue = &perf->queues[unit];
	queue->formatter.out = queue->formatter.out ?: spool_open(&perf->spool_error);
	if (!queue->formatter.out)
		return;
	if (piece->kind == PIECE_END) {
		formatter_flush(&queue->formatter);
		vec_push(&queue->ends, queue->formatter.size);
		fflush(queue->formatter.out);
	} else {
		formatter_add(&queue->formatter, perf->units.at[unit].trace_id, piece->data,
			      piece->size);
	}
	if (ferror(queue->formatter.out))
		spool_fail(&perf->spool_error);
}

/* @name and @id may be NULL. */
static void write_record(FILE *out, u32 type, u16 misc, const void *body, size_t size,
			 const char *name, const struct sample_id *id)
{
	static const u8 zeros[sizeof(u64)];
	size_t length = name ? strlen(name) : 0;
	size_t padding = name ? sizeof(u64) - length % sizeof(u64) : 0;
	struct perf_event_header header = {
		type, misc, sizeof(header) + size + length + padding + (id ? sizeof(*id) : 0)
	};

	fwrite(&header, sizeof(header), 1, out);
	fwrite(body, 1, size, out);
	fputs(name ?: "", out);
	fwrite(zeros, 1, padding, out);
	if (id)
		fwrite(id, sizeof(*id), 1, out);
}

/*
 * Unless context IDs are enabled, perf assumes that EL1 is a guest and finds no code for it. It is
 * safe to claim that they are enabled, because each packet says which fields it has.
 */
static bool claims_context_ids(const struct source *source, const struct footprint *footprint)
{
	return source_protocol(source)->etm4_packets && source->tid_field == TID_NOT_TRACED &&
	       footprint->ran_at_el1;
}

/* perf takes a thread's ID from whichever field is enabled. */
static u32 config_of(const struct source *source, const struct footprint *footprint)
{
	u32 config = source->regs[TRCCONFIGR];

	if (source->tid_field != TID_IN_VMID)
		config &= ~(TRCCONFIGR_VMID | TRCCONFIGR_VMIDOPT);
	if (claims_context_ids(source, footprint))
		return config | TRCCONFIGR_CID;
	return source->tid_field == TID_NOT_TRACED ? config & ~TRCCONFIGR_CID : config;
}

/* perf decodes pointer-authentication branches only for ETMv4.4 or later. */
static u32 version_of(const struct source *source)
{
	u32 idr1 = source->regs[TRCIDR1];

	if (source->protocol != PROTOCOL_ETMV4 || source->profile == PROFILE_M)
		return idr1;
	return (idr1 & ~TRCIDR1_MINOR) | max(idr1 & TRCIDR1_MINOR, TRCIDR1_MINOR_4);
}

static void describe_unit(words_t *words, const struct trace_unit *unit,
			  const struct footprint *footprint)
{
	struct source source = unit->source;

	source.cpu = unit->cpu;
	source.trace_id = unit->trace_id;
	source.regs[TRCCONFIGR] = config_of(&source, footprint);
	source.regs[TRCIDR1] = version_of(&source);
	cs_etm_put_unit(words, &source);
}

static void write_units(struct perf_data *perf, const struct footprint *footprint)
{
	const u64 start[] = { AUXTRACE_TYPE_CS_ETM, METADATA_VERSION,
			      (u64)PMU_TYPE << 32 | perf->units.count, 0 /* not a snapshot */ };
	words_t words = { 0 };

	vec_append(&words, start, ARRAY_SIZE(start));
	for (size_t i = 0; i < perf->units.count; i++)
		describe_unit(&words, &perf->units.at[i], footprint);
	write_record(perf->out, RECORD_AUXTRACE_INFO, 0, words.at, words.count * sizeof(u64), NULL,
		     NULL);
	vec_free(&words);
}

static void write_threads(FILE *out, const struct footprint *footprint)
{
	const struct thread *thread;

	table_for_each(thread, &footprint->threads)
		write_record(out, PERF_RECORD_COMM, 0,
			     &(struct perf_task){ thread->pid, thread->tid },
			     sizeof(struct perf_task), thread->name,
			     &(struct sample_id){ thread->pid, thread->tid, 0, EVENT_ID });
}

/* The kernel's text is described as a module, so that perf needs no vmlinux. */
static int write_mapping(struct perf_data *perf, s32 pid, const struct mapping *mapping,
			 struct error *err)
{
	bool kernel = pid == KERNEL_PID;
	const char *path = kernel ? symfs_add_dump(&perf->symfs, mapping, err) :
				    symfs_add_image(&perf->symfs, mapping->image, err);
	struct build_id id = image_build_id(mapping->image);
	struct perf_mmap2 record = { .mmap = { pid, kernel ? 0 : pid, mapping->start,
					       mapping->end - mapping->start,
					       kernel ? 0 : mapping->offset },
				     .prot = PROT_READ | PROT_EXEC,
				     .flags = MAP_PRIVATE };
	u16 misc = kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;

	if (!path)
		return -1;
	perf->has_kernel_elf |=
		kernel && address_is_kernel(mapping->start) && image_is_elf(mapping->image);
	if (!kernel && id.size && id.size <= PERF_BUILD_ID_SIZE) {
		misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
		record.build_id_size = id.size;
		memcpy(record.build_id, id.bytes, id.size);
	}
	write_record(perf->out, PERF_RECORD_MMAP2, misc, &record, sizeof(record), path,
		     &(struct sample_id){ pid, record.mmap.tid, 0, EVENT_ID });
	return 0;
}

/* Some trace units emit context ID 0 when IDs are off, so perf looks for the code in PID 0. */
static bool also_maps_as_pid_0(const struct perf_data *perf, const struct footprint *footprint,
			       s32 pid)
{
	for (size_t i = 0; i < perf->units.count; i++)
		if (claims_context_ids(&perf->units.at[i].source, footprint))
			return pid ==
			       footprint_first_thread(footprint, perf->units.at[i].stream)->pid;
	return false;
}

static int write_mappings(struct perf_data *perf, struct footprint *footprint, struct error *err)
{
	const struct footprint_process *process;
	mappings_t mappings = { 0 };
	int ret = 0;

	table_for_each(process, &footprint->processes) {
		mappings.count = 0;
		footprint_lay_out(footprint, process, &mappings);
		vec_for_each(mapping, &mappings) {
			ret = ret ?: write_mapping(perf, process->pid, mapping, err);
			if (also_maps_as_pid_0(perf, footprint, process->pid))
				ret = ret ?: write_mapping(perf, 0, mapping, err);
		}
	}
	vec_free(&mappings);
	return ret;
}

static bool copy(FILE *out, FILE *from, u64 size)
{
	u8 buffer[64 * KIB];

	for (size_t got; size && (got = fread(buffer, 1, min(size, sizeof(buffer)), from));
	     size -= got)
		fwrite(buffer, 1, got, out);
	return !size;
}

static int write_queue(struct perf_data *perf, const struct footprint *footprint, size_t index,
		       struct error *err)
{
	const struct trace_unit *unit = &perf->units.at[index];
	const struct queue *queue = &perf->queues[index];
	const struct thread *first = footprint_first_thread(footprint, unit->stream);
	struct perf_auxtrace record = { .index = unit->cpu, .tid = first->tid, .cpu = unit->cpu };

	rewind(queue->formatter.out);
	vec_for_each(end, &queue->ends) {
		record.size = *end - record.offset;
		write_record(perf->out, PERF_RECORD_AUX, 0,
			     &(struct perf_aux){ record.offset, record.size, 0 },
			     sizeof(struct perf_aux), NULL,
			     &(struct sample_id){ first->pid, first->tid, unit->cpu, EVENT_ID });
		vec_push(&perf->index, (struct perf_section){ ftello(perf->out),
							      sizeof(struct perf_event_header) +
								      sizeof(record) });
		write_record(perf->out, RECORD_AUXTRACE, 0, &record, sizeof(record), NULL, NULL);
		if (!copy(perf->out, queue->formatter.out, record.size))
			return fail(err, "cannot read the trace back from its temporary file: %m");
		record.offset = *end;
	}
	return 0;
}

struct prologue {
	struct perf_file_header header;
	u64 id;
	u8 attr[ATTR_SIZE];
	struct perf_section ids;
};

static void write_prologue(FILE *out, u64 end)
{
	static const struct perf_event_attr attr = {
		.type = PMU_TYPE,
		.size = ATTR_SIZE,
		.sample_period = 1,
		.sample_type =
			PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER,
		.sample_id_all = 1,
	};
	struct prologue prologue = {
		.header = { .magic = PERF_MAGIC,
			    .size = sizeof(prologue.header),
			    .attr_size = sizeof(prologue) - offsetof(struct prologue, attr),
			    .attrs = { offsetof(struct prologue, attr),
				       sizeof(prologue) - offsetof(struct prologue, attr) },
			    .data = { sizeof(prologue), end - sizeof(prologue) },
			    .features = { BIT(FEATURE_ARCH) | BIT(FEATURE_NRCPUS) |
					  BIT(FEATURE_AUXTRACE) } },
		.id = EVENT_ID,
		.ids = { offsetof(struct prologue, id), sizeof(prologue.id) },
	};

	memcpy(prologue.attr, &attr, PERF_ATTR_SIZE_VER0);
	fwrite(&prologue, sizeof(prologue), 1, out);
}

static u32 count_cpus(const struct trace_units *units)
{
	u32 count = 0;

	for (size_t i = 0; i < units->count; i++)
		count = max(count, units->at[i].cpu + 1);
	return count;
}

static void write_features(const struct perf_data *perf, u64 at)
{
	const struct {
		struct perf_section sections[3];
		u32 arch_size;
		char arch[12];
		u32 cpus[2]; /* available, and online */
		u64 index_count;
	} head = {
		.sections = { { at + offsetof(typeof(head), arch_size),
				sizeof(head.arch_size) + sizeof(head.arch) },
			      { at + offsetof(typeof(head), cpus), sizeof(head.cpus) },
			      { at + offsetof(typeof(head), index_count),
				sizeof(u64) + perf->index.count * sizeof(*perf->index.at) } },
		.arch_size = sizeof(head.arch),
		.arch = "aarch64",
		.cpus = { count_cpus(&perf->units), count_cpus(&perf->units) },
		.index_count = perf->index.count,
	};

	fwrite(&head, sizeof(head), 1, perf->out);
	fwrite(perf->index.at, sizeof(*perf->index.at), perf->index.count, perf->out);
}

static int write_file(struct perf_data *perf, struct footprint *footprint, struct error *err)
{
	off_t end;

	write_prologue(perf->out, sizeof(struct prologue));
	write_units(perf, footprint);
	write_threads(perf->out, footprint);
	if (write_mappings(perf, footprint, err))
		return -1;
	for (size_t i = 0; i < perf->units.count; i++)
		if (write_queue(perf, footprint, i, err))
			return -1;
	end = ftello(perf->out);
	write_features(perf, end);
	if (fseeko(perf->out, 0, SEEK_SET))
		return fail(err, "cannot write %s: %m", perf->file.path);
	write_prologue(perf->out, end);
	return 0;
}

static int perf_finish(void *writer, const struct export_job *job, struct footprint *footprint,
		       struct omissions *omissions, struct error *err)
{
	struct perf_data *perf = writer;

	if (*perf->spool_error.text)
		return fail(err, "%s", perf->spool_error.text);
	if (trace_units_check(&perf->units, err) || write_file(perf, footprint, err))
		return -1;
	omissions_note(omissions, OMIT_CPU_NUMBERS, perf->units.renumbered);
	omissions_note(omissions, OMIT_KERNEL_SYMBOLS, perf->has_kernel_elf);
	omissions_note(omissions, OMIT_GENERATED_NAMES, footprint->gathered.count);
	perf->out = NULL;
	if (output_file_close(&perf->file, err))
		return -1;
	notify(job->notice,
	       "the traced code is saved next to it: perf script -i %s --symfs %s" SYMFS_SUFFIX
	       " --itrace=b",
	       perf->path, perf->path);
	return 0;
}

int perf_export(struct export_job *job, struct error *err)
{
	static const struct trace_writer format = {
		.carries = BIT(OMIT_PROCESSES) | BIT(OMIT_THREAD_IDS),
		.take = perf_take,
		.finish = perf_finish,
	};
	struct perf_data *perf = xnew(struct perf_data);
	int ret = output_file_open_private(&perf->file, job->path, err);

	if (!ret) {
		perf->out = perf->file.stream;
		perf->path = xstrdup(perf->file.path);
		symfs_init(&perf->symfs, perf->file.draft);
		ret = export_trace(job, &format, perf, err);
		if (perf->out)
			output_file_abandon(&perf->file);
	}
	for (size_t i = 0; i < perf->units.count; i++) {
		if (perf->queues[i].formatter.out)
			fclose(perf->queues[i].formatter.out);
		vec_free(&perf->queues[i].ends);
	}
	vec_free(&perf->index);
	free(perf->path);
	symfs_free(&perf->symfs);
	free(perf);
	return ret;
}
