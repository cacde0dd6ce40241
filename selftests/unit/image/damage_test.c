// SPDX-License-Identifier: MIT
/*
 * ELF files and snapshots, cut short and with bits flipped. The sanitisers see what goes wrong.
 * Captures and perf.data files have the same among their own tests.
 */
#include <glob.h>

#include "analysis/profile/annotation.h"
#include "decode/decode.h"
#include "image/debug_file.h"
#include "support/recording.h"
#include "support/story.h"

#include "kselftest_harness.h"

#define ROUNDS 1000
#define SOURCE                                                                \
	"extern int far(int);\n"                                              \
	"static inline int twice(int n) { return n > 3 ? far(n) : 2 * n; }\n" \
	"int _ZN1a1bEi(int n) { return twice(n) + 1; }\n"

typedef VEC(u8) contents;

FIXTURE(damage){};

FIXTURE_SETUP(damage)
{
	scratch_enter();
}

FIXTURE_TEARDOWN(damage)
{
	scratch_leave();
}

static contents contents_of(const char *path)
{
	struct image *file = image_new(path);
	contents copy = { 0 };
	struct error err;

	if (image_load(file, path, &err))
		abort();
	vec_append(&copy, file->data, file->size);
	image_free(file);
	return copy;
}

/* Exactly as large as it says, so that a read past its end is seen. */
static contents damaged(const contents *whole, struct dice *dice)
{
	bool cut = dice_one_in(dice, 4);
	size_t size = cut ? 1 + dice_roll(dice, whole->count) : whole->count;
	contents copy = { 0 };

	vec_append(&copy, whole->at, size);
	for (u32 flips = cut ? 0 : 1 + dice_roll(dice, 8); flips--;) {
		u32 bit = dice_roll(dice, 8 * size);

		copy.at[bit / 8] ^= BIT(bit % 8);
	}
	return copy;
}

/* Gives the number of instructions that have a source line, or -1 with an error. */
static int annotate(const contents *file, struct error *err)
{
	static const struct debug_search search;
	struct image *image = image_new("file");
	struct functions functions;
	int lines;

	image->data = file->at;
	image->size = file->count;
	image->search = &search;
	lines = functions_from_image(&functions, image, err);
	for (size_t i = 0; lines >= 0 && i < functions.list.count; i++) {
		struct annotated line;

		annotation_for_each(&line, &functions.list.at[i], WITH_SOURCE | WITH_LOOPS)
			lines += *function_name(&functions.list.at[i]) && line.source &&
				 lines_text(image, line.source);
	}
	functions_free(&functions);
	image->data = NULL;
	image_free(image);
	return lines;
}

TEST_F_TIMEOUT(damage, an_elf_file_is_annotated_or_refused, 600)
{
	static const char *const kinds[] = { "-shared", "-shared -gz", "-r -ffunction-sections" };
	struct dice dice = dice_of(1);
	struct error err;

	scratch_text("a.c", SOURCE);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		char *flags = xasprintf("%s -O1 -g -fPIC -Wl,-z,max-page-size=16,-z,norelro a.c",
					kinds[i]);
		int refused = 0, with_lines = 0;
		contents whole, first;

		scratch_build("a", flags, "");
		whole = contents_of("a");
		first = contents_of("a");
		ASSERT_LT(0, annotate(&first, &err));
		/* Exports write it out afterwards. */
		ASSERT_EQ(0, memcmp(first.at, whole.at, whole.count));
		vec_free(&first);
		for (int round = 0; round < ROUNDS; round++) {
			contents file = damaged(&whole, &dice);
			int lines = annotate(&file, &err);

			ASSERT_TRUE(lines >= 0 || strstr(err.text, "file"));
			refused += lines < 0;
			with_lines += lines > 0;
			vec_free(&file);
		}
		EXPECT_LT(0, refused);
		EXPECT_LT(ROUNDS / 10, with_lines);
		vec_free(&whole);
		free(flags);
	}
}

/* Gives the number of ranges, or -1 with an error. */
static int decode(struct error *err)
{
	static const struct decode_options options = { .threads = 1 };
	static const struct input_options input_options;
	struct input *input = input_open(".", &input_options, err);
	const struct event *event;
	struct decoder *decoder;
	int ranges = 0, ret;

	if (!input)
		return -1;
	decoder = decoder_open(input, &options);
	while ((ret = decoder_next(decoder, &event, err)) > 0)
		ranges += event->kind == EVENT_RANGE;
	decoder_close(decoder);
	input_close(input);
	return ret ?: ranges;
}

TEST_F_TIMEOUT(damage, a_snapshot_is_decoded_or_refused, 600)
{
	static struct recording recording;
	int refused = 0, decoded = 0;
	struct dice dice = dice_of(1);
	struct error err;
	glob_t files;

	recording_plan(&recording, 1, 100);
	recording_make(&recording);
	ASSERT_LT(0, decode(&err));
	ASSERT_EQ(0, glob("{*.ini,trace*}", GLOB_BRACE, NULL, &files));
	for (int round = 0; round < ROUNDS; round++) {
		const char *path = files.gl_pathv[round % files.gl_pathc];
		contents whole = contents_of(path), file = damaged(&whole, &dice);
		int ranges;

		scratch_write(path, file.at, file.count);
		err.text[0] = '\0';
		ranges = decode(&err);
		ASSERT_TRUE(ranges >= 0 || err.text[0]);
		refused += ranges < 0;
		decoded += ranges > 0;
		scratch_write(path, whole.at, whole.count);
		vec_free(&file);
		vec_free(&whole);
	}
	EXPECT_LT(0, refused);
	EXPECT_LT(0, decoded);
	globfree(&files);
	recording_free(&recording);
}

TEST_HARNESS_MAIN
