/* SPDX-License-Identifier: MIT */
/* Presents an input's sources as trace units of one sink, with unique CPUs and trace IDs. */
#ifndef OUTPUT_EXPORT_TRACE_UNITS_H
#define OUTPUT_EXPORT_TRACE_UNITS_H

#include "decode/demux.h"

#define TRACE_UNITS_MAX (TRACE_ID_RESERVED - 1)

struct trace_unit {
	struct source source; /* as the input has it */
	u32 stream;	      /* the index of its first stream */
	u32 cpu;
	u8 trace_id;
};

/* A zeroed struct is empty. */
struct trace_units {
	struct trace_unit at[TRACE_UNITS_MAX];
	size_t count;
	bool overflowed;
	bool renumbered; /* a unit does not have the CPU that the input gave it */
};

/* Finds or adds the unit of @stream. Returns its index, or -1 if there are too many. */
int trace_units_find(struct trace_units *units, const struct stream *stream);
int trace_units_check(const struct trace_units *units, struct error *err);

#endif
