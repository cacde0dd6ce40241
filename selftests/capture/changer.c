// SPDX-License-Identifier: MIT
/* Changes its own code in the way that it is told to, so that what called old() calls new(). */
#include <err.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define CALLS 1000
#define PAGE 4096
#define BRANCH_TO_NEW 0x14000002 /* b .+8 */

/* One page, with nothing else in it. */
asm(".pushsection .text.changed, \"ax\"\n"
    ".balign 4096\n"
    ".type entry, %function; entry: b old; .size entry, 4\n"
    ".type old, %function; old: ret; .size old, 4\n"
    ".type new, %function; new: ret; .size new, 4\n"
    ".balign 4096\n"
    ".popsection");

extern uint32_t entry[];
extern char file_start[] asm("__executable_start");

/* It is in another page, and always decodes. */
static __attribute__((noipa)) void bystander(void)
{
}

static void protect(void *page, int protection)
{
	if (mprotect(page, PAGE, protection))
		err(1, "mprotect");
}

static void patch(uint32_t *page)
{
	*page = BRANCH_TO_NEW;
	__builtin___clear_cache((char *)page, (char *)page + PAGE);
}

/* Without MREMAP_FIXED the address is a hint, which is taken if nothing is there. */
static void move_copy_over(int flag, bool patched)
{
	void *copy = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(copy, entry, PAGE);
	if (patched)
		patch(copy);
	protect(copy, PROT_READ | PROT_EXEC);
	if (flag != MREMAP_FIXED)
		munmap(entry, PAGE);
	if (mremap(copy, PAGE, PAGE, MREMAP_MAYMOVE | flag, entry) != entry)
		err(1, "mremap");
}

static void write_to(const char *path, off_t offset)
{
	if (pwrite(open(path, O_WRONLY), &(uint32_t){ BRANCH_TO_NEW }, sizeof(*entry), offset) < 0)
		err(1, "%s", path);
}

static void change(const char *program, const char *way)
{
	if (!strcmp(way, "writable")) {
		protect(entry, PROT_READ | PROT_WRITE | PROT_EXEC);
		patch(entry);
	} else if (!strcmp(way, "flipped") || !strcmp(way, "untouched")) {
		protect(entry, PROT_READ | PROT_WRITE);
		if (!strcmp(way, "flipped"))
			patch(entry);
		protect(entry, PROT_READ | PROT_EXEC);
	} else if (!strcmp(way, "moved") || !strcmp(way, "copied")) {
		move_copy_over(MREMAP_FIXED, !strcmp(way, "moved"));
	} else if (!strcmp(way, "moved-into-hole")) {
		move_copy_over(MREMAP_DONTUNMAP, true);
	} else if (!strcmp(way, "written")) {
		write_to("/proc/self/mem", (off_t)entry);
	} else if (!strcmp(way, "file-written")) {
		write_to(program, (char *)entry - file_start);
	} else {
		errx(2, "unknown way: %s", way);
	}
}

int main(int argc, char **argv)
{
	void (*volatile call)(void) = (void *)entry;

	change(argv[0], argc > 1 ? argv[1] : "");
	for (int i = 0; i < CALLS; i++) {
		call();
		bystander();
	}
	return 0;
}
