// SPDX-License-Identifier: GPL-2.0
/* The program that targets exec. It is static, so that there is little trace to decode. */
#include "../lib/marker.h"

int main(void)
{
	work_call(AFTER_EXEC, TARGET_CALLS);
	return 0;
}
