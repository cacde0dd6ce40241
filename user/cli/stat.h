/* SPDX-License-Identifier: MIT */
/* What the command line of `stat` asks for, and the function that carries it out. */
#ifndef CLI_STAT_H
#define CLI_STAT_H

#include "counters/counting.h"
#include "output/counters/stat.h"

struct stat_request {
	struct target_options target;
	struct counting_options counting;
	bool per_cpu, no_multiplex;
	u64 repeats, interval;
	const char *path;
	struct stat_writer writer;
};

/* Runs the target @repeats times and writes the counts. Returns its exit status, or -1. */
int stat_run(struct stat_request *request, struct error *err);

#endif
