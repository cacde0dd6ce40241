// SPDX-License-Identifier: MIT
/* The linker's --wrap sends the product's calls here. It sends libFuzzer's too. */
#include "sandbox.h"

#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/story.h"

#define HEAP_IMAGE_MAX MIB

static bool inside;
static int scratch_fd, outside_fd;

static bool is_refused(const char *path)
{
	if (!inside || (path[0] != '/' && !strstr(path, "..")))
		return false;
	errno = ENOENT;
	return true;
}

#define CONFINE(type, name, failure, parameters, ...)                             \
	type __real_##name parameters;                                            \
	type __wrap_##name parameters                                             \
	{                                                                         \
		return is_refused(path) ? (failure) : __real_##name(__VA_ARGS__); \
	}

CONFINE(int, open64, -1, (const char *path, int flags, mode_t mode), path, flags, mode)
CONFINE(FILE *, fopen64, NULL, (const char *path, const char *mode), path, mode)
CONFINE(int, stat64, -1, (const char *path, struct stat *status), path, status)
CONFINE(int, access, -1, (const char *path, int mode), path, mode)
CONFINE(DIR *, opendir, NULL, (const char *path), path)

void *__real_mmap64(void *address, size_t size, int protection, int flags, int fd, off_t offset);
int __real_munmap(void *address, size_t size);

/* AddressSanitizer sees a read past the end of an image only if that is on the heap. */
void *__wrap_mmap64(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
	if (!inside || size > HEAP_IMAGE_MAX)
		return __real_mmap64(address, size, protection, flags, fd, offset);
	address = xcalloc(size, 1);
	if (fd >= 0 && pread(fd, address, size, offset) < 0)
		err(1, "pread");
	return address;
}

int __wrap_munmap(void *address, size_t size)
{
	if (!inside || size > HEAP_IMAGE_MAX)
		return __real_munmap(address, size);
	free(address);
	return 0;
}

/* A huge page takes longer to clear than most inputs do to run. */
void *__wrap_huge_alloc(size_t size)
{
	return __wrap_mmap64(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			     0);
}

void __wrap_huge_free(void *memory, size_t size)
{
	__wrap_munmap(memory, size);
}

/* An object in an arena gets bounds of its own. This is quicker too, since most arenas hold few. */
void *__wrap_arena_alloc(struct arena *arena, size_t size)
{
	vec_push(&arena->slabs, xcalloc(1, size));
	arena->size += size;
	return *vec_last(&arena->slabs);
}

/* libopencsd 1.3 never frees what ocsd_dt_set_gen_elem_outfn() allocates. None of ours is C++. */
const char *__lsan_default_suppressions(void)
{
	return "leak:operator new";
}

void sandbox_put(const char *path, struct part contents)
{
	unlink(path);
	if (contents.size)
		scratch_write(path, contents.data, contents.size);
}

int LLVMFuzzerInitialize(int *argc __maybe_unused, char ***argv __maybe_unused)
{
	outside_fd = open(".", O_PATH | O_CLOEXEC);
	scratch_enter();
	atexit(scratch_leave);
	scratch_fd = open(".", O_PATH | O_CLOEXEC);
	setenv("HOME", ".", true);
	unsetenv("DEBUGINFOD_URLS");
	return fchdir(outside_fd);
}

static void sandbox_switch(bool in)
{
	if (fchdir(in ? scratch_fd : outside_fd))
		err(1, "fchdir");
	inside = in;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	sandbox_switch(true);
	fuzz((struct part){ data, size });
	sandbox_switch(false);
	return 0;
}
