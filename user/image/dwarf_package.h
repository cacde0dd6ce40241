/* SPDX-License-Identifier: MIT */
/*
 * Reads the units of a .dwp file. libdw can do so only from 0.191, and only for a program that it
 * opened by path, so we present each unit to it as a .dwo file. Needs HAVE_LIBDW.
 */
#ifndef IMAGE_DWARF_PACKAGE_H
#define IMAGE_DWARF_PACKAGE_H

#include "image/dwarf_file.h"

/* A zeroed struct means no unit. */
struct packaged_unit {
	struct dwarf_file file;
	Dwarf_Die die;
	bool big_endian;
	u8 address_size;
	Dwarf_Half version;
	u64 base;	 /* the base address of its ranges */
	Elf_Data ranges; /* its range lists; before DWARF 5 they are in the program */
};

/* Opens @image's .dwp file if it has the unit @id. @file is @image or its debug file. */
void dwarf_package_find(struct dwarf_file *package, const struct image *image,
			const struct image *file, u64 id);
/* Opens the split unit of @skeleton, a unit of @main. Returns false if @package lacks it. */
bool dwarf_package_open_unit(struct dwarf_file *package, const struct dwarf_file *main,
			     Dwarf_Die *skeleton, struct packaged_unit *unit);
/* Like dwarf_ranges(), for a DIE of @unit. */
ptrdiff_t packaged_unit_ranges(const struct packaged_unit *unit, Dwarf_Die *die, ptrdiff_t at,
			       Dwarf_Addr *base, Dwarf_Addr *start, Dwarf_Addr *end);

#endif
