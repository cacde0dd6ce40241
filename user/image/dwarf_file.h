/* SPDX-License-Identifier: MIT */
/* Opens a file with libdw, along with any supplementary file. Needs HAVE_LIBDW. */
#ifndef IMAGE_DWARF_FILE_H
#define IMAGE_DWARF_FILE_H

#include "image/elf.h"
#include "image/libdw.h"

/* A zeroed struct means no file. */
struct dwarf_file {
	struct image *owned; /* the file, or a copy if reading its DWARF changes it; or NULL */
	Elf *elf;
	Dwarf *dwarf;		     /* NULL if libdw found none */
	struct unit_file *unit_file; /* of a .dwp file, once a unit has been opened */
};

/* @file is @image or its debug file, and must outlive @opened. @layout is @image's. */
int dwarf_file_open(struct dwarf_file *opened, const struct image *file, const struct image *image,
		    const struct elf_layout *layout, struct error *err);
/* Takes ownership of @file, which may be NULL and is not relocated. False if it has no DWARF. */
bool dwarf_file_adopt(struct dwarf_file *opened, struct image *file);
void dwarf_file_close(struct dwarf_file *opened);

/*
 * Opens the supplementary file into which dwz moved shared DWARF, if @main names one. @file holds
 * @main, and describes the code in @image. Returns false if @main cannot be read safely.
 */
bool dwarf_file_link(struct dwarf_file *main, struct dwarf_file *shared, const struct image *file,
		     const struct image *image);

/* These also follow DW_AT_abstract_origin and DW_AT_specification. */
Dwarf_Attribute *die_attribute(Dwarf_Die *die, unsigned int name, Dwarf_Attribute *result);
/* These return NULL or zero if the attribute is absent. */
const char *die_string(Dwarf_Die *die, unsigned int name);
u64 die_number(Dwarf_Die *die, unsigned int name);

/* Whether @path exists but is not a regular file. libdw would block on opening a FIFO. */
bool path_is_special(const char *path);

#endif
