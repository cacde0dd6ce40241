/* SPDX-License-Identifier: MIT */
/* Restores the instructions that uprobes displaced to the event stream. */
#ifndef DECODE_PROBES_H
#define DECODE_PROBES_H

#include "decode/event.h"

struct decoder;

/* Takes ownership of @merged, which supplies the unmodified events. @sites may grow later. */
struct probes *probes_open(struct decoder *merged, const probe_sites *sites);
/* Returns the same as decoder_next(). */
int probes_next(struct probes *probes, const struct event **event, struct error *err);
void probes_close(struct probes *probes);

#endif
