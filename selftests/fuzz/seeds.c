// SPDX-License-Identifier: MIT
/*
 * usage: seeds [SNAPSHOT...]
 * Writes the binary seeds under the current directory, which holds the files that `seed` built.
 */
#include <err.h>
#include <stdio.h>

#include "decode/decode.h"
#include "decode/demux.h"
#include "format/ttr.h"
#include "support/perf_data.h"
#include "support/story.h"
#include "trace_case.h"
#include "views.h"

#define PROGRAM 0x10000
#define KERNEL 0xffff800008000000
#define TID 5
#define TRACE_ID 0x10
#define CONFIG 0x8c1
#define IDR0 0x28000ea1
#define IDR1 0x4100f403
#define IDR2 0x488
#define PAIR(low, high) ((u32)(low) | (u64)(high) << 32)

#define EXCERPT_SIZE 160
#define EXCERPT_CODE_MAX 512
#define EXCERPT_STREAMS 2

#define SYNC ASYNC_BYTES "\x01\x00\x04"
#define IN_PROGRAM "\x85\0\0\x01\0\0\0\0\0\xb0\x05\0\0\0"
#define IN_KERNEL "\x85\0\0\0\x08\0\x80\xff\xff\xb1\x05\0\0\0"
#define LOOP "\xf7\xf7\x95\x01\xf7"
#define SYSTEM_CALL "\xf7\xf7\x95\x01\xf6\x06\x05\x95\x03"
#define TIMESTAMP "\x02\x21"

/* A run of the program in `seed`, which is the kernel too. */
static const char run[] = SYNC IN_PROGRAM TIMESTAMP LOOP LOOP LOOP SYSTEM_CALL IN_KERNEL LOOP
	"\x02\x42" SYNC IN_PROGRAM LOOP LOOP SYSTEM_CALL;

static bytes_t seed, plain, framed;

static void put(const void *data, size_t size)
{
	if (size)
		vec_append(&seed, data, size);
}

static void put_separator(void)
{
	put(PART_SEPARATOR, strlen(PART_SEPARATOR));
}

static struct image *load(const char *path)
{
	struct image *image = image_new(path);
	struct error error;

	if (image_load(image, path, &error))
		errx(1, "%s", error.text);
	return image;
}

static void put_contents(const char *path)
{
	struct image *file = load(path);

	put(file->data, file->size);
	image_free(file);
}

static void save(const char *target)
{
	static int count;
	char *path = xasprintf("%s/seed-%d", target, count++);

	scratch_write(path, seed.at, seed.count);
	seed.count = 0;
	free(path);
}

/* Each frame names its source, so it holds 14 bytes. */
static void frame(bytes_t *frames, const bytes_t *trace)
{
	for (size_t at = 0; at < trace->count; frames->count += FRAME_SIZE) {
		u8 *out = vec_reserve(frames, FRAME_SIZE), flags = 0;

		out[0] = TRACE_ID << 1 | 1;
		for (int i = 1; i < FRAME_SIZE - 1; i++) {
			u8 byte = at < trace->count ? trace->at[at++] : 0;

			out[i] = i % 2 ? byte : byte & ~1;
			flags |= i % 2 ? 0 : (byte & 1) << i / 2;
		}
		out[FRAME_SIZE - 1] = flags;
	}
}

static void seed_trace(u8 view, enum protocol protocol, enum framing framing)
{
	struct trace_case head = { view,    protocol, PROFILE_A,
				   framing, TRACE_ID, TID_IN_CONTEXT_ID,
				   40,	    0,	      { CONFIG, IDR0, IDR1, IDR2 } };
	const bytes_t *trace = framing == FRAMING_NONE ? &plain : &framed;

	put(&head, sizeof(head));
	if (framing > FRAMING_MEMORY)
		put("\xff\xff\xff\x7f\xff\x7f", 6);
	put(trace->at, trace->count);
	put_separator();
	put(&(u64){ PROGRAM }, sizeof(u64));
	put_contents("program.bin");
	save("trace");
}

