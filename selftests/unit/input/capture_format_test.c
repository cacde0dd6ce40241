// SPDX-License-Identifier: MIT
/* The reader of capture files, against files that are sound, cut short, damaged and newer. */
#include <unistd.h>
#include <zstd.h>

#include "analysis/pass.h"
#include "decode/demux.h"
#include "format/writer.h"
#include "support/capture_file.h"

#include "kselftest_harness.h"

#define PID 7
#define CODE "some code, some code, some code, some code, some code"
#define TEXT(text) .tail = (text), .tail_size = sizeof(text) - 1
#define PUT(writer, type, fixed, ...) writer_put(writer, RECORD(type, 500, fixed, __VA_ARGS__))
#define FIXED(name, ...) (&(struct ttr_##name){ __VA_ARGS__ })

FIXTURE(file)
{
	struct writer writer;
};

FIXTURE_SETUP(file)
{
	writer_init(&self->writer, capture_file_new());
}

FIXTURE_TEARDOWN(file)
{
	close(self->writer.fd);
	writer_free(&self->writer);
}

static void put_trace(struct writer *writer, const char *text)
{
	PUT(writer, TTR_TRACE,
	    FIXED(trace, .tid = PID, .framing = TTR_FRAMING_FORMATTER, .flags = TTR_TRACE_RESTART),
	    .tail = text, .tail_size = strlen(text));
}

static void put_piece(struct writer *writer, u64 offset)
{
	char packed[128];
	size_t size = ZSTD_compress(packed, sizeof(packed), CODE, sizeof(CODE), 1);

	PUT(writer, TTR_IMAGE_DATA, FIXED(image_data, offset, 0, sizeof(CODE), TTR_CODEC_ZSTD),
	    .tail = packed, .tail_size = size);
}

static void put_image(struct writer *writer)
{
	PUT(writer, TTR_IMAGE, FIXED(image, .size = 0x4000), TEXT("/bin/a\033pp"));
	put_piece(writer, 0x2000);
	PUT(writer, TTR_IMAGE_END, FIXED(image_end, 0, TTR_IMAGE_SPARSE));
}

static const char *finish(struct writer *writer)
{
	PUT(writer, TTR_END, FIXED(end, 0));
	writer_flush(writer);
	return capture_file_story(writer->fd);
}

static const char *const sample_lines[] = {
	"source etm3\n",
	"trace first in app: /bin/a?pp - -\n",
	"gap ring-full\n",
	"trace second in app: - - -\n",
};

/* Has a record of every type. @ends gets the offset at which each line's record ends. */
static const char *put_sample(struct writer *writer, u64 ends[ARRAY_SIZE(sample_lines)])
{
	struct ttr_register regs[] = { { TTR_TRCCONFIGR, 0xc1 }, { 0x444, 1 }, { TTR_TRCIDR8, 9 } };

	writer_put(writer, &(struct record){ TTR_INFO, TEXT("backend\0module\0") });
	PUT(writer, TTR_CLOCK, FIXED(clock, 1000, 62500000, TTR_CLOCK_IN_TRACE));
	PUT(writer, TTR_SOURCE, FIXED(source, 1, 3, 0x16, TTR_PROTOCOL_ETMV4, TTR_TID_IN_VMID),
	    .tail = regs, .tail_size = sizeof(regs));
	ends[0] = writer->offset;
	put_image(writer);
	PUT(writer, TTR_NAME, FIXED(thread, 6, 6), TEXT("app"));
	PUT(writer, TTR_MAP, FIXED(map, 0x1000, 0x2000, 0x2000, 6, 0));
	PUT(writer, TTR_FORK, FIXED(fork, PID, PID, 6, 6));
	PUT(writer, TTR_SWITCH, FIXED(switch, 3, PID, PID));
	put_trace(writer, "first");
	ends[1] = writer->offset;
	PUT(writer, TTR_GAP, FIXED(gap, 400, 4096, TTR_GAP_RING_FULL, 2));
	ends[2] = writer->offset;
	PUT(writer, TTR_EXEC, FIXED(thread, PID, PID));
	PUT(writer, TTR_EXIT, FIXED(thread, PID, PID));
	put_trace(writer, "second");
	ends[3] = writer->offset;
	return finish(writer);
}

/* The story of a sample whose first @sound bytes are all that can be read. */
static const char *sample_story(const u64 *ends, u64 sound, const char *last)
{
	static char story[256];
	char *at = story;

	for (size_t i = 0; i < ARRAY_SIZE(sample_lines) && ends[i] <= sound; i++)
		at = stpcpy(at, sample_lines[i]);
	stpcpy(at, last);
	return story;
}

