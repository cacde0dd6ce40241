// SPDX-License-Identifier: MIT
/* Changes its own code in the way that it is told to, so that what called old() calls new(). */
#include <err.h>
#include <fcntl.h>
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

static void move_copy_over(void)
{
	void *copy = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	patch(memcpy(copy, entry, PAGE));
	protect(copy, PROT_READ | PROT_EXEC);
	if (mremap(copy, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, entry) == MAP_FAILED)
		err(1, "mremap");
}

static void write_through_proc(void)
{
	int fd = open("/proc/self/mem", O_WRONLY);

	if (pwrite(fd, &(uint32_t){ BRANCH_TO_NEW }, sizeof(*entry), (uintptr_t)entry) < 0)
		err(1, "/proc/self/mem");
}

static void change(const char *way)
{
	if (!strcmp(way, "writable")) {
		protect(entry, PROT_READ | PROT_WRITE | PROT_EXEC);
		patch(entry);
	} else if (!strcmp(way, "flipped") || !strcmp(way, "untouched")) {
		protect(entry, PROT_READ | PROT_WRITE);
		if (!strcmp(way, "flipped"))
			patch(entry);
		protect(entry, PROT_READ | PROT_EXEC);
	} else if (!strcmp(way, "moved")) {
		move_copy_over();
	} else if (!strcmp(way, "written")) {
		write_through_proc();
	} else {
		errx(2, "give writable, flipped, untouched, moved or written");
	}
}

int main(int argc, char **argv)
{
	void (*volatile call)(void) = (void *)entry;

	change(argc > 1 ? argv[1] : "");
	for (int i = 0; i < CALLS; i++) {
		call();
		bystander();
	}
	return 0;
}
