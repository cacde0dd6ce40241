// SPDX-License-Identifier: MIT
/* tracetool/trace.h, against the tool and against libopencsd. */
#include <errno.h>
#include <glob.h>
#include <pthread.h>

#include "base/procfs.h"
#include "support/perf_data.h"
#include "support/recording.h"
#include "support/story.h"
#include "tracetool/trace.h"

#include "kselftest_harness.h"

#define RANGES 1000
#define MANY_RANGES 150000
#define TIMEOUT 600
#define BASE 0x400000
#define MAIN (BASE + 0x1000)

typedef struct tracetool_trace_reader reader_t;

/* The text of an iteration, in the tool's formats. */
struct listing {
	const char *path;
	enum tracetool_trace_view view;
	struct tracetool_trace_options options;
	reader_t *reader;
	FILE *out;
	char *text;
	size_t size;
	u64 gaps, gap_bytes;
	int result;
};

static char *root, *tool;

static void put_name(struct listing *listing, const struct tracetool_trace_space *space,
		     u64 address)
{
	struct tracetool_trace_symbol symbol;

	if (tracetool_trace_find_symbol(listing->reader, space, address, &symbol))
		fputs(" [unknown]", listing->out);
	else
		fprintf(listing->out, " %s+0x%" PRIx64, symbol.name ?: basename(symbol.image),
			symbol.name ? address - symbol.start : symbol.offset);
}

static void put_column(FILE *out, bool known, u64 value)
{
	fprintf(out, known ? " %" PRIu64 : " -", value);
}

static void put_branch(struct listing *listing, const struct tracetool_trace_branch *branch)
{
	FILE *out = listing->out;

	fprintf(out, "%" PRIx64 " %" PRIx64 " %s %s", branch->from, branch->to,
		tracetool_trace_kind_name(branch->kind),
		branch->flags & TRACETOOL_TIME_INTERPOLATED ? "~" : "");
	if (!(branch->flags & TRACETOOL_TIME_KNOWN))
		fputc('-', out);
	else if (branch->flags & TRACETOOL_TIME_IN_TICKS)
		fprintf(out, "%" PRIu64, branch->time);
	else
		fprintf(out, "%" PRIu64 ".%09" PRIu64, branch->time / NS_PER_SECOND,
			branch->time % NS_PER_SECOND);
	put_column(out, branch->cycles, branch->cycles);
	put_column(out, branch->cpu != -1, branch->cpu);
	put_column(out, branch->tid != -1, (u32)branch->tid);
	put_name(listing, branch->from_space, branch->from);
	fputs(" =>", out);
	put_name(listing, branch->to_space, branch->to);
	fputc('\n', out);
}

static void listing_begin(struct listing *listing)
{
	listing->out = open_memstream(&listing->text, &listing->size);
	listing->result =
		tracetool_trace_open(&listing->reader, listing->path ?: ".", listing->view, &listing->options) ?:
			1;
}

static bool listing_step(struct listing *listing)
{
	const struct tracetool_trace_item *item;

	if (listing->result > 0)
		listing->result = tracetool_trace_next(listing->reader, &item);
	if (listing->result <= 0)
		return false;
	if (item->branch)
		put_branch(listing, item->branch);
	if (item->block)
		fprintf(listing->out, "%" PRIx64 " %" PRIx64 " %" PRIu64 " %" PRIu64 " %s\n",
			item->block->start, item->block->end, item->block->executed,
			item->block->taken, item->block->image);
	listing->gaps += item->gap ? item->gap->count : 0;
	listing->gap_bytes += item->gap ? item->gap->bytes : 0;
	return true;
}

static void listing_end(struct listing *listing)
{
	tracetool_trace_close(listing->reader);
	fclose(listing->out);
}

static void *list(void *listing)
{
	listing_begin(listing);
	while (listing_step(listing))
		continue;
	listing_end(listing);
	return NULL;
}

/* Whether the shell's @command prints @text, which is freed. The tool is "$T". */
static bool prints(const char *command, char *text)
{
	char *script = xasprintf("(%s) 2>/dev/null | diff - wanted >differences || "
				 "! sed 's/^/# /; 8q' differences",
				 command);
	bool same;

	scratch_text("wanted", text);
	setenv("T", tool, true);
	same = *text && !system(script);
	free(script);
	free(text);
	return same;
}

FIXTURE(library)
{
	struct recording recording;
};

FIXTURE_SETUP(library)
{
	tool = realpath(getenv("TRACETOOL") ?: "build/tracetool", NULL);
	root = realpath(".", NULL);
	ASSERT_NE(NULL, tool);
	scratch_enter();
}

