// SPDX-License-Identifier: MIT
/* The tool's first step towards the module, to be built against the header of another ABI. */
#include <stdio.h>

#include "capture/module_control.h"

int main(void)
{
	struct module_control control;
	struct error err;

	if (!module_control_open(&control, &err))
		return 0;
	fprintf(stderr, "tracetool: %s\n", err.text);
	return 1;
}
