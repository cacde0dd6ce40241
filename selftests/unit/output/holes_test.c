// SPDX-License-Identifier: MIT
/* An image may claim far more than its capture holds. Exports cost only what it holds. */
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/profile/footprint.h"
#include "capture/spool.h"
#include "output/export/symfs.h"
#include "support/capture_file.h"
#include "support/encoder.h"
#include "support/story.h"

#include "kselftest_harness.h"

#define PID 100
#define BASE 0x1000
#define FAR (1024 * MIB)

static const u32 loop[] = { 0xd503201f /* nop */, 0x17ffffff /* b .-4 */ };

#define put(spool, ...) spool_put(spool, RECORD(__VA_ARGS__))

/* The loop is at the start and at FAR, in an image of twice that size. */
static void put_image(struct spool *spool)
{
	put(spool, TTR_IMAGE, 0, &(struct ttr_image){ 2 * FAR }, .tail = "/app", .tail_size = 4);
	for (u64 offset = 0; offset <= FAR; offset += FAR)
		put(spool, TTR_IMAGE_DATA, 0,
		    (&(struct ttr_image_data){ .offset = offset, .size = sizeof(loop) }),
		    .tail = loop, .tail_size = sizeof(loop));
	put(spool, TTR_IMAGE_END, 0, (&(struct ttr_image_end){ 0, TTR_IMAGE_SPARSE }));
	put(spool, TTR_NAME, 0, (&(struct ttr_thread){ PID, PID }));
	put(spool, TTR_MAP, 0, (&(struct ttr_map){ BASE, BASE + 3 * FAR, 0, PID, 0 }));
}

static void put_trace(struct spool *spool)
{
	struct ttr_source source = { 0, 0, 0x10, TTR_PROTOCOL_ETMV4, TTR_TID_NOT_TRACED };
	static const struct ttr_register idr2 = { TTR_TRCIDR2, 0x488 };
	static struct dice dice;
	struct encoder encoder = { .dice = &dice };

	encode_sync(&encoder);
	encode_trace_on(&encoder);
	encode_context(&encoder, BASE, &(struct pe_context){ 0, 0, true });
	encode_atom(&encoder, true);
	encode_sync(&encoder);
	put(spool, TTR_SOURCE, 0, &source, .tail = &idr2, .tail_size = sizeof(idr2));
	put(spool, TTR_TRACE, 0, &(struct ttr_trace){ .tid = PID }, .tail = encoder.bytes.at,
	    .tail_size = encoder.bytes.count);
	put(spool, TTR_END, 0, &(struct ttr_end){ 0 });
	spool_work(spool);
	vec_free(&encoder.bytes);
}

static struct stat copy_of(const struct image *image)
{
	struct draft *draft = draft_begin("out");
	struct stat status = { 0 };
	struct symfs symfs;
	struct error err;

	symfs_init(&symfs, draft);
	if (symfs_add_image(&symfs, image, &err) && !draft_publish(draft, &err))
		stat("out.symfs/app", &status);
	symfs_free(&symfs);
	draft_end(draft);
	return status;
}

TEST(dumps_and_copies_leave_the_holes_out)
{
	struct losses losses = { 0 };
	mappings_t dumps = { 0 };
	struct footprint footprint;
	struct spool spool;
	struct input *input;
	struct error err;
	struct stat copy;
	struct decode_options options = { .threads = 1 };
	struct pass pass;

	spool_init(&spool, capture_file_new());
	put_image(&spool);
	put_trace(&spool);
	input = allocated(capture_file_open(spool.writer.fd, &err));
	pass = (struct pass){ input, &options, &losses };
	footprint_attach(&footprint, &pass, false);
	ASSERT_EQ(0, pass_run(&pass, &err));
	ASSERT_EQ(2, footprint.instructions);
	footprint_lay_out(&footprint, footprint.processes.entries.at[0], &dumps);
	ASSERT_EQ(2, dumps.count);
	EXPECT_EQ(BASE + sizeof(loop), dumps.at[0].end);
	EXPECT_EQ(BASE + FAR, dumps.at[1].start);
	EXPECT_EQ(BASE + FAR + sizeof(loop), dumps.at[1].end);
	scratch_enter();
	copy = copy_of(dumps.at->image);
	scratch_leave();
	EXPECT_EQ(2 * FAR, copy.st_size);
	EXPECT_GT(MIB, copy.st_blocks * S_BLKSIZE);
	vec_free(&dumps);
	footprint_free(&footprint);
	losses_free(&losses);
	input_close(input);
	close(spool.writer.fd);
	spool_free(&spool);
}

TEST_HARNESS_MAIN
