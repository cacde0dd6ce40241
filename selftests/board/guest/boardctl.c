// SPDX-License-Identifier: MIT
/* boardctl: the model's commands, for the guest's shell. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "boardctl.h"

int main(int argc, char **argv)
{
	char command[BOARDCTL_SIZE];
	uint64_t result;

	if (argc < 2 || argc > 3)
		errx(2,
		     "usage: boardctl arm SPEC | clear [KIND] | fired KIND | lapsed KIND | part NAME");
	snprintf(command, sizeof(command), "%s %s", argv[1], argc == 3 ? argv[2] : "");
	result = boardctl(command);
	if (!strcmp(argv[1], "fired") || !strcmp(argv[1], "lapsed"))
		printf("%" PRIu64 "\n", result);
	return 0;
}
