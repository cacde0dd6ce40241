/* SPDX-License-Identifier: MIT */
/* Writes a snapshot's ini files, and the dumps of code that they name. */
#ifndef OUTPUT_EXPORT_SNAPSHOT_LAYOUT_H
#define OUTPUT_EXPORT_SNAPSHOT_LAYOUT_H

#include "analysis/profile/footprint.h"
#include "base/draft.h"
#include "output/export/trace_units.h"

#define SNAPSHOT_TRACE "trace.bin"

int snapshot_write_layout(struct draft *draft, const struct trace_units *units,
			  const mappings_t *dumps, const struct trace_clock *clock,
			  struct error *err);
/* Whether @directory holds a snapshot that we exported, which is safe to replace. */
bool snapshot_is_exported(const char *directory);

#endif
