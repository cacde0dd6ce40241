/* SPDX-License-Identifier: MIT */
/* libdw's view of a file, and of the supplementary file that it refers to. Needs HAVE_LIBDW. */
#ifndef IMAGE_DWARF_FILE_H
#define IMAGE_DWARF_FILE_H

#include "image/elf.h"
#include "image/libdw.h"

/* All zeros is none. */
struct dwarf_file {
	struct image *owned; /* the file, or a copy if reading its DWARF changes it; or NULL */
	Elf *elf;
	Dwarf *dwarf; /* NULL if libdw found none */
};

/* @file must last. It is @image or its debug file, and @layout is @image's. */
int dwarf_file_open(struct dwarf_file *opened, const struct image *file, const struct image *image,
		    const struct elf_layout *layout, struct error *err);
/* Takes over @file, which needs no relocation and may be NULL. False if it has no DWARF. */
bool dwarf_file_adopt(struct dwarf_file *opened, struct image *file);
void dwarf_file_close(struct dwarf_file *opened);

/*
 * Opens the file into which dwz moved what @main shares with others, if there is one. @file is
 * @main's, and @image the code that it describes. Returns false if @main cannot be read safely.
 */
bool dwarf_file_link(struct dwarf_file *main, struct dwarf_file *shared, const struct image *file,
		     const struct image *image);

/* These also look in the entries of which @die is an instance or the definition. */
Dwarf_Attribute *die_attribute(Dwarf_Die *die, unsigned int name, Dwarf_Attribute *result);
/* NULL, or zero, if it has none. */
const char *die_string(Dwarf_Die *die, unsigned int name);
u64 die_number(Dwarf_Die *die, unsigned int name);
/* The entry that an attribute refers to. @result may be @die. */
Dwarf_Die *die_reference(Dwarf_Die *die, unsigned int name, Dwarf_Die *result);

/* libdw opens a path that DWARF gives with no regard for what it is, and would wait on a FIFO. */
bool path_is_special(const char *path);

#endif
