/* SPDX-License-Identifier: MIT */
/* The options that name events, and say how to sample them. */
#ifndef CLI_EVENTS_H
#define CLI_EVENTS_H

#include "capture/capture.h"
#include "capture/sampler.h"
#include "cli/options.h"

#define SAMPLING_LETTERS "e:F:c:g"

/* clang-format off */
#define SAMPLING_OPTIONS						\
	{ "event", required_argument, NULL, 'e' },			\
	{ "frequency", required_argument, NULL, 'F' },			\
	{ "period", required_argument, NULL, 'c' },			\
	{ "call-chains", no_argument, NULL, 'g' }
/* clang-format on */

/* Exits at a name that is wrong, or with STATUS_FAILED at one of another processor's. */
void events_option(struct pmc_events *events, const char *text);
/* False if @option is not one of SAMPLING_LETTERS. */
bool sampling_option(struct sampler_options *sampling, int option);
/* After the options: fills in the defaults, and makes it the source of @feed. */
int sampling_prepare(struct sampler_options *sampling, struct capture_feed *feed,
		     struct error *err);

#endif