/* The code that the trace runs through, each block as a part. */
static void put_blocks(struct input *input)
{
	struct decoder *decoder = decoder_open(input, &SMALL_DECODER);
	struct table seen = TABLE(struct block, pc);
	size_t limit = seed.count + EXCERPT_CODE_MAX;
	struct error error;
	const struct event *event;

	while (seed.count < limit && decoder_next(decoder, &event, &error) > 0) {
		struct block key = { .pc = event->kind == EVENT_RANGE ? event->block->pc : 0 };

		if (!key.pc || table_find(&seen, &key))
			continue;
		table_get(&seen, &key);
		put_separator();
		put(&(u64){ block_start(&key) }, sizeof(u64));
		seed.count += code_read(event->block->code, block_start(&key),
					vec_reserve(&seed, event->block->size), event->block->size);
	}
	table_clear(&seen);
	decoder_close(decoder);
}

static void seed_excerpt(const struct piece *piece, struct machine *machine, u8 view)
{
	const struct source *source = &piece->stream->source;
	size_t sync_size = source_protocol(source)->async_size;
	const u8 *end = piece->data + piece->size;
	const u8 *sync =
		memmem(piece->data, piece->size, &ASYNC_BYTES[ASYNC_SIZE - sync_size], sync_size);
	struct trace_case head = { view,	 source->protocol, source->profile,
				   FRAMING_NONE, TRACE_ID,	   source->tid_field,
				   100 };
	struct trace_input trace = { .source = *source };

	if (!sync)
		return;
	trace.source.buffer = 0;
	trace.trace = (struct part){ sync, min(end - sync, EXCERPT_SIZE) };
	memcpy(head.regs, source->regs, sizeof(head.regs));
	put(&head, sizeof(head));
	put(sync, trace.trace.size);
	/* A second sync is where the stream can be cut. */
	if (view == VIEW_COUNT)
		put(sync, trace.trace.size);
	put_blocks(trace_input_rewind(&trace, machine));
	save("trace");
}

static void ignore(const char *text __maybe_unused)
{
}

static void seed_snapshot(const char *path)
{
	struct input_options options = { .notice = ignore };
	struct error error;
	struct input *input = input_open(path, &options, &error);
	struct demux *demux;
	struct piece piece;
	static u8 view;

	if (!input)
		errx(1, "%s", error.text);
	demux = demux_new(input, 64 * KIB);
	for (int left = EXCERPT_STREAMS; left && demux_next(demux, &piece, &error) > 0;) {
		if (piece.kind != PIECE_BYTES)
			continue;
		seed_excerpt(&piece, input->machine, VIEW_COUNT);
		seed_excerpt(&piece, input->machine, view++ % VIEW_COUNT);
		left--;
	}
	demux_free(demux);
	input_close(input);
}

static u8 record_time;

static void put_record(u16 type, const void *fixed, u8 size, const void *tail, size_t tail_size)
{
	put(&(struct record_case){ type, size, ++record_time }, sizeof(struct record_case));
	put(fixed, size);
	put(tail, tail_size);
	put_separator();
}

#define PUT_RECORD(type, layout, tail, tail_size, ...) \
	put_record(type, &(struct layout){ __VA_ARGS__ }, sizeof(struct layout), tail, tail_size)

static void put_image(const char *path, u64 offset, enum ttr_codec codec)
{
	struct image *file = load(path);
	u8 packed[4 * KIB];
	size_t size = ZSTD_compress(packed, sizeof(packed), file->data, file->size, 1);

	PUT_RECORD(TTR_IMAGE, ttr_image, "/a", 2, .size = file->size);
	PUT_RECORD(TTR_IMAGE_DATA, ttr_image_data, codec ? packed : file->data,
		   codec ? size : file->size, .size = file->size, .codec = codec);
	PUT_RECORD(TTR_IMAGE_END, ttr_image_end, NULL, 0, .state = TTR_IMAGE_WHOLE);
	PUT_RECORD(TTR_MAP, ttr_map, NULL, 0, PROGRAM, PROGRAM + file->size, offset, TID);
	PUT_RECORD(TTR_MAP, ttr_map, NULL, 0, KERNEL, KERNEL + file->size, offset, TTR_NONE);
	image_free(file);
}