FIXTURE_TEARDOWN(library)
{
	scratch_leave();
}

static void record(struct recording *recording, bool damaged)
{
	recording_make(recording);
	if (damaged)
		recording_damage(recording);
	recording_free(recording);
}

TEST_F_TIMEOUT(library, both_views_and_their_gaps_are_the_tools, TIMEOUT)
{
	u64 gaps = 0;

	for (u32 seed = 0; seed < 12; seed++) {
		struct listing branches = { 0 }, blocks = { .view = TRACETOOL_VIEW_BLOCKS };

		recording_plan(&self->recording, seed, RANGES);
		/* So that something outlives the damage. */
		self->recording.options.sync_period = 64;
		record(&self->recording, seed % 2 == 0);
		list(&branches);
		list(&blocks);
		EXPECT_EQ(0, branches.result | blocks.result);
		EXPECT_TRUE(prints("\"$T\" decode .", branches.text)) TH_LOG("seed %u", seed);
		EXPECT_TRUE(prints("\"$T\" export --format blocks -o - .", blocks.text));
		EXPECT_TRUE(
			prints("\"$T\" report --flat --json . | "
			       "jq '([.gaps[].count] | add // 0), ([.gaps[].bytes] | add // 0)'",
			       xasprintf("%" PRIu64 "\n%" PRIu64 "\n", branches.gaps,
					 branches.gap_bytes)));
		EXPECT_EQ(branches.gaps, blocks.gaps);
		EXPECT_EQ(branches.gap_bytes, blocks.gap_bytes);
		gaps += branches.gaps;
	}
	EXPECT_GT(gaps, 0);
}

TEST_F_TIMEOUT(library, captures_from_the_board_read_as_in_the_tool, TIMEOUT)
{
	glob_t found;
	char *captures = xasprintf("%s/selftests/compat/v1/{etm,ete,gap,crash}.ttr", root);

	ASSERT_EQ(0, glob(captures, GLOB_BRACE, NULL, &found));
	EXPECT_EQ(4, found.gl_pathc);
	for (char **path = found.gl_pathv; *path; path++) {
		struct listing branches = { .path = *path };
		struct listing blocks = { .path = *path, .view = TRACETOOL_VIEW_BLOCKS };

		setenv("INPUT", *path, true);
		list(&branches);
		list(&blocks);
		EXPECT_TRUE(prints("\"$T\" decode \"$INPUT\"", branches.text)) TH_LOG("%s", *path);
		EXPECT_TRUE(prints("\"$T\" export --format blocks -o - \"$INPUT\"", blocks.text));
	}
	globfree(&found);
	free(captures);
}

/* Each of its ranges as START END LAST_SIZE ATOM KIND, and zeros where the trace starts afresh. */
#define OPENCSD_RANGES                                                                                  \
	"trc_pkt_lister -ss_dir . -decode_only -logstdout | sed -En 's/.*ELEM_TRACE_ON.*/0 0 0 - -/p; " \
	"s/.*range=0x(\\w+):.0x(\\w+).*last_sz.(.). \\S+ (.) (\\S+).*/\\1 \\2 \\3 \\4 \\5/p'"

TEST_F_TIMEOUT(library, blocks_are_libopencsds, TIMEOUT)
{
	for (u32 seed = 20; seed < 24; seed++) {
		struct listing blocks = { .view = TRACETOOL_VIEW_BLOCKS };

		recording_plan(&self->recording, seed, RANGES);
		self->recording.options.max_depth = 0;
		self->recording.options.source_addresses = false;
		record(&self->recording, false);
		list(&blocks);
		scratch_text("blocks", blocks.text);
		EXPECT_GT(blocks.size, RANGES);
		EXPECT_TRUE(prints(
			"cut -d ' ' -f 1-4 blocks | sort >ours; " OPENCSD_RANGES
			" | awk '$3 { runs[$1 \" \" $2]++; taken[$1 \" \" $2] += $4 == \"E\" } "
			"END { for (at in runs) print at, runs[at], taken[at] }' | "
			"sort | diff - ours && echo same",
			xstrdup("same\n")));
		free(blocks.text);
	}
}

/* One that an instruction made by branching; or NULL. */
static const struct tracetool_trace_branch *next_jump(reader_t *reader)
{
	const struct tracetool_trace_item *item;

	while (tracetool_trace_next(reader, &item) > 0 && item->branch)
		if (item->branch->kind < TRACETOOL_BRANCH_TRACE_BEGIN &&
		    item->branch->kind != TRACETOOL_BRANCH_SYSCALL)
			return item->branch;
	return NULL;
}

