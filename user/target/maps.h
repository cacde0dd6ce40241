/* SPDX-License-Identifier: MIT */
/* The executable mappings of a running process. */
#ifndef TARGET_MAPS_H
#define TARGET_MAPS_H

#include "base/file.h"
#include "image/image.h"

/* perf's name for memory that has no other. */
#define ANONYMOUS_NAME "//anon"

/* Offsets in a file, or addresses. */
struct extent {
	u64 start, end;
};

struct code_copy {
	u64 start, size;
	u8 *bytes;
};

/* An executable mapping, as the kernel reported it. */
struct code_mapping {
	u64 time;
	s32 pid;
	u64 start, end, offset;
	bool shared, writable;
	const char *name;
	struct build_id build_id;
	/* Only if there is no build ID. The major number is in the low half of @device. */
	u64 device, inode, generation;

	/* The rest is filled in by code_mapping_examine(). */
	bool held; /* @fd is open on the file that had this name at the time */
	int fd;
	bool compared;		    /* compared with the file, so the lists below are complete */
	VEC(struct extent) patches; /* address ranges that differ from the file */
	VEC(u64) probes;	    /* addresses of uprobe breakpoints */

	/* These are filled in by code_mapping_copy(). */
	VEC(struct code_copy) copies;
	u64 copied_at; /* when the last was taken; zero if they cannot be used */
};

/* The kernel's names for memory with no file are like "[heap]" and "//anon". */
static inline bool code_mapping_has_file(const struct code_mapping *mapping)
{
	return mapping->name[0] == '/' && mapping->name[1] != '/';
}

/* This leaves out the stack, and the kernel's own mappings such as the vDSO. */
static inline bool code_mapping_is_anonymous(const struct code_mapping *mapping)
{
	return !strcmp(mapping->name, ANONYMOUS_NAME) || !strcmp(mapping->name, "[heap]") ||
	       !strncmp(mapping->name, "[anon:", strlen("[anon:"));
}

/* The link in /proc that leads to the file of a struct code_mapping, even if it was replaced. */
#define path_of_mapped_file(mapping)                                                         \
	path_of("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, (mapping)->pid, (mapping)->start, \
		(mapping)->end)

typedef void mapping_fn(void *context, const struct code_mapping *mapping);

/* Passes each executable mapping in /proc to @take. Returns their number, or -1 with errno. */
int maps_read(s32 pid, s32 tid, mapping_fn *take, void *context);

#endif
