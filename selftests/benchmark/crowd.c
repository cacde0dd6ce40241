// SPDX-License-Identifier: MIT
/*
 * usage: crowd threads|processes|mappings|functions COUNT CALLS
 *
 * Writes one made-up run of ./program as both capture.ttr and perf.data, and prints its number of
 * instructions. The run has COUNT threads, processes or libraries, or COUNT shares of the
 * program's functions, and makes CALLS calls in each. growth.py builds the program, and has its
 * code. A library is a copy of it with another build ID.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/writer.h"
#include "image/elf.h"
#include "support/encoder.h"
#include "support/perf_data.h"
#include "support/story.h"

#define FIRST_PID 1000
#define FIRST_ADDRESS 0x10000000
#define FUNCTION_SIZE 16
#define INSN_SIZE 4
#define CONTEXT_IDS 0x41
#define TRACE_ID 0x10

struct run {
	struct writer capture;
	struct perf_data perf; /* also holds the time, and the thread that is running */
	struct image *program;
	struct elf_layout layout;
	u32 images, calls;
	u64 next_address, instructions;
	struct dice dice;
};

#define PUT(run, type, ...) writer_put(&(run)->capture, RECORD(type, (run)->perf.time, __VA_ARGS__))

static void begin(struct run *run)
{
	static const struct ttr_register registers[] = { { TTR_TRCCONFIGR, CONTEXT_IDS },
							 { TTR_TRCIDR0, 0x28000ea1 },
							 { TTR_TRCIDR1, 0x4100f403 },
							 { TTR_TRCIDR2, 0x488 } };
	struct ttr_source source = { .trace_id = TRACE_ID,
				     .protocol = TTR_PROTOCOL_ETMV4,
				     .tid_field = TTR_TID_IN_CONTEXT_ID };

	PUT(run, TTR_SOURCE, &source, .tail = registers, .tail_size = sizeof(registers));
	perf_data_info(&run->perf, CONTEXT_IDS);
}

static void start_thread(struct run *run, s32 pid, s32 tid)
{
	PUT(run, TTR_FORK, (&(struct ttr_fork){ pid, tid, FIRST_PID, FIRST_PID }));
	run->perf.pid = run->perf.tid = FIRST_PID;
	perf_data_fork(&run->perf, pid, tid);
	run->perf.pid = pid;
	run->perf.tid = tid;
}

static void exec(struct run *run, s32 pid)
{
	struct ttr_thread thread = { pid, pid };

	PUT(run, TTR_EXEC, &thread);
	PUT(run, TTR_NAME, &thread, .tail = "name", .tail_size = strlen("name"));
	perf_data_comm(&run->perf, pid, pid, true);
}

/* Adds the program, as it now is, as the next image. */
static void store(struct run *run, const char *path)
{
	const struct image *file = run->program;

	PUT(run, TTR_IMAGE, &(struct ttr_image){ .size = file->size }, .tail = path,
	    .tail_size = strlen(path));
	for (u64 at = 0; at < file->size; at += TTR_PIECE_MAX / 2) {
		struct ttr_image_data piece = { at, run->images,
						min(file->size - at, TTR_PIECE_MAX / 2) };

		PUT(run, TTR_IMAGE_DATA, &piece, .tail = file->data + at, .tail_size = piece.size);
	}
	PUT(run, TTR_IMAGE_END, (&(struct ttr_image_end){ run->images++, TTR_IMAGE_WHOLE }));
}

/* Maps the latest image where nothing has been, and gives the address of its entry point. */
static u64 map(struct run *run, const char *path)
{
	u64 start = run->next_address, size = (run->program->size | (64 * KIB - 1)) + 1;
	u64 body[8] = { (u64)run->perf.tid << 32 | run->perf.pid, start, size, [7] = PROT_EXEC };

	PUT(run, TTR_MAP,
	    (&(struct ttr_map){ start, start + size, 0, run->perf.pid, run->images - 1 }));
	perf_data_record(&run->perf, PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, body, sizeof(body),
			 path);
	run->next_address += size;
	return start + run->layout.entry;
}

