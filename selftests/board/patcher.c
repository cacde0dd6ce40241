// SPDX-License-Identifier: MIT
/*
 * Rewrites an instruction that other CPUs are running, as Linux does to turn a tracepoint on, and
 * prints how often the old one still ran after the cache maintenance. On silicon it never does.
 */
#include <err.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define PATCHES 2000

#define INSN_NOP 0xd503201f
#define INSN_RET 0xd65f03c0
#define INSN_MOV_W0(value) (0x52800000 | (value) << 5)
#define INSN_B(words) (0x14000000 | (words))

/* NOP and B may be exchanged while another CPU runs them. */
static const uint32_t sites[] = { INSN_NOP, INSN_B(3) };
static const uint32_t tail[] = { INSN_MOV_W0(0), INSN_RET, INSN_MOV_W0(1), INSN_RET };
static uint32_t *code;

static void write_insn(unsigned int index, uint32_t insn)
{
	__atomic_store_n(&code[index], insn, __ATOMIC_RELAXED);
	__builtin___clear_cache((char *)&code[index], (char *)&code[index + 1]);
}

/* Gives the index in sites[] of what ran. */
static unsigned int run_site(void)
{
	return ((unsigned int (*)(void))code)();
}

static void *run_for_ever(void *unused)
{
	for (;;)
		run_site();
	return unused;
}

int main(void)
{
	unsigned int stale = 0;
	pthread_t thread;

	code = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE | PROT_EXEC,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (code == MAP_FAILED)
		err(1, "mmap");
	write_insn(0, sites[0]);
	for (unsigned int i = 0; i < sizeof(tail) / sizeof(*tail); i++)
		write_insn(1 + i, tail[i]);
	for (long cpu = 1; cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++)
		if (pthread_create(&thread, NULL, run_for_ever, NULL))
			errx(1, "cannot start a thread");
	for (unsigned int i = 1; i <= PATCHES; i++) {
		write_insn(0, sites[i % 2]);
		stale += run_site() != i % 2;
	}
	printf("%u\n", stale);
	return 0;
}
