/* SPDX-License-Identifier: MIT */
/*
 * Loads libdw on first use. It depends on three more libraries, which would slow the start of
 * commands that need no source lines. Only for builds with HAVE_LIBDW.
 */
#ifndef IMAGE_LIBDW_H
#define IMAGE_LIBDW_H

#include <dwarf.h>
#include <elfutils/libdwelf.h>

#include "base/error.h"

/* clang-format off */
#define LIBDW_FUNCTIONS(X)								\
	X(attr) X(begin_elf) X(child) X(cu_die) X(cu_info) X(end) X(errmsg) X(filesrc)	\
	X(formaddr) X(formref_die) X(formstring) X(formudata) X(get_units)		\
	X(getsrcfiles) X(getsrclines) X(lineaddr) X(linebeginstatement) X(linecol)	\
	X(linediscriminator) X(lineendsequence) X(lineno) X(linesrc) X(lowpc)		\
	X(onesrcline) X(ranges) X(setalt) X(siblingof) X(tag)				\
	X(cfi_addrframe) X(cfi_end) X(frame_cfa) X(frame_info) X(frame_register)	\
	X(getcfi) X(getcfi_elf)
/* clang-format on */

/* `dw.tag(die)` is dwarf_tag(die), once libdw_load() has succeeded. */
extern struct libdw {
#define LIBDW_MEMBER(name) typeof(dwarf_##name) *(name);
	LIBDW_FUNCTIONS(LIBDW_MEMBER)
	typeof(dwelf_dwarf_gnu_debugaltlink) *gnu_debugaltlink;
} dw;

int libdw_load(struct error *err);

#endif
