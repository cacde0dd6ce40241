/* SPDX-License-Identifier: MIT */
/* The metadata of perf's cs_etm event, which describes CoreSight trace units. */
#ifndef INPUT_PERF_CS_ETM_H
#define INPUT_PERF_CS_ETM_H

#include "input/perf/units.h"

extern const struct aux_type cs_etm_type;

typedef VEC(u64) words_t;

/* Appends the words that describe @source in version 1 of the metadata. */
void cs_etm_put_unit(words_t *words, const struct source *source);

#endif
