// SPDX-License-Identifier: MIT
/* The search for the code that a perf.data names. */
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>

#include "support/perf_fixture.h"

#define ID_11 "1111111111111111111111111111111111111111"
#define ID_22 "2222222222222222222222222222222222222222"
#define CACHE_11 ".debug/.build-id/11/11111111111111111111111111111111111111"
#define LINKED "0xffff800008000000"
#define KERNEL 0xffffa00008000000
#define MODULE (KERNEL - 0x100000)
#define KERNEL_FLAGS "-static -Wl,-e,_text,-Ttext=" LINKED ",--build-id=0x"

static const char program[] = ".globl _start\n_start: ret\n";
static const char kernel[] = ".globl _text, helper\n"
			     "_text: nop\n"
			     ".type helper, %function\nhelper: ret\n.size helper, 4\n";

static void build(const char *path, const char *id)
{
	char *flags = xasprintf("-static -Wl,--build-id=0x%s", id);

	scratch_build(path, flags, program);
	free(flags);
}

/* The story of a recording in which build 11... of @path ran. */
static const char *told_of(const char *path)
{
	story.probes[0] = 0x10004;
	perf_data_info(&data, CONTEXT_IDS);
	perf_data_comm(&data, 5, 5, true);
	perf_data_mmap(&data, 0x10000, path);
	perf_data_trace(&data, "t", 0);
	perf_data_build_id(&data, path, 0x11);
	return told();
}

TEST_F(perf, only_the_build_that_ran_is_used)
{
	EXPECT_STREQ("0: t tid 5 /bin/p?\n", told_of("/bin/p"));
	build("root/bin/p", ID_22);
	EXPECT_STREQ("0: t tid 5 /bin/p!\n", told_of("/bin/p"));
	data.pipe_mode = true;
	EXPECT_STREQ("0: t tid 5 /bin/p!\n", told_of("/bin/p"));
	build("root/bin/p", ID_11);
	EXPECT_STREQ("0: t tid 5 /bin/p+4\n", told_of("/bin/p"));
	EXPECT_STREQ("0: t tid 5 /bin/p (deleted)+4\n", told_of("/bin/p (deleted)"));
}

static const char *told_without_build_id(const char *path, u64 inode)
{
	story.probes[0] = 0x10004;
	story.options.symfs = NULL;
	data.inode = inode;
	perf_data_info(&data, CONTEXT_IDS);
	perf_data_comm(&data, 5, 5, true);
	perf_data_mmap(&data, 0x10000, path);
	perf_data_trace(&data, "t", 0);
	return told();
}

TEST_F(perf, with_no_build_id_the_file_must_have_the_inode_and_be_older)
{
	const struct timespec later[] = { { .tv_nsec = UTIME_OMIT }, { time(NULL) + 100, 0 } };
	const char *path = "/proc/self/cwd/p";
	struct stat status;

	build("p", ID_11);
	ASSERT_EQ(0, stat(path, &status));
	EXPECT_STREQ("0: t tid 5 /proc/self/cwd/p+4\n", told_without_build_id(path, status.st_ino));
	EXPECT_STREQ("0: t tid 5 /proc/self/cwd/p!\n",
		     told_without_build_id(path, status.st_ino + 1));
	ASSERT_EQ(0, utimensat(AT_FDCWD, path, later, 0));
	EXPECT_STREQ("0: t tid 5 /proc/self/cwd/p!\n", told_without_build_id(path, status.st_ino));
}

TEST_F(perf, a_build_id_applies_to_the_last_file_at_its_path)
{
	build("root/bin/p", ID_11);
	story.probes[0] = 0x10004;
	perf_data_info(&data, CONTEXT_IDS);
	for (data.inode = 5; data.inode <= 6; data.inode++) {
		perf_data_comm(&data, data.inode, data.inode, true);
		perf_data_mmap(&data, 0x10000, "/bin/p");
		perf_data_start(&data);
		perf_data_trace(&data, "t", 0);
	}
	perf_data_build_id(&data, "/bin/p", 0x11);
	EXPECT_STREQ("0: t tid 5 /bin/p!\n0: t tid 6 /bin/p+4\n", told());
}

