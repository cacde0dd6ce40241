// SPDX-License-Identifier: MIT
#include <dlfcn.h>

#if HAVE_LIBDW
#include "image/libdw.h"

#define SONAME "libdw.so.1"

struct libdw dw;

static void *find(void *library, const char *name, bool *whole)
{
	void *function = dlsym(library, name);

	*whole = *whole && function;
	return function;
}

int libdw_load(struct error *err)
{
	static bool whole;
	void *library;

	if (whole)
		return 0;
	library = dlopen(SONAME, RTLD_LAZY);
	if (library) {
		whole = true;
#define LIBDW_FIND(name) dw.name = find(library, "dwarf_" #name, &whole);
		LIBDW_FUNCTIONS(LIBDW_FIND)
		dw.gnu_debugaltlink = find(library, "dwelf_dwarf_gnu_debugaltlink", &whole);
	}
	return whole ? 0 : fail(err, "cannot load " SONAME ": install libdw1");
}
#endif
