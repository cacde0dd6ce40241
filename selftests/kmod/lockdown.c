// SPDX-License-Identifier: GPL-2.0
/* Lockdown lasts until the next boot, and shuts out modules and kmemleak too, so it comes last. */
#include "lib/test.h"

TEST(lockdown)
{
	struct client client;

	ASSERT_TRUE(shell("cd /sys/kernel && mount -t securityfs none security && "
			  "echo confidentiality >security/lockdown"));
	client_open(&client);
	EXPECT_REFUSAL(&client, client_setup(&client, TRACETOOL_RING_SIZE_MIN), EPERM, "lockdown");
}

TESTS_NEED(machine_has_module)
TEST_HARNESS_MAIN
