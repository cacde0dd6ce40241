// SPDX-License-Identifier: MIT
#include <dlfcn.h>
#include <pthread.h>

#if HAVE_LIBDW
#include "image/libdw.h"

#define SONAME "libdw.so.1"

struct libdw dw;
static bool all_found;

static void *find(void *library, const char *name)
{
	void *function = dlsym(library, name);

	all_found = all_found && function;
	return function;
}

static void load(void)
{
	void *library = dlopen(SONAME, RTLD_LAZY);

	if (!library)
		return;
	all_found = true;
#define LIBDW_FIND(name) dw.name = find(library, "dwarf_" #name);
	LIBDW_FUNCTIONS(LIBDW_FIND)
	dw.gnu_debugaltlink = find(library, "dwelf_dwarf_gnu_debugaltlink");
}

int libdw_load(struct error *err)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	return all_found ? 0 : fail(err, "cannot load " SONAME ": install libdw1");
}

#endif
