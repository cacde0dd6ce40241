/* SPDX-License-Identifier: MIT */
/* Finds the exact file that a process mapped, and chooses which parts of it to store. */
#ifndef CAPTURE_IMAGES_CODE_FILE_H
#define CAPTURE_IMAGES_CODE_FILE_H

#include "base/vec.h"
#include "format/ttr.h"
#include "target/maps.h"

/* A larger file is stored without its data and its debugging information. */
#define CODE_FILE_WHOLE_MAX (64 * MIB)

/* Changes if the file is written to or replaced. */
struct file_version {
	u64 device, inode, size, modified;
};

struct code_file {
	int fd;
	struct file_version version;
	u64 status_changed;
	struct build_id build_id;
	bool is_elf;
	struct extent code;	   /* spans its executable segments */
	VEC(struct extent) stored; /* the parts to store, sorted and disjoint */
};

/*
 * Opens the file while its process still exists, or returns -1. It takes a read lease if it can, so
 * that a writer's open() blocks until this descriptor is closed.
 */
int code_file_hold(const struct code_mapping *mapping);
/* Returns how the file will be stored. @file is open only for a whole or sparse image. */
enum ttr_image_state code_file_open(struct code_file *file, const struct code_mapping *mapping);
/* Like code_file_open(), for a file that is already open. Takes ownership of @fd. */
enum ttr_image_state code_file_adopt(struct code_file *file, int fd);
/* Whether it has been written to since it was opened. */
bool code_file_changed(const struct code_file *file);
/* Whether the file that @mapping names is still @version, and has @bytes in the part that it maps.
 */
bool code_file_has(const struct code_mapping *mapping, const struct file_version *version,
		   const u8 *bytes);
/* Has @inotify report writes to it. Returns the watch, or -1. */
int code_file_watch(const struct code_file *file, int inotify);
void code_file_close(struct code_file *file);

#endif
