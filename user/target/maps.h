/* SPDX-License-Identifier: MIT */
/* The executable mappings of a running process. */
#ifndef TARGET_MAPS_H
#define TARGET_MAPS_H

#include "base/vec.h"
#include "image/image.h"

/* Offsets in a file, or addresses. */
struct extent {
	u64 start, end;
};

/* An executable mapping, as the kernel reported it. */
struct code_mapping {
	u64 time;
	s32 pid;
	u64 start, end, offset;
	bool shared, writable;
	const char *name;
	struct build_id build_id;
	u64 inode, generation; /* only if there is no build ID */

	/* From code_mapping_examine(). */
	bool held; /* @fd is what had that name then */
	int fd;
	bool compared;		    /* so the lists are complete */
	VEC(struct extent) patches; /* addresses at which it is not as in the file */
	VEC(u64) probes;	    /* and those at which a uprobe's breakpoint is */
};

typedef void mapping_fn(void *context, const struct code_mapping *mapping);

/* Passes each one that /proc lists to @take. Returns their number, or -1 with errno. */
int maps_read(s32 pid, s32 tid, mapping_fn *take, void *context);

#endif
