/* SPDX-License-Identifier: MIT */
/* Restores the instructions that uprobes displaced to the event stream. */
#ifndef DECODE_PROBES_H
#define DECODE_PROBES_H

#include "decode/event.h"

struct decoder;

/* Finds an address among an input's probes, whose list may grow. */
struct probe_index {
	const probe_sites *listed;
	size_t indexed; /* how many of @listed are in @sites */
	struct table sites;
};

void probe_index_init(struct probe_index *index, const probe_sites *sites);
/* Returns the image that has a probe at @address, or NULL. */
const struct image *probe_index_find(struct probe_index *index, const struct code *code,
				     u64 address);
void probe_index_free(struct probe_index *index);

/* Takes ownership of @merged, which supplies the unmodified events. @sites may grow later. */
struct probes *probes_open(struct decoder *merged, const probe_sites *sites);
/* Returns the same as decoder_next(). */
int probes_next(struct probes *probes, const struct event **event, struct error *err);
void probes_close(struct probes *probes);

#endif