TEST_F(perf, the_cache_makes_up_for_a_wrong_file)
{
	build("root/bin/p", ID_22);
	build(CACHE_11 "/elf", ID_11);
	EXPECT_STREQ("0: t tid 5 /bin/p+4\n", told_of("/bin/p"));
}

TEST_F(perf, the_vdso_comes_from_the_cache)
{
	build(CACHE_11 "/vdso", ID_11);
	EXPECT_STREQ("0: t tid 5 [vdso]+4\n", told_of("[vdso]"));
}

/* As perf 7 records it: the kernel's mapping has a build ID, and the vDSO has none. */
static const char *told_of_vdso(void)
{
	u64 body[8] = { UINT32_MAX, KERNEL, 0x1000, KERNEL, 20, 0, 0, 0 };

	memset((u8 *)&body[4] + 4, 0x11, 20);
	story.probes[0] = 0x10004;
	data.exclude_kernel = true;
	perf_data_info(&data, CONTEXT_IDS);
	perf_data_record(&data, PERF_RECORD_MMAP2,
			 PERF_RECORD_MISC_KERNEL | PERF_RECORD_MISC_MMAP_BUILD_ID, body,
			 sizeof(body), "[kernel.kallsyms]_text");
	perf_data_comm(&data, 5, 5, true);
	perf_data_mmap(&data, 0x10000, "[vdso]");
	perf_data_trace(&data, "t", 0);
	return told();
}

TEST_F(perf, a_vdso_with_no_build_id_comes_from_a_cache_of_that_kernel_alone)
{
	build(".debug/[vdso]/33/vdso", ID_22);
	EXPECT_STREQ("0: t tid 5 [vdso]?\n", told_of_vdso());
	scratch_text(".debug/[kernel.kallsyms]/" ID_11 "/kallsyms", "");
	EXPECT_STREQ("0: t tid 5 [vdso]+4\n", told_of_vdso());
	scratch_text(".debug/[kernel.kallsyms]/" ID_22 "/kallsyms", "");
	EXPECT_STREQ("0: t tid 5 [vdso]?\n", told_of_vdso());
}

TEST_F(perf, or_from_symfs_unless_that_has_another_kernel)
{
	build("root/.debug/[vdso]/33/vdso", ID_22);
	EXPECT_STREQ("0: t tid 5 [vdso]+4\n", told_of_vdso());
	scratch_text("root/.debug/[kernel.kallsyms]/" ID_22 "/kallsyms", "");
	EXPECT_STREQ("0: t tid 5 [vdso]?\n", told_of_vdso());
}

TEST_F(perf, the_recorded_path_is_tried_last)
{
	char *path = xasprintf("%s/p", getenv("HOME"));

	story.options.symfs = NULL;
	build("p", ID_11);
	EXPECT_NE(NULL, strstr(told_of(path), "/p+4\n"));
	free(path);
}

TEST_F(perf, a_mapping_may_carry_its_own_build_id)
{
	u64 body[8] = { 0x500000005, 0x10000, 0x1000, 0, 20, 0, 0, 5 };

	memset((u8 *)&body[4] + 4, 0x11, 20);
	build("root/p", ID_22);
	story.probes[0] = 0x10004;
	perf_data_info(&data, CONTEXT_IDS);
	perf_data_comm(&data, 5, 5, true);
	perf_data_record(&data, PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER | BIT(14), body,
			 sizeof(body), "/p");
	perf_data_trace(&data, "t", 0);
	EXPECT_STORY("0: t tid 5 /p!\n");
}

static void kernel_recording(void)
{
	perf_data_info(&data, CONTEXT_IDS);
	perf_data_build_id(&data, "[kernel.kallsyms]", 0x11);
	perf_data_kernel_mmap(&data, KERNEL, KERNEL, "[kernel.kallsyms]_text");
	perf_data_kernel_mmap(&data, MODULE, 0, "/lib/m.ko");
	perf_data_trace(&data, "t", 0);
}