/* Where `ld -N` puts the code: after the ELF header and one program header. */
#define TEXT_OFFSET 120

/* The zstd frame has one raw block, so that mutations of its record leave it valid. */
static void put_compressed(void)
{
	struct __attribute__((packed)) {
		u8 frame_and_raw_block[9];
		struct ttr_header header;
		struct ttr_thread thread;
	} tail = { { 0x28, 0xb5, 0x2f, 0xfd, 0x20, 32, 1, 1, 0 },
		   { .size = 32, .type = TTR_EXIT, .fixed_size = sizeof(tail.thread) },
		   { TID + 1, TID + 1 } };

	PUT_RECORD(TTR_COMPRESSED, ttr_compressed, &tail, sizeof(tail), 32, TTR_CODEC_ZSTD);
}

/* The program becomes generated code with a name and a line, and is then patched. */
static void put_generated(const bytes_t *trace, enum ttr_framing framing)
{
	static const char names[] = "\0\0\0\0\1\0\0\0a.js\0[jit]\0f";
	struct image *code = load("program.bin");

	PUT_RECORD(TTR_IMAGE, ttr_image, "//anon", 6, 0);
	PUT_RECORD(TTR_IMAGE_END, ttr_image_end, NULL, 0, 1, TTR_IMAGE_GENERATED);
	PUT_RECORD(TTR_FUNCTION, ttr_function, names, sizeof(names), PROGRAM, 8, TID, 0, 13);
	PUT_RECORD(TTR_CODE, ttr_map, code->data, code->size, PROGRAM, PROGRAM + code->size, 0, TID,
		   1);
	PUT_RECORD(TTR_CODE, ttr_map, code->data, 4, KERNEL, KERNEL + 4, 0, TTR_NONE, 0);
	PUT_RECORD(TTR_UNCERTAIN, ttr_uncertain, NULL, 0, KERNEL, KERNEL + 4, 1, TTR_NONE);
	PUT_RECORD(TTR_TRACE, ttr_trace, trace->at, trace->count, 0, 0, TID, framing,
		   TTR_TRACE_RESTART);
	image_free(code);
}

static void seed_capture(u8 view, bool elf, enum ttr_codec codec, enum ttr_framing framing)
{
	static const struct ttr_register regs[] = { { TTR_TRCCONFIGR, CONFIG },
						    { TTR_TRCIDR0, IDR0 },
						    { TTR_TRCIDR1, IDR1 },
						    { TTR_TRCIDR2, IDR2 },
						    { TTR_TRCIDR8, 0 } };
	const bytes_t *trace = framing ? &framed : &plain;

	record_time = 0;
	put((u8[]){ view, TTR_VERSION }, 2);
	put_record(TTR_INFO, NULL, 0, "backend\0module", 14);
	PUT_RECORD(TTR_SOURCE, ttr_source, regs, sizeof(regs), 0, 0, TRACE_ID,
		   framing ? TTR_PROTOCOL_ETMV4 : TTR_PROTOCOL_ETE, TTR_TID_IN_CONTEXT_ID);
	PUT_RECORD(TTR_CLOCK, ttr_clock, NULL, 0, 1, 1000, TTR_CLOCK_IN_TRACE);
	PUT_RECORD(TTR_NAME, ttr_thread, "name", 4, TID, TID);
	PUT_RECORD(TTR_EXEC, ttr_thread, NULL, 0, TID, TID);
	put_image(elf ? "program" : "program.bin", elf ? TEXT_OFFSET : 0, codec);
	PUT_RECORD(TTR_TRACE, ttr_trace, trace->at, trace->count / 2, 0, 0, TID, framing,
		   TTR_TRACE_RESTART);
	PUT_RECORD(TTR_FORK, ttr_fork, NULL, 0, TID + 1, TID + 1, TID, TID);
	PUT_RECORD(TTR_TRACE, ttr_trace, trace->at + trace->count / 2, trace->count / 2, 0, 0, TID,
		   framing);
	put_generated(trace, framing);
	PUT_RECORD(TTR_GAP, ttr_gap, NULL, 0, 1, 16, TTR_GAP_WRAP);
	put_compressed();
	PUT_RECORD(TTR_END, ttr_end, NULL, 0, 0);
	save("capture");
}

