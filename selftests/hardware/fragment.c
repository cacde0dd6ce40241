// SPDX-License-Identifier: MIT
/*
 * usage: fragment SHELL_COMMAND
 * Runs it while one page is locked in every 512 KiB of the memory that was free.
 */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE 4096
#define PAGES_APART 128
#define ROUNDS 2
/* With much less, the kernel would kill a process. */
#define LEFT_FREE (12 << 20)
#define PAGEMAP_PFN ((1ULL << 55) - 1)

static void configure(const char *path, char digit)
{
	int fd = open(path, O_WRONLY);

	if (write(fd, &digit, 1) != 1 || close(fd))
		err(1, "%s", path);
}

static size_t free_memory(void)
{
	return (size_t)sysconf(_SC_AVPHYS_PAGES) * PAGE;
}

static void scatter_locked_pages(void)
{
	size_t most = sysconf(_SC_PHYS_PAGES), pages = 0, first = 0;
	char *memory = mmap(NULL, most * PAGE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	int pagemap = open("/proc/self/pagemap", O_RDONLY);
	uint64_t *entries = calloc(most, sizeof(*entries));

	for (; free_memory() > LEFT_FREE; pages += PAGES_APART)
		if (mlock(memory + pages * PAGE, (size_t)PAGES_APART * PAGE))
			err(1, "cannot take the free memory");
	if (pread(pagemap, entries, pages * sizeof(*entries),
		  (off_t)((uintptr_t)memory / PAGE * sizeof(*entries))) < 0)
		err(1, "pagemap");
	for (size_t page = 0; page <= pages; page++) {
		if (page < pages && (entries[page] & PAGEMAP_PFN) % PAGES_APART)
			continue;
		munmap(memory + first * PAGE, (page - first) * PAGE);
		first = page + 1;
	}
	free(entries);
	close(pagemap);
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: fragment SHELL_COMMAND");
	/* Or the kernel would move the locked pages out of the way. */
	configure("/proc/sys/vm/compact_unevictable_allowed", '0');
	/* Compaction moves other pages into the holes, and so frees whole blocks again. */
	for (int round = 0; round < ROUNDS; round++) {
		scatter_locked_pages();
		configure("/proc/sys/vm/compact_memory", '1');
	}
	return system(argv[1]) != 0; /* NOLINT(cert-env33-c) */
}
