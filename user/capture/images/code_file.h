/* SPDX-License-Identifier: MIT */
/* Finds the very file that a process mapped, and says which parts of it are worth storing. */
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
	VEC(struct extent) stored; /* in order, and apart */
};

/*
 * Opens the file while its process can still show it, or returns -1. Whoever opens it for writing
 * then waits until it is closed here, if Linux grants a lease.
 */
int code_file_hold(const struct code_mapping *mapping);
/* Returns how the file will be stored. Only if that is whole or sparse is @file open. */
enum ttr_image_state code_file_open(struct code_file *file, const struct code_mapping *mapping);
/* The same for a file that is open already. Takes @fd over. */
enum ttr_image_state code_file_adopt(struct code_file *file, int fd);
/* Whether it has been written to since it was opened. */
bool code_file_changed(const struct code_file *file);
void code_file_close(struct code_file *file);

#endif
