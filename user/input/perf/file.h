/* SPDX-License-Identifier: MIT */
/* The container of a perf.data: its header, features and events' attributes. */
#ifndef INPUT_PERF_FILE_H
#define INPUT_PERF_FILE_H

#include "base/table.h"
#include "input/format.h"
#include "input/perf/layout.h"

#define EVENT_IDS_MAX (4 * MIB)

struct perf_event {
	u64 id;
	size_t attr; /* an index */
};

struct perf_file {
	int fd;
	u64 size;
	bool is_pipe_mode;
	bool cut_short; /* it holds less than its header says */
	struct perf_section data, features[FEATURE_COUNT];
	VEC(struct perf_event_attr) attrs;
	VEC(u64) config3s;   /* parallel to @attrs, whose type lacks that field in old headers */
	struct table events; /* of struct perf_event */
	u64 event_count;     /* including duplicates */
};

/* Takes over @fd. @file needs closing after a failure too. */
int perf_file_open(struct perf_file *file, int fd, struct error *err);
void perf_file_close(struct perf_file *file);

/* Adds the attribute that a pipe-mode record holds. */
int perf_file_add_attr(struct perf_file *file, const u8 *body, size_t size, struct error *err);
/* Reads FEATURE_GROUP_DESC, up to any damage. It can change how samples are laid out. */
void perf_file_describe_groups(struct perf_file *file, const u8 *feature, size_t size);
/* Returns the attribute of event @id, or NULL if it is ambiguous. */
const struct perf_event_attr *perf_file_attr(const struct perf_file *file, u64 id);

/* Reads all @size bytes. */
int read_at(int fd, void *to, size_t size, u64 offset, struct error *err);

#endif
