/* SPDX-License-Identifier: MIT */
/* Where a load's data came from. Each family of cores has its own codes for that. */
#ifndef PROTOCOL_SPE_SOURCES_H
#define PROTOCOL_SPE_SOURCES_H

#include "protocol/operation.h"

struct spe_sources;

/* Returns the codes of the core whose MIDR_EL1 is @midr, or NULL if they are not known. */
const struct spe_sources *spe_sources_of(u64 midr);
/* @sources may be NULL. Without a known code, the events may still show which cache hit. */
enum data_source spe_source(const struct spe_sources *sources, const struct operation *load);

#endif
