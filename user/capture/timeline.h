/* SPDX-License-Identifier: MIT */
/*
 * Merges sideband and trace into the order of the capture file. A record takes effect at its
 * position in the file, so each segment of trace is preceded by all the changes up to its end time,
 * and by no later ones.
 */
#ifndef CAPTURE_TIMELINE_H
#define CAPTURE_TIMELINE_H

#include "capture/feed.h"
#include "capture/images/store.h"
#include "capture/sideband/overlaps.h"

/* When /proc was rescanned after a loss. Each mapping was read at some time in this interval. */
struct rescan {
	u64 start, end;
};

/*
 * Which of the code already at a new mapping's addresses must be treated as modified. perf reports
 * mprotect() like a new mapping, so one whose memory could not be compared with its file may be old
 * code that has been written to.
 */
enum suspect_code {
	SUSPECT_NONE,
	SUSPECT_MODIFIED,  /* code that was already marked as modified */
	SUSPECT_SAME_FILE, /* also the same file's code, when only part of it is remapped */
	/* All of it: the change is a write to these addresses, and not a mapping. */
	SUSPECT_ALL,
	SUSPECT_WRITTEN_FILE, /* the same, but only the code of a file that has been written to */
};

/* A change to a thread or an address space. */
struct change {
	u64 time;
	enum ttr_type type;
	union {
		struct ttr_map map;
		struct ttr_thread thread;
		struct ttr_fork fork;
		struct ttr_gap gap;
	};
	char name[16];		   /* of TTR_NAME */
	u64 code_end;		   /* of TTR_MAP: the rest of the mapping is not code */
	enum suspect_code suspect; /* of TTR_MAP */
	int watch;		   /* of SUSPECT_WRITTEN_FILE: inotify's, or -1 for any */
	bool detached;		   /* of TTR_EXIT: perf has left the process, which lives on */
	struct rescan rescan;	   /* set instead of the above by timeline_forget_code() */
	struct record *record;	   /* set instead of the above by timeline_place() */
	u64 order;		   /* arrival order, which breaks ties in time */
};

struct timeline {
	struct spool spool;
	struct image_store images;
	struct overlaps overlaps;
	struct table probes; /* the probes that have been written */
	VEC(struct change) pending;
	u64 arrivals, arrivals_sorted;
	struct rescan rescan;	      /* the latest one */
	u64 latest_start;	      /* the latest start time of any segment */
	u64 last_replaced;	      /* when code may last have replaced other code */
	struct stored_image modified; /* its state is zero until it is needed */
	bool withholding;	      /* the current segment is being written as a gap */
	enum feed_cuts cuts;
	bool names_only;       /* only samples are recorded, so modified code does not matter */
	bool reports_detached; /* a gap is written when perf leaves a privileged program */
	bool saw_exec;
	u64 trace_bytes, gaps, lost_bytes, held;
	size_t survivors; /* processes that outlived the target */
};

void timeline_init(struct timeline *timeline, int fd, notice_fn *notice);

/* Changes may come in any order, but before the trace that ends after them. */
void timeline_change(struct timeline *timeline, const struct change *change);
/* Queues a mapping, and opens its file at once, while it can still be found. */
void timeline_map(struct timeline *timeline, const struct code_mapping *mapping);
/* Reports that code at @addresses was overwritten in @pid, or in any process for TTR_NONE. */
void timeline_rewrite(struct timeline *timeline, u64 time, s32 pid, struct extent addresses);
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
/* Writes everything that is pending, and the END record. */
void timeline_finish(struct timeline *timeline, u64 time, s32 status);
void timeline_free(struct timeline *timeline);

#endif
