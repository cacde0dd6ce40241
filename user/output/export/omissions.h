/* SPDX-License-Identifier: MIT */
/* Finds what an input has beside its raw trace and code, which a `perf` or `snapshot` file loses.
 */
#ifndef OUTPUT_EXPORT_OMISSIONS_H
#define OUTPUT_EXPORT_OMISSIONS_H

#include "analysis/pass.h"
#include "decode/probes.h"

/* A reader lacks these, but still decodes the right instructions. */
enum omission {
	OMIT_SAMPLES,
	OMIT_SWITCHES,
	OMIT_WAITS,
	OMIT_HOLDS,
	OMIT_TRIGGER,
	OMIT_CLOCK_RATE,
	OMIT_CLOCK_START,
	OMIT_CPU_NUMBERS,
	OMIT_PROCESSES,
	OMIT_THREAD_IDS,
	OMIT_SYMBOLS,
	OMIT_KERNEL_SYMBOLS,
	OMIT_GENERATED_NAMES,
	OMISSION_COUNT
};

struct omissions {
	const struct input *input;
	u32 found;		    /* BIT() of each that the input has */
	const struct image *probed; /* one in which a uprobe was hit; or NULL */
	bool mixed_threads;	    /* several ran on one source, whose trace has no thread IDs */

	struct probe_index probes;
	struct table first_threads;
};

void omissions_attach(struct omissions *omissions, struct pass *pass);
/* Names those that were found, except the @carried ones. */
void omissions_report(const struct omissions *omissions, u32 carried, notice_fn *notice);
void omissions_free(struct omissions *omissions);

static inline void omissions_note(struct omissions *omissions, enum omission omission, bool found)
{
	omissions->found |= found ? BIT(omission) : 0;
}

#endif
