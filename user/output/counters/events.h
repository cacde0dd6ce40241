/* SPDX-License-Identifier: MIT */
/* Writes the output of `list events`, as text or JSON. */
#ifndef OUTPUT_COUNTERS_EVENTS_H
#define OUTPUT_COUNTERS_EVENTS_H

#include <stdio.h>

#include "counters/catalog.h"

struct event_listing {
	VEC(struct listed_class {
		const struct tracetool_pmc_class *class;
		event_names events;
	})
	classes;
};

void events_write_text(FILE *out, const struct event_listing *listing);
/* Only for builds with HAVE_JANSSON. */
void events_write_json(FILE *out, const struct event_listing *listing);

#endif
