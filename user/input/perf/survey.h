/* SPDX-License-Identifier: MIT */
/* The first pass over a perf.data, for what must be known before any trace is passed on. */
#ifndef INPUT_PERF_SURVEY_H
#define INPUT_PERF_SURVEY_H

#include "input/perf/samples.h"
#include "input/perf/spe_info.h"
#include "input/perf/store.h"
#include "input/perf/units.h"
#include "input/search.h"

struct perf_survey {
	struct perf_file *file;
	struct search *search;
	u32 auxtrace_type;
	struct perf_units units;
	struct spe_info spe;
	struct perf_store store;
	struct perf_samples samples;
	struct trace_clock clock;
	const struct perf_event_attr *attr; /* of the trace's or SPE's event; or NULL */
	bool has_aux_records, has_switch_records, has_kernel_map;
	bool has_any_switches; /* of whole CPUs, as above, or of the followed threads */
	bool is_raw;	       /* the last AUX record's trace has no frames */
	/* Why the records end early, if they do. */
	bool cut_short, damaged;
	u64 unread;
};

void perf_survey_init(struct perf_survey *survey, struct perf_file *file, struct search *search);
void perf_survey_free(struct perf_survey *survey);

/* Tells the search the build IDs and the machine. Fails without CoreSight trace, SPE or samples. */
int perf_survey_run(struct perf_survey *survey, struct error *err);

/* Looks for virtual machines in the trace, and fills in survey->units.guests. @from_linux means
 * that the file names the kernel that wrote it. */
int perf_guests_find(struct perf_survey *survey, bool from_linux, struct error *err);

#endif
