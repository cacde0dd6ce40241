// SPDX-License-Identifier: GPL-2.0
/* For a machine whose device tree has no ETMv4. */
#include "lib/test.h"

TEST(no_coresight_in_the_device_tree)
{
	struct client client;

	client_create(&client, TRACETOOL_RING_SIZE_MIN);
	EXPECT_REFUSAL(&client, client_trace(&client, getpid(), 0), ENODEV,
		       "the device tree describes no CoreSight");
}

TEST_HARNESS_MAIN
