/* SPDX-License-Identifier: MIT */
/*
 * The units of a .dwp file. libdw reads these only from 0.191, and then only for a program that it
 * opened by its path. So each unit is shown to it as a .dwo file. Needs HAVE_LIBDW.
 */
#ifndef IMAGE_DWARF_PACKAGE_H
#define IMAGE_DWARF_PACKAGE_H

#include "image/dwarf_file.h"

/* All zeros is none. */
struct packaged_unit {
	struct dwarf_file file;
	Dwarf_Die die;
	bool big_endian;
	u8 address_size;
	Dwarf_Half version;
	u64 base;	 /* the address from which its ranges count */
	Elf_Data ranges; /* its lists, which before DWARF 5 are in the program */
};

/*
 * Gives @package the ELF file of @image's package, if there is one with the unit @id. @file is
 * @image or its debug file.
 */
void dwarf_package_find(struct dwarf_file *package, const struct image *image,
			const struct image *file, u64 id);
/* Opens the unit for which @skeleton, in @main, stands. False if @package has none. */
bool dwarf_package_open_unit(const struct dwarf_file *package, const struct dwarf_file *main,
			     Dwarf_Die *skeleton, struct packaged_unit *unit);
/* As dwarf_ranges(), for an entry of @unit. */
ptrdiff_t packaged_unit_ranges(const struct packaged_unit *unit, Dwarf_Die *die, ptrdiff_t at,
			       Dwarf_Addr *base, Dwarf_Addr *start, Dwarf_Addr *end);

#endif