static void seed_capture_samples(void)
{
	static const u64 tail[] = { PROGRAM + 4, PROGRAM + 20, PROGRAM + 4, PAIR(3, 1),
				    PROGRAM,	 PROGRAM + 16, PAIR(1, 2) };

	put((u8[]){ VIEW_JSON, TTR_VERSION }, 2);
	PUT_RECORD(TTR_NAME, ttr_thread, "name", 4, TID, TID);
	put_image("program", TEXT_OFFSET, TTR_CODEC_NONE);
	PUT_RECORD(TTR_EVENT, ttr_event, "cycles", 6, 1);
	PUT_RECORD(TTR_BRANCH_SAMPLE, ttr_branch_sample, tail, sizeof(tail), 1,
		   { PROGRAM, 1, 0, TID, TID });
	PUT_RECORD(TTR_END, ttr_end, NULL, 0, 0);
	save("capture");
}

enum {
	RECORD_KSYMBOL = 17,
	RECORD_HW_ID = 21,
	RECORD_AUXTRACE_INFO = 70,
	RECORD_TIME_CONV = 79,
	RECORD_FEATURE = 80,
	FEATURE_OSRELEASE = 4,
	FEATURE_FILE = 128,
	FEATURE_FILE2 = 132,
	FEATURE_INIT_MAP = 134,
};

enum {
	WITH_RAW = BIT(0),
	WITH_ZSTD = BIT(1),
	WITH_VMLINUX = BIT(2),
	WITH_KCORE = BIT(3),
	WITH_NAMES = BIT(4),
};

/* With thread IDs in the VMID, the host is at EL2, and so the seed's kernel is a guest. */
static void perf_put_units(struct perf_data *data, unsigned int with)
{
	static const char release[] = "\x08\0\0\0006.1.0\0\0";

	if (with & WITH_RAW)
		perf_data_words(data, RECORD_AUXTRACE_INFO, 3, 2, PAIR(2, 8), 0, ETE_MAGIC, 0, 9,
				CONFIG, TRACE_ID, IDR0, IDR1, IDR2, 0, 0, 0x47705a13, 1,
				ETMV3_MAGIC, 1, 4, 0, TRACE_ID + 2, 0x344008f2, 0x410cf250);
	else
		perf_data_info(data, CONFIG & ~TRCCONFIGR_VMID);
	perf_data_words(data, RECORD_TIME_CONV, 1, 3, 0);
	perf_data_words(data, RECORD_HW_ID, TRACE_ID);
	if (data->pipe_mode)
		perf_data_words(data, RECORD_FEATURE, FEATURE_OSRELEASE, load_le64(release));
	else
		vec_append(&data->features[FEATURE_OSRELEASE], release, sizeof(release));
}

