// SPDX-License-Identifier: MIT
/* Spends its time, and takes page faults, below each kind of frame that an unwinder meets. */
#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define APART __attribute__((noipa))
#define PAGE 65536
#define PAGES 20

static volatile long sink;
static long spins;

static APART void leaf(volatile char *page)
{
	*page = 1;
	for (long i = 0; i < spins; i++)
		sink += i;
}

static APART void work(void)
{
	char *pages = mmap(NULL, PAGES * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			   -1, 0);

	for (int i = 0; i < PAGES; i++)
		leaf(pages + i * PAGE);
	munmap(pages, PAGES * PAGE);
	sink++;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static APART void recurse(int depth)
{
	if (depth)
		recurse(depth - 1);
	else
		work();
	sink++;
}

static APART void realigned(size_t size)
{
	char aligned[64] __attribute__((aligned(64)));
	char *room = alloca(size);

	__asm__ volatile("" : : "r"(aligned), "r"(room) : "memory");
	work();
	sink++;
}

/* Its callers are beyond a copy of the stack that has the default size. */
static APART void large(void)
{
	char room[12000];

	/* The kernel's copy would stop at, or just before, a page that was never touched. */
	memset(room, 1, sizeof(room));
	__asm__ volatile("" : : "r"(room) : "memory");
	work();
	sink++;
}

static int order(const void *left, const void *right)
{
	work();
	return memcmp(left, right, 1);
}

static APART void sorts(void)
{
	char letters[] = "ba";

	qsort(letters, 2, 1, order);
	sink++;
}

static void handler(int number)
{
	work();
	sink += number;
}

static APART void signalled(void)
{
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = handler }, NULL);
	raise(SIGUSR1);
	sink++;
}

static void *thread(void *unused)
{
	work();
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t other;

	spins = strtol(argv[argc - 1], NULL, 10);
	recurse(9);
	realigned(100 * argc);
	large();
	sorts();
	signalled();
	return pthread_create(&other, NULL, thread, NULL) || pthread_join(other, NULL);
}