static u64 load_library(struct run *run, u32 number)
{
	const struct build_id *id = &run->layout.build_id;
	u8 *note = allocated(memmem(run->program->data, run->program->size, id->bytes + sizeof(u32),
				    id->size - sizeof(u32)));
	char *name = xasprintf("lib%u.so", number), *path;
	u64 entry;

	memcpy(note - sizeof(u32), &number, sizeof(u32));
	scratch_write(name, run->program->data, run->program->size);
	path = allocated(realpath(name, NULL));
	store(run, path);
	entry = map(run, path);
	free(path);
	free(name);
	return entry;
}

/* One segment, in which the loop at @loop calls the functions that follow the address @before. */
static void trace(struct run *run, u64 loop, u64 before)
{
	struct ttr_trace fixed = { run->perf.time, .tid = TTR_NONE, .flags = TTR_TRACE_RESTART };
	struct encoder encoder = { .dice = &run->dice };

	encode_sync(&encoder);
	encode_trace_on(&encoder);
	encode_context(&encoder, loop, &(struct pe_context){ run->perf.tid, 0, true });
	for (u32 i = 1; i <= run->calls; i++) {
		bool skips = dice_one_in(&run->dice, 2);

		encode_atom(&encoder, true);
		encode_address(&encoder, before + (u64)i * FUNCTION_SIZE);
		encode_atom(&encoder, skips);
		encode_atom(&encoder, true);
		encode_address(&encoder, loop + INSN_SIZE);
		encode_atom(&encoder, true);
		run->instructions += skips ? 4 : 6;
	}
	encode_commit(&encoder, 0);
	perf_data_start(&run->perf);
	perf_data_bytes(&run->perf, encoder.bytes.at, encoder.bytes.count, AUX_RAW);
	PUT(run, TTR_TRACE, &fixed, .tail = encoder.bytes.at, .tail_size = encoder.bytes.count);
	vec_free(&encoder.bytes);
}

static void play(struct run *run, const char *shape, u32 count)
{
	char *path = allocated(realpath("program", NULL));
	u64 loop;

	exec(run, FIRST_PID);
	store(run, path);
	loop = map(run, path);
	for (u32 i = 1; i <= count; i++) {
		u64 before = loop;

		if (!strcmp(shape, "threads")) {
			start_thread(run, FIRST_PID, FIRST_PID + i);
		} else if (!strcmp(shape, "processes")) {
			start_thread(run, FIRST_PID + i, FIRST_PID + i);
			exec(run, FIRST_PID + i);
			before = loop = map(run, path);
		} else if (!strcmp(shape, "mappings")) {
			before = load_library(run, i);
		} else if (!strcmp(shape, "functions")) {
			before += (u64)(i - 1) * run->calls * FUNCTION_SIZE;
		} else {
			errx(2, "there is no shape %s", shape);
		}
		trace(run, loop, before);
	}
	free(path);
}

int main(int argc, char **argv)
{
	struct run run = { .next_address = FIRST_ADDRESS, .perf.time = 1 };
	struct error error;
	int fd;

	if (argc != 4)
		errx(2, "usage: crowd threads|processes|mappings|functions COUNT CALLS");
	run.calls = strtoul(argv[3], NULL, 0);
	run.dice = dice_of(1);
	run.program = image_new("program");
	if (image_load(run.program, "program", &error) ||
	    elf_layout_read(&run.layout, run.program, &error))
		errx(1, "%s", error.text);
	fd = creat("capture.ttr", S_IRUSR | S_IWUSR);
	if (fd < 0)
		err(1, "cannot create capture.ttr");
	writer_init(&run.capture, fd);
	begin(&run);
	play(&run, argv[1], strtoul(argv[2], NULL, 0));
	PUT(&run, TTR_END, &(struct ttr_end){ 0 });
	writer_flush(&run.capture);
	if (run.capture.error)
		errx(1, "cannot write capture.ttr: %s", strerror(run.capture.error));
	perf_data_save(&run.perf, "perf.data");
	printf("%" PRIu64 "\n", run.instructions);
	return close(fd);
}