static void perf_put_tasks(struct perf_data *data, unsigned int with)
{
	size_t from = data->records.count;

	if (with & (WITH_VMLINUX | WITH_KCORE)) {
		perf_data_kernel_mmap(data, KERNEL, KERNEL, "[kernel.kallsyms]_text");
		perf_data_kernel_mmap(data, KERNEL - MIB, 0, "/m.ko");
	}
	perf_data_comm(data, TID, TID, true);
	perf_data_mmap(data, PROGRAM, "/a");
	perf_data_mmap(data, 2 * PROGRAM, "[vdso]");
	perf_data_build_id(data, "[vdso]", 0x11);
	if (data->simpleperf)
		vec_append(&data->features[FEATURE_INIT_MAP], data->records.at + from,
			   data->records.count - from);
	perf_data_fork(data, TID + 1, TID + 1);
	perf_data_start(data);
	perf_data_words(data, PERF_RECORD_SWITCH_CPU_WIDE, PAIR(TID, TID));
	if (with & WITH_ZSTD)
		perf_data_compress(data, from, 100);
}

static void perf_put_trace(struct perf_data *data, unsigned int with)
{
	const bytes_t *trace = with & WITH_RAW ? &plain : &framed;
	u64 flags = with & WITH_RAW ? AUX_RAW : 0;
	u8 packed[KIB];

	if (data->simpleperf && with & WITH_ZSTD) {
		perf_data_aux(data, 0, trace->count, flags);
		perf_data_auxtrace(
			data, 0, packed,
			ZSTD_compress(packed, sizeof(packed), trace->at, trace->count, 1));
		return;
	}
	perf_data_bytes(data, trace->at, trace->count, flags);
	perf_data_comm(data, TID, TID, true);
	perf_data_mmap(data, PROGRAM, "/b");
	perf_data_bytes(data, trace->at, trace->count, flags | PERF_AUX_FLAG_TRUNCATED);
	perf_data_words(data, PERF_RECORD_LOST, 0, 1);
	perf_data_words(data, PERF_RECORD_EXIT, PAIR(TID, TID), PAIR(TID, TID), 0);
}

/* A function of /a in each of simpleperf's sections, and a library in an archive. */
static void perf_put_names(struct perf_data *data)
{
	static const char fixed[] = "\x29\0\0\0/a\0\2\0\0\0\0\0\0\0\0\0\0\0\1\0\0\0"
				    "\0\0\0\0\0\0\0\0\x10\0\0\0f\0\0\0\0\0\0\0\0\0";
	static const char message[] = "\x15\0\0\0\x0a\2/a\x10\2\x22\7\x08\x10\x10\x08\x1a\1g"
				      "\x32\2\x08\0\x18\0";

	vec_append(&data->features[FEATURE_FILE], fixed, sizeof(fixed) - 1);
	vec_append(&data->features[FEATURE_FILE2], message, sizeof(message) - 1);
	perf_data_mmap(data, 3 * PROGRAM, "/b!/x.so");
	perf_data_mmap(data, 4 * PROGRAM, "//anon");
	perf_data_mmap(data, 5 * PROGRAM, "/jit-5.dump");
	perf_data_record(data, RECORD_KSYMBOL, 0, (u64[]){ 2 * KERNEL, PAIR(8, 1) }, 16, "f");
}

static void put_file_part(bool present, const char *path)
{
	put_separator();
	if (present)
		put_contents(path);
}

/* A perf map, and a jitdump file with a function's line, its code and its move. */
static void put_jit_files(void)
{
	const u64 at = 4 * PROGRAM;
	const u64 dump[] = { PAIR(0x4a695444, 1),
			     40,
			     0,
			     0,
			     0,
			     PAIR(2, 56),
			     1,
			     at,
			     1,
			     at,
			     1,
			     'a',
			     PAIR(0, 72),
			     1,
			     0,
			     at,
			     at,
			     8,
			     1,
			     'f',
			     0,
			     PAIR(1, 64),
			     2,
			     0,
			     at,
			     at,
			     at + 8,
			     8,
			     1 };
	char *map __free(memory) = xasprintf("%" PRIx64 " 8 g\n", at);

	put_separator();
	put(map, strlen(map));
	put_separator();
	put(dump, sizeof(dump));
}

