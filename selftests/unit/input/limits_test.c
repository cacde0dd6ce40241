// SPDX-License-Identifier: MIT
/*
 * Small inputs that ask for much, and paths that lead to no file. The tool itself reads them, with
 * its memory and its processor time capped, which the sanitisers would not allow.
 */
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "format/writer.h"
#include "image/demangle.h"
#include "image/elf.h"
#include "support/encoder.h"
#include "support/perf_data.h"
#include "support/story.h"

#include "kselftest_harness.h"

#define CAPS "ulimit -v 900000; ulimit -t 10; "
#define PID 7
#define BASE 0x400000
#define COMPRESSED2 83
#define START ".globl _start; .type _start, %function; _start: nop; b _start; .size _start, 8\n"
#define PUT(type, fixed, ...) writer_put(&capture, RECORD(type, 1, fixed, __VA_ARGS__))
#define FIXED(name, ...) (&(struct ttr_##name){ __VA_ARGS__ })

/* What the tool prints for @arguments holds @text, and it exits with @status. */
#define EXPECT_RUN(status, text, arguments)                   \
	do {                                                  \
		EXPECT_EQ(status, run(arguments))             \
		TH_LOG("%.500s", output);                     \
		EXPECT_NE(NULL, strstr(output, text))         \
		TH_LOG("no \"%s\" in: %.500s", text, output); \
	} while (0)
#define CASE(name) TEST_F_TIMEOUT(limits, name, 600)

static char output[256 * KIB], *tool;
static struct writer capture;
static struct perf_data data;
static struct image *program;

FIXTURE(limits){};

FIXTURE_SETUP(limits)
{
	tool = realpath(getenv("TRACETOOL") ?: "build/tracetool", NULL);
	ASSERT_NE(NULL, tool);
	scratch_enter();
	ASSERT_EQ(0, mkfifo("fifo", 0600));
	writer_init(&capture, creat("capture.ttr", 0600));
}

FIXTURE_TEARDOWN(limits)
{
	scratch_leave();
}

