// SPDX-License-Identifier: MIT
/* The perf backend's event, on kernels that are only a sysfs. Each test is a new process. */
#include "capture/backends/perf/cs_etm.h"
#include "support/story.h"

#include "kselftest_harness.h"

#define PMU "bus/event_source/devices/cs_etm/"

static const struct trace_options all = { .timestamps = true,
					  .cycles = true,
					  .return_stack = true };

FIXTURE(cs_etm){};

FIXTURE_SETUP(cs_etm)
{
	id_list cpus = procfs_online_cpus();

	scratch_enter();
	setenv("SYSFS_PATH", ".", true);
	scratch_text(PMU "type", "11\n");
	scratch_text(PMU "format/cycacc", "config:12\n");
	scratch_text(PMU "format/retstack", "config:29\n");
	vec_for_each(cpu, &cpus) {
		char *path = xasprintf(PMU "cpu%d/trcidr/trcidr0", *cpu);

		scratch_text(path, "0x28000ea1\n");
		free(path);
	}
	vec_free(&cpus);
}

FIXTURE_TEARDOWN(cs_etm)
{
	scratch_leave();
}

static struct perf_event_attr configured(const struct trace_options *options)
{
	struct perf_event_attr attr = { 0 };
	struct error err;

	if (cs_etm_configure(options, &attr, &err))
		fprintf(stderr, "# %s\n", err.text);
	return attr;
}

TEST_F(cs_etm, options_have_the_bits_of_linux_6_1)
{
	scratch_text(PMU "format/timestamp", "config:28\n");
	EXPECT_EQ(11, configured(&all).type);
	EXPECT_EQ(BIT(12) | BIT(28) | BIT(29), configured(&all).config);
	EXPECT_EQ(0, configured(&(struct trace_options){ 0 }).config);
}

TEST_F(cs_etm, options_have_the_bits_of_linux_7_3)
{
	scratch_text(PMU "format/timestamp", "config:4-7\n");
	EXPECT_EQ(BIT(4) | BIT(12) | BIT(29), configured(&all).config);
}

TEST_F(cs_etm, an_option_may_move_to_another_word)
{
	scratch_text(PMU "format/timestamp", "config1:3\n");
	EXPECT_EQ(BIT(12) | BIT(29), configured(&all).config);
	EXPECT_EQ(BIT(3), configured(&all).config1);
}

TEST_F(cs_etm, an_option_that_the_driver_lacks_is_refused)
{
	struct perf_event_attr attr = { 0 };
	struct error err;

	ASSERT_EQ(-1, cs_etm_configure(&all, &attr, &err));
	EXPECT_NE(NULL, strstr(err.text, "cs_etm has no field timestamp"));
}

TEST_F(cs_etm, guests_are_not_traced)
{
	EXPECT_TRUE((bool)configured(&(struct trace_options){ 0 }).exclude_guest);
	EXPECT_TRUE((bool)configured(&(struct trace_options){ .kernel = true }).exclude_guest);
}

TEST_HARNESS_MAIN
