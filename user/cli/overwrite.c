// SPDX-License-Identifier: MIT
#include "cli/overwrite.h"

#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Writing to a device or a pipe destroys nothing. */
static bool is_same(const char *first, const char *second)
{
	struct stat a, b;

	return !stat(first, &a) && !stat(second, &b) && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino && (S_ISREG(a.st_mode) || S_ISDIR(a.st_mode));
}

int overwrite_check(const char *output, const char *path, struct error *err)
{
	if (!path || !strcmp(output, "-") || !is_same(output, path))
		return 0;
	return fail(err, "%s is also an input of this command: choose another name with -o",
		    output);
}

int overwrite_check_input(const char *output, const char *input, struct error *err)
{
	char *existing = strcmp(output, "-") != 0 ? realpath(output, NULL) : NULL;
	bool inside = existing && is_same(dirname(existing), input);

	free(existing);
	if (inside)
		return fail(
			err,
			"%s may be part of the input %s: remove it, or choose another name with -o",
			output, input);
	return overwrite_check(output, strcmp(input, "-") != 0 ? input : "/dev/stdin", err);
}
