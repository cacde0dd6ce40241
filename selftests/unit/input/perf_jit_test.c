// SPDX-License-Identifier: MIT
/* The names of generated code in a perf.data, and the parsers of the files that give them. */
#include <sys/stat.h>
#include <time.h>

#include "analysis/profile/functions.h"
#include "image/jit_function.h"
#include "support/dice.h"
#include "support/perf_fixture.h"

#define CODE 0x10000
#define BPF 0xffff800000001000
#define TID 5
#define MAP_PATH "root/tmp/perf-5.map"

static VEC(u8) dump;

static void save(const char *path, const void *bytes, size_t size)
{
	FILE *file;

	mkdir("root", 0700);
	mkdir("root/tmp", 0700);
	file = allocated(fopen(path, "w"));
	fwrite(bytes, 1, size, file);
	fclose(file);
}

static void dump_begin(void)
{
	const u32 header[10] = { 0x4a695444, 1, sizeof(header), 183, 0, TID };

	dump.count = 0;
	vec_append(&dump, header, sizeof(header));
}

static void dump_load(u64 time, u64 address, const char *name)
{
	const u32 code[] = { 0xd503201f, 0xd65f03c0 };
	const u64 fixed[] = { (u64)(56 + strlen(name) + 1 + sizeof(code)) << 32,
			      time,
			      0,
			      address,
			      address,
			      sizeof(code),
			      time };

	vec_append(&dump, fixed, sizeof(fixed));
	vec_append(&dump, name, strlen(name) + 1);
	vec_append(&dump, code, sizeof(code));
}

static void dump_move(u64 time, u64 load_time, u64 to)
{
	const u64 fixed[] = { 1 | 64ULL << 32, time, 0, to, 0, to, 8, load_time };

	vec_append(&dump, fixed, sizeof(fixed));
}

static void begin(bool monotonic, const char *file)
{
	data.event_count = 1;
	data.events[0] = (struct perf_event_attr){
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			       PERF_SAMPLE_TIME | PERF_SAMPLE_CPU,
		.sample_id_all = 1,
		.use_clockid = monotonic,
		.clockid = CLOCK_MONOTONIC,
	};
	data.time = 1;
	perf_data_comm(&data, TID, TID, true);
	if (file)
		perf_data_mmap(&data, 8 * CODE, file);
	perf_data_mmap(&data, CODE, "//anon");
}

static void add_sample(u64 time, u64 address)
{
	const u64 body[] = { FIRST_ID, address, TID | (u64)TID << 32, time, 0 };

	perf_data_record(&data, PERF_RECORD_SAMPLE,
			 address >> 63 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER, body,
			 sizeof(body), NULL);
}

static struct error notices;

static void note(const char *text)
{
	error_append(&notices, "%s\n", text);
}

/* Each function with its samples. */
static const char *reported(void)
{
	const struct input_options options = { .symfs = "root", .notice = note };
	static struct error out;
	struct profile profile = { 0 };
	struct losses losses = { 0 };
	struct functions functions;
	struct input *input;

	*out.text = *notices.text = '\0';
	perf_data_save(&data, "perf.data");
	input = input_open("perf.data", &options, &out);
	if (!input || profile_build(&profile, &losses, input, &(struct decode_options){ 0 }, &out))
		return out.text;
	functions_from_profile(&functions, &profile);
	vec_for_each(function, &functions.list)
		error_append(&out, "%s=%" PRIu64 "; ", function_name(function),
			     function->samples.count);
	functions_free(&functions);
	profile_free(&profile);
	losses_free(&losses);
	input_close(input);
	return out.text;
}

TEST_F(perf, a_map_names_samples_and_damage_costs_one_line)
{
	static const char map[] = "\xef\xbb\xbf"
				  "10000 10 JS:*f a.js:1\r\n10010\r\n\n0x10010 0x10 g\x1b[0m";

	save(MAP_PATH, map, sizeof(map) - 1);
	begin(false, NULL);
	for (int i = 0; i < 6; i++)
		add_sample(100, CODE + (i < 3 ? 0xf : i < 5 ? 0x10 : 0x20));
	EXPECT_STREQ("JS:*f a.js:1=3; g?[0m=2; [unknown]=1; ", reported());
	EXPECT_STREQ(
		MAP_PATH
		" is damaged, so some generated code has no name: line 2 is not START SIZE NAME\n",
		notices.text);
}

