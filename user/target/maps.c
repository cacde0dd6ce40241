// SPDX-License-Identifier: MIT
#include "target/maps.h"

#include <stdio.h>

#include "base/procfs.h"

enum {
	FIELD_START,
	FIELD_END,
	FIELD_PERMISSIONS,
	FIELD_OFFSET,
	FIELD_DEVICE,
	FIELD_INODE,
	FIELD_COUNT
};

/* "ffff9a2c0000-ffff9a447000 r-xp 00000000 00:02 315      /lib/libc.so.6" */
static bool parse_code(char *line, struct code_mapping *mapping)
{
	const char *fields[FIELD_COUNT];

	line[strcspn(line, "\n")] = '\0';
	for (int i = 0; i < FIELD_COUNT; i++)
		fields[i] = strsep(&line, i == FIELD_START ? "-" : " ");
	if (!line || !strchr(fields[FIELD_PERMISSIONS], 'x'))
		return false;
	line += strspn(line, " ");
	mapping->start = strtoull(fields[FIELD_START], NULL, 16);
	mapping->end = strtoull(fields[FIELD_END], NULL, 16);
	mapping->shared = strchr(fields[FIELD_PERMISSIONS], 's');
	mapping->writable = strchr(fields[FIELD_PERMISSIONS], 'w');
	mapping->offset = strtoull(fields[FIELD_OFFSET], NULL, 16);
	mapping->inode = strtoull(fields[FIELD_INODE], NULL, 10);
	mapping->name = *line ? procfs_plain_path(line) : "//anon";
	return true;
}

int maps_read(s32 pid, s32 tid, mapping_fn *take, void *context)
{
	struct code_mapping mapping = { .pid = pid };
	char *path = xasprintf("/proc/%d/task/%d/maps", pid, tid), *line = NULL;
	FILE *file = fopen(path, "re");
	size_t size = 0;
	int count = 0;

	free(path);
	if (!file)
		return -1;
	while (getline(&line, &size, file) > 0) {
		if (!parse_code(line, &mapping))
			continue;
		take(context, &mapping);
		count++;
	}
	free(line);
	fclose(file);
	return count;
}
