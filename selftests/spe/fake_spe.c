// SPDX-License-Identifier: MIT
/*
 * Preloaded into tracetool, this stands in for Linux's arm_spe driver on the first CPU: it gives
 * the event rings of plain memory, and fills them. Every other event is the kernel's own.
 *
 * After the target has started, each read of the rings finds more fragments, of 100 records at
 * $FAKE_SPE_PC. The second is truncated and the third has a collision. As with the real driver, a
 * truncated fragment stops the event until it is enabled again, and records never wrap.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "perf/records.h"

#define SPE_TYPE 4242
#define FRAGMENTS 40
#define RECORDS 100
#define REAL(name) ((typeof(&(name)))dlsym(RTLD_NEXT, #name))

struct __attribute__((packed)) load {
	u8 pc_header;
	u64 pc;
	u8 type[2], events[2], latency[3], timestamp_header;
	u64 timestamp;
};

static struct {
	int fd, poller, fragments;
	s32 pid;
	struct perf_event_mmap_page *control;
	u8 *aux;
	bool disabled;
} fake = { .fd = -1, .poller = -1 };

static int open_fake(const struct perf_event_attr *attr, s32 pid, int cpu)
{
	int fd;

	if (getenv("FAKE_SPE_UNPRIVILEGED") && !attr->exclude_kernel) {
		errno = EACCES;
		return -1;
	}
	fd = memfd_create("fake_spe", MFD_CLOEXEC);
	if (cpu < 0 || ftruncate(fd, 64 * MIB))
		return fd;
	fprintf(stderr, "fake: config %#llx, period %llu\n", attr->config, attr->sample_period);
	fake.pid = pid;
	return fake.fd = fd;
}

long syscall(long number, ...)
{
	const struct perf_event_attr *attr;
	long words[6];
	va_list args;

	va_start(args, number);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = va_arg(args, long);
	va_end(args);
	attr = (const void *)words[0];
	if (number == SYS_perf_event_open && attr->type == SPE_TYPE)
		return open_fake(attr, words[1], words[2]);
	return REAL(syscall)(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

void *mmap64(void *address, size_t size, int protection, int flags, int fd, off64_t offset)
{
	void *area = REAL(mmap64)(address, size, protection, flags, fd, offset);

	if (fd < 0 || fd != fake.fd)
		return area;
	if (offset)
		return fake.aux = area;
	fake.control = area;
	fake.control->data_offset = getpagesize();
	fake.control->data_size = size - getpagesize();
	return area;
}

int epoll_ctl(int poller, int operation, int fd, struct epoll_event *event)
{
	if (fd != fake.fd)
		return REAL(epoll_ctl)(poller, operation, fd, event);
	fake.poller = poller;
	return 0;
}

static void put_record(u32 type, const void *body, size_t size)
{
	struct perf_event_mmap_page *control = fake.control;
	const u64 id[] = { (u64)fake.pid << 32 | fake.pid, clock_now() };
	struct perf_event_header header = { type, 0, sizeof(header) + size + sizeof(id) };
	u8 *at = (u8 *)control + control->data_offset + control->data_head;

	memcpy(mempcpy(mempcpy(at, &header, sizeof(header)), body, size), id, sizeof(id));
	control->data_head += header.size;
}

static u64 counter(void)
{
	u64 ticks = clock_now();

#ifdef __aarch64__
	asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
#endif
	return ticks;
}

static void put_fragment(void)
{
	static const u64 flags[FRAGMENTS] = { 0, PERF_AUX_FLAG_TRUNCATED, PERF_AUX_FLAG_COLLISION };
	struct perf_event_mmap_page *control = fake.control;
	u64 pc = strtoull(getenv("FAKE_SPE_PC") ?: "0", NULL, 16) | BIT(63);
	struct load load = { 0xb0, pc, { 0x49, 0 }, { 0x42, 0x0e }, { 0x98, 7 }, 0x71, counter() };
	struct perf_aux aux = { control->aux_head, RECORDS * sizeof(load), flags[fake.fragments] };
	u64 room = control->aux_size - aux.offset % control->aux_size;

	if (getenv("FAKE_SPE_BRANCHES"))
		load.type[0] = 0x4a;
	if (room < aux.size) {
		memset(fake.aux + aux.offset % control->aux_size, 0, room);
		aux.offset += room;
	}
	if (aux.offset + aux.size - control->aux_tail > control->aux_size)
		return;
	if (!fake.fragments++)
		put_record(PERF_RECORD_ITRACE_START, (s32[]){ fake.pid, fake.pid },
			   2 * sizeof(s32));
	for (u64 at = aux.offset; at < aux.offset + aux.size; at += sizeof(load))
		memcpy(fake.aux + at % control->aux_size, &load, sizeof(load));
	control->aux_head = aux.offset + aux.size;
	fake.disabled = aux.flags & PERF_AUX_FLAG_TRUNCATED;
	put_record(PERF_RECORD_AUX, &aux, sizeof(aux));
}

/* The target makes the file "started", and runs for as long as that is there. */
int epoll_wait(int poller, struct epoll_event *events, int most, int timeout)
{
	if (poller == fake.poller && !access("started", F_OK)) {
		for (int i = 0; i < 10 && !fake.disabled && fake.fragments < FRAGMENTS; i++)
			put_fragment();
		if (fake.fragments == FRAGMENTS)
			unlink("started");
	}
	return REAL(epoll_wait)(poller, events, most, timeout);
}

int ioctl(int fd, unsigned long request, void *argument)
{
	if (fd != fake.fd)
		return REAL(ioctl)(fd, request, argument);
	fake.disabled = request != PERF_EVENT_IOC_ENABLE;
	return 0;
}
