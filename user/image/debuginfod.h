/* SPDX-License-Identifier: MIT */
/* Fetches files by build ID from the servers in $DEBUGINFOD_URLS, through libdebuginfod. */
#ifndef IMAGE_DEBUGINFOD_H
#define IMAGE_DEBUGINFOD_H

#include "image/image.h"

enum served_file {
	SERVED_DEBUG_FILE,
	SERVED_EXECUTABLE,
};

bool debuginfod_has_servers(void);

/*
 * Returns the file's path in libdebuginfod's cache, to free(); or NULL. The caller must check that
 * it is the build @id. @notice is told of the first failure, after which no server is asked.
 */
char *debuginfod_fetch(enum served_file kind, const struct build_id *id, notice_fn *notice);

#endif
