// SPDX-License-Identifier: MIT
/*
 * A JIT compiler that makes its code in the way that it is told to, and names it in a perf map or a
 * jitdump file. Each version jumps to another place, so the wrong one decodes to other addresses.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define VERSIONS 20
#define CALLS 50
#define WORDS 32
#define SIZE (WORDS * sizeof(uint32_t))
#define PAGE 4096
#define RESERVED (1024 * 1024 * 1024)

#define BRANCH 0x14000000
#define NOP 0xd503201f
#define RETURN 0xd65f03c0

#define RX (PROT_READ | PROT_EXEC)
#define RW (PROT_READ | PROT_WRITE)
#define RWX (RW | PROT_EXEC)

static FILE *names;
static int dumps;

static uint32_t *map(void *at, size_t size, int protection, int flags, int fd)
{
	void *memory = mmap(at, size, protection, flags | (at ? MAP_FIXED : 0), fd, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

static uint32_t *map_private(void *at, int protection)
{
	return map(at, PAGE, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

static void protect(void *page, int protection)
{
	if (mprotect(page, PAGE, protection))
		err(1, "mprotect");
}

static void open_names(void)
{
	const uint32_t header[10] = { 0x4a695444, 1, sizeof(header), 183, 0, getpid() };
	char path[64];

	snprintf(path, sizeof(path), dumps ? "/tmp/jit-%d.dump" : "/tmp/perf-%d.map", getpid());
	names = fopen(path, "w+");
	if (!names)
		err(1, "%s", path);
	if (!dumps)
		return;
	fwrite(header, sizeof(header), 1, names);
	map(NULL, PAGE, RX, MAP_PRIVATE, fileno(names));
}

static void dump_record(uint32_t type, const uint64_t *fields, size_t count, const char *text,
			const void *more, size_t more_size)
{
	const uint32_t head[] = { type,
				  16 + count * sizeof(*fields) + strlen(text) + 1 + more_size };
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	fwrite(head, sizeof(head), 1, names);
	fwrite(&(uint64_t){ now.tv_sec * 1000000000 + now.tv_nsec }, sizeof(uint64_t), 1, names);
	fwrite(fields, sizeof(*fields), count, names);
	fwrite(text, strlen(text) + 1, 1, names);
	fwrite(more, more_size, 1, names);
}

/* As in V8, a map is written line by line, and a jitdump file only at the exit. */
static void announce(const uint32_t *code, int version)
{
	const uint64_t address = (uintptr_t)code;
	char name[32];

	snprintf(name, sizeof(name), "version_%d", version);
	if (!dumps) {
		fprintf(names, "%lx %zx %s\n", address, SIZE, name);
		fflush(names);
		return;
	}
	dump_record(2, (uint64_t[]){ address, 1, address, 100 + version }, 4, "script.js", "", 0);
	dump_record(0, (uint64_t[]){ 0, address, address, SIZE, version }, 5, name, code, SIZE);
}

/* It runs version + 2 instructions. */
static void compile(uint32_t *code, int version)
{
	for (int i = 0; i < WORDS; i++)
		code[i] = NOP;
	code[0] = BRANCH | (WORDS - 1 - version);
	code[WORDS - 1] = RETURN;
}

static void flush(uint32_t *code)
{
	__builtin___clear_cache((char *)code, (char *)(code + WORDS));
}

static __attribute__((noipa)) void call_half(const uint32_t *code)
{
	for (int i = 0; i < CALLS / 2; i++)
		((void (*)(void))code)();
}

static void call(const uint32_t *code)
{
	call_half(code);
	call_half(code);
}

static void publish(uint32_t *code, int version)
{
	flush(code);
	announce(code, version);
	call(code);
}

static void flip(int stride)
{
	uint32_t *page = map_private(NULL, RW), *code = page;

	for (int version = 0; version < VERSIONS; version++, code += stride) {
		protect(page, RW);
		compile(code, version);
		protect(page, RX);
		publish(code, version);
	}
}

static void flipped(void)
{
	flip(0);
}

static void appended(void)
{
	flip(WORDS);
}

static void rewrite(uint32_t *written, uint32_t *code, int first, int stride)
{
	for (int version = first; version < VERSIONS; version++) {
		compile(written + version * stride, version);
		publish(code + version * stride, version);
	}
}

static void writable(void)
{
	uint32_t *code = map_private(NULL, RWX);

	rewrite(code, code, 0, 0);
}

static void reserved(void)
{
	uint32_t *code = map(NULL, RESERVED, RWX, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);

	rewrite(code, code, 0, RESERVED / sizeof(*code) / 32);
}

