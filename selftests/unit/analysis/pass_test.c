// SPDX-License-Identifier: MIT
/* One pass merges samples and switches with the trace, and gives each analysis what it asked for.
 */
#include <unistd.h>

#include "analysis/results.h"
#include "support/capture_file.h"
#include "support/encoder.h"
#include "support/perf_data.h"
#include "support/story.h"

#include "kselftest_harness.h"

#define PID 100
#define BASE 0x1000
#define SIDEBAND (BIT(EVENT_SAMPLE) | BIT(EVENT_SWITCH))

static const u32 branch_to_itself = 0x14000000;

FIXTURE(pass)
{
	struct spool spool;
	struct decode_options options;
	struct input *input;
	struct results results;
	struct error err;
};

#define put(self, ...) spool_put(&(self)->spool, RECORD(__VA_ARGS__))

FIXTURE_SETUP(pass)
{
	static const struct ttr_register regs[] = {
		{ TTR_TRCIDR2, 0x488 },
		{ TTR_TRCCONFIGR, TRCCONFIGR_TS | TRCCONFIGR_CID },
	};
	struct ttr_source source = { 0, 0, 0x10, TTR_PROTOCOL_ETMV4, TTR_TID_IN_CONTEXT_ID };

	spool_init(&self->spool, capture_file_new());
	capture_file_put_image(&self->spool, 0, "app", &branch_to_itself, sizeof(u32));
	put(self, TTR_NAME, 0, (&(struct ttr_thread){ PID, PID }));
	put(self, TTR_MAP, 0, (&(struct ttr_map){ BASE, 2 * BASE, 0, PID, 0 }));
	put(self, TTR_SOURCE, 0, &source, .tail = regs, .tail_size = sizeof(regs));
	put(self, TTR_EVENT, 0, &(struct ttr_event){ 0 }, .tail = "cycles", .tail_size = 6);
}

FIXTURE_TEARDOWN(pass)
{
	results_free(&self->results);
	input_close(self->input);
	close(self->spool.writer.fd);
	spool_free(&self->spool);
}

static void put_sample(FIXTURE_DATA(pass) * self, u64 time)
{
	put(self, TTR_SAMPLE, time, (&(struct ttr_sample){ BASE, 1, 0, PID, PID }));
}

/* The branch runs at @start, and twice more at intervals of 100. */
static void put_trace(FIXTURE_DATA(pass) * self, u64 start)
{
	struct dice dice = dice_of(1);
	struct encoder encoder = { .dice = &dice };

	encode_sync(&encoder);
	encode_trace_on(&encoder);
	encode_context(&encoder, BASE, &(struct pe_context){ PID, 0, true });
	for (int i = 0; i < 3; i++) {
		encode_atom(&encoder, true);
		encode_timestamp(&encoder, start + 100 * i);
	}
	put(self, TTR_TRACE, start + 300,
	    (&(struct ttr_trace){ .tid = TTR_NONE, .flags = TTR_TRACE_RESTART }),
	    .tail = encoder.bytes.at, .tail_size = encoder.bytes.count);
	vec_free(&encoder.bytes);
}

static void put_clock(FIXTURE_DATA(pass) * self)
{
	put(self, TTR_CLOCK, 0, (&(struct ttr_clock){ 0, NS_PER_SECOND, TTR_CLOCK_IN_TRACE }));
}

static struct pass *begin(FIXTURE_DATA(pass) * self)
{
	put(self, TTR_END, 0, &(struct ttr_end){ 0 });
	spool_work(&self->spool);
	self->input = allocated(capture_file_open(self->spool.writer.fd, &self->err));
	results_init(&self->results, self->input, &self->options);
	return &self->results.pass;
}

/* As a recorder writes it: each segment comes after the sideband of its time. */
static struct pass *begin_two_segments(FIXTURE_DATA(pass) * self)
{
	put(self, TTR_SWITCH, 50, (&(struct ttr_switch){ 0, PID, PID }));
	put_sample(self, 150);
	put_sample(self, 250);
	put_trace(self, 100);
	put_sample(self, 450);
	put(self, TTR_SWITCH, 650, (&(struct ttr_switch){ 0, TTR_NONE, TTR_NONE }));
	put_trace(self, 400);
	return begin(self);
}

static void tell(void *text, const struct event *event)
{
	char *end = strchr(text, 0);

	if (event->kind == EVENT_SAMPLE)
		sprintf(end, "sample@%" PRIu64 " ", event->sample->time);
	else if (event->kind == EVENT_SWITCH)
		sprintf(end, "%s@%" PRIu64 " ", event->context_switch->out ? "out" : "in",
			event->context_switch->time);
	else if (event->kind == EVENT_STOP)
		sprintf(end, "stop ");
	else
		sprintf(end, "%" PRIu64 " ", event->track->time);
}

