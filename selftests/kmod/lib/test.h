/* SPDX-License-Identifier: GPL-2.0 */
/* What every test program includes. */
#ifndef KMOD_TEST_H
#define KMOD_TEST_H

#include <kselftest_harness.h>

#include "calls.h"
#include "code.h"
#include "hardware.h"
#include "target.h"

/* An emulated machine on a busy host can be very slow. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 180

/* The last request of @client failed with @code, and its message has @words in it. */
#define EXPECT_REFUSAL(client, result, code, words)               \
	do {                                                      \
		EXPECT_EQ(-(code), result);                       \
		EXPECT_NE(NULL, strstr((client)->message, words)) \
		TH_LOG("the message was: %s", (client)->message); \
	} while (0)

#endif
