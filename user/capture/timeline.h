/* SPDX-License-Identifier: MIT */
/*
 * Merges sideband and trace into the order of the capture file. A record takes effect at its
 * position in the file, so each segment of trace is preceded by all the changes up to its end time,
 * and by no later ones.
 */
#ifndef CAPTURE_TIMELINE_H
#define CAPTURE_TIMELINE_H

#include "capture/change.h"
#include "capture/feed.h"
#include "capture/images/store.h"
#include "capture/names/kernel_names.h"
#include "capture/sideband/overlaps.h"

/* Where some process has mapped shared memory as code. */
struct shared_region {
	struct shared_file file;
	struct ttr_map map;
};

struct timeline {
	struct spool spool;
	struct image_store images;
	struct overlaps overlaps;
	struct names names;
	struct kernel_names kernel_names;
	struct table shared_regions;
	struct table probes; /* the probes that have been written */
	VEC(struct change) pending;
	u64 pending_copies; /* bytes */
	u64 arrivals, arrivals_sorted;
	struct rescan rescan;	      /* the latest one */
	u64 latest_start;	      /* the latest start time of any segment */
	u64 last_replaced;	      /* when code may last have replaced other code */
	struct stored_image modified; /* its state is zero until it is needed */
	bool withholding;	      /* the current segment is being written as a gap */
	enum feed_cuts cuts;
	bool names_only;	   /* only samples are recorded, so modified code does not matter */
	bool reports_detached;	   /* a gap is written when perf leaves a privileged program */
	bool backend_reports_code; /* it calls timeline_code() for all generated and patched code */
	u64 code_lost_since; /* set by such a backend, until the mappings have been read again */
	bool looks_back;     /* an UNCERTAIN record affects trace that precedes it */
	bool saw_exec;
	u64 trace_bytes, gaps, lost_bytes, held;
	size_t survivors; /* processes that outlived the target */
};

void timeline_init(struct timeline *timeline, int fd, notice_fn *notice);

/* Changes may come in any order, but before the trace that ends after them. */
void timeline_change(struct timeline *timeline, const struct change *change);
/*
 * Queues a mapping, and opens its file at once, while it can still be found. Takes ownership of
 * @names, which may be NULL.
 */
void timeline_map(struct timeline *timeline, const struct code_mapping *mapping,
		  struct name_source *names);
/* Reports what @addresses hold in @pid, or in the kernel for TTR_NONE. @bytes are copied. */
void timeline_code(struct timeline *timeline, u64 time, s32 pid, struct extent addresses,
		   struct code_report code, const void *bytes);
/* Reports that code at @addresses was overwritten in @pid, or in any process for TTR_NONE. */
void timeline_rewrite(struct timeline *timeline, u64 time, s32 pid, struct extent addresses,
		      enum suspect_code suspect);
/* Reports changes lost since @time. No code is mapped until a segment begins after @rescan. */
void timeline_forget_code(struct timeline *timeline, u64 time, struct rescan rescan);
/* Writes a gap from @time on for @pid, which runs a program that perf may not follow. */
void timeline_detached(struct timeline *timeline, u64 time, s32 pid);
/* Writes a gap for each process that is still alive at @time. */
void timeline_target_exited(struct timeline *timeline, u64 time);

/* Queues a record, such as a sample, to be sorted by time among the changes. */
void timeline_place(struct timeline *timeline, const struct record *record);
/* Writes the pending changes up to @time. No future segment may begin before @time. */
void timeline_settle(struct timeline *timeline, u64 time);

/* Whether @record is the first of a segment, which is what a sink wrote between two stops. */
bool timeline_begins_segment(const struct record *record);
/* Writes any other record. Trace may be of any size, and its time is its segment's end. */
void timeline_put(struct timeline *timeline, const struct record *record);
/* @values ends with NULL. */
void timeline_write_info(struct timeline *timeline, const char *key, char *const *values);
void timeline_write_gap(struct timeline *timeline, u64 time, struct ttr_gap gap);
/* The END record for what has been written so far. */
struct ttr_end timeline_end(const struct timeline *timeline, s32 status);
/* Writes everything that is pending, and the END record. */
void timeline_finish(struct timeline *timeline, u64 time, s32 status);
void timeline_free(struct timeline *timeline);

#endif
