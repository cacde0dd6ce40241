/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a request's filters into addresses, which for a file differ from process to process. */
#ifndef TT_FILTERS_H
#define TT_FILTERS_H

#include <linux/hashtable.h>
#include <linux/mm_types.h>

#include "request.h"

struct tt_filters {
	const struct tracetool_filter *wanted;
	unsigned int count;
	struct file *files[TRACETOOL_FILTERS_MAX];
	bool by_file;
	struct tt_range unmapped[TRACETOOL_FILTERS_MAX]; /* the ranges before any file is mapped */

	raw_spinlock_t lock;
	DECLARE_HASHTABLE(layouts, 8); /* by process, if any filter is by file */
	struct hlist_head spare;
};

/* Call this in the sender's context, because it looks up the sender's descriptors. */
int tt_filters_init(struct tt_filters *filters, const struct tt_request *request,
		    struct tt_error *err);
void tt_filters_destroy(struct tt_filters *filters);
/* Finds the filters' files in the mappings of an existing process. May sleep. */
int tt_filters_adopt(struct tt_filters *filters, struct task_struct *task);

/* Called from the probes, so they do not sleep. */
int tt_filters_fork(struct tt_filters *filters, pid_t parent, pid_t child);
void tt_filters_map(struct tt_filters *filters, pid_t pid, const struct vm_area_struct *code);
void tt_filters_exec(struct tt_filters *filters, pid_t pid);
void tt_filters_exit(struct tt_filters *filters, pid_t pid);

/*
 * Returns NULL if there are no filters. The ranges change in place, and stay readable until
 * tt_filters_destroy().
 */
const struct tt_range *tt_filters_ranges(struct tt_filters *filters, pid_t pid);

#endif
