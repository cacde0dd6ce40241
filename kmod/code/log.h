/* SPDX-License-Identifier: GPL-2.0 */
/* CODE records that wait for room in the ring. */
#ifndef TT_CODE_LOG_H
#define TT_CODE_LOG_H

#include <linux/mutex.h>

#include "ring.h"

struct tt_code_log {
	struct mutex lock; /* protects the fields below */
	struct list_head entries;
	unsigned int count;
};

void tt_code_log_init(struct tt_code_log *log);
void tt_code_log_destroy(struct tt_code_log *log);
/*
 * Gives @record the present time, and queues it. @bytes is the page for TRACETOOL_CODE_BYTES, and
 * must never change again. Returns false if there is no room. May sleep.
 */
bool tt_code_log_add(struct tt_code_log *log, const struct tracetool_code *record,
		     struct page *bytes);
/* Moves the records to the ring. Returns false if that is full. */
bool tt_code_log_drain(struct tt_code_log *log, struct tt_ring *ring);

#endif
