// SPDX-License-Identifier: GPL-2.0
/* The record of an exec or a mapping, as perf stamps it, falls between the old code and the new. */
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>

#include "lib/test.h"

#define LAUNCHERS 4
#define CHILDREN_EACH 6
#define CHILDREN (LAUNCHERS * CHILDREN_EACH)
#define SIDEBAND_PAGES 16

/* How COMM and MMAP2 begin. Both end with the time. */
struct sideband_record {
	struct perf_event_header header;
	uint32_t pid, tid;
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
		.mmap = 1,
		.mmap2 = 1,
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

static uint64_t sideband_time(const struct perf_event_mmap_page *page, uint32_t type, pid_t pid)
{
	const char *data = (const char *)page + page->data_offset;

	for (uint64_t at = 0; at < page->data_head;) {
		const struct sideband_record *record = (const void *)(data + at);

		at += record->header.size;
		if (record->header.type == type && record->pid == (uint32_t)pid)
			return ((const uint64_t *)(data + at))[-1];
	}
	return 0;
}

static uint64_t record_time(uint32_t type, pid_t pid)
{
	uint64_t time = 0;

	for (int cpu = 0; !time && sidebands[cpu]; cpu++)
		time = sideband_time(sidebands[cpu], type, pid);
	return time;
}

static void launch_exec(int index)
{
	/* NOLINTBEGIN(clang-analyzer-*fork): what a vfork child does is the subject here */
	pid_t child = index % 2 ? vfork() : fork();

	if (!child)
		work_then_exec();
	/* NOLINTEND(clang-analyzer-*fork) */
	target_wait(child);
}

static void launch_replacement(int index)
{
	pid_t child = fork();

	if (!child) {
		work_briefly();
		code_replace(code_copy(), index % CODE_METHODS);
		work_call(AFTER_EXEC, TARGET_CALLS);
		_exit(0);
	}
	target_wait(child);
}

static void (*launch)(int index);

static void work_launch_at_once(void)
{
	pid_t launchers[LAUNCHERS];

	for (int i = 0; i < LAUNCHERS; i++) {
		launchers[i] = fork();
		if (launchers[i])
			continue;
		for (int child = 0; child < CHILDREN_EACH; child++)
			launch(child);
		_exit(0);
	}
	for (int i = 0; i < LAUNCHERS; i++)
		target_wait(launchers[i]);
}

static void expect_order(struct __test_metadata *_metadata, uint32_t type)
{
	struct target target = target_hold(work_launch_at_once);

	for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++)
		sidebands[cpu] = sideband_open(target.pid, cpu);
	calls_capture(&calls, &stream, target, 0);
	EXPECT_EQ(0, stream.gap_count);
	EXPECT_EQ(CHILDREN, calls_threads_with(&calls, BEFORE_EXEC, TARGET_CALLS));
	EXPECT_EQ(CHILDREN, calls_threads_with(&calls, AFTER_EXEC, TARGET_CALLS));

	for (unsigned int i = 0; i < calls.thread_count; i++) {
		const struct thread_calls *thread = &calls.threads[i];

		if (!thread->markers[AFTER_EXEC].count)
			continue;
		EXPECT_LT(thread->markers[BEFORE_EXEC].last_time, record_time(type, thread->tid));
		EXPECT_GE(thread->markers[AFTER_EXEC].first_time, record_time(type, thread->tid));
	}
}

TEST(execs_at_once_after_fork_and_vfork)
{
	launch = launch_exec;
	expect_order(_metadata, PERF_RECORD_COMM);
}

TEST(code_replaced_in_place_by_each_method)
{
	launch = launch_replacement;
	expect_order(_metadata, PERF_RECORD_MMAP2);
	for (const struct segment *segment = stream.first; segment; segment = segment->next)
		ASSERT_TRUE(segment->ordered);
}

TESTS_NEED(machine_traces_to_memory)
TEST_HARNESS_MAIN
