/* SPDX-License-Identifier: MIT */
/* The options that name events, and say how to sample them. */
#ifndef CLI_EVENTS_H
#define CLI_EVENTS_H

#include "capture/capture.h"
#include "capture/sampler.h"
#include "cli/cli.h"

#define SAMPLING_LETTERS "e:F:c:g"

/* clang-format off */
#define SAMPLING_OPTIONS						\
	{ "event", required_argument, NULL, 'e' },			\
	{ "frequency", required_argument, NULL, 'F' },			\
	{ "period", required_argument, NULL, 'c' },			\
	{ "call-chains", no_argument, NULL, 'g' }

#define SAMPLING_HELP									\
	"  -F, --frequency N   take N samples a second (default: 4000)\n"		\
	"  -c, --period N      take a sample after every N events instead\n"		\
	"  -g, --call-chains   record each sample's callers, by frame pointers\n"
/* clang-format on */

/* Each gives STATUS_DONE, or prints a line and gives another status. */
int events_option(struct pmc_events *events, const char *text);
/* Takes one of SAMPLING_LETTERS. */
int sampling_option(struct sampler_options *sampling, int option);
/* After the options: fills in the defaults, and makes it feed number @feed of @capture. */
int sampling_prepare(struct sampler_options *sampling, struct capture_options *capture,
		     size_t feed);

#endif
