// SPDX-License-Identifier: MIT
/* What becomes of the file that a capture is told to write, and of what was there. */
#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>

#include "capture/destination.h"
#include "format/writer.h"

#undef min
#undef max
#include "kselftest_harness.h"

static struct error told, err;

static void tell(const char *text)
{
	error_format(&told, "%s", text);
}

/* Each file as NAME=CONTENTS/MODE. */
static const char *files(void)
{
	static char text[1024];
	char *at = text;
	glob_t found;

	*at = '\0';
	glob("*", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		int fd = open(found.gl_pathv[i], O_RDONLY);
		struct stat status = { 0 };
		char contents[16] = "";

		if (read(fd, contents, sizeof(contents) - 1) >= 0)
			fstat(fd, &status);
		at += sprintf(at, "%s%s=%s/%o", i ? " " : "", found.gl_pathv[i], contents,
			      status.st_mode & ALLPERMS);
		close(fd);
	}
	globfree(&found);
	return text;
}

static int save(const char *path, const char *contents, bool commit)
{
	struct destination destination = { 0 };
	int ret = destination_open(&destination, path, &err);

	if (!ret)
		dprintf(destination.fd, "%s", contents);
	if (!ret && commit)
		destination_commit(&destination, tell);
	destination_free(&destination);
	return ret;
}

FIXTURE(directory)
{
	char path[32];
};

FIXTURE_SETUP(directory)
{
	*self = (typeof(*self)){ "/tmp/destination-XXXXXX" };
	ASSERT_NE(NULL, mkdtemp(self->path));
	ASSERT_EQ(0, chdir(self->path));
	umask(0);
}

FIXTURE_TEARDOWN(directory)
{
	glob_t found;

	glob("*", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		unlink(found.gl_pathv[i]);
	globfree(&found);
	rmdir(self->path);
}

TEST_F(directory, nothing_is_replaced_in_silence)
{
	save("a", "first", true);
	EXPECT_STREQ("", told.text);
	save("a", "second", true);
	EXPECT_STREQ("the earlier a is now a.old", told.text);
	EXPECT_STREQ("a=second/600 a.old=first/600", files());
	save("a", "third", true);
	EXPECT_STREQ("the earlier a is now a.old, in place of an older one", told.text);
	EXPECT_STREQ("a=third/600 a.old=second/600", files());
}

TEST_F(directory, one_that_is_given_up_changes_nothing)
{
	save("a", "first", true);
	save("a", "second", false);
	EXPECT_STREQ("a=first/600", files());
}

TEST_F(directory, a_link_stays_and_is_followed)
{
	save("a", "first", true);
	ASSERT_EQ(0, symlink("a", "link"));
	save("link", "second", true);
	EXPECT_STREQ("a=second/600 a.old=first/600 link=second/600", files());
}

TEST_F(directory, a_link_that_cannot_be_followed_is_refused)
{
	ASSERT_EQ(0, symlink("nothing", "link"));
	EXPECT_EQ(-1, save("link", "first", true));
	EXPECT_NE(NULL, strstr(err.text, "cannot write link: No such file"));
	EXPECT_STREQ("link=/0", files());
}

TEST_F(directory, both_stay_if_the_earlier_cannot_be_moved_aside)
{
	char *kept;

	save("a", "first", true);
	ASSERT_EQ(0, mkdir("a.old", S_IRWXU));
	save("a", "second", true);
	rmdir("a.old");
	kept = strstr(told.text, "./.tracetool-");
	ASSERT_NE(NULL, kept);
	ASSERT_EQ(0, rename(kept, "b"));
	EXPECT_STREQ("a=first/600 b=second/600", files());
	*strrchr(kept, '/') = '\0';
	EXPECT_EQ(0, rmdir(kept));
}

TEST_F(directory, redirected_output_is_made_private)
{
	int saved = dup(STDOUT_FILENO);

	fflush(stdout);
	dup2(creat("a", DEFFILEMODE), STDOUT_FILENO);
	save("-", "first", true);
	dup2(saved, STDOUT_FILENO);
	EXPECT_STREQ("a=first/600", files());
}

/* As ssh leaves the standard output that it shares. */
TEST(a_pipe_that_does_not_block_is_waited_for)
{
	static const u8 trace[256 * KIB];
	FILE *reader = popen("sleep 0.1; test $(wc -c) -gt 262144", "w");
	struct writer writer;

	ASSERT_EQ(0, fcntl(fileno(reader), F_SETFL, O_NONBLOCK));
	writer_init(&writer, fileno(reader));
	writer_put(&writer,
		   &(struct record){ TTR_INFO, .tail = trace, .tail_size = sizeof(trace) });
	writer_free(&writer);
	EXPECT_EQ(0, writer.error);
	EXPECT_EQ(0, pclose(reader));
}

TEST_HARNESS_MAIN