TEST_F(file, gives_back_what_was_written)
{
	u64 ends[ARRAY_SIZE(sample_lines)];
	const char *story = put_sample(&self->writer, ends);
	const struct mapping *mapping;
	struct input_item item;
	struct error err;
	struct input *input = capture_file_open(self->writer.fd, &err);
	size_t size;

	EXPECT_STREQ(sample_story(ends, UINT64_MAX, ""), story);
	ASSERT_EQ(1, input_next(input, &item, &err));
	EXPECT_STREQ("module", input->backend);
	EXPECT_TRUE(item.source.buffer == 1 && item.source.cpu == 3);
	EXPECT_TRUE(item.source.trace_id == 0x16 && item.source.tid_field == TID_IN_VMID);
	EXPECT_TRUE(item.source.regs[TRCCONFIGR] == 0xc1 && item.source.regs[TRCIDR8] == 9);
	EXPECT_TRUE(input->clock.known && input->clock.ticks == 1000 && input->clock.ns == 500);
	EXPECT_EQ(16, input->clock.mult >> input->clock.shift);

	ASSERT_EQ(1, input_next(input, &item, &err));
	EXPECT_EQ(ITEM_SWITCH, item.kind);
	EXPECT_TRUE(item.context_switch.cpu == 3 && item.context_switch.tid == PID);

	ASSERT_EQ(1, input_next(input, &item, &err));
	EXPECT_EQ(FRAMING_MEMORY, item.chunk.framing);
	mapping = space_find(machine_view(input->machine, PID, UINT64_MAX).user, 0x1000, NULL);
	EXPECT_STREQ(CODE, (const char *)mapping_code(mapping, 0x1000, &size));

	ASSERT_EQ(1, input_next(input, &item, &err));
	EXPECT_TRUE(item.gap.cpu == 2 && item.gap.bytes == 4096);
	EXPECT_TRUE(item.gap.time_start == 400 && item.gap.time_end == 500);
	input_close(input);
}

TEST_F(file, compressed_records_read_the_same)
{
	u64 ends[ARRAY_SIZE(sample_lines)];

	writer_compress(&self->writer);
	put_sample(&self->writer, ends);
	EXPECT_STREQ(sample_story(ends, UINT64_MAX, ""), capture_file_story(self->writer.fd));
}

/* A compressed record that holds one of @type, with @size in its header. */
static const char *story_of_compressed(u16 type, u32 size, struct ttr_compressed fixed)
{
	struct {
		struct ttr_header header;
		struct ttr_gap gap;
	} inner = { { 0, size, type, sizeof(inner.gap), 0 }, { .reason = TTR_GAP_WRAP } };
	struct writer writer;
	const char *story;
	char packed[128];

	writer_init(&writer, capture_file_new());
	PUT(&writer, TTR_REQUIRED | 24, &fixed, .tail = packed,
	    .tail_size = ZSTD_compress(packed, sizeof(packed), &inner, sizeof(inner), 1));
	story = finish(&writer);
	close(writer.fd);
	writer_free(&writer);
	return story;
}

TEST(a_compressed_record_is_checked)
{
	const struct ttr_compressed right = { 56, 1 };

	EXPECT_STREQ("gap wrap\n", story_of_compressed(TTR_GAP, 56, right));
	EXPECT_STREQ("gap damaged\n", story_of_compressed(TTR_GAP, 57, right));
	EXPECT_STREQ("gap damaged\n", story_of_compressed(TTR_GAP, 0, right));
	EXPECT_STREQ("gap damaged\n", story_of_compressed(TTR_END, 56, right));
	EXPECT_STREQ("gap damaged\n", story_of_compressed(TTR_COMPRESSED, 56, right));
	for (u32 size = 0; size < 2 * TTR_PIECE_MAX; size = 2 * size + 1)
		EXPECT_STREQ("gap damaged\n",
			     story_of_compressed(TTR_GAP, 56, (struct ttr_compressed){ size, 1 }));
	EXPECT_STREQ(
		"error: it has compression method 2, which this tracetool does not know: use a newer one\n",
		story_of_compressed(TTR_GAP, 56, (struct ttr_compressed){ 56, 2 }));
}

static void check_piece(void *next, const struct piece *piece)
{
	for (size_t at = 0; at < piece->size; at += sizeof(u64))
		*(u64 *)next += load_le64(piece->data + at) == *(u64 *)next;
}

