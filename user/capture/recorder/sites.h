/* SPDX-License-Identifier: MIT */
/*
 * Finds the instructions to probe in a function. A uretprobe would replace the return address,
 * which breaks C++ unwinding, and longjmp() would skip it. So each exit gets an ordinary uprobe.
 */
#ifndef CAPTURE_RECORDER_SITES_H
#define CAPTURE_RECORDER_SITES_H

#include "base/vec.h"
#include "image/image.h"

struct site {
	u64 offset;
	u32 roles; /* SITE_* */
};

typedef VEC(struct site) site_list;

/* Adds the entry of the function from @start up to @end, and if it is @timed, its exits. */
int sites_find(site_list *sites, const struct image *image, u64 start, u64 end, bool timed,
	       notice_fn *notice, struct error *err);

#endif
