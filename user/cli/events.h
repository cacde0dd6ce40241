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

/* Parses -e. Exits with STATUS_USAGE for a bad name, or STATUS_FAILED for an unsupported event. */
void events_option(struct pmc_events *events, const char *text);
/* False if @option is not one of SAMPLING_LETTERS. */
bool sampling_option(struct sampler_options *sampling, int option);
/* Like sampling_prepare(), which refuses SPE, but for a recording that has no trace. */
int sampling_prepare_alone(struct sampler_options *sampling, struct capture_feed *feed,
			   struct error *err);
/* Call after parsing the options. Fills in the defaults, and sets up @feed to take samples. */
int sampling_prepare(struct sampler_options *sampling, struct capture_feed *feed,
		     struct error *err);

#endif
