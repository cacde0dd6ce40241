/* SPDX-License-Identifier: MIT */
/*
 * Merges sideband and trace into the file's one order. A record takes effect where it stands, so
 * before each segment of trace go the changes up to that segment's end, and none that is later.
 */
#ifndef CAPTURE_TIMELINE_H
#define CAPTURE_TIMELINE_H

#include "capture/feed.h"
#include "capture/images/store.h"
#include "capture/sideband/overlaps.h"

/* Code was mapped unseen, and a census then looked at what there was, at some time in this span. */
struct blindness {
	u64 census_start, census_end;
};

/* Which of the code that a mapping covers is no longer as in its file. */
enum map_doubt {
	DOUBT_NONE,
	/* Its memory could not be compared. mprotect() is reported as a new mapping would be. */
	DOUBT_MODIFIED, /* what was modified before */
	DOUBT_SAME,	/* and its own file's, since only a part of that is mapped again */
	/* It is no mapping, but a write to these addresses. */
	DOUBT_ALL,
};

/* Something that happened to a thread or an address space. */
struct change {
	u64 time;
	enum ttr_type type;
	union {
		struct ttr_map map;
		struct ttr_thread thread;
		struct ttr_fork fork;
		struct ttr_gap gap;
	};
	char name[16];		    /* of TTR_NAME */
	u64 code_end;		    /* of TTR_MAP: the rest of the mapping is not code */
	enum map_doubt doubt;	    /* of TTR_MAP */
	struct blindness blindness; /* in place of all those, from timeline_forget_code() */
	struct record *record;	    /* or a copy, from timeline_place() */
	u64 order;		    /* of arrival, which settles equal times */
};

struct timeline {
	struct spool spool;
	struct image_store images;
	struct overlaps overlaps;
	struct table probes; /* that have been written */
	VEC(struct change) pending;
	u64 arrivals, arrivals_sorted;
	struct blindness blindness;   /* the last */
	u64 latest_start;	      /* of any segment */
	u64 last_replaced;	      /* when code may last have replaced other code */
	struct stored_image modified; /* its state is zero until it is needed */
	bool withholding;	      /* the segment that is being written */
	enum feed_cuts cuts;
	bool names_only; /* there are only samples, to which a change of the bytes is nothing */
	u64 trace_bytes, gaps, lost_bytes, held;
	size_t survivors; /* from timeline_target_exited() */
};

void timeline_init(struct timeline *timeline, int fd, notice_fn *notice);

/* Changes may come in any order, but before the trace that ends after them. */
void timeline_change(struct timeline *timeline, const struct change *change);
/* Opens the file at once, while it can still be found. */
void timeline_map(struct timeline *timeline, const struct code_mapping *mapping);
/* Any code at these addresses of @pid, or with TTR_NONE of any process, has been written over. */
void timeline_rewrite(struct timeline *timeline, u64 time, s32 pid, struct extent addresses);
/* Changes were lost from @time: no segment has code until one begins after the census. */
void timeline_forget_code(struct timeline *timeline, u64 time, struct blindness blindness);
/* Each process that still lives at @time becomes a gap. */
void timeline_target_exited(struct timeline *timeline, u64 time);

/* Takes a record, such as a sample, that must stand among the changes at its time. */
void timeline_place(struct timeline *timeline, const struct record *record);
/* Writes what waits up to @time, before which no segment that is still to come begins. */
void timeline_settle(struct timeline *timeline, u64 time);

/* Whether @record is the first of a segment, which is what a sink wrote between two stops. */
bool timeline_begins_segment(const struct record *record);
/* Writes any other record. Trace may be of any size, and its time is its segment's end. */
void timeline_put(struct timeline *timeline, const struct record *record);
/* Writes all that waits, and the end record. */
void timeline_finish(struct timeline *timeline, u64 time, s32 status);
void timeline_free(struct timeline *timeline);

#endif
