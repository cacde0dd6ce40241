/* SPDX-License-Identifier: MIT */
#ifndef COUNTERS_TEST_H
#define COUNTERS_TEST_H

#ifndef WITHOUT_HARNESS
#include <kselftest_harness.h>

/* An emulated machine on a busy host can be very slow. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 180

#include <uapi/linux/tracetool.h>

static void __attribute__((constructor)) skip_without_module(void)
{
	if (strcmp(getenv("PMC_BACKEND") ?: "", "perf") != 0 && access(TRACETOOL_DEVICE, F_OK))
		ksft_exit_skip("the tracetool module is not loaded\n");
}
#endif

#include <stdio.h>
#include <stdlib.h>

/* For helpers and children, where the harness's assertions cannot be used. */
#define NEED(condition)                                                                \
	do {                                                                           \
		if (!(condition)) {                                                    \
			fprintf(stderr, "# %s:%d: not true: %s\n", __FILE__, __LINE__, \
				#condition);                                           \
			abort();                                                       \
		}                                                                      \
	} while (0)

#endif
