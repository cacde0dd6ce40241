/* SPDX-License-Identifier: MIT */
/* Builds perf.data files, a record at a time, with none of the reader's definitions. */
#ifndef SUPPORT_PERF_DATA_H
#define SUPPORT_PERF_DATA_H

#include <linux/perf_event.h>
#include <zstd.h>

#include "base/vec.h"

#define ETMV3_MAGIC 0x3030303030303030
#define ETMV4_MAGIC 0x4040404040404040
#define ETE_MAGIC 0x5050505050505050
#define AUX_RAW 0x100
#define FIRST_ID 77

typedef VEC(u8) bytes_t;

struct perf_data {
	/* Set these before the first record. */
	bool pipe_mode, per_thread, whole_cpus, timeless, simpleperf, enable_on_exec;
	bool exclude_kernel;
	u32 attr_size; /* zero for that of perf 6.1 */
	/* For samples, in place of the trace's event. Their IDs are FIRST_ID and so on. */
	struct perf_event_attr events[3];
	size_t event_count;

	/* The sample ID of the next record. The time then advances. */
	s32 pid, tid, cpu;
	u64 time;
	bool writable, half_mapped; /* the next mapping */
	u64 inode;

	bytes_t records, features[256];
	u64 positions[8]; /* in each ring */
	ZSTD_CStream *zstd;
};

/* A record of the kernel's gets a sample ID. @name, if given, follows @body. */
void perf_data_record(struct perf_data *data, u32 type, u16 misc, const void *body, size_t size,
		      const char *name);
#define perf_data_words(data, type, ...)                              \
	perf_data_record(data, type, 0, (const u64[]){ __VA_ARGS__ }, \
			 sizeof((const u64[]){ __VA_ARGS__ }), NULL)

/* @rest is the fields that follow the CPU. */
void perf_data_sample(struct perf_data *data, u64 id, u64 address, const u64 *rest, size_t size);
#define perf_data_sample_words(data, id, address, ...)                    \
	perf_data_sample(data, id, address, (const u64[]){ __VA_ARGS__ }, \
			 sizeof((const u64[]){ __VA_ARGS__ }))

/* Metadata of version 1 for two ETMv4 units, with IDs 0x10 and 0x12. */
void perf_data_info(struct perf_data *data, u64 trcconfigr);
/* Says that the machine was an arm64 one. */
void perf_data_arm64(struct perf_data *data);
/* Makes @tid the current thread, and names it. */
void perf_data_comm(struct perf_data *data, s32 pid, s32 tid, bool exec);
void perf_data_fork(struct perf_data *data, s32 pid, s32 tid);
void perf_data_start(struct perf_data *data);
/* 64 KiB of @path, from its start. */
void perf_data_mmap(struct perf_data *data, u64 address, const char *path);
void perf_data_kernel_mmap(struct perf_data *data, u64 address, u64 offset, const char *path);
/* An ID of twenty bytes, each @byte. */
void perf_data_build_id(struct perf_data *data, const char *path, u8 byte);

void perf_data_aux(struct perf_data *data, u64 offset, u64 size, u64 flags);
void perf_data_auxtrace(struct perf_data *data, u64 offset, const void *trace, size_t size);
/* Both of those, at the current ring's next position. */
void perf_data_bytes(struct perf_data *data, const void *trace, size_t size, u64 flags);
void perf_data_trace(struct perf_data *data, const char *text, u64 flags);

/* Replaces the records from the offset @from on with compressed ones of at most @piece bytes. */
void perf_data_compress(struct perf_data *data, size_t from, size_t piece);
/* Gives the file's contents, and frees the rest. */
bytes_t perf_data_finish(struct perf_data *data);
void perf_data_save(struct perf_data *data, const char *path);

#endif
