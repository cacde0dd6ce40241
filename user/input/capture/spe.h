/* SPDX-License-Identifier: MIT */
/*
 * Turns a capture's SPE records into samples. The hardware hands them over late, so each is
 * given the epoch that the machine was in at its time.
 */
#ifndef INPUT_CAPTURE_SPE_H
#define INPUT_CAPTURE_SPE_H

#include "format/record.h"
#include "input/generated.h"
#include "input/input.h"
#include "input/spe.h"

struct dated_epoch {
	u64 time, epoch;
};

/* Must start zeroed. */
struct capture_spe {
	VEC(struct dated_epoch) epochs; /* empty until the first SPE record */
	u64 last_time;			/* of the last record of any type */

	struct ttr_spe fixed;
	const struct spe_sources *sources;
	struct spe_parser parser;
	struct spe_sample given;
	u64 unattributed;
};

/* Call this before each record is applied. */
void capture_spe_advance(struct capture_spe *spe, struct generated *generated, u64 time);
/* Takes a TTR_SPE, which must last until capture_spe_next() is false. False if it is invalid. */
bool capture_spe_begin(struct capture_spe *spe, const struct input *input,
		       const struct record *record);
/* Gives that record's next sample or gap. */
bool capture_spe_next(struct capture_spe *spe, struct input_item *item);
void capture_spe_free(struct capture_spe *spe);

#endif