TEST_F(file, threads_unpack_records_in_order)
{
	static const struct decode_options options = { .threads = 4 };
	struct losses losses = { 0 };
	u64 written = 0, read = 0;
	struct pass pass = { .options = &options, .losses = &losses };
	struct error err;

	writer_compress(&self->writer);
	PUT(&self->writer, TTR_SOURCE, FIXED(source, .protocol = TTR_PROTOCOL_ETE));
	while (written < 2 * MIB) {
		u64 numbers[1000];

		for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
			numbers[i] = written++;
		PUT(&self->writer, TTR_TRACE, FIXED(trace, .tid = PID), .tail = numbers,
		    .tail_size = sizeof(numbers));
	}
	PUT(&self->writer, TTR_END, FIXED(end, 0));
	writer_flush(&self->writer);
	EXPECT_LT(self->writer.offset, written * sizeof(u64) / 2);
	pass.input = capture_file_open(self->writer.fd, &err);
	pass_add(&pass, (struct analysis){ .context = &read, .take_piece = check_piece });
	EXPECT_EQ(0, pass_run(&pass, &err));
	EXPECT_EQ(written, read);
	losses_free(&losses);
	input_close(pass.input);
}

TEST_F(file, reads_from_a_pipe)
{
	u64 ends[ARRAY_SIZE(sample_lines)];
	char bytes[4096];
	ssize_t size;
	int fds[2];

	put_sample(&self->writer, ends);
	size = pread(self->writer.fd, bytes, sizeof(bytes), 0);
	ASSERT_EQ(0, pipe(fds));
	ASSERT_EQ(size, write(fds[1], bytes, size));
	close(fds[1]);
	EXPECT_STREQ(sample_story(ends, UINT64_MAX, ""), capture_file_story(fds[0]));
}

TEST_F(file, cut_at_any_byte_keeps_the_whole_records)
{
	u64 ends[ARRAY_SIZE(sample_lines)];

	put_sample(&self->writer, ends);
	for (u64 size = self->writer.offset - 1; size; size--) {
		ASSERT_EQ(0, ftruncate(self->writer.fd, size));
		ASSERT_STREQ(sample_story(ends, size, "gap truncated\n"),
			     capture_file_story(self->writer.fd));
	}
}

static bool flip(int fd, u64 at, int bit)
{
	u8 byte;

	return pread(fd, &byte, 1, at) == 1 && pwrite(fd, &(u8){ byte ^ BIT(bit) }, 1, at) == 1;
}

TEST_F(file, damaged_at_any_bit_keeps_the_records_before)
{
	u64 ends[ARRAY_SIZE(sample_lines)];

	put_sample(&self->writer, ends);
	for (u64 bit = 8 * strlen(TTR_MAGIC); bit < 8 * self->writer.offset; bit++) {
		const char *story;

		ASSERT_TRUE(flip(self->writer.fd, bit / 8, bit % 8));
		story = capture_file_story(self->writer.fd);
		/* A size that now leads past the end looks like a cut. */
		if (strcmp(sample_story(ends, bit / 8, "gap truncated\n"), story) != 0)
			ASSERT_STREQ(sample_story(ends, bit / 8, "gap damaged\n"), story);
		ASSERT_TRUE(flip(self->writer.fd, bit / 8, bit % 8));
	}
}

TEST_F(file, notices_a_missing_record)
{
	put_trace(&self->writer, "kept");
	self->writer.offset += sizeof(struct ttr_header);
	put_trace(&self->writer, "moved");
	EXPECT_STREQ("trace kept\ngap damaged\n", finish(&self->writer));
}

TEST_F(file, notices_what_follows_the_end)
{
	finish(&self->writer);
	put_trace(&self->writer, "late");
	EXPECT_STREQ("gap damaged\n", finish(&self->writer));
}

TEST_F(file, skips_what_a_later_writer_may_add)
{
	struct {
		struct ttr_trace known;
		u64 added;
	} grown = { .added = UINT64_MAX };

	PUT(&self->writer, 0x7000, &grown, TEXT("optional"));
	PUT(&self->writer, TTR_TRACE, &grown, TEXT("grown"));
	PUT(&self->writer, TTR_TRACE, &(u64){ 0 }, TEXT("older"));
	PUT(&self->writer, TTR_GAP, FIXED(gap, .reason = 1000));
	PUT(&self->writer, TTR_GAP, FIXED(gap, .reason = TTR_GAP_SWITCHES));
	EXPECT_STREQ("more grown\nmore older\ngap other\n", finish(&self->writer));
}

