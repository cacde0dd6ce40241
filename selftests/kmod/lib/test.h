/* SPDX-License-Identifier: GPL-2.0 */
/* What every test program includes. */
#ifndef KMOD_TEST_H
#define KMOD_TEST_H

#include <kselftest_harness.h>

#include "calls.h"
#include "code.h"
#include "hardware.h"
#include "machine.h"
#include "target.h"

/* An emulated machine on a busy host can be very slow. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 600

/* Skips the whole program if @check, as in machine.h, gives a reason. */
#define TESTS_NEED(check)                                            \
	static void __attribute__((constructor)) check_machine(void) \
	{                                                            \
		const char *lack = check();                          \
                                                                     \
		if (lack)                                            \
			ksft_exit_skip("%s\n", lack);                \
	}

/* A test that takes the last CPU offline. Another process puts it back, even after an abort. */
#define TEST_HOTPLUG(name)                                                           \
	FIXTURE(hotplug){};                                                          \
	FIXTURE_SETUP(hotplug)                                                       \
	{                                                                            \
		if (sysconf(_SC_NPROCESSORS_CONF) < 2 || !set_last_cpu_online(true)) \
			SKIP(return, "no CPU can be taken offline");                 \
	}                                                                            \
	FIXTURE_TEARDOWN_PARENT(hotplug)                                             \
	{                                                                            \
		set_last_cpu_online(true);                                           \
	}                                                                            \
	TEST_F(hotplug, name)

/* The last request of @client failed with @code, and its message has @words in it. */
#define EXPECT_REFUSAL(client, result, code, words)               \
	do {                                                      \
		EXPECT_EQ(-(code), result);                       \
		EXPECT_NE(NULL, strstr((client)->message, words)) \
		TH_LOG("the message was: %s", (client)->message); \
	} while (0)

#endif