TEST_F(perf, a_map_cannot_tell_which_of_two_functions_ran)
{
	static const char map[] = "10000 10 f\n10000 10 f\n10008 8 g\n";

	save(MAP_PATH, map, sizeof(map) - 1);
	begin(false, NULL);
	for (int i = 0; i < 3; i++)
		add_sample(100, CODE + 4 * i);
	EXPECT_STREQ("f=2; g (or earlier code)=1; ", reported());
}

static void sample_two_functions(bool monotonic)
{
	dump_begin();
	dump_load(100, CODE, "first");
	dump_load(200, CODE, "second");
	dump_move(300, 100, CODE + 8);
	save("root/jit-5.dump", dump.at, dump.count);
	begin(monotonic, "/jit-5.dump");
	for (int i = 0; i < 6; i++)
		add_sample(i < 3 ? 150 : 350, i < 5 ? CODE : CODE + 8);
}

TEST_F(perf, a_jitdump_file_can)
{
	sample_two_functions(true);
	EXPECT_STREQ("first=3; second=2; first=1; ", reported());
}

TEST_F(perf, unless_the_recording_has_another_clock)
{
	sample_two_functions(false);
	EXPECT_STREQ("second (or earlier code)=5; first=1; ", reported());
}

TEST_F(perf, a_jitdump_file_that_is_cut_short_keeps_its_earlier_names)
{
	dump_begin();
	dump_load(100, CODE, "first");
	dump_load(100, CODE + 8, "second");
	save("root/jit-5.dump", dump.at, dump.count - 1);
	begin(true, "/jit-5.dump");
	for (int i = 0; i < 3; i++)
		add_sample(150, CODE + 4 * i);
	EXPECT_STREQ("first=2; [unknown]=1; ", reported());
	EXPECT_NE(NULL, strstr(notices.text, "later generated code has no name: it is cut short"));
}

TEST_F(perf, the_kernel_names_its_own)
{
	begin(false, NULL);
	perf_data_record(&data, 17, 0, (u64[]){ BPF, 8 | 1ULL << 32 }, 16, "bpf_prog_f");
	add_sample(100, BPF + 4);
	EXPECT_STREQ("bpf_prog_f=1; ", reported());
}

static void list_function(void *list, struct jit_function *function)
{
	error_append(list, "%s@%" PRIx64 " ", function->name, function->start);
}

/* Gives the parser the file as it grows by random amounts. */
static const char *parsed(jit_parse_fn *parse, const u8 *file, size_t size, struct dice *dice)
{
	static struct error list;
	struct jit_parser parser = { list_function, .context = &list };

	*list.text = '\0';
	for (size_t end = 0; end < size;) {
		end += min(size - end, dice_roll(dice, 40));
		parse(&parser, file + parser.offset, end - parser.offset, end == size);
	}
	error_append(&list, "%s", parser.damage.text);
	jit_parser_free(&parser);
	return list.text;
}

TEST(a_file_that_is_still_growing_gives_the_same_names)
{
	static const u8 map[] = "10 4 one\n20 4 two words\n30 4 three";

	dump_begin();
	dump_load(1, 0x10, "one");
	dump_move(2, 1, 0x20);
	dump_load(3, 0x30, "three");
	for (u32 seed = 0; seed < 100; seed++) {
		struct dice dice = dice_of(seed);

		EXPECT_STREQ("one@10 two words@20 three@30 ",
			     parsed(perf_map_parse, map, sizeof(map) - 1, &dice));
		EXPECT_STREQ("one@10 one@20 three@30 ",
			     parsed(jitdump_parse, dump.at, dump.count, &dice));
	}
}

TEST_HARNESS_MAIN
