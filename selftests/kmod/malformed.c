// SPDX-License-Identifier: GPL-2.0
/* Requests that are spoilt at random each get one answer, and leave the module working. */
#include <libmnl/libmnl.h>
#include <linux/genetlink.h>

#include "lib/test.h"

#define REQUESTS 1500
#define RING TRACETOOL_RING_SIZE_MIN

static uint64_t buffer[MESSAGE_SIZE / sizeof(uint64_t)];

static struct nlmsghdr *compose_trace(struct client *client, pid_t pid)
{
	const struct tracetool_filter filters[] = { filter_by_address(BEFORE_EXEC),
						    filter_by_address(AFTER_EXEC) };
	const struct attribute attributes[] = {
		{ TRACETOOL_A_SESSION_FD, client->fd },
		{ TRACETOOL_A_PID, pid },
		{ TRACETOOL_A_TRACE_FLAGS, TRACETOOL_TRACE_SWITCHES },
		{ TRACETOOL_A_CYCLE_THRESHOLD, 100 },
		{ TRACETOOL_A_SINK_SIZE, MIB },
		{ TRACETOOL_A_CPUS, 1 },
		ATTRIBUTE_ARRAY(TRACETOOL_A_FILTERS, filters),
		{},
	};

	return client_compose(client, buffer, TRACETOOL_CMD_TRACE, attributes);
}

/* Anything after netlink's own header: the command, and attributes' sizes, types and values. */
static void spoil(struct nlmsghdr *header, unsigned int *seed)
{
	uint8_t *payload = mnl_nlmsg_get_payload(header);
	size_t size = mnl_nlmsg_get_payload_len(header);

	for (int changes = 1 + rand_r(seed) % 3; changes; changes--)
		payload[rand_r(seed) % size] = rand_r(seed) % 2 ? rand_r(seed) % 16 : rand_r(seed);
	if (rand_r(seed) % 4 == 0)
		header->nlmsg_len -= rand_r(seed) % (size + 1);
}

/* With no ring, a request that is still valid is refused only after all its checks. */
TEST(spoilt_requests)
{
	unsigned int seed = 1, checked_in_full = 0;
	struct client client;

	client_open(&client);
	for (int i = 0; i < REQUESTS; i++) {
		struct nlmsghdr *header = compose_trace(&client, getpid());
		int result;

		spoil(header, &seed);
		result = client_exchange(&client, header);
		ASSERT_LT(result, 0);
		checked_in_full += !!strstr(client.message, "set it up first");
	}
	EXPECT_GT(checked_in_full, 0);
	EXPECT_LT(checked_in_full, REQUESTS / 2);
	EXPECT_TRUE(capture_works());
}

TEST(attribute_that_is_too_short)
{
	const uint16_t pid = 1;
	struct client client;

	client_create(&client, RING);
	EXPECT_EQ(-EINVAL, client_request(&client, TRACETOOL_CMD_TRACE,
					  { TRACETOOL_A_PID, sizeof(pid), &pid }));
	EXPECT_EQ(0, client_trace(&client, getpid(), TRACETOOL_TRACE_ON_EXEC));
}

TEST(dump_request)
{
	struct client client;
	struct nlmsghdr *header;

	client_create(&client, RING);
	header = compose_trace(&client, getpid());
	header->nlmsg_flags |= NLM_F_DUMP;
	EXPECT_EQ(-EOPNOTSUPP, client_exchange(&client, header));
}

TESTS_NEED(machine_traces)
TEST_HARNESS_MAIN