TEST_F(file, refuses_a_required_record)
{
	PUT(&self->writer, TTR_REQUIRED | 99, &(u64){ 0 });
	EXPECT_STREQ(
		"error: it has a required record of type 99, which this tracetool does not know: use a newer one\n",
		finish(&self->writer));
}

TEST_F(file, refuses_a_newer_version)
{
	struct ttr_file_header header = record_file_header(2);

	memcpy(self->writer.buffer.at, &header, sizeof(header));
	EXPECT_STREQ(
		"error: its format is version 2, and this tracetool reads up to version 1: use a newer one\n",
		finish(&self->writer));
}

TEST_F(file, never_changes_an_image_that_has_ended)
{
	put_image(&self->writer);
	put_piece(&self->writer, 0x3000);
	EXPECT_STREQ("gap damaged\n", finish(&self->writer));
}

TEST_F(file, never_maps_an_image_that_is_open)
{
	PUT(&self->writer, TTR_IMAGE, FIXED(image, .size = 0x4000));
	PUT(&self->writer, TTR_MAP, FIXED(map, 0x1000, 0x2000, 0, PID, 0));
	EXPECT_STREQ("gap damaged\n", finish(&self->writer));
}

TEST_F(file, keeps_a_piece_inside_its_image)
{
	PUT(&self->writer, TTR_IMAGE, FIXED(image, .size = 0x4000));
	put_piece(&self->writer, 0x4000 - sizeof(CODE) + 1);
	EXPECT_STREQ("gap damaged\n", finish(&self->writer));
}

TEST_F(file, limits_the_size_of_images)
{
	PUT(&self->writer, TTR_IMAGE, FIXED(image, .size = BIT(60)));
	EXPECT_STREQ("error: it exceeds the limit of 256 GiB of traced files\n",
		     finish(&self->writer));
}

/* Sound checksums over arbitrary fields. The sanitizers judge the reads. */
TEST(survives_any_record)
{
	srandom(1);
	for (int round = 0; round < 3000; round++) {
		struct writer writer;
		u32 words[24];

		writer_init(&writer, capture_file_new());
		put_image(&writer);
		PUT(&writer, TTR_IMAGE, FIXED(image, .size = 64));
		for (int i = 0; i < 4; i++) {
			for (size_t j = 0; j < ARRAY_SIZE(words); j++)
				words[j] = random() % 8 ? random() % 2 : -(random() % 3);
			writer_put(&writer,
				   &(struct record){ 2 + random() % TTR_SWITCH, 0, words,
						     words + 12, random() % 48, random() % 48 });
		}
		ASSERT_EQ(NULL, strstr(finish(&writer), "truncated"));
		close(writer.fd);
		writer_free(&writer);
	}
}

/* The example in docs/capture-format.md. */
TEST_F(file, has_the_specified_bytes)
{
	static const u8 wanted[] = {
		0x89, 0x54, 0x54, 0x52, 0x0d, 0x0a, 0x1a, 0x0a, 0x01, 0x00, 0x00, 0x00, 0x3e,
		0x49, 0x74, 0xee, 0xc3, 0x56, 0x65, 0x5c, 0x3f, 0xe6, 0x1b, 0x54, 0x23, 0x00,
		0x00, 0x00, 0x0b, 0x00, 0x08, 0x00, 0xe8, 0x03, 0x00, 0x00, 0x00, 0x00, 0x00,
		0x00, 0x07, 0x00, 0x00, 0x00, 0x08, 0x00, 0x00, 0x00, 0x61, 0x70, 0x70,
	};

	writer_put(&self->writer, RECORD(TTR_NAME, 1000, FIXED(thread, 7, 8), TEXT("app")));
	ASSERT_EQ(sizeof(wanted), self->writer.buffer.count);
	EXPECT_EQ(0, memcmp(wanted, self->writer.buffer.at, sizeof(wanted)));
}

TEST(has_the_specified_sizes)
{
	EXPECT_EQ(8, sizeof(struct ttr_end));
	EXPECT_EQ(16, sizeof(struct ttr_source));
	EXPECT_EQ(24, sizeof(struct ttr_clock));
	EXPECT_EQ(24, sizeof(struct ttr_trace));
	EXPECT_EQ(32, sizeof(struct ttr_gap));
	EXPECT_EQ(80, sizeof(struct ttr_image));
	EXPECT_EQ(24, sizeof(struct ttr_image_data));
	EXPECT_EQ(8, sizeof(struct ttr_image_end));
	EXPECT_EQ(32, sizeof(struct ttr_map));
	EXPECT_EQ(16, sizeof(struct ttr_fork));
	EXPECT_EQ(16, sizeof(struct ttr_switch));
	EXPECT_EQ(8, sizeof(struct ttr_compressed));
}

