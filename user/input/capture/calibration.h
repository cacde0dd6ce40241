/* SPDX-License-Identifier: MIT */
/*
 * Ties a capture's timestamps to its clock, where no register says how they relate. Each timestamp
 * was made between the start and the end of its segment, which limits their rate and their origin.
 */
#ifndef INPUT_CAPTURE_CALIBRATION_H
#define INPUT_CAPTURE_CALIBRATION_H

#include "format/record.h"
#include "input/input.h"
#include "protocol/etm4/walk.h"

/* The timestamps from @first to @last were all made between @start and @end. */
struct time_bound {
	u64 first, last;
	u64 start, end;
};

typedef VEC(struct time_bound) time_bounds;

/* A zeroed struct has seen nothing. */
struct calibration {
	struct packet_walk walk;
	VEC(struct source) sources;
	time_bounds bounds;
	u64 passed, scanned;	  /* bytes of trace */
	struct record *unscanned; /* the end of the latest trace, if that was passed over */
};

void calibration_add_source(struct calibration *calibration, const struct source *source);
void calibration_add_trace(struct calibration *calibration, const struct record *trace);
/* Frees @calibration, and returns its bounds. */
time_bounds calibration_finish(struct calibration *calibration);

/*
 * Returns the clock that fits @bounds best, which is not known if they say too little or contradict
 * each other. @likely is preferred if it fits. @hertz is the rate if that is known, or else zero.
 */
struct trace_clock clock_fit(const time_bounds *bounds, struct trace_clock likely, u64 hertz);

#endif
