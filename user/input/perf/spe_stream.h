/* SPDX-License-Identifier: MIT */
/* Reads the SPE records of one AUX ring from a perf.data, through a small buffer. */
#ifndef INPUT_PERF_SPE_STREAM_H
#define INPUT_PERF_SPE_STREAM_H

#include "input/perf/store.h"
#include "protocol/spe/parser.h"

/* Set the first two members, and zero the rest. */
struct spe_stream {
	const struct perf_store *store;
	const struct stored_ring *ring;
	VEC(u64) cuts; /* positions that no record crosses, in order */

	struct spe_parser parser;
	u64 missing; /* bytes between the extents; for the caller to report and clear */

	struct perf_extent rest; /* of the extent that is being read */
	size_t extents_begun, cuts_passed;
	u64 newest;   /* the timestamp of the last record */
	bool repeats; /* it is in a snapshot that may begin with records of the one before */
	u8 *buffer;
};

/* Returns 1 with an operation, 0 at the end, or -1. */
int spe_stream_next(struct spe_stream *stream, struct operation *operation, struct error *err);
void spe_stream_free(struct spe_stream *stream);

#endif