TEST_F(file, gap_reasons_have_the_numbers_of_the_specification)
{
	static const u32 reasons[] = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 17, 18, 19, 20 };

	for (size_t i = 0; i < ARRAY_SIZE(reasons); i++)
		PUT(&self->writer, TTR_GAP, FIXED(gap, .reason = reasons[i]));
	EXPECT_STREQ("gap other\ngap wrap\ngap ring-full\ngap overflow\ngap power-down\n"
		     "gap sink-error\ngap paused\ngap sideband-lost\ngap code-replaced\n"
		     "gap untraced-cpu\ngap privileged-exec\ngap stopped\ngap sink-full\n"
		     "gap shared-sink\ngap swap\ngap no-memory\n",
		     finish(&self->writer));
}

/* By the numbers of the format's page, since no kept capture has these records. */
TEST_F(file, holds_add_up_and_the_end_announces_late_probes)
{
	const u64 hold_start = 300, probe[] = { 0x2004, 0 };
	const u32 end[] = { 0, 1 };
	struct input_item item;
	struct input *input;
	struct error err;

	put_image(&self->writer);
	put_trace(&self->writer, "first");
	PUT(&self->writer, 23, &hold_start);
	PUT(&self->writer, 22, &probe);
	PUT(&self->writer, 23, &hold_start);
	put_trace(&self->writer, "second");
	PUT(&self->writer, 1, &end);
	writer_flush(&self->writer);
	input = capture_file_open(self->writer.fd, &err);
	ASSERT_NE(NULL, input);
	EXPECT_TRUE(input->probed);
	ASSERT_EQ(1, input_next(input, &item, &err));
	EXPECT_EQ(0, item.chunk.span.held);
	ASSERT_EQ(1, input_next(input, &item, &err));
	EXPECT_EQ(400, item.chunk.span.held);
	ASSERT_EQ(1, input->probes.count);
	EXPECT_EQ(0x2004, input->probes.at->offset);
	input_close(input);
}

TEST_F(file, a_sample_has_its_callers_and_then_its_branches)
{
	const u64 event[] = { 1, 0 }, tail[] = { 0x2008, 0x2010, 0x2020, 9 | 2ULL << 32 };
	u64 fixed[] = { 1, 0x2004, 50, 0, 0, 0 };
	struct input_item item;
	struct input *input;
	struct error err;

	PUT(&self->writer, 16, &event, TEXT("cycles"));
	PUT(&self->writer, 0x8000 | 28, &fixed, .tail = tail, .tail_size = sizeof(tail));
	fixed[0] = 5;
	PUT(&self->writer, 0x8000 | 28, &fixed, .tail = tail, .tail_size = sizeof(tail));
	writer_flush(&self->writer);
	input = capture_file_open(self->writer.fd, &err);
	ASSERT_NE(NULL, input);
	ASSERT_EQ(1, input_next(input, &item, &err));
	EXPECT_EQ(0x2004, item.sample.address);
	EXPECT_EQ(50, item.sample.period);
	ASSERT_EQ(1, item.sample.caller_count);
	EXPECT_EQ(0x2008, item.sample.callers[0]);
	ASSERT_EQ(1, item.sample.branch_count);
	EXPECT_EQ(0, memcmp(item.sample.branches,
			    &(struct branch_record){ 0x2010, 0x2020, 9, BRANCH_MISPREDICTED },
			    sizeof(struct branch_record)));
	ASSERT_EQ(1, input_next(input, &item, &err));
	EXPECT_EQ(ITEM_GAP, item.kind);
	EXPECT_EQ(GAP_DAMAGED, item.gap.reason);
	input_close(input);
}

TEST_F(file, an_unassigned_gap_reason_is_not_known)
{
	static const u32 reasons[] = { 14, 15, 16, 1000, UINT32_MAX };

	for (size_t i = 0; i < ARRAY_SIZE(reasons); i++)
		PUT(&self->writer, TTR_GAP, FIXED(gap, .reason = reasons[i]));
	EXPECT_STREQ("gap other\ngap other\ngap other\ngap other\ngap other\n",
		     finish(&self->writer));
}

TEST_HARNESS_MAIN