static void seed_perf(struct perf_data data, unsigned int with)
{
	static u8 view;
	bytes_t file;

	perf_put_units(&data, with);
	perf_put_tasks(&data, with);
	if (with & WITH_NAMES)
		perf_put_names(&data);
	perf_put_trace(&data, with);
	file = perf_data_finish(&data);
	put(&(u8){ view++ % VIEW_INSTRUCTIONS }, 1);
	put(file.at, file.count);
	vec_free(&file);
	put_file_part(true, with & WITH_KCORE ? "program" : "program.bin");
	put_file_part(with & WITH_VMLINUX, "vmlinux");
	put_file_part(with & WITH_VMLINUX, "module.ko");
	put_file_part(with & WITH_KCORE, "vmlinux");
	put_file_part(with & WITH_KCORE, "kallsyms");
	put_file_part(true, with & WITH_NAMES ? "b.apk" : "program");
	if (with & WITH_NAMES)
		put_jit_files();
	save("perf");
}

static void seed_perfs(unsigned int with)
{
	seed_perf((struct perf_data){ .enable_on_exec = true }, with);
	seed_perf((struct perf_data){ .pipe_mode = true, .whole_cpus = true }, with);
	seed_perf((struct perf_data){ .pipe_mode = true, .per_thread = true, .timeless = true },
		  with);
	seed_perf((struct perf_data){ .simpleperf = true }, with);
}

/* Samples with branch stacks, call stacks, and registers with a copy of the stack. */
static void seed_perf_samples(u8 view, u64 branch_type)
{
	const u64 near = PROGRAM + 16, sp = 0x7000;
	struct perf_data data = { .event_count = 1 };
	bytes_t file;

	data.events[0] = (struct perf_event_attr){
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK |
			       PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
		.exclude_callchain_user = true,
		.branch_sample_type = branch_type,
		.sample_regs_user = 0xfULL << 29,
	};
	perf_data_arm64(&data);
	perf_data_comm(&data, TID, TID, true);
	perf_data_record(&data, PERF_RECORD_MMAP, PERF_RECORD_MISC_USER,
			 (u64[]){ PAIR(TID, TID), PROGRAM, 64, TEXT_OFFSET }, 32, "/a");
	perf_data_sample_words(&data, FIRST_ID, near, 0, 3, near + 4, PROGRAM + 4, 0x21, PROGRAM,
			       near, 0x42, PROGRAM + 4, PROGRAM, 2, 2, sp, PROGRAM + 4, sp, near,
			       16, 0, PROGRAM + 4, 16);
	file = perf_data_finish(&data);
	put(&view, 1);
	put(file.at, file.count);
	vec_free(&file);
	put_file_part(true, "unwound");
	save("perf");
}

int main(int argc, char **argv)
{
	vec_append(&plain, run, sizeof(run) - 1);
	frame(&framed, &plain);
	scratch_write("plain.bin", plain.at, plain.count);
	scratch_write("framed.bin", framed.at, framed.count);
	for (int view = 0; view <= VIEW_COUNT; view++) {
		seed_trace(view, PROTOCOL_ETE, FRAMING_NONE);
		seed_trace(VIEW_COUNT, view / 4, view % 4);
		seed_capture(view, view & 1, view / 2 & 1, view / 4 & 1);
	}
	for (unsigned int with = 0; with <= WITH_KCORE; with = 2 * with ?: 1)
		seed_perfs(with);
	seed_perf((struct perf_data){ .simpleperf = true }, WITH_NAMES);
	seed_perf_samples(VIEW_TEXT, PERF_SAMPLE_BRANCH_ANY);
	seed_perf_samples(VIEW_JSON, PERF_SAMPLE_BRANCH_ANY);
	seed_perf_samples(VIEW_JSON, PERF_SAMPLE_BRANCH_CALL_STACK);
	seed_perf_samples(VIEW_BRANCHES, PERF_SAMPLE_BRANCH_COND);
	seed_capture_samples();
	for (int i = 1; i < argc; i++)
		seed_snapshot(argv[i]);
	return 0;
}
