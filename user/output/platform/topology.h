/* SPDX-License-Identifier: MIT */
#ifndef OUTPUT_PLATFORM_TOPOLOGY_H
#define OUTPUT_PLATFORM_TOPOLOGY_H

#include <stdio.h>

#include "platform/topology.h"

/* A tree for each place where trace ends, with all that feeds it below. */
void topology_write_text(FILE *out, const struct topology *topology);
/* Only for builds with HAVE_JANSSON. */
void topology_write_json(FILE *out, const struct topology *topology);

#endif
