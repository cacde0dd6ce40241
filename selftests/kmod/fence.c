// SPDX-License-Identifier: GPL-2.0
/* An exec's COMM record, as perf itself stamps it, falls between the old code and the new. */
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>

#include "lib/test.h"

#define LAUNCHERS 4
#define EXECS_EACH 6
#define SIDEBAND_PAGES 16

struct comm_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	/* The name, and then the time. */
};

static struct perf_event_mmap_page *sidebands[STREAM_CPUS_MAX];
static struct stream stream;
static struct calls calls;

static struct perf_event_mmap_page *sideband_open(pid_t pid, int cpu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.sample_id_all = 1,
		.comm = 1,
		.inherit = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC_RAW,
	};
	int fd = syscall(SYS_perf_event_open, &attr, pid, cpu, -1, 0);
	void *page = mmap(NULL, (SIDEBAND_PAGES + 1UL) * getpagesize(), PROT_READ | PROT_WRITE,
			  MAP_SHARED, fd, 0);

	NEED(page != MAP_FAILED);
	return page;
}

static uint64_t sideband_exec_time(const struct perf_event_mmap_page *page, pid_t pid)
{
	const char *data = (const char *)page + page->data_offset;

	for (uint64_t at = 0; at < page->data_head;) {
		const struct comm_record *record = (const void *)(data + at);

		at += record->header.size;
		if (record->header.type == PERF_RECORD_COMM && record->pid == (uint32_t)pid)
			return ((const uint64_t *)(data + at))[-1];
	}
	return 0;
}

static uint64_t exec_time(pid_t pid)
{
	uint64_t time = 0;

	for (int cpu = 0; !time && sidebands[cpu]; cpu++)
		time = sideband_exec_time(sidebands[cpu], pid);
	return time;
}

static void launch(bool share_memory)
{
	/* NOLINTBEGIN(clang-analyzer-*fork): what a vfork child does is the subject here */
	pid_t child = share_memory ? vfork() : fork();

	if (!child)
		work_then_exec();
	/* NOLINTEND(clang-analyzer-*fork) */
	target_wait(child);
}

static void work_launch_at_once(void)
{
	pid_t launchers[LAUNCHERS];

	for (int i = 0; i < LAUNCHERS; i++) {
		launchers[i] = fork();
		if (launchers[i])
			continue;
		for (int exec = 0; exec < EXECS_EACH; exec++)
			launch(exec % 2);
		_exit(0);
	}
	for (int i = 0; i < LAUNCHERS; i++)
		target_wait(launchers[i]);
}

TEST(execs_at_once_after_fork_and_vfork)
{
	struct target target = target_hold(work_launch_at_once);

	for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++)
		sidebands[cpu] = sideband_open(target.pid, cpu);
	calls_capture(&calls, &stream, target, 0);
	EXPECT_EQ(0, stream.gap_count);
	EXPECT_EQ(LAUNCHERS * EXECS_EACH * TARGET_CALLS, calls.totals[BEFORE_EXEC]);
	EXPECT_EQ(LAUNCHERS * EXECS_EACH * TARGET_CALLS, calls.totals[AFTER_EXEC]);

	for (unsigned int i = 0; i < calls.thread_count; i++) {
		const struct thread_calls *thread = &calls.threads[i];

		if (!thread->markers[AFTER_EXEC].count)
			continue;
		EXPECT_LT(thread->markers[BEFORE_EXEC].last_time, exec_time(thread->tid));
		EXPECT_GE(thread->markers[AFTER_EXEC].first_time, exec_time(thread->tid));
	}
}

TEST_HARNESS_MAIN
