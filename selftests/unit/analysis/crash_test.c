// SPDX-License-Identifier: MIT
/* What the report of a trigger says when the recorder or the trace knows less than it might. */
#include <unistd.h>

#include "analysis/results.h"
#include "analysis/stacks/crash.h"
#include "capture/spool.h"
#include "support/capture_file.h"
#include "support/encoder.h"

#include "kselftest_harness.h"

#define PID 100
#define BASE 0x1000
#define DATA_FAULT 0x0c
#define IRQ 0x0e

static const u32 code[] = {
	0x94000002, /* 1000: bl 1008 */
	0x17ffffff, /* 1004: b 1000 */
	0x94000002, /* 1008: bl 1010 */
	0xd65f03c0, /* 100c: ret */
	0xd503201f, /* 1010: nop */
	0xf9400000, /* 1014: ldr x0, [x0] */
	0xd65f03c0, /* 1018: ret */
};

FIXTURE(crash)
{
	struct spool spool;
	struct dice dice;
	struct encoder encoder;
};

#define put(self, ...) spool_put(&(self)->spool, RECORD(__VA_ARGS__))

FIXTURE_SETUP(crash)
{
	self->encoder = (struct encoder){ .dice = &self->dice };
	spool_init(&self->spool, capture_file_new());
	capture_file_put_image(&self->spool, 0, "app", code, sizeof(code));
	put(self, TTR_NAME, 0, (&(struct ttr_thread){ PID, PID }));
	put(self, TTR_NAME, 0, (&(struct ttr_thread){ PID, PID + 1 }));
	put(self, TTR_MAP, 0, (&(struct ttr_map){ BASE, 2 * BASE, 0, PID, 0 }));
	encode_sync(&self->encoder);
}

FIXTURE_TEARDOWN(crash)
{
	close(self->spool.writer.fd);
	spool_free(&self->spool);
	vec_free(&self->encoder.bytes);
}

/* From @start, through @calls calls, to an exception at @end. */
static void run(struct encoder *encoder, s32 tid, u64 start, int calls, u8 type, u64 end)
{
	encode_trace_on(encoder);
	encode_context(encoder, start, &(struct pe_context){ tid, 0, true });
	while (calls--)
		encode_atom(encoder, true);
	encode_exception(encoder, type, end);
}

static void put_trace(struct spool *spool, const struct encoder *encoder)
{
	static const struct ttr_register idr2 = { TTR_TRCIDR2, 0x488 };
	struct ttr_source source = { 0, 0, 0x10, TTR_PROTOCOL_ETMV4, TTR_TID_IN_CONTEXT_ID };

	spool_put(spool, RECORD(TTR_SOURCE, 0, &source, .tail = &idr2, .tail_size = sizeof(idr2)));
	spool_put(spool, RECORD(TTR_TRACE, 0, &(struct ttr_trace){ .tid = TTR_NONE },
				.tail = encoder->bytes.at, .tail_size = encoder->bytes.count));
}

static void tell(FILE *out, struct input *input)
{
	static const struct decode_options options = { .threads = 1 };
	struct results results;
	struct crash crash;
	struct error err;

	results_init(&results, input, &options);
	crash_attach(&crash, &results.pass, &results.stacks, &(struct breakdowns){ 0 });
	if (results_read(&results, RESULTS_CALLS, &err))
		fputs(err.text, out);
	crash_finish(&crash);
	fprintf(out, "%d%s%s%s:", crash.tid, crash.guessed ? " guessed" : "",
		crash.reached ? "" : " unreached", crash.ran_on ? " ran on" : "");
	vec_for_each(frame, &crash.frames)
		fprintf(out, " %" PRIx64 "%s", frame->place.address, frame->traced ? "" : "?");
	fprintf(out, ", %zu branches", crash.branches.count);
	crash_free(&crash);
	results_free(&results);
}

