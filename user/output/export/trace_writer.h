/* SPDX-License-Identifier: MIT */
/* The interface of the exports that hold the raw trace and its code, for other decoders. */
#ifndef OUTPUT_EXPORT_TRACE_WRITER_H
#define OUTPUT_EXPORT_TRACE_WRITER_H

#include "analysis/profile/footprint.h"
#include "decode/demux.h"

/* What is known when the input has been decoded. */
struct trace_summary {
	const struct footprint *footprint;
	const struct trace_clock *clock;
	notice_fn *notice;
	struct clash clash; /* for the writer to fill in */
};

struct trace_writer {
	bool one_space; /* the format has no processes */
	/* NULL on failure. */
	void *(*open)(const char *path, struct error *err);
	void (*take)(void *writer, const struct piece *piece);
	int (*finish)(void *writer, struct trace_summary *summary, struct error *err);
	/* Removes the output unless finish() has succeeded. */
	void (*close)(void *writer);
};

extern const struct trace_writer perf_writer, snapshot_writer;

#endif
