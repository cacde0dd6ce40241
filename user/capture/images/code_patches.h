/* SPDX-License-Identifier: MIT */
/*
 * Finds where the code in a process differs from the file that it is mapped from. Writing to a
 * private mapping copies the page, and /proc tells which pages are copies, so only those are read.
 */
#ifndef CAPTURE_IMAGES_CODE_PATCHES_H
#define CAPTURE_IMAGES_CODE_PATCHES_H

#include "capture/images/code_file.h"

/*
 * Opens @mapping's file and compares it with the memory that thread @tid sees now. Free the results
 * with code_mapping_release().
 */
void code_mapping_examine(struct code_mapping *mapping, s32 tid);
/* Closes the file, but keeps the patches and probes that were found. */
void code_mapping_close(struct code_mapping *mapping);
void code_mapping_release(struct code_mapping *mapping);

#endif
