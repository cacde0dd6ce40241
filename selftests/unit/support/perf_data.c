// SPDX-License-Identifier: MIT
#include "support/perf_data.h"

#include <sys/mman.h>

#include "support/story.h"

#define PMU_TYPE 8
#define MAPPING_SIZE 0x10000

enum {
	ATTR = 64,
	BUILD_ID = 67,
	AUXTRACE_INFO = 70,
	AUXTRACE = 71,
	COMPRESSED = 81
};
enum {
	FEATURE_BUILD_ID = 2,
	FEATURE_ARCH = 6,
	FEATURE_META_INFO = 129
};

static void put(bytes_t *bytes, const void *from, size_t size)
{
	if (size)
		vec_append(bytes, from, size);
}

static void put_word(bytes_t *bytes, u64 word)
{
	put(bytes, &word, sizeof(word));
}

static void put_zeros(bytes_t *bytes, size_t size)
{
	memset(vec_reserve(bytes, size), 0, size);
	bytes->count += size;
}

static u64 pair(s32 low, s32 high)
{
	return (u32)low | (u64)(u32)high << 32;
}

/* As in perf 6.1, a per-thread recording has no CPUs, and one with no samples has no times. */
static u64 sample_type(const struct perf_data *data)
{
	return PERF_SAMPLE_IP | PERF_SAMPLE_TID | (data->timeless ? 0 : PERF_SAMPLE_TIME) |
	       (data->per_thread ? 0 : PERF_SAMPLE_CPU) |
	       (data->simpleperf ? PERF_SAMPLE_ID : PERF_SAMPLE_IDENTIFIER);
}

static void put_sample_id(struct perf_data *data, bytes_t *bytes)
{
	put_word(bytes, pair(data->pid, data->tid));
	if (!data->timeless)
		put_word(bytes, data->time++);
	if (data->simpleperf)
		put_word(bytes, FIRST_ID);
	if (!data->per_thread)
		put_word(bytes, data->cpu);
	if (!data->simpleperf)
		put_word(bytes, FIRST_ID);
}

static void put_record(struct perf_data *data, bytes_t *bytes, struct perf_event_header header,
		       const void *body, const char *name)
{
	size_t start = bytes->count;

	put(bytes, &header, sizeof(header));
	put(bytes, body, header.size);
	if (name) {
		put(bytes, name, strlen(name));
		put_zeros(bytes, 8 - strlen(name) % 8);
	}
	if (header.type && header.type < ATTR)
		put_sample_id(data, bytes);
	header.size = bytes->count - start;
	memcpy(bytes->at + start, &header, sizeof(header));
}

void perf_data_record(struct perf_data *data, u32 type, u16 misc, const void *body, size_t size,
		      const char *name)
{
	put_record(data, &data->records, (struct perf_event_header){ type, misc, size }, body,
		   name);
}

/* Unlike other records, it has no sample ID at its end. */
void perf_data_sample(struct perf_data *data, u64 id, u64 address, const u64 *rest, size_t size)
{
	const u64 fixed[] = { id, address, data->pid | (u64)data->tid << 32, data->time++, 0 };
	const struct perf_event_header header = { PERF_RECORD_SAMPLE,
						  address & BIT(63) ? PERF_RECORD_MISC_KERNEL :
								      PERF_RECORD_MISC_USER,
						  sizeof(header) + sizeof(fixed) + size };

	vec_append(&data->records, (const u8 *)&header, sizeof(header));
	vec_append(&data->records, (const u8 *)fixed, sizeof(fixed));
	vec_append(&data->records, (const u8 *)rest, size);
}

void perf_data_info(struct perf_data *data, u64 trcconfigr)
{
	perf_data_words(data, AUXTRACE_INFO, 3, 1, pair(2, PMU_TYPE), 0, ETMV4_MAGIC, 0, 7,
			trcconfigr, 0x10, 0x28000ea1, 0x4100f403, 0x488, 0, 0xcc, ETMV4_MAGIC, 1, 7,
			trcconfigr, 0x12, 0x28000ea1, 0x4100f403, 0x488, 0, 0xcc);
}

void perf_data_arm64(struct perf_data *data)
{
	put(&data->features[FEATURE_ARCH], "\x08\0\0\0aarch64", 12);
}

void perf_data_comm(struct perf_data *data, s32 pid, s32 tid, bool exec)
{
	u64 task = pair(pid, tid);

	data->pid = pid;
	data->tid = tid;
	perf_data_record(data, PERF_RECORD_COMM, exec ? PERF_RECORD_MISC_COMM_EXEC : 0, &task,
			 sizeof(task), "name");
}

void perf_data_fork(struct perf_data *data, s32 pid, s32 tid)
{
	perf_data_words(data, PERF_RECORD_FORK, pair(pid, data->pid), pair(tid, data->tid),
			data->time);
}

void perf_data_start(struct perf_data *data)
{
	perf_data_words(data, PERF_RECORD_ITRACE_START, pair(data->pid, data->tid));
}

void perf_data_mmap(struct perf_data *data, u64 address, const char *path)
{
	u64 body[] = { pair(data->pid, data->tid),
		       address,
		       data->half_mapped ? MAPPING_SIZE / 2 : MAPPING_SIZE,
		       0,
		       0,
		       data->inode,
		       0,
		       pair(PROT_READ | PROT_EXEC | (data->writable ? PROT_WRITE : 0),
			    MAP_PRIVATE) };

	perf_data_record(data, PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, body, sizeof(body), path);
}