/* @chain ends with zero. */
static const char *story(FIXTURE_DATA(crash) * self, u32 kind, s32 tid, const u64 *chain)
{
	static char text[256];
	FILE *out = allocated(fmemopen(text, sizeof(text), "w"));
	struct ttr_trigger trigger = { .pid = PID, .tid = tid, .kind = kind };
	struct input *input;
	struct error err;
	size_t depth = 0;

	while (chain[depth])
		depth++;
	put(self, TTR_TRIGGER, 0, &trigger, .tail = chain, .tail_size = depth * sizeof(*chain));
	put_trace(&self->spool, &self->encoder);
	put(self, TTR_END, 0, &(struct ttr_end){ 0 });
	spool_work(&self->spool);
	input = allocated(capture_file_open(self->spool.writer.fd, &err));
	tell(out, input);
	input_close(input);
	fclose(out);
	return text;
}

#define STORY(kind, tid, ...) story(self, TTR_TRIGGER_##kind, tid, (u64[]){ __VA_ARGS__ })

TEST_F(crash, frame_pointers_add_only_what_the_trace_lacks)
{
	run(&self->encoder, PID, 0x1008, 1, DATA_FAULT, 0x1014);
	EXPECT_STREQ("100: 1014 100c 1004?, 1 branches",
		     STORY(CRASH, PID, 0x1014, 0x100c, 0x1004, 0));
}

TEST_F(crash, a_leaf_has_no_frame_record)
{
	run(&self->encoder, PID, 0x1008, 1, DATA_FAULT, 0x1014);
	EXPECT_STREQ("100: 1014 100c 1004?, 1 branches", STORY(CRASH, PID, 0x1014, 0x1004, 0));
}

TEST_F(crash, frame_pointers_end_where_no_call_returns)
{
	run(&self->encoder, PID, 0x1010, 0, DATA_FAULT, 0x1014);
	EXPECT_STREQ("100: 1014 100c?, 0 branches",
		     STORY(CRASH, PID, 0x1014, 0x100c, 0x1018, 0x1004, 0));
}

TEST_F(crash, an_earlier_fault_at_that_address_is_not_the_crash)
{
	run(&self->encoder, PID, 0x1000, 2, DATA_FAULT, 0x1014);
	run(&self->encoder, PID, 0x1014, 0, IRQ, 0x1018);
	EXPECT_STREQ("100 unreached: 1014? 1004?, 0 branches",
		     STORY(CRASH, PID, 0x1014, 0x1004, 0));
}

TEST_F(crash, without_bpf_the_thread_that_faulted_is_taken)
{
	run(&self->encoder, PID + 1, 0x1000, 2, DATA_FAULT, 0x1014);
	run(&self->encoder, PID, 0x1010, 0, IRQ, 0x1014);
	EXPECT_STREQ("101 guessed: 1014 100c 1004, 2 branches", STORY(CRASH, TTR_NONE, 0));
}

TEST_F(crash, a_thread_that_was_not_held_is_said_to_have_run_on)
{
	run(&self->encoder, PID, 0x1008, 1, DATA_FAULT, 0x1010);
	run(&self->encoder, PID, 0x1010, 0, IRQ, 0x1014);
	run(&self->encoder, PID, 0x1014, 0, IRQ, 0x1018);
	EXPECT_STREQ("100 ran on: 1010 100c, 1 branches",
		     STORY(ENTRY, PID, 0x1010, 0x100c, 0x1004, 0));
}

TEST_F(crash, a_probe_after_trace_is_damage)
{
	put_trace(&self->spool, &self->encoder);
	put(self, TTR_PROBE, 0, &(struct ttr_probe){ 0 });
	put(self, TTR_END, 0, &(struct ttr_end){ 0 });
	spool_work(&self->spool);
	EXPECT_NE(NULL, strstr(capture_file_story(self->spool.writer.fd), "gap damaged"));
}

TEST_HARNESS_MAIN
