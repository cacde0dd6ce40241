// SPDX-License-Identifier: GPL-2.0
/* However a session ends, the hardware stops and the memory returns. */
#include <sys/mman.h>

#include "lib/test.h"

#define RING TRACETOOL_RING_SIZE_MIN
#define KILLS 12
#define KILL_DELAY_MAX_US 300000
/* Less than the smallest thing that a session could leak on each of the kills. */
#define VMALLOC_SLACK_KIB 1024
/* Less than a sink's memory, which other users of the kernel's free pages blur. */
#define FREE_SLACK_KIB (24 * KIB)

static struct hardware hardware;

/* Adds up the numbers that follow @key in the file at @path. */
static long proc_sum(const char *path, const char *key)
{
	FILE *file = fopen(path, "r");
	bool found = false;
	char line[256];
	long sum = 0;

	NEED(file);
	while (fgets(line, sizeof(line), file)) {
		const char *at = strstr(line, key);

		found |= !!at;
		sum += at ? strtol(at + strlen(key), NULL, 10) : 0;
	}
	fclose(file);
	NEED(found);
	return sum;
}

static long meminfo(const char *key)
{
	return proc_sum("/proc/meminfo", key);
}

/*
 * Free pages that wait in the CPUs' own lists are counted apart. KASAN keeps freed objects in the
 * slabs, where it is for kmemleak to find a leak.
 */
static long free_kib(void)
{
	return meminfo("MemFree:") + meminfo("Slab:") +
	       proc_sum("/proc/zoneinfo", " count:") * getpagesize() / (long)KIB;
}

TEST(mapping_keeps_the_session_until_it_goes_too)
{
	struct target target = target_hold(work_for_ever);
	struct client client;

	if (!hardware_map(&hardware))
		SKIP(return, HARDWARE_UNSEEN);
	client_create(&client, RING);
	EXPECT_EQ(0, hardware_in_use(&hardware));
	ASSERT_EQ(0, client_trace(&client, target.pid, 0));
	target_release(target);
	close(client.fd);
	EXPECT_EQ(hardware.count, hardware_in_use(&hardware));
	munmap(client.control, client.map_size);
	EXPECT_EQ(0, hardware_in_use(&hardware));
	target_kill(target);
}

TEST(stop_releases_the_hardware_before_the_ring_is_read)
{
	struct target target = target_hold(work_in_threads);
	static struct stream stream;
	struct client client;

	if (!hardware_map(&hardware))
		SKIP(return, HARDWARE_UNSEEN);
	client_create(&client, RING);
	ASSERT_EQ(0, client_trace(&client, target.pid, 0));
	target_release(target);
	target_wait(target.pid);
	ASSERT_EQ(0, client_stop(&client));
	EXPECT_EQ(0, hardware_in_use(&hardware));
	stream_finish(&stream, &client);
	EXPECT_GT(stream.trace_bytes, RING);
	EXPECT_EQ(0, stream.gap_count);
}

static struct target victim;

/* A tool that starts, reads and stops again and again, so that a kill can meet any of them. */
static void work_as_tool(void)
{
	for (;;) {
		struct stream stream = {};
		struct client client;

		client_create(&client, RING);
		NEED(!client_trace(&client, victim.pid,
				   TRACETOOL_TRACE_SWITCHES | TRACETOOL_TRACE_LOSSLESS));
		while (stream.trace_bytes < RING) {
			client_poll(&client, -1);
			stream_read(&stream, &client);
		}
		stream_finish(&stream, &client);
		client_close(&client);
	}
}

TEST(kill_at_random_moments)
{
	long free_before, vmalloc_before;
	unsigned int seed = 1;

	/* The memory and the next capture can be judged without the registers, as with TRBEs. */
	if (!hardware_map(&hardware))
		hardware.count = 0;
	free_before = free_kib();
	vmalloc_before = meminfo("VmallocUsed:");
	victim = target_hold(work_for_ever);
	target_release(victim);
	for (int i = 0; i < KILLS; i++) {
		struct target tool = target_hold(work_as_tool);

		target_release(tool);
		usleep(rand_r(&seed) % KILL_DELAY_MAX_US);
		target_kill(tool);
		ASSERT_EQ(0, hardware_in_use(&hardware));
	}
	target_kill(victim);
	EXPECT_LT(free_before - free_kib(), (long)FREE_SLACK_KIB);
	EXPECT_LT(meminfo("VmallocUsed:") - vmalloc_before, VMALLOC_SLACK_KIB);
	EXPECT_TRUE(capture_works());
}

TEST(unload_waits_for_sessions_and_reload_works)
{
	struct target target = target_hold(work_for_ever);
	struct client client;

	if (!getenv("TRACETOOL_KO"))
		SKIP(return, "TRACETOOL_KO does not name the module's file");
	client_create(&client, RING);
	ASSERT_EQ(0, client_trace(&client, target.pid, 0));
	target_release(target);
	EXPECT_FALSE(module_unload());
	client_close(&client);
	ASSERT_TRUE(module_unload());
	EXPECT_NE(0, access(TRACETOOL_DEVICE, F_OK));
	ASSERT_TRUE(shell("insmod \"$TRACETOOL_KO\""));
	target_kill(target);
	EXPECT_TRUE(capture_works());
}

TEST(devices_cannot_be_unbound)
{
	EXPECT_EQ(0, access("/sys/bus/amba/drivers/tracetool", F_OK));
	EXPECT_NE(0, access("/sys/bus/amba/drivers/tracetool/unbind", F_OK));
	EXPECT_EQ(0, access("/sys/bus/platform/drivers/tracetool", F_OK));
	EXPECT_NE(0, access("/sys/bus/platform/drivers/tracetool/unbind", F_OK));
}

TESTS_NEED(machine_traces_to_memory)
TEST_HARNESS_MAIN
