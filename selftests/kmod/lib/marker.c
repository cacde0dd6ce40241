// SPDX-License-Identifier: GPL-2.0
#include "marker.h"

static void __attribute__((section("marker_text"))) marker_before(void)
{
}

static void __attribute__((section("marker_text"))) marker_after(void)
{
}

void (*const volatile markers[MARKER_COUNT])(void) = { marker_before, marker_after };

void work_call(enum marker marker, long count)
{
	while (count--)
		markers[marker]();
}
