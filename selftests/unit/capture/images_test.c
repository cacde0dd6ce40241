// SPDX-License-Identifier: MIT
/* Which file a capture stores for a mapping. The traced program is a copy of this one. */
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "capture/timeline.h"
#include "image/elf.h"
#include "support/capture_file.h"

#include "kselftest_harness.h"

/* Above PID_MAX_LIMIT, so that /proc is of no help. */
#define GONE 0x7fffffff
#define BASE 0x7f0000000000

static int notices;

/* Larger than the sections that are kept whatever they are. */
asm(".pushsection .gnu_debugdata, \"\", %progbits\n.fill 100000, 1, 7\n.popsection");

static void count_notice(__maybe_unused const char *text)
{
	notices++;
}

FIXTURE(store)
{
	struct timeline timeline;
	struct input *input;
	struct image *original;
	struct elf_layout layout;
	struct code_mapping mapping; /* of the copy */
	char path[64];
	int fd;
};

FIXTURE_SETUP(store)
{
	struct error err;

	timeline_init(&self->timeline, capture_file_new(), count_notice);
	self->original = image_new("self");
	ASSERT_EQ(0, image_load(self->original, "/proc/self/exe", &err));
	ASSERT_EQ(0, elf_layout_read(&self->layout, self->original, &err));
	ASSERT_NE(0, self->layout.build_id.size);
	snprintf(self->path, sizeof(self->path), "/tmp/capture_images_XXXXXX");
	self->fd = mkstemp(self->path);
	ASSERT_EQ(self->original->size,
		  write(self->fd, self->original->data, self->original->size));
	self->mapping = (struct code_mapping){ .pid = GONE,
					       .name = self->path,
					       .build_id = self->layout.build_id };
}

FIXTURE_TEARDOWN(store)
{
	if (self->input)
		input_close(self->input);
	unlink(self->path);
	elf_layout_free(&self->layout);
	image_free(self->original);
	timeline_free(&self->timeline);
}

static void map(FIXTURE_DATA(store) * self, u64 start, u64 size)
{
	self->mapping.time = clock_ns(CLOCK_MONOTONIC_RAW) - NS_PER_SECOND;
	self->mapping.start = start;
	self->mapping.end = start + size;
	timeline_map(&self->timeline, &self->mapping, NULL);
}

static void set_age(int fd, time_t seconds)
{
	struct timespec then = { clock_ns(CLOCK_REALTIME) / NS_PER_SECOND - seconds };

	futimens(fd, (struct timespec[]){ then, then });
}

/* Ends the capture, if this is the first call. */
static const struct image *stored_at(FIXTURE_DATA(store) * self, u64 address)
{
	s32 pid = self->mapping.pid;
	struct input_item item;
	struct error err;

	if (!self->input) {
		timeline_change(&self->timeline,
				&(struct change){ 0, TTR_NAME, .thread = { pid, pid } });
		timeline_finish(&self->timeline, UINT64_MAX, 0);
		self->input = allocated(capture_file_open(self->timeline.spool.writer.fd, &err));
		if (input_next(self->input, &item, &err))
			abort();
	}
	return space_find(machine_view(self->input->machine, pid, UINT64_MAX).user, address, NULL)
		->image;
}

static bool same_contents(const struct image *a, const struct image *b)
{
	return a->size == b->size && !memcmp(a->data, b->data, a->size);
}

TEST_F(store, a_file_goes_in_whole_compressed_and_once)
{
	map(self, BASE, MIB);
	map(self, BASE + MIB, MIB);
	EXPECT_TRUE(same_contents(self->original, stored_at(self, BASE)));
	EXPECT_EQ(stored_at(self, BASE), stored_at(self, BASE + MIB));
	EXPECT_STREQ(self->path, stored_at(self, BASE)->name);
	EXPECT_LT(self->timeline.spool.writer.offset, self->original->size * 3 / 4);
}

TEST_F(store, a_part_that_is_mapped_again_unseen_may_have_been_patched)
{
	map(self, BASE, self->original->size);
	map(self, BASE, 4 * KIB);
	EXPECT_TRUE(stored_at(self, BASE)->modified);
	EXPECT_FALSE(stored_at(self, BASE + 4 * KIB)->modified);
}

TEST_F(store, a_file_may_go_once_it_has_been_seen)
{
	map(self, BASE, MIB);
	unlink(self->path);
	map(self, BASE + MIB, MIB);
	EXPECT_TRUE(same_contents(self->original, stored_at(self, BASE + MIB)));
	EXPECT_EQ(0, notices);
}

TEST_F(store, a_deleted_program_is_found_through_its_process)
{
	unlink(self->path);
	self->mapping.pid = getpid();
	map(self, BASE, MIB);
	EXPECT_TRUE(same_contents(self->original, stored_at(self, BASE)));
}