/* With no interrupts, a taken branch leads to the next range. */
TEST_F_TIMEOUT(library, branches_are_libopencsds, TIMEOUT)
{
	for (u32 seed = 30; seed < 34; seed++) {
		struct walk_options *options = &self->recording.options;
		u64 start, end, size, from = 0, compared = 0;
		reader_t *reader;
		char atom, kind[8];
		FILE *theirs;

		recording_plan(&self->recording, seed, RANGES);
		options->max_depth = options->source_addresses = options->interrupts = false;
		self->recording.cores = 1;
		record(&self->recording, false);
		ASSERT_EQ(0, tracetool_trace_open(&reader, ".", TRACETOOL_VIEW_BRANCHES, NULL));
		theirs = popen(OPENCSD_RANGES, "r");
		while (fscanf(theirs, "%" SCNx64 "%" SCNx64 "%" SCNu64 " %c %7s", &start, &end,
			      &size, &atom, kind) == 5) {
			if (from) {
				const struct tracetool_trace_branch *ours = next_jump(reader);

				ASSERT_NE(NULL, ours);
				ASSERT_EQ(from, ours->from) TH_LOG("seed %u", seed);
				ASSERT_EQ(start ?: ours->to, ours->to) TH_LOG("seed %u", seed);
				compared += !!start;
			}
			from = atom == 'E' && strstr(kind, "BR") ? end - size : 0;
		}
		EXPECT_EQ(0, pclose(theirs));
		EXPECT_GT(compared, RANGES / 3);
		tracetool_trace_close(reader);
	}
}

static void build_program(const char *path, const char *callee)
{
	char *code = xasprintf(".type main, %%function\nmain: bl %1$s\nb main\n.size main, 8\n"
			       ".type %1$s, %%function\n%1$s: ret\n.size %1$s, 4\n",
			       callee);

	scratch_build(path, "-shared -Wl,-Ttext=0x1000", code);
	free(code);
}

/* Processes 5 and 6 each make a call, in different programs at one address. A tick is 40 ns. */
static void record_two_programs(void)
{
	const u32 time_conv = 79, info = 70;
	struct dice dice = dice_of(1);
	struct encoder trace = { .dice = &dice };
	struct perf_data data = { 0 };

	build_program("root/a", "first");
	build_program("root/b", "_Z6secondv");
	perf_data_words(&data, time_conv, 21, 40 << 21, 1000, 0, UINT64_MAX, 1);
	perf_data_words(&data, info, 3, 2, 0x800000001, 0, ETE_MAGIC, 0, 9, 0x841, 0x10, 0x28000ea1,
			0x4100f403, 0x488, 0, 0xcc, 0x47705a13, 1);
	encode_sync(&trace);
	for (s32 pid = 5; pid <= 6; pid++) {
		perf_data_comm(&data, pid, pid + 10, true);
		perf_data_mmap(&data, BASE, pid == 5 ? "/a" : "/b");
		encode_trace_on(&trace);
		encode_context(&trace, MAIN, &(struct pe_context){ pid + 10, 0, true });
		encode_atom(&trace, true);
		encode_timestamp(&trace, pid);
	}
	encode_commit(&trace, 0);
	perf_data_bytes(&data, trace.bytes.at, trace.bytes.count, AUX_RAW);
	perf_data_save(&data, "perf.data");
	vec_free(&trace.bytes);
}

