/* SPDX-License-Identifier: MIT */
/* A source of the capture file's records: trace or samples, from the module or from perf. */
#ifndef CAPTURE_FEED_H
#define CAPTURE_FEED_H

#include "format/record.h"
#include "target/target.h"

/* The changes of code that no segment of a feed's trace spans. */
enum feed_cuts {
	CUTS_NOTHING,
	CUTS_EXECS,
};

struct timeline;

struct feed {
	const struct feed_ops *ops;
	const char *backend; /* "module" or "perf" */
	int fd;		     /* readable when there are records */
	bool ended;	     /* there will be no more */

	/* Of the one feed that gives trace. Any other's records are put in order by their time. */
	bool traces;
	enum feed_cuts cuts;
	u64 settled;	/* no segment that is still to come begins earlier; it may stay zero */
	bool tentative; /* while it is set, the file has no name; at the end, it is removed */
};

struct feed_ops {
	/*
	 * Gives a record that is valid until the next call. Returns false at the end of each batch,
	 * so that the caller gets a turn however fast records arrive.
	 */
	bool (*next)(struct feed *feed, struct record *record);
	/* What has been captured still comes, up to the end. */
	int (*stop)(struct feed *feed, struct error *err);
	void (*close)(struct feed *feed);
	/* May be NULL. Called once all are open, before any record of a feed or a thread. */
	int (*begin)(struct feed *feed, struct timeline *timeline, struct error *err);
};

/* Starts to record @target: a command from its exec, and anything else at once. */
typedef struct feed *feed_open_fn(const void *options, const struct target *target,
				  struct error *err);

#endif
