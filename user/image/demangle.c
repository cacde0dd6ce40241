// SPDX-License-Identifier: MIT
/*
 * libiberty has an xrealloc() of its own. So this file keeps clear of base/memory.h, and of
 * cplus_demangle(), which would link that one in.
 */
#include "image/demangle.h"

#include "base/types.h"

#if HAVE_LIBIBERTY
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

char *demangle(const char *name, bool parameters)
{
	int options = parameters ? DMGL_PARAMS | DMGL_ANSI : DMGL_NO_OPTS;

	/* Rust first: its older names are valid C++ ones too. */
	return rust_demangle(name, options) ?: cplus_demangle_v3(name, options);
}
#else
char *demangle(__maybe_unused const char *name, __maybe_unused bool parameters)
{
	return NULL;
}
#endif
