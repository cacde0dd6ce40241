/* SPDX-License-Identifier: MIT */
/* Writes the output of `list topology`, as text or JSON. */
#ifndef OUTPUT_PLATFORM_TOPOLOGY_H
#define OUTPUT_PLATFORM_TOPOLOGY_H

#include <stdio.h>

#include "platform/topology.h"

/* Draws a tree for each sink or other end point, with the devices that feed it below. */
void topology_write_text(FILE *out, const struct topology *topology);
/* Only for builds with HAVE_JANSSON. */
void topology_write_json(FILE *out, const struct topology *topology);

#endif
