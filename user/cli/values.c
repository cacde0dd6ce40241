// SPDX-License-Identifier: MIT
#include "cli/values.h"

#include <strings.h>

#include "base/text.h"
#include "uapi/linux/tracetool.h"

bool parse_size(u64 least, u64 most, u64 *size)
{
	u64 wanted;

	if (!text_to_size(optarg, &wanted) || wanted < least || wanted > most)
		return false;
	for (*size = least; *size < wanted;)
		*size *= 2;
	return true;
}

int parse_buffer_size(u64 *size)
{
	if (!parse_size(TRACETOOL_RING_SIZE_MIN, TRACETOOL_RING_SIZE_MAX, size))
		return cli_usage("--buffer-size takes a size from 64K to 1G, not %s", optarg);
	return STATUS_DONE;
}

int parse_backend(unsigned int *backend)
{
	static const char *const names[] = { "auto", "module", "perf" };

	for (*backend = 0; *backend < ARRAY_SIZE(names); (*backend)++)
		if (!strcasecmp(optarg, names[*backend]))
			return STATUS_DONE;
	return cli_usage("--backend takes module, perf or auto, not %s", optarg);
}
