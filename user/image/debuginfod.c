// SPDX-License-Identifier: MIT
#include "image/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

#if HAVE_DEBUGINFOD
#include <elfutils/debuginfod.h>

#define SONAME "libdebuginfod.so.1"

/* It brings libcurl and some thirty more libraries, so it is loaded only now, and then stays. */
static int ask(enum served_file kind, const struct build_id *id, char **path, struct error *err)
{
	static const char *const finders[] = { [SERVED_DEBUG_FILE] = "debuginfod_find_debuginfo",
					       [SERVED_EXECUTABLE] = "debuginfod_find_executable" };
	void *library = dlopen(SONAME, RTLD_LAZY);
	typeof(debuginfod_begin) *begin = library ? dlsym(library, "debuginfod_begin") : NULL;
	typeof(debuginfod_end) *end = library ? dlsym(library, "debuginfod_end") : NULL;
	typeof(debuginfod_find_debuginfo) *find = library ? dlsym(library, finders[kind]) : NULL;
	debuginfod_client *client;
	int fd;

	if (!begin || !end || !find)
		return fail(err, "cannot load " SONAME ": install libdebuginfod1");
	client = allocated(begin());
	fd = find(client, id->bytes, id->size, path);
	end(client);
	if (fd >= 0)
		close(fd);
	else if (fd != -ENOENT)
		return fail(err, "cannot fetch build %s: %s", build_id_text(id).digits,
			    strerror(-fd));
	return 0;
}
#else
#define ask(kind, id, path, err) \
	((void)(kind), fail_unbuilt(err, "debuginfod", "libdebuginfod-dev"))
#endif

bool debuginfod_has_servers(void)
{
	const char *urls = getenv("DEBUGINFOD_URLS");

	return urls && *urls;
}

char *debuginfod_fetch(enum served_file kind, const struct build_id *id, notice_fn *notice)
{
	/* A server that does not answer would cost its timeout for every file. */
	static atomic_bool failed;
	char *path = NULL;
	struct error err;

	if (id->size && debuginfod_has_servers() && !failed && ask(kind, id, &path, &err)) {
		failed = true;
		notify(notice, "warning: giving up on DEBUGINFOD_URLS: %s", err.text);
	}
	return path;
}