TEST_F(pass, sideband_is_merged_by_time)
{
	char text[256] = "";

	put_clock(self);
	pass_add(begin_two_segments(self),
		 (struct analysis){ BIT(EVENT_RANGE) | SIDEBAND, tell, text });
	ASSERT_EQ(0, pass_run(&self->results.pass, &self->err));
	EXPECT_STREQ("in@50 100 sample@150 200 sample@250 300 400 sample@450 500 600 out@650 ",
		     text);
}

TEST_F(pass, without_a_clock_sideband_keeps_its_place_in_the_input)
{
	char text[256] = "";

	pass_add(begin_two_segments(self),
		 (struct analysis){ BIT(EVENT_RANGE) | SIDEBAND, tell, text });
	ASSERT_EQ(0, pass_run(&self->results.pass, &self->err));
	EXPECT_STREQ("in@50 sample@150 sample@250 100 200 300 sample@450 out@650 400 500 600 ",
		     text);
}

TEST_F(pass, a_selection_applies_to_every_analysis_that_does_not_see_all)
{
	char part[256] = "", all[256] = "";
	struct pass *pass;

	put_clock(self);
	pass = begin_two_segments(self);
	ASSERT_TRUE(selection_set_time(&pass->selection, "0.00000016,0.00000026"));
	pass_add(pass,
		 (struct analysis){ BIT(EVENT_RANGE) | BIT(EVENT_STOP) | SIDEBAND, tell, part });
	pass_add(pass, (struct analysis){ BIT(EVENT_RANGE), tell, all, .sees_all = true });
	ASSERT_EQ(0, results_read(&self->results, RESULTS_CALLS, &self->err));
	EXPECT_STREQ("200 sample@250 stop ", part);
	EXPECT_STREQ("100 200 300 400 500 600 ", all);
	EXPECT_EQ(1, self->results.profile.instructions);
	EXPECT_EQ(1, self->results.stacks.calls.tree.root.total);
	EXPECT_EQ(1, self->results.profile.samples.event->total.count);
}

TEST_F(pass, several_profiles_share_the_counts)
{
	struct profile other = { .as_traced = true };

	profile_attach(&other, begin_two_segments(self));
	ASSERT_EQ(0, results_read(&self->results, RESULTS_PROFILE, &self->err));
	ASSERT_EQ(0, profile_finish(&other, &self->results.losses, &self->err));
	EXPECT_FALSE(self->results.pass.seen[EVENT_RUN]);
	EXPECT_EQ(6, self->results.profile.instructions);
	EXPECT_EQ(6, other.instructions);
	EXPECT_EQ(3, other.samples.event->total.count);
	profile_free(&other);
}

static void count_in_order(void *count, const struct event *event)
{
	*(u64 *)count += event->sample->time == *(u64 *)count;
}

TEST_F(pass, more_samples_than_can_wait_all_arrive_in_order)
{
	const u64 total = 50000;
	u64 count = 0;

	put_clock(self);
	put_trace(self, 100);
	for (u64 time = 0; time < total; time++) {
		put_sample(self, time);
		spool_work(&self->spool);
	}
	put_trace(self, total);
	pass_add(begin(self), (struct analysis){ BIT(EVENT_SAMPLE), count_in_order, &count });
	ASSERT_EQ(0, results_read(&self->results, RESULTS_CALLS, &self->err));
	EXPECT_EQ(total, count);
	EXPECT_EQ(6, self->results.stacks.calls.tree.root.total);
}

TEST(both_kinds_of_switch_in_a_perf_data_are_events)
{
	struct perf_data data = { .pid = PID, .tid = PID, .time = 10 };
	struct input_options input_options = { 0 };
	struct decode_options options = { 0 };
	struct losses losses = { 0 };
	struct pass pass = { .options = &options, .losses = &losses };
	char text[256] = "";
	struct error err;

	perf_data_info(&data, TRCCONFIGR_CID);
	data.time = 20;
	perf_data_record(&data, PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT, "", 0, NULL);
	data.time = 30;
	perf_data_words(&data, PERF_RECORD_SWITCH_CPU_WIDE, 0);
	scratch_enter();
	perf_data_save(&data, "perf.data");
	pass.input = input_open("perf.data", &input_options, &err);
	scratch_leave();
	ASSERT_NE(NULL, pass.input);
	pass_add(&pass, (struct analysis){ BIT(EVENT_SWITCH), tell, text });
	ASSERT_EQ(0, pass_run(&pass, &err));
	EXPECT_STREQ("out@20 in@30 ", text);
	losses_free(&losses);
	input_close(pass.input);
}

TEST_HARNESS_MAIN