/* The time-out is for a tool that waits on a FIFO. */
static int run(const char *arguments)
{
	char *command = xasprintf(CAPS "timeout 120 '%s' %s --threads 1 2>&1", tool, arguments);
	FILE *pipe = allocated(popen(command, "r"));
	int status;

	output[fread(output, 1, sizeof(output) - 1, pipe)] = '\0';
	status = pclose(pipe);
	free(command);
	return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

/* @prefix, and then @count lines of @format, which may use the line's number twice. */
static char *repeated(const char *prefix, const char *format, int count)
{
	static char *text;
	size_t size;
	FILE *file;

	free(text);
	file = allocated(open_memstream(&text, &size));
	fputs(prefix, file);
	for (int i = 0; i < count; i++)
		fprintf(file, format, i, i);
	fclose(file);
	return text;
}

/* ./program is then in memory too, where it can be changed. */
static void build(const char *flags, const char *assembly)
{
	char *all = xasprintf("-static %s", flags);
	struct error err;

	scratch_build("program", all, assembly);
	free(all);
	program = image_new("program");
	if (image_load(program, "program", &err))
		abort();
}

static Elf64_Ehdr *file_header(void)
{
	return (Elf64_Ehdr *)program->data;
}

static Elf64_Shdr *section_at(size_t index)
{
	return (Elf64_Shdr *)(program->data + file_header()->e_shoff) + index;
}

static Elf64_Shdr *section(const char *name)
{
	const char *names =
		(char *)program->data + section_at(file_header()->e_shstrndx)->sh_offset;
	Elf64_Shdr *header = section_at(0);

	while (strcmp(names + header->sh_name, name) != 0)
		header++;
	return header;
}

static Elf64_Sym *symbols(size_t *count)
{
	*count = section(".symtab")->sh_size / sizeof(Elf64_Sym);
	return (Elf64_Sym *)(program->data + section(".symtab")->sh_offset);
}

static void save_changed(void)
{
	scratch_write("changed", program->data, program->size);
}

/* The program as the start of an image of @size, and trace that goes to each of @count places. */
static void capture_program(u64 size, u64 first, int count)
{
	struct ttr_register registers[] = { { TTR_TRCIDR0, 0x28000ea1 }, { TTR_TRCIDR2, 0x488 } };
	struct dice dice = dice_of(1);
	struct encoder encoder = { .dice = &dice };

	PUT(TTR_SOURCE, FIXED(source, .trace_id = 1, .protocol = TTR_PROTOCOL_ETMV4),
	    .tail = registers, .tail_size = sizeof(registers));
	PUT(TTR_IMAGE, FIXED(image, size), .tail = "fifo", .tail_size = strlen("fifo"));
	for (u64 at = 0; at < program->size; at += TTR_PIECE_MAX / 2) {
		u32 piece = min(program->size - at, TTR_PIECE_MAX / 2);

		PUT(TTR_IMAGE_DATA, FIXED(image_data, at, 0, piece), .tail = program->data + at,
		    .tail_size = piece);
	}
	PUT(TTR_IMAGE_END, FIXED(image_end, 0, TTR_IMAGE_SPARSE));
	PUT(TTR_NAME, FIXED(thread, PID, PID));
	PUT(TTR_MAP, FIXED(map, BASE, BASE + size, 0, PID));
	encode_sync(&encoder);
	for (int i = 0; i < count; i++) {
		encode_trace_on(&encoder);
		encode_context(&encoder, first + 4 * i, &(struct pe_context){ 0, 0, true });
		encode_atom(&encoder, true);
	}
	encode_commit(&encoder, 0);
	PUT(TTR_TRACE, FIXED(trace, .tid = PID, .flags = TTR_TRACE_RESTART),
	    .tail = encoder.bytes.at, .tail_size = encoder.bytes.count);
	PUT(TTR_END, FIXED(end, 0));
	writer_flush(&capture);
	vec_free(&encoder.bytes);
}

static size_t pack_filled(u8 *packed, size_t room, u8 byte)
{
	static u8 plain[MIB];

	return ZSTD_compress(packed, room, memset(plain, byte, sizeof(plain)), sizeof(plain), 1);
}

static void capture_filled(u64 size, u8 byte)
{
	u8 packed[256];
	size_t packed_size = pack_filled(packed, sizeof(packed), byte);

	PUT(TTR_IMAGE, FIXED(image, size));
	for (u64 at = 0; at < size; at += MIB)
		PUT(TTR_IMAGE_DATA, FIXED(image_data, at, 0, MIB, TTR_CODEC_ZSTD), .tail = packed,
		    .tail_size = packed_size);
	PUT(TTR_END, FIXED(end, 0));
	writer_flush(&capture);
}

CASE(an_image_that_does_not_fit_is_named)
{
	PUT(TTR_IMAGE, FIXED(image, 200 * GIB), .tail = "big", .tail_size = strlen("big"));
	writer_flush(&capture);
	EXPECT_RUN(1, "big needs 204800 MiB of address space", "report");
}

CASE(code_unpacks_only_so_far)
{
	capture_filled(512 * MIB, 1);
	EXPECT_RUN(1, "limit of 1024 times its size in unpacked code", "report");
}

CASE(zeros_unpack_further)
{
	capture_filled(512 * MIB, 0);
	EXPECT_RUN(1, "it traces no instructions", "report");
}

CASE(images_are_counted)
{
	for (int i = 0; i <= 262144; i++)
		writer_put(&capture, &(struct record){ TTR_IMAGE });
	writer_flush(&capture);
	EXPECT_RUN(1, "limit of 262144 images", "report");
}

CASE(compressed_mappings_take_only_so_much_memory)
{
	writer_put(&capture, &(struct record){ TTR_IMAGE });
	PUT(TTR_IMAGE_END, FIXED(image_end, 0, TTR_IMAGE_NO_FILE));
	writer_compress(&capture);
	for (u64 i = 0; i < 1000000; i++)
		PUT(TTR_MAP, FIXED(map, i % 1000 * MIB, i % 1000 * MIB + KIB, 0, PID, 0));
	writer_flush_all(&capture);
	EXPECT_RUN(1, "limit of 256 times its size in threads and mappings", "report");
}

CASE(a_function_ends_where_its_capture_does)
{
	const u64 size = 512 * MIB;
	size_t count;
	Elf64_Sym *symbol;

	build("", START);
	((Elf64_Phdr *)(program->data + file_header()->e_phoff))->p_filesz = size;
	section(".text")->sh_size = size / 2;
	for (symbol = symbols(&count); count--; symbol++)
		symbol->st_size = size / 2;
	capture_program(size, file_header()->e_entry, 1);
	EXPECT_RUN(0, "_start", "annotate");
}

CASE(a_table_in_a_hole_is_not_read)
{
	build("", START);
	section(".symtab")->sh_size = 12 * 24 * MIB;
	capture_program(512 * MIB, file_header()->e_entry, 1);
	EXPECT_RUN(0, "exceed the limit of 2 times its size", "annotate");
}

CASE(a_hole_is_no_code)
{
	build("", START);
	capture_program(512 * MIB, BASE + MIB, 10000);
	EXPECT_RUN(1, "the code that ran is not available (10000 gaps", "report");
}

CASE(trace_that_strays_into_zeros_is_soon_given_up)
{
	build("", START ".space 4 << 20\n");
	capture_program(program->size, file_header()->e_entry + 8, 10000);
	EXPECT_RUN(1, "the code contradicts the trace", "report");
}

CASE(sections_are_counted)
{
	build("", START);
	file_header()->e_shnum = 0;
	section_at(0)->sh_size = UINT32_MAX;
	save_changed();
	EXPECT_RUN(1, "limit of 1048576 sections", "annotate changed");
}

CASE(an_object_may_have_a_section_for_each_function)
{
	build("-c", repeated("", ".section .text.%d, \"ax\"; f%d: ret\n", 6000));
	EXPECT_RUN(0, "f5999", "annotate program f5999");
}

CASE(sections_that_overlap_are_not_read)
{
	build("", repeated(START, ".section .s%d; .byte 0\n", 1000));
	for (Elf64_Shdr *header = section(".s0"); header <= section(".s999"); header++)
		*header = (Elf64_Shdr){ header->sh_name, SHT_NOTE, .sh_offset = 1,
					.sh_size = program->size - 1 };
	save_changed();
	EXPECT_RUN(0, "the sections of changed exceed the limit of 2 times its size",
		   "annotate changed");
}

CASE(a_section_unpacks_only_so_far)
{
	build("-g -Wl,--compress-debug-sections=zlib",
	      START ".section .debug_macinfo; .space 32 << 20\n");
	EXPECT_RUN(0, "compressed sections of program exceed the limit of 100 times",
		   "annotate program");
}

CASE(symbols_share_a_name_only_so_often)
{
	char *source = xasprintf("%s\nx%0100000d: ret\n", repeated(START, "f%d: ret\n", 20000), 0);
	const char *names;
	Elf64_Sym *symbol;
	size_t count;

	build("", source);
	free(source);
	names = (char *)program->data + section(".strtab")->sh_offset;
	source = memmem(names, section(".strtab")->sh_size, "x000", strlen("x000"));
	for (symbol = symbols(&count); count--; symbol++)
		symbol->st_name = source - names;
	save_changed();
	EXPECT_RUN(1, "limit of 8 times its symbol table", "annotate changed absent");
}

/* Each parameter is a template of the one before, twice. */
CASE(a_name_that_demangles_to_gigabytes_stays_mangled)
{
	char name[512] = "_Z1f1AIiiE";

	for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUV"; *digit; digit++)
		sprintf(name + strlen(name), "S_IS%c_S%c_E", *digit, *digit);
	sprintf(name + strlen(name), ": ret\n");
	build("", repeated(START, name, 1));
	EXPECT_RUN(0, "_Z1f1AIiiES_IS0_S0_E", "annotate program");
}

/* In this process, which has UBSan. */
TEST(a_rust_name_may_have_an_empty_part)
{
	char *name = demangle("_RNvC01b", false);

	ASSERT_NE(NULL, name);
	EXPECT_STREQ("::b", name);
	free(name);
}

CASE(dwarf_may_name_a_fifo)
{
	scratch_text("main.c", "void _start(void) {}\n");
	build("-g -gsplit-dwarf main.c", "");
	ASSERT_EQ(0, rename("fifo", "program-main.dwo"));
	EXPECT_RUN(0, "void _start(void) {}", "annotate program");
	ASSERT_EQ(0, truncate("main.c", GIB));
	EXPECT_RUN(0, "main.c exceeds the limit of 64 MiB", "annotate program");
	ASSERT_EQ(0, remove("main.c") || mkfifo("main.c", 0600));
	EXPECT_RUN(0, "main.c:1", "annotate program");
}

/* Compresses the records from @from on, and has them come @times. */
static void repeat_compressed(size_t from, int times)
{
	size_t size = data.records.count - from;
	u8 *packed = xcalloc(1, UINT16_MAX);
	u64 packed_size = ZSTD_compress(packed + sizeof(u64), UINT16_MAX / 2,
					data.records.at + from, size, 9);

	data.records.count = from;
	store_le64(packed, packed_size);
	while (times--)
		perf_data_record(&data, COMPRESSED2, 0, packed, packed_size + sizeof(u64), NULL);
	free(packed);
}

CASE(records_unpack_only_so_far)
{
	static const u8 filler[60000];

	for (int i = 0; i < 100; i++)
		perf_data_record(&data, 200, 0, filler, sizeof(filler), NULL);
	repeat_compressed(0, 1000);
	perf_data_save(&data, "perf.data");
	EXPECT_RUN(1, "limit of 1024 times its size in unpacked records", "report perf.data");
}

CASE(mappings_take_only_so_much_memory)
{
	size_t from;

	data.timeless = true;
	perf_data_info(&data, 1);
	for (u64 i = 1; i <= 1000; i++)
		perf_data_mmap(&data, i * MIB, "/a");
	from = data.records.count;
	for (u64 i = 0; i < 10000; i++)
		perf_data_mmap(&data, (i % 10 * 100 + 1) * MIB, "/a");
	repeat_compressed(from, 100);
	perf_data_save(&data, "perf.data");
	EXPECT_RUN(1, "limit of 256 times its size in threads and mappings", "report perf.data");
}

CASE(trace_unpacks_only_so_far)
{
	u8 packed[256];
	size_t size = pack_filled(packed, sizeof(packed), 1);

	data.simpleperf = true;
	perf_data_info(&data, 1);
	perf_data_compress(&data, 0, KIB);
	for (u64 i = 0; i < 400; i++)
		perf_data_auxtrace(&data, i * MIB, packed, size);
	perf_data_save(&data, "perf.data");
	EXPECT_RUN(1, "limit of 1024 times its size in unpacked trace", "report perf.data");
}

CASE(a_recording_may_name_what_is_no_file)
{
	char *fifo = allocated(realpath("fifo", NULL));

	build("", START);
	ASSERT_EQ(0, mkdir("kcore_dir", 0700) || link("program", "kcore_dir/kcore") ||
			     link("fifo", "kcore_dir/kallsyms"));
	perf_data_info(&data, 1);
	perf_data_kernel_mmap(&data, BIT(63), BIT(63), "[kernel.kallsyms]_text");
	perf_data_mmap(&data, MIB, fifo);
	perf_data_mmap(&data, 2 * MIB, "/./dev/zero");
	perf_data_mmap(&data, 3 * MIB, "/");
	perf_data_save(&data, "data");
	EXPECT_RUN(1, "kcore_dir/kallsyms is not a regular file", "report .");
	free(fifo);
}

static void write_snapshot(const char *devices, const char *trace)
{
	char *text = xasprintf("[trace]\nmetadata=trace.ini\n[device_list]\n%s", devices);

	scratch_text("snapshot.ini", text);
	free(text);
	text = xasprintf("[trace_buffers]\nbuffers=b\n[core_trace_sources]\ncpu=etm\n[b]\nfile=%s",
			 trace);
	scratch_text("trace.ini", text);
	free(text);
	scratch_text("cpu.ini", "[device]\nname=cpu\nclass=core\n[dump]\nfile=fifo\naddress=0");
	scratch_text("etm.ini", "[device]\nname=etm\ntype=ETM4");
	scratch_text("trace.bin", "trace");
}

CASE(a_snapshot_may_name_what_is_no_file)
{
	write_snapshot("a=cpu.ini\nb=etm.ini", "trace.bin");
	EXPECT_RUN(1, "fifo is not a regular file; its code cannot be decoded", "report .");
	write_snapshot("a=fifo", "trace.bin");
	EXPECT_RUN(1, "fifo is not a regular file", "report .");
	write_snapshot("a=etm.ini", "/dev/zero");
	EXPECT_RUN(1, "/dev/zero is not a regular file", "report .");
	write_snapshot("a=etm.ini", ".");
	EXPECT_RUN(1, "is not a regular file", "report .");
	write_snapshot("a=etm.ini", "/proc/self/pagemap");
	EXPECT_RUN(1, "it traces no instructions", "report .");
	write_snapshot("a=/proc/self/pagemap", "trace.bin");
	EXPECT_RUN(1, "exceeds the limit of 4 MiB", "report .");
}

CASE(a_snapshot_has_only_so_many_parts)
{
	write_snapshot(repeated("", "%d=etm.ini\n", 4097), "trace.bin");
	EXPECT_RUN(1, "limit of 4096 devices", "report .");
	write_snapshot(repeated("", "%d=etm.ini\n", 8193), "trace.bin");
	EXPECT_RUN(1, "[device_list] exceeds the limit of 8192 keys", "report .");
	write_snapshot("a=etm.ini", repeated("", "trace.bin,", 4097));
	EXPECT_RUN(1, "limit of 4096 files of trace", "report .");
	write_snapshot(repeated("", "%d=cpu.ini\n", 4096), "trace.bin");
	scratch_text("cpu.ini", repeated("", "[s]\n%d=%0100d\n", 30000));
	EXPECT_RUN(1, "limit of 16 MiB of devices' ini files", "report .");
	write_snapshot(repeated("a=cpu.ini\n", "%d=etm.ini\n", 200), "trace.bin");
	scratch_text("cpu.ini", repeated("[device]\nname=cpu\nclass=core\n", "[s]\na=\n", 100000));
	EXPECT_RUN(1, "limit of 1048576 dumps, counted for each source", "report .");
}

CASE(a_raw_dump_may_name_what_is_no_file)
{
	scratch_text("trace.bin", "trace");
	EXPECT_RUN(1, "fifo is not a regular file",
		   "report --protocol ete --image fifo@0 trace.bin");
	EXPECT_RUN(1, "is a directory", "report --protocol ete .");
	EXPECT_RUN(1, "/dev/zero is not a trace", "report /dev/zero");
}

TEST_HARNESS_MAIN