TEST_F(perf, vmlinux_is_moved_by_kaslr)
{
	story = (struct story){ .options.vmlinux = "vmlinux",
				.probes = { KERNEL + 4 },
				.symbols = true };
	scratch_build("vmlinux", KERNEL_FLAGS ID_11, kernel);
	kernel_recording();
	EXPECT_STORY("0: t helper\n");

	scratch_build("vmlinux", KERNEL_FLAGS ID_22, kernel);
	kernel_recording();
	EXPECT_STORY("notice: vmlinux is not the kernel that ran, whose build ID is " ID_11 "\n"
		     "0: t [kernel.kallsyms]!\n");

	scratch_text("vmlinux", "MZ");
	kernel_recording();
	EXPECT_NE(NULL, strstr(told(), "--vmlinux takes vmlinux, not Image"));
}

TEST_F(perf, a_module_is_linked_and_what_cannot_be_is_left_out)
{
	scratch_build(CACHE_11 "/elf", KERNEL_FLAGS ID_11, kernel);
	scratch_build("root/lib/m.ko", "-c",
		      "bl helper\nb cold\nbl elsewhere\nret\n"
		      ".section .text.unlikely, \"ax\"\ncold: nop\n");
	story.words = true;
	for (int i = 0; i < 5; i++)
		story.probes[i] = MODULE + 4 * i;
	kernel_recording();
	EXPECT_STORY("0: t 94040001 14000003 /lib/m.ko? d65f03c0 d503201f\n");
}

TEST_F(perf, a_kcore_directory_has_the_code_and_its_names)
{
	scratch_build("dir/kcore_dir/kcore", "-s -static -Wl,-e,0,-Ttext=0xffffa00008000000",
		      "nop\nnop\nret\n");
	scratch_text("dir/kcore_dir/kallsyms", "ffffa00008000000 T _text\n"
					       "ffffa00008000004 t patched\t[m]\n"
					       "ffffa00008000008 d data\n");
	story = (struct story){ .probes = { KERNEL, KERNEL + 8 }, .symbols = true };
	kernel_recording();
	perf_data_save(&data, "dir/data");
	EXPECT_STREQ("0: t _text patched\n", story_tell(&story, "dir"));
	EXPECT_STREQ("0: t _text patched\n", story_tell(&story, "dir/data"));
	ASSERT_EQ(
		0,
		system("mkdir outer && mv dir outer/perf.data && cd outer/perf.data/kcore_dir && "
		       "sed 's/^/ /; s/$/ \\r/' kallsyms | expand | iconv -t UTF-16 >saved && mv saved kallsyms"));
	EXPECT_STREQ("0: t _text patched\n", story_tell(&story, "outer"));
}

TEST_F(perf, the_stubs_that_the_module_loader_adds_are_not_the_last_function)
{
	scratch_build("dir/kcore_dir/kcore", "-s -static -Wl,-e,0,-Ttext=0xffffa00008000000",
		      "far: ret\n"
		      "adrp x0, far\nadd x0, x0, 0\nb far\n"
		      "adrp x16, far\nadd x16, x16, :lo12:far\nbr x16\n"
		      "1: adrp x3, far\nadd x3, x3, 0\nb 2f\n"
		      ".org 0xff8\nb 1b\n2: ret\n");
	scratch_text("dir/kcore_dir/kallsyms", "ffffa00008000000 T _text\n"
					       "ffffa00008000004 t cleanup_module\t[m]\n");
	story = (struct story){ .probes = { KERNEL + 12, KERNEL + 20, KERNEL + 32 },
				.symbols = true };
	kernel_recording();
	perf_data_save(&data, "dir/data");
	EXPECT_STREQ("0: t cleanup_module _text@plt erratum_843419_veneer\n",
		     story_tell(&story, "dir"));
}

TEST_HARNESS_MAIN
