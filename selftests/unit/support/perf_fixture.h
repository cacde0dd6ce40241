/* SPDX-License-Identifier: MIT */
/* For tests that build a perf.data and say what the reader must make of it. */
#ifndef SUPPORT_PERF_FIXTURE_H
#define SUPPORT_PERF_FIXTURE_H

#include "support/perf_data.h"
#include "support/story.h"

#include "kselftest_harness.h"

#define NO_OPTIONS 0x1
#define CONTEXT_IDS 0x41

static struct perf_data data;
static struct story story;

FIXTURE(perf){};

FIXTURE_SETUP(perf)
{
	scratch_enter();
	scratch_text("root/a", "the first program");
	scratch_text("root/b", "the second program");
	story.options.symfs = "root";
}

FIXTURE_TEARDOWN(perf)
{
	scratch_leave();
}

/* The story of the file that has been built. The builder is then as new. */
static inline const char *told(void)
{
	perf_data_save(&data, "perf.data");
	return story_tell(&story, "perf.data");
}

#define EXPECT_STORY(wanted) EXPECT_STREQ(wanted, told())

#endif
