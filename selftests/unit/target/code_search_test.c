// SPDX-License-Identifier: MIT
/* Finding code by name, against where this very process has it. */
#include <dlfcn.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include "target/code_search.h"
#include "target/maps.h"

#include "kselftest_harness.h"

struct location {
	u64 address, offset, inode;
};

static void match_mapping(void *context, const struct code_mapping *mapping)
{
	struct location *location = context;

	if (mapping->start <= location->address && location->address < mapping->end) {
		location->offset = location->address - mapping->start + mapping->offset;
		location->inode = mapping->inode;
	}
}

static bool holds(const struct code_place *place, const void *code, bool at_start)
{
	struct location location = { (uintptr_t)code };
	struct stat status;

	maps_read(getpid(), getpid(), match_mapping, &location);
	return !stat(place->path, &status) && status.st_ino == location.inode &&
	       (at_start ? place->start == location.offset : place->start <= location.offset) &&
	       location.offset < place->end;
}

FIXTURE(search)
{
	char *argv[2];
	struct target_options options;
	struct target target;
	place_list places;
	struct error err;
};

FIXTURE_VARIANT(search)
{
	enum target_scope scope;
};

FIXTURE_VARIANT_ADD(search, command){ TARGET_COMMAND };
FIXTURE_VARIANT_ADD(search, process){ TARGET_PROCESS };

FIXTURE_SETUP(search)
{
	self->argv[0] = "/proc/self/exe";
	self->options.argv = self->argv;
	self->target = (struct target){ &self->options, variant->scope, getpid() };
}

FIXTURE_TEARDOWN(search)
{
	place_list_free(&self->places);
}

#define find(spec)                       \
	(place_list_free(&self->places), \
	 code_search(spec, &self->target, &self->places, &self->err) ? NULL : self->places.at)
#define refused(spec, words) (!find(spec) && strstr(self->err.text, words))

TEST_F(search, a_function_of_the_program_or_of_a_library)
{
	ASSERT_NE(NULL, find("code_search"));
	EXPECT_TRUE(holds(self->places.at, code_search, true));
	ASSERT_NE(NULL, find("getppid"));
	EXPECT_TRUE(holds(self->places.at, dlsym(RTLD_NEXT, "getppid"), true));
	ASSERT_NE(NULL, find("getppid@libc"));
	EXPECT_TRUE(holds(self->places.at, dlsym(RTLD_NEXT, "getppid"), true));
}

TEST_F(search, a_whole_file)
{
	ASSERT_NE(NULL, find("libc.so.6"));
	EXPECT_TRUE(holds(self->places.at, dlsym(RTLD_NEXT, "getppid"), false));
	ASSERT_NE(NULL, find("@/proc/self/exe"));
	EXPECT_TRUE(holds(self->places.at, code_search, false));
}

TEST_F(search, addresses)
{
	u64 linked = (uintptr_t)code_search - _r_debug.r_map->l_addr;
	char spec[128];

	ASSERT_NE(NULL, find("0x1000-0X12aB"));
	EXPECT_EQ(NULL, self->places.at->path);
	EXPECT_EQ(0x12ab, self->places.at->end);
	sprintf(spec, "%#" PRIx64 "-%#" PRIx64 "@/proc/self/exe", linked, linked + 4);
	ASSERT_NE(NULL, find(spec));
	EXPECT_TRUE(holds(self->places.at, code_search, true));
}

TEST_F(search, bad_input_names_its_cause)
{
	EXPECT_TRUE(refused("no_such_function", "no function no_such_function in the program"));
	EXPECT_TRUE(refused("code_search@libc", "libc has no function code_search"));
	EXPECT_TRUE(refused("match_mappign", "did you mean match_mapping"));
	EXPECT_TRUE(refused("qsrot@libc", "did you mean qsort"));
	EXPECT_TRUE(refused("main@libnothing", "libnothing is neither"));
	EXPECT_TRUE(refused("main@", "is neither"));
	EXPECT_TRUE(refused("main@/no/such/file", "No such file"));
	EXPECT_TRUE(refused("/etc/passwd", "ELF"));
	EXPECT_TRUE(refused("strlen@libc", "IFUNC"));
	EXPECT_TRUE(refused("0x2000-0x1000", "not a range"));
	EXPECT_TRUE(refused("0x1000", "not a range"));
	EXPECT_TRUE(refused("0xfff00000-0xfff00004@libc", "no code at"));
}

TEST_HARNESS_MAIN
