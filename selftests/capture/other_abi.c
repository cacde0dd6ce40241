// SPDX-License-Identifier: MIT
/* The tool's first step towards the module, to be built against the header of another ABI. */
#include <stdio.h>

#include "module/session.h"

int main(void)
{
	struct module_session session;
	struct error err;

	if (!module_open(&session, TRACETOOL_RING_SIZE_MIN, &err))
		return 0;
	fprintf(stderr, "tracetool: %s\n", err.text);
	return 1;
}
