/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A copy of each page of code as it was last reported. It shows whether the page has changed, and
 * whether the change needs a fence. Without a copy the page is reported again, so any may be
 * dropped.
 */
#ifndef TT_CODE_COPIES_H
#define TT_CODE_COPIES_H

#include <linux/xarray.h>

#include "swap.h"
#include "log.h"

#define TT_CODE_BATCH 32

struct tt_code_copies {
	/* Set these before tt_code_copies_init(). */
	struct tt_swap *swap;
	struct tt_code_log *log;

	struct mutex lock; /* held from comparing a page until its record is queued */
	struct xarray pages;
	unsigned int count;
	struct page *spare; /* takes each page that is to be compared; or NULL */
	bool stopping;	    /* a long scan should give up */
	atomic_t lost;	    /* the reader has been told of a loss, and so has forgotten all code */
};

/* Pages of one mapping of the current process. */
struct tt_code_batch {
	struct tracetool_code place;	   /* says where page zero is */
	struct page *pages[TT_CODE_BATCH]; /* NULL for one that is left out */
	bool forced;			   /* report them even if they have not changed */
	bool contended;			   /* another thread may be running this code */
};

void tt_code_copies_init(struct tt_code_copies *copies);
void tt_code_copies_destroy(struct tt_code_copies *copies);

/* These two are safe in any context. */
bool tt_code_copies_exist(struct tt_code_copies *copies, unsigned long start, unsigned long end);
void tt_code_copies_lose(struct tt_code_copies *copies);

/* The rest may sleep. Addresses are those of the current process. */
void tt_code_copies_drop(struct tt_code_copies *copies, unsigned long start, unsigned long end);
/* Reports the pages that have changed. */
void tt_code_copies_update(struct tt_code_copies *copies, const struct tt_code_batch *batch);
/* Reports that the addresses hold code of @kind, which is not TRACETOOL_CODE_BYTES. */
void tt_code_copies_declare(struct tt_code_copies *copies, enum tracetool_code_kind kind,
			    unsigned long start, unsigned long end);

#endif
