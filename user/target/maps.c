// SPDX-License-Identifier: MIT
#include "target/maps.h"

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
	char *minor;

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
	mapping->device = strtoull(fields[FIELD_DEVICE], &minor, 16);
	mapping->device |= strtoull(minor + !!*minor, NULL, 16) << 32;
	mapping->inode = strtoull(fields[FIELD_INODE], NULL, 10);
	mapping->name = *line ? procfs_plain_path(line) : ANONYMOUS_NAME;
	return true;
}

int maps_read(s32 pid, s32 tid, mapping_fn *take, void *context)
{
	FILE *file = fopen(path_of("/proc/%d/task/%d/maps", pid, tid), "re");
	int count = file ? 0 : -1;
	struct code_mapping mapping = { .pid = pid };
	string_list lines __free(strings) = file_lines(file);

	vec_for_each(line, &lines) {
		if (!parse_code(*line, &mapping))
			continue;
		take(context, &mapping);
		count++;
	}
	return count;
}
