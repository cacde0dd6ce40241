/* SPDX-License-Identifier: GPL-2.0 */
/* Other code in the markers' place. It has the same bytes, so the decoder needs no other image. */
#ifndef KMOD_CODE_H
#define KMOD_CODE_H

#include <uapi/linux/tracetool.h>

#include "marker.h"

enum code_method {
	CODE_MAP_OVER,
	CODE_UNMAP_THEN_MAP,
	CODE_MAP_THEN_PROTECT,
	CODE_METHODS
};

/* Returns a new file with a copy of the markers' page. */
int code_copy(void);
void code_replace(int copy, enum code_method method);
/* Maps it anywhere, for the sake of ending a segment. */
void code_map(int copy);

/* Filters for one marker: by its address, in such a copy, and in a test program. */
struct tracetool_filter filter_by_address(enum marker marker);
struct tracetool_filter filter_in_copy(enum marker marker, int copy);
struct tracetool_filter filter_in_program(enum marker marker, const char *path);

#endif