TEST_F(library, a_branch_has_its_thread_its_time_and_its_own_symbols)
{
	struct listing listing = { .path = "perf.data", .options.symfs = "root" };
	VEC(struct tracetool_trace_branch) calls = { 0 };
	const struct tracetool_trace_item *item;
	struct tracetool_trace_symbol symbol;
	char symfs[] = "root";
	reader_t *reader;

	record_two_programs();
	list(&listing);
	EXPECT_TRUE(prints("\"$T\" decode --symfs root perf.data", listing.text));
	ASSERT_EQ(0, tracetool_trace_open(&reader, "perf.data", TRACETOOL_VIEW_BRANCHES,
					  &(struct tracetool_trace_options){ .symfs = symfs }));
	symfs[0] = '\0';
	while (tracetool_trace_next(reader, &item) > 0)
		if (item->branch && item->branch->kind == TRACETOOL_BRANCH_CALL)
			vec_push(&calls, *item->branch);
	ASSERT_EQ(2, calls.count);
	vec_for_each(call, &calls) {
		bool first = call == calls.at;

		EXPECT_EQ(first ? 5 : 6, call->pid);
		EXPECT_EQ(call->pid + 10, call->tid);
		EXPECT_STREQ("name", call->thread_name);
		EXPECT_EQ(TRACETOOL_TIME_KNOWN, call->flags);
		EXPECT_EQ(1000 + 40 * call->pid, call->time);
		ASSERT_EQ(0,
			  tracetool_trace_find_symbol(reader, call->to_space, call->to, &symbol));
		EXPECT_STREQ(first ? "first" : "second()", symbol.name);
		EXPECT_STREQ(first ? "/a" : "/b", symbol.image);
		EXPECT_EQ(MAIN + 8, symbol.start);
		EXPECT_EQ(MAIN + 12, symbol.end);
		EXPECT_EQ(0x1008, symbol.offset);
	}
	EXPECT_EQ(-ENOENT, tracetool_trace_find_symbol(reader, calls.at->to_space, 8, &symbol));
	EXPECT_EQ(NULL, symbol.image);
	tracetool_trace_close(reader);
	vec_free(&calls);
}

TEST_F(library, a_block_has_its_symbols)
{
	const struct tracetool_trace_item *item;
	struct tracetool_trace_symbol symbol;
	reader_t *reader;

	record_two_programs();
	ASSERT_EQ(0, tracetool_trace_open(&reader, "perf.data", TRACETOOL_VIEW_BLOCKS,
					  &(struct tracetool_trace_options){ .symfs = "root" }));
	for (int i = 0; i < 2; i++) {
		ASSERT_EQ(1, tracetool_trace_next(reader, &item));
		ASSERT_NE(NULL, item->block);
		EXPECT_EQ(1, item->block->instructions);
		ASSERT_EQ(0,
			  tracetool_trace_find_symbol(reader, item->block->space, MAIN, &symbol));
		EXPECT_STREQ("main", symbol.name);
		EXPECT_STREQ(i ? "/b" : "/a", symbol.image);
	}
	for (int i = 0; i < 2; i++)
		EXPECT_EQ(0, tracetool_trace_next(reader, &item));
	EXPECT_EQ(NULL, item);
	tracetool_trace_close(reader);
}

TEST_F(library, missing_code_is_a_gap_and_then_a_failure)
{
	record_two_programs();
	for (int view = 0; view <= TRACETOOL_VIEW_BLOCKS; view++) {
		const struct tracetool_trace_item *item;
		reader_t *reader, *other;
		int ret, gaps = 0;

		ASSERT_EQ(0, tracetool_trace_open(&reader, "perf.data", view, NULL));
		while ((ret = tracetool_trace_next(reader, &item)) > 0) {
			ASSERT_NE(NULL, item->gap);
			EXPECT_STREQ("no-image", item->gap->reason);
			EXPECT_EQ(MAIN, item->gap->address);
			EXPECT_STREQ(gaps ? "/b" : "/a", item->gap->image);
			gaps += item->gap->count;
		}
		EXPECT_EQ(2, gaps);
		EXPECT_EQ(-ENODATA, ret);
		EXPECT_EQ(-ENOENT, tracetool_trace_open(&other, "absent", view, NULL));
		EXPECT_EQ(-ENODATA, tracetool_trace_next(reader, &item));
		EXPECT_NE(NULL,
			  strstr(tracetool_trace_error(), "nothing was decoded from perf.data"));
		tracetool_trace_close(reader);
	}
}

static size_t thread_count(void)
{
	id_list threads = procfs_threads(getpid());
	size_t count = threads.count;

	vec_free(&threads);
	return count;
}

static int lowest_free_descriptor(void)
{
	int fd = dup(STDOUT_FILENO);

	close(fd);
	return fd;
}

/* LeakSanitizer checks the memory. A thread is listed for a moment after it has been joined. */
TEST_F_TIMEOUT(library, closing_early_leaves_nothing, TIMEOUT)
{
	int descriptor = lowest_free_descriptor();

	recording_plan(&self->recording, 40, MANY_RANGES);
	record(&self->recording, false);
	for (int view = 0; view <= TRACETOOL_VIEW_BLOCKS; view++) {
		for (int steps = 0; steps < 1000; steps = 30 * steps + 1) {
			struct listing listing = { .view = view, .options.threads = 64 };

			listing_begin(&listing);
			for (int i = 0; i < steps; i++)
				ASSERT_TRUE(listing_step(&listing));
			if (steps && view == TRACETOOL_VIEW_BRANCHES)
				EXPECT_GT(thread_count(), 1);
			listing_end(&listing);
			free(listing.text);
			while (thread_count() > 1)
				sched_yield();
		}
	}
	EXPECT_EQ(descriptor, lowest_free_descriptor());
	tracetool_trace_close(NULL);
}

