/* SPDX-License-Identifier: MIT */
/* A feed supplies the capture's records: trace or samples, from the module or from perf. */
#ifndef CAPTURE_FEED_H
#define CAPTURE_FEED_H

#include "format/record.h"
#include "target/target.h"

/* The address space changes at which a feed always ends the current segment of trace. */
enum feed_cuts {
	CUTS_NOTHING,
	CUTS_EXECS,
};

struct timeline;

struct feed {
	const struct feed_ops *ops;
	const char *backend; /* "module" or "perf" */
	int fd;		     /* readable when there are records */
	bool ended;	     /* no more records will come */

	/* These apply to the one feed of trace. Other feeds' records are sorted by time. */
	bool traces;
	enum feed_cuts cuts;
	bool reports_privileged; /* it gives its own gap for a set-user-ID program */
	u64 settled;		 /* no future segment begins before this time; may stay zero */
	bool tentative; /* the file is not committed yet, and is removed if this stays set */
};

struct feed_ops {
	/*
	 * Returns a record that is valid until the next call. Returns false at the end of each
	 * batch, so that the caller can do other work however fast records arrive.
	 */
	bool (*next)(struct feed *feed, struct record *record);
	/* Stops recording. next() still returns what was recorded, and then sets @ended. */
	int (*stop)(struct feed *feed, struct error *err);
	void (*close)(struct feed *feed);
	/* Optional. Called once all feeds are open, before any of their records is read. */
	int (*begin)(struct feed *feed, struct timeline *timeline, struct error *err);
};

/* Starts to record @target: a command from its exec, and anything else at once. */
typedef struct feed *feed_open_fn(const void *options, const struct target *target,
				  struct error *err);

#endif
