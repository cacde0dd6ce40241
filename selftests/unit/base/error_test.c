// SPDX-License-Identifier: MIT
/* The parts of an error that callers act on. */
#include "base/error.h"

#include <errno.h>

#include "base/memory.h"

#include "kselftest_harness.h"

TEST(the_cause_remedy_and_code_survive_added_context)
{
	char *cause __free(memory) = NULL;
	struct error err;

	EXPECT_EQ(-EBUSY, fail_advise(&err, EBUSY, "wait; or stop it", "cannot open %s", "a: b"));
	EXPECT_EQ(-1, fail_in(&err, "CPU %d", 1));
	cause = error_cause(&err);
	EXPECT_STREQ("CPU 1: cannot open a: b; wait; or stop it", err.text);
	EXPECT_STREQ("CPU 1: cannot open a: b", cause);
	EXPECT_STREQ("wait; or stop it", error_remedy(&err));
	EXPECT_EQ(EBUSY, err.code);
}

TEST(a_new_message_has_no_code_or_remedy)
{
	struct error err;

	EXPECT_EQ(-EBUSY, fail_advise(&err, EBUSY, "wait", "it is busy"));
	EXPECT_STREQ("it is busy: wait", err.text);
	EXPECT_EQ(-1, fail(&err, "it is gone: look again"));
	EXPECT_EQ(NULL, error_remedy(&err));
	EXPECT_EQ(0, err.code);
}

TEST(a_cause_that_fills_the_text_leaves_no_remedy)
{
	struct error err;

	EXPECT_EQ(-1, fail_advise(&err, 0, "wait", "%2000s", "busy"));
	EXPECT_EQ(-1, fail_in(&err, "CPU 1"));
	EXPECT_EQ(NULL, error_remedy(&err));
}

TEST_HARNESS_MAIN