static uint32_t *map_twice(uint32_t **written)
{
	int fd = memfd_create("jit", 0);

	if (ftruncate(fd, PAGE))
		err(1, "memfd");
	*written = map(NULL, PAGE, RW, MAP_SHARED, fd);
	return map(NULL, PAGE, RX, MAP_SHARED, fd);
}

static void doubled(void)
{
	uint32_t *written, *code = map_twice(&written);

	rewrite(written, code, 0, 0);
}

/* The child runs what its parent writes, and flushes through the mapping that it writes to. */
static void shared(void)
{
	uint32_t *written, *code = map_twice(&written);
	int ready[2], done[2];
	char byte = 0;
	pid_t child;

	if (pipe(ready) || pipe(done))
		err(1, "pipe");
	child = fork();
	if (!child)
		open_names();
	for (int version = 0; version < VERSIONS; version++) {
		if (child) {
			compile(written, version);
			flush(written);
			if (write(ready[1], &byte, 1) != 1 || read(done[0], &byte, 1) != 1)
				err(1, "parent");
		} else if (read(ready[0], &byte, 1) == 1) {
			announce(code, version);
			call(code);
			if (write(done[1], &byte, 1) != 1)
				err(1, "child");
		}
	}
	wait(NULL);
}

static void moved(void)
{
	uint32_t *code = map_private(NULL, RX);

	for (int version = 0; version < VERSIONS; version++) {
		uint32_t *page = map_private(NULL, RW);

		compile(page, version);
		protect(page, RX);
		if (mremap(page, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, code) != code)
			err(1, "mremap");
		publish(code, version);
	}
}

static void remapped(void)
{
	uint32_t *code = map_private(NULL, RW);

	for (int version = 0; version < VERSIONS; version++) {
		compile(map_private(code, RW), version);
		protect(code, RX);
		publish(code, version);
	}
}

/* Both run the first version: the parent after its child has replaced that with all the others. */
static void forked(void)
{
	uint32_t *code = map_private(NULL, RWX);

	compile(code, 0);
	flush(code);
	announce(code, 0);
	if (fork()) {
		wait(NULL);
		call_half(code);
		return;
	}
	call_half(code);
	open_names();
	rewrite(code, code, 1, 0);
}

static volatile int spinning = 1;

static void *spin(void *code)
{
	while (spinning)
		call(code);
	return NULL;
}

/* Another thread runs the code while its first branch is changed. */
static void contended(void)
{
	uint32_t *code = map_private(NULL, RWX);
	pthread_t thread;

	compile(code, 0);
	publish(code, 0);
	pthread_create(&thread, NULL, spin, code);
	for (int version = 1; version < VERSIONS; version++) {
		usleep(500);
		code[0] = BRANCH | (WORDS - 1 - version);
		flush(code);
	}
	spinning = 0;
	pthread_join(thread, NULL);
}

/* It compiles everything, and runs that once for each byte of its input. */
static void serve(int protection)
{
	uint32_t *code = map_private(NULL, RW);

	for (int version = 0; version < VERSIONS; version++) {
		compile(code + version * WORDS, version);
		flush(code + version * WORDS);
		announce(code + version * WORDS, version);
	}
	protect(code, protection);
	for (char byte = '\n'; write(STDOUT_FILENO, &byte, 1) == 1;) {
		if (read(STDIN_FILENO, &byte, 1) != 1 || byte == 'q')
			return;
		for (int version = 0; version < VERSIONS; version++)
			call(code + version * WORDS);
	}
}

static void served(void)
{
	serve(RX);
}

static void served_writable(void)
{
	serve(RWX);
}

/* The last version then runs for longer than a small flight recording lasts. */
static void lasting(void)
{
	uint32_t *code = map_private(NULL, RWX);

	rewrite(code, code, 0, 0);
	for (int i = 0; i < 2000; i++)
		call(code);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} ways[] = {
		{ "flipped", flipped },	  { "appended", appended },
		{ "writable", writable }, { "reserved", reserved },
		{ "doubled", doubled },	  { "shared", shared },
		{ "moved", moved },	  { "remapped", remapped },
		{ "forked", forked },	  { "contended", contended },
		{ "served", served },	  { "served-writable", served_writable },
		{ "lasting", lasting },
	};

	dumps = argc > 2 && !strcmp(argv[2], "jitdump");
	open_names();
	if (argc > 2 && !strcmp(argv[2], "damaged"))
		fputs("This line is not a function.\n", names);
	for (size_t i = 0; argc > 1 && i < sizeof(ways) / sizeof(*ways); i++) {
		if (!strcmp(argv[1], ways[i].name)) {
			ways[i].run();
			return 0;
		}
	}
	errx(2, "usage: generator WAY [jitdump | damaged]");
}
