// SPDX-License-Identifier: MIT
/* Copies tracetool.ko from standard input to standard output, as a module of ABI version 999. */
#include <err.h>
#include <linux/genetlink.h>
#include <stdio.h>
#include <string.h>

#include "uapi/linux/tracetool.h"

int main(void)
{
	/* As they stand in the kernel's struct genl_family. */
	struct {
		char name[GENL_NAMSIZ];
		unsigned int version;
	} family = { TRACETOOL_GENL_NAME, TRACETOOL_ABI_VERSION };
	static char module[64 << 20];
	size_t size = fread(module, 1, sizeof(module), stdin);
	char *found = memmem(module, size, &family, sizeof(family));

	if (!found)
		errx(1, "the module has no netlink family");
	family.version = 999;
	memcpy(found, &family, sizeof(family));
	return fwrite(module, 1, size, stdout) != size;
}