TEST_F(store, a_missing_file_is_reported_once)
{
	unlink(self->path);
	map(self, BASE, MIB);
	map(self, BASE + MIB, MIB);
	EXPECT_EQ(NULL, stored_at(self, BASE)->data);
	EXPECT_FALSE(stored_at(self, BASE)->mismatched);
	EXPECT_EQ(1, notices);
}

TEST_F(store, another_build_is_left_out)
{
	self->mapping.build_id.bytes[3] ^= 1;
	map(self, BASE, MIB);
	EXPECT_EQ(NULL, stored_at(self, BASE)->data);
	EXPECT_TRUE(stored_at(self, BASE)->mismatched);
}

TEST_F(store, a_file_that_changes_while_it_is_copied_is_left_out)
{
	map(self, BASE, MIB);
	ASSERT_EQ(1, write(self->fd, "", 1));
	EXPECT_EQ(NULL, stored_at(self, BASE)->data);
	EXPECT_TRUE(stored_at(self, BASE)->mismatched);
}

TEST_F(store, with_no_build_id_the_inode_and_the_time_decide)
{
	struct stat status;

	ASSERT_EQ(0, fstat(self->fd, &status));
	self->mapping.build_id.size = 0;
	self->mapping.inode = status.st_ino;
	futimens(self->fd, NULL);
	map(self, BASE, MIB);
	set_age(self->fd, 3600);
	map(self, BASE + MIB, MIB);
	self->mapping.inode++;
	map(self, BASE + 2 * MIB, MIB);
	EXPECT_TRUE(stored_at(self, BASE)->mismatched);
	EXPECT_TRUE(same_contents(self->original, stored_at(self, BASE + MIB)));
	EXPECT_TRUE(stored_at(self, BASE + 2 * MIB)->mismatched);
}

static size_t count_equal_sections(const struct image *a, const struct image *b, u32 type,
				   u64 flags)
{
	Elf *elf = image_open_elf(b);
	Elf_Scn *section = NULL;
	GElf_Shdr about;
	size_t count = 0;

	while ((section = elf_nextscn(elf, section)))
		count += gelf_getshdr(section, &about) && about.sh_type == type &&
			 (about.sh_flags & flags) == flags &&
			 !memcmp(a->data + about.sh_offset, b->data + about.sh_offset,
				 about.sh_size);
	elf_end(elf);
	return count;
}

TEST_F(store, a_large_file_keeps_its_code_and_symbols)
{
	const struct image *whole = self->original, *sparse;
	Elf *elf __free(elf) = image_open_elf(whole);
	GElf_Shdr mini;

	ASSERT_EQ(1, pwrite(self->fd, "x", 1, CODE_FILE_WHOLE_MAX));
	map(self, BASE, CODE_FILE_WHOLE_MAX);
	self->mapping.offset = CODE_FILE_WHOLE_MAX;
	map(self, 2 * BASE, 4 * KIB);
	sparse = stored_at(self, BASE);
	ASSERT_EQ(CODE_FILE_WHOLE_MAX + 1, sparse->size);
	EXPECT_EQ(0, sparse->data[CODE_FILE_WHOLE_MAX]);
	EXPECT_EQ(1, count_equal_sections(whole, sparse, SHT_SYMTAB, 0));
	EXPECT_EQ(3, count_equal_sections(whole, sparse, SHT_STRTAB, 0));
	EXPECT_EQ(count_equal_sections(whole, whole, SHT_PROGBITS, SHF_EXECINSTR),
		  count_equal_sections(whole, sparse, SHT_PROGBITS, SHF_EXECINSTR));
	ASSERT_NE(NULL, elf_find_section(elf, ".gnu_debugdata", &mini));
	EXPECT_TRUE(image_holds(sparse, mini.sh_offset, mini.sh_size));
	EXPECT_EQ(NULL, stored_at(self, 2 * BASE)->data);
}

TEST_F(store, the_vdso_is_copied)
{
	const void *vdso = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (!vdso)
		SKIP(return, "this machine has no vDSO");
	self->mapping = (struct code_mapping){ .pid = GONE, .name = "[vdso]" };
	map(self, BASE, 4 * KIB);
	map(self, BASE + MIB, 4 * KIB);
	ASSERT_EQ(4 * KIB, stored_at(self, BASE)->size);
	EXPECT_EQ(0, memcmp(vdso, stored_at(self, BASE)->data, 4 * KIB));
	EXPECT_EQ(stored_at(self, BASE), stored_at(self, BASE + MIB));
}

TEST_F(store, generated_code_has_no_image)
{
	ASSERT_EQ(4, pwrite(self->fd, "code", 4, 0));
	self->mapping.shared = true;
	self->mapping.build_id.size = 0;
	map(self, BASE, MIB);
	self->mapping.name = "//anon";
	map(self, BASE + MIB, MIB);
	EXPECT_EQ(NULL, stored_at(self, BASE)->data);
	EXPECT_EQ(NULL, stored_at(self, BASE + MIB)->data);
	EXPECT_EQ(0, notices);
}

TEST_HARNESS_MAIN
