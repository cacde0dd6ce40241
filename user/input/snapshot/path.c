// SPDX-License-Identifier: MIT
#include "input/snapshot/path.h"

#include <dirent.h>
#include <errno.h>
#include <strings.h>
#include <unistd.h>

/* Changes the letter case of @part, the last component of @path, to match the directory's entry. */
static void match_case(char *path, char *part)
{
	const struct dirent *entry;
	DIR *directory;

	if (!access(path, F_OK))
		return;
	part[-1] = '\0';
	directory = opendir(path);
	part[-1] = '/';
	if (!directory)
		return;
	while ((entry = readdir(directory)))
		if (!strcasecmp(entry->d_name, part))
			memcpy(part, entry->d_name, strlen(part));
	closedir(directory);
}

char *snapshot_path(const char *directory, const char *name)
{
	char *path = xasprintf("%s/%s", name[0] == '/' ? "" : directory, name);
	char *part = path + strlen(path) - strlen(name);

	if (!access(path, F_OK) || errno == ENAMETOOLONG)
		return path;
	for (;;) {
		char *end = part + strcspn(part, "/\\");
		bool last = !*end;

		*end = '\0';
		match_case(path, part);
		if (last)
			return path;
		*end = '/';
		part = end + 1;
	}
}

bool snapshot_has(const char *directory, const char *name)
{
	char *path = snapshot_path(directory, name);
	bool found = !access(path, F_OK);

	free(path);
	return found;
}
