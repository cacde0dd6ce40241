/* SPDX-License-Identifier: MIT */
/* Puts the instructions that uprobes displaced back among the events. */
#ifndef DECODE_PROBES_H
#define DECODE_PROBES_H

#include "decode/event.h"

struct decoder;

/* Takes over @merged, which gives the events as they were traced. @sites may grow. */
struct probes *probes_open(struct decoder *merged, const probe_sites *sites);
/* As decoder_next(). */
int probes_next(struct probes *probes, const struct event **event, struct error *err);
void probes_close(struct probes *probes);

#endif
