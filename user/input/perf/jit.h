/* SPDX-License-Identifier: MIT */
/* Names the generated code in a perf.data, from perf maps, jitdump files and KSYMBOL records. */
#ifndef INPUT_PERF_JIT_H
#define INPUT_PERF_JIT_H

#include "image/jit_list.h"
#include "input/generated.h"
#include "input/perf/history.h"
#include "input/perf/records.h"

struct perf_jit {
	struct generated generated;
	struct perf_history *history;
	bool monotonic; /* the records' times are CLOCK_MONOTONIC's, as a jitdump's are */
	u64 now, time;	/* the moment and the time of the record that is being applied */
	struct table processes;
	struct jit_list list; /* of the file that is being read */
};

void perf_jit_init(struct perf_jit *jit, struct perf_history *history);
void perf_jit_free(struct perf_jit *jit);

/* Whether applying a record of @time would load a function, perhaps over other code. */
bool perf_jit_is_due(struct perf_jit *jit, u64 time);
/* Call this before each record is applied. */
void perf_jit_advance(struct perf_jit *jit, const struct perf_record *record, u64 now);
/* Maps memory that has no file. */
void perf_jit_map(struct perf_jit *jit, s32 pid, const struct mapping *mapping);
/* Reads the jitdump file that @pid has mapped. */
void perf_jit_read_dump(struct perf_jit *jit, s32 pid, const char *path);

#endif
