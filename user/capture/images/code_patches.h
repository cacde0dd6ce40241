/* SPDX-License-Identifier: MIT */
/*
 * Finds where the code in a process differs from the file that it is mapped from. Writing to a
 * private mapping copies the page, and /proc tells which pages are copies, so only those are read.
 */
#ifndef CAPTURE_IMAGES_CODE_PATCHES_H
#define CAPTURE_IMAGES_CODE_PATCHES_H

#include "capture/images/code_file.h"

#define UPROBE_BREAKPOINT 0xd42000a0 /* BRK #5 */

/*
 * Opens @mapping's file and compares it with the memory that thread @tid sees now. Free the results
 * with code_mapping_release().
 */
void code_mapping_examine(struct code_mapping *mapping, s32 tid);
/* Closes the file, but keeps the patches and probes that were found. */
void code_mapping_close(struct code_mapping *mapping);
void code_mapping_release(struct code_mapping *mapping);

/* Opens a file in the /proc directory of thread @tid, or returns -1. */
int code_mapping_open_proc(const struct code_mapping *mapping, s32 tid, const char *entry);
/* Visits each page that has been written to. Returns false if any visit, or the search, fails. */
bool code_mapping_visit_private(const struct code_mapping *mapping, s32 tid,
				bool (*visit)(void *context, u64 page), void *context);

#endif
