/* SPDX-License-Identifier: MIT */
/* Measures what a snippet of assembly costs. */
#ifndef SNIPPET_MEASURE_H
#define SNIPPET_MEASURE_H

#include "counters/event.h"
#include "snippet/source.h"

enum bench_mode {
	BENCH_AS_WRITTEN, /* it has no placeholders */
	BENCH_LATENCY,	  /* every copy has the same registers */
	BENCH_THROUGHPUT, /* neighbouring copies have different ones */
};

struct bench_options {
	struct pmc_events events;
	u64 min_instructions;
	u64 rounds;  /* zero for as many as fit in a quarter of a second */
	u64 timeout; /* seconds */
	int cpu;
	bool duplicate, dump;
	notice_fn *notice;
};

/* For one copy of the snippet. */
struct measurement {
	const struct pmc_event *event;
	const char *unit; /* empty for a plain count */
	double value;	  /* the median of the rounds */
	double spread;	  /* half of their interquartile range */
	bool estimated, noisy;
};

struct bench_result {
	const struct snippet *snippet;
	enum bench_mode mode;
	u64 instructions; /* in a copy */
	u64 copies;	  /* that a short run executes */
	u64 rounds, switched, multiplexed;
	VEC(struct measurement) measurements;
	char *code; /* if it was to be dumped */
};

bool bench_has_placeholders(const struct snippet *snippet);
/* Set @result's snippet and mode first, and call bench_result_free() afterwards. */
int bench_measure(struct bench_result *result, const struct bench_options *options,
		  struct error *err);
/* Whether both took about the same cycles, which suggests that one mode did not work. */
bool bench_modes_agree(const struct bench_result *latency, const struct bench_result *throughput);
void bench_result_free(struct bench_result *result);

#endif