TEST_F_TIMEOUT(library, readers_do_not_disturb_each_other, TIMEOUT)
{
	struct listing turns[] = { { .path = "." },
				   { .path = "perf.data", .options.symfs = "root" } };
	struct listing parallel[] = { turns[0], turns[1], turns[0] };
	pthread_t threads[ARRAY_SIZE(parallel)];

	record_two_programs();
	recording_plan(&self->recording, 41, RANGES);
	record(&self->recording, false);
	for (size_t i = 0; i < ARRAY_SIZE(parallel); i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, list, &parallel[i]));
	listing_begin(&turns[0]);
	listing_begin(&turns[1]);
	while (listing_step(&turns[0]) + listing_step(&turns[1]))
		continue;
	listing_end(&turns[0]);
	listing_end(&turns[1]);
	for (size_t i = 0; i < ARRAY_SIZE(parallel); i++) {
		pthread_join(threads[i], NULL);
		EXPECT_EQ(0, strcmp(turns[i % 2].text, parallel[i].text));
		free(parallel[i].text);
	}
	EXPECT_TRUE(prints("\"$T\" decode .", turns[0].text));
	EXPECT_TRUE(prints("\"$T\" decode --symfs root perf.data", turns[1].text));
}

static void keep_notice(const char *text, void *kept)
{
	error_format(kept, "%s", text);
}

TEST_F(library, a_raw_dump_is_described_by_options)
{
	struct dice dice = dice_of(1);
	struct encoder trace = { .dice = &dice };
	struct error notice = { 0 };
	struct listing listing = {
		.path = "dump",
		.view = TRACETOOL_VIEW_BLOCKS,
		.options = { .protocol = "etmv4",
			     .framing = "none",
			     .registers = (const char *[]){ "TRCCONFIGR=0x41", NULL },
			     .images = (const char *[]){ "a@0x400000", NULL },
			     .notice = keep_notice,
			     .context = &notice },
	};

	build_program("a", "first");
	encode_sync(&trace);
	encode_context(&trace, MAIN, &(struct pe_context){ 5, 0, true });
	encode_atom(&trace, true);
	encode_commit(&trace, 0);
	scratch_write("dump", trace.bytes.at, trace.bytes.count);
	list(&listing);
	EXPECT_STREQ("401000 401004 1 1 a\n", listing.text);
	EXPECT_NE(NULL, strstr(notice.text, "assuming a common core's TRCIDR0"));
	free(listing.text);
	vec_free(&trace.bytes);
}

TEST_F(library, failures_are_values_with_messages)
{
	static const char *const image[] = { "absent@0", NULL };
	static const struct {
		const char *path;
		int code, view;
		const char *message;
		struct tracetool_trace_options options;
	} cases[] = {
		{ "absent\033", ENOENT, .message = "cannot open absent?: No such file" },
		{ "text", EIO, .message = "text is not a trace" },
		{ "empty", EIO, .message = "empty is empty" },
		{ ".", EIO, .message = "is not a trace" },
		{ NULL, EINVAL, .message = "needs a path" },
		{ "text", EINVAL, .message = "no view 2", .view = 2 },
		{ "text", EINVAL, .message = "does not know those options", .options.flags = 1 },
		{ "text", EINVAL, .message = "does not know those options",
		  .options.reserved[6] = 1 },
		{ "text", EINVAL, .message = "257 threads", .options.threads = 257 },
		{ "text", EINVAL, .message = "not morse", .options.protocol = "morse" },
		{ "text", EINVAL, .message = "needs a protocol", .options.images = image },
		{ "text", EIO, .message = "cannot open absent",
		  .options = { .protocol = "ete", .images = image } },
	};

	scratch_text("text", "A shopping list");
	scratch_text("empty", "");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		reader_t *reader = (void *)cases;

		EXPECT_EQ(-cases[i].code, tracetool_trace_open(&reader, cases[i].path,
							       cases[i].view, &cases[i].options));
		EXPECT_EQ(NULL, reader);
		EXPECT_NE(NULL, strstr(tracetool_trace_error(), cases[i].message))
		TH_LOG("%s", tracetool_trace_error());
	}
	EXPECT_EQ(NULL, tracetool_trace_kind_name(TRACETOOL_BRANCH_TRACE_END + 1));
}

TEST_HARNESS_MAIN
