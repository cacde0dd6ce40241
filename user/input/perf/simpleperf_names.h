/* SPDX-License-Identifier: MIT */
/* Reads the symbols that simpleperf stores for the functions that it sampled. */
#ifndef INPUT_PERF_SIMPLEPERF_NAMES_H
#define INPUT_PERF_SIMPLEPERF_NAMES_H

#include "input/perf/file.h"
#include "input/recorded_names.h"

/* Fails only if the file cannot be read. Damage gets a notice, and costs only names. */
int simpleperf_names_read(struct recorded_names *names, const struct perf_file *file,
			  struct error *err);

#endif
