/* SPDX-License-Identifier: MIT */
/*
 * Copies generated and patched code out of a process, for a backend that does not report it. This
 * races with the program, so it works only for memory that is not writable while it is executable.
 */
#ifndef CAPTURE_IMAGES_CODE_COPIES_H
#define CAPTURE_IMAGES_CODE_COPIES_H

#include "target/maps.h"

/* The most that may wait in the readers of sideband, and again in the timeline. */
#define CODE_COPIES_SIZE_MAX (128 * MIB)

/*
 * Call it after code_mapping_examine(). It sets @copied_at only if it copied everything, and the
 * memory was not writable afterwards. The caller must check that it was not mapped again meanwhile.
 */
void code_mapping_copy(struct code_mapping *mapping, s32 tid);
void code_mapping_drop_copies(struct code_mapping *mapping);

#endif