void perf_data_kernel_mmap(struct perf_data *data, u64 address, u64 offset, const char *path)
{
	u64 body[] = { pair(-1, 0), address, MAPPING_SIZE, offset };

	perf_data_record(data, PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL, body, sizeof(body), path);
}

void perf_data_build_id(struct perf_data *data, const char *path, u8 byte)
{
	u8 body[28] = { 0xff, 0xff, 0xff, 0xff };

	memset(body + 4, byte, 20);
	put_record(data, data->pipe_mode ? &data->records : &data->features[FEATURE_BUILD_ID],
		   (struct perf_event_header){ data->pipe_mode ? BUILD_ID : 0,
					       PERF_RECORD_MISC_USER, sizeof(body) },
		   body, path);
}

void perf_data_aux(struct perf_data *data, u64 offset, u64 size, u64 flags)
{
	perf_data_words(data, PERF_RECORD_AUX, offset, size, flags);
}

void perf_data_auxtrace(struct perf_data *data, u64 offset, const void *trace, size_t size)
{
	size_t padding = -size % 8;

	perf_data_words(data, AUXTRACE, size + padding, offset, 0,
			pair(data->cpu, data->whole_cpus ? -1 : data->tid),
			pair(data->per_thread ? -1 : data->cpu, 0));
	put(&data->records, trace, size);
	put_zeros(&data->records, padding);
}

void perf_data_bytes(struct perf_data *data, const void *trace, size_t size, u64 flags)
{
	u64 *position = &data->positions[(data->per_thread ? data->tid : data->cpu) %
					 ARRAY_SIZE(data->positions)];

	perf_data_aux(data, *position, size, flags);
	if (size)
		perf_data_auxtrace(data, *position, trace, size);
	*position += size;
}

void perf_data_trace(struct perf_data *data, const char *text, u64 flags)
{
	perf_data_bytes(data, text, strlen(text), flags);
}

void perf_data_compress(struct perf_data *data, size_t from, size_t piece)
{
	ZSTD_inBuffer in = { data->records.at + from, data->records.count - from, 0 };
	size_t room = ZSTD_compressBound(in.size) + 64;
	ZSTD_outBuffer out = { xcalloc(room, 1), room, 0 };

	data->zstd = data->zstd ?: allocated(ZSTD_createCStream());
	ZSTD_compressStream2(data->zstd, &out, &in, ZSTD_e_flush);
	data->records.count = from;
	for (size_t at = 0; at < out.pos; at += piece)
		perf_data_record(data, COMPRESSED, 0, (u8 *)out.dst + at, min(piece, out.pos - at),
				 NULL);
	free(out.dst);
}

static void put_attr(const struct perf_data *data, bytes_t *bytes, size_t event, u32 size)
{
	struct perf_event_attr attr = data->events[event];

	attr.type = data->event_count ? attr.type : PMU_TYPE;
	attr.size = size;
	attr.sample_type |= sample_type(data);
	attr.enable_on_exec = data->enable_on_exec;
	attr.exclude_kernel = data->exclude_kernel;
	attr.sample_id_all = true;
	put(bytes, &attr, min(size, sizeof(attr)));
	put_zeros(bytes, size - min(size, sizeof(attr)));
}

static void put_pipe(const struct perf_data *data, bytes_t *file, u32 attr_size)
{
	struct perf_event_header header = { ATTR, 0, 16 + attr_size };

	put_word(file, 16);
	put(file, &header, sizeof(header));
	put_attr(data, file, 0, attr_size);
	put_word(file, FIRST_ID);
	put(file, data->records.at, data->records.count);
}

static void put_features(const struct perf_data *data, bytes_t *file)
{
	u64 at = file->count;

	for (int i = 0; i < 256; i++)
		at += data->features[i].count ? 16 : 0;
	for (int i = 0; i < 256; at += data->features[i++].count)
		if (data->features[i].count)
			put(file, (u64[]){ at, data->features[i].count }, 16);
	for (int i = 0; i < 256; i++)
		put(file, data->features[i].at, data->features[i].count);
}

static void put_file(const struct perf_data *data, bytes_t *file, u32 attr_size)
{
	const u64 count = data->event_count ?: 1, ids = 104, attrs = ids + 8 * count;
	const u64 entry = attr_size + 16, records = attrs + count * entry;
	u64 header[12] = { ids, entry, attrs, count * entry, records, data->records.count };

	for (int i = 0; i < 256; i++)
		header[8 + i / 64] |= data->features[i].count ? BIT(i % 64) : 0;
	put(file, header, sizeof(header));
	for (size_t i = 0; i < count; i++)
		put_word(file, FIRST_ID + i);
	for (size_t i = 0; i < count; i++) {
		put_attr(data, file, i, attr_size);
		put(file, (u64[]){ ids + 8 * i, 8 }, 16);
	}
	put(file, data->records.at, data->records.count);
	put_features(data, file);
}

bytes_t perf_data_finish(struct perf_data *data)
{
	bytes_t file = { 0 };

	if (data->simpleperf)
		put(&data->features[FEATURE_META_INFO], "clockid\0monotonic", 18);
	put(&file, "PERFILE2", 8);
	(data->pipe_mode ? put_pipe : put_file)(data, &file, data->attr_size ?: 128);
	vec_free(&data->records);
	for (int i = 0; i < 256; i++)
		vec_free(&data->features[i]);
	ZSTD_freeCStream(data->zstd);
	*data = (struct perf_data){ 0 };
	return file;
}

void perf_data_save(struct perf_data *data, const char *path)
{
	bytes_t file = perf_data_finish(data);

	scratch_write(path, file.at, file.count);
	vec_free(&file);
}
