// SPDX-License-Identifier: GPL-2.0
/* For a machine whose device tree has no ETMv4. */
#include "lib/test.h"

TEST(no_coresight_in_the_device_tree)
{
	struct client client;

	if (access("/sys/firmware/devicetree", F_OK) ||
	    access("/sys/bus/amba/drivers/tracetool", F_OK))
		SKIP(return, "there is no device tree, or the module was built without CoreSight");
	if (shell("grep -rqs -e coresight-etm4x -e embedded-trace-extension /sys/firmware/devicetree"))
		SKIP(return, "the device tree has trace units");
	client_create(&client, TRACETOOL_RING_SIZE_MIN);
	EXPECT_REFUSAL(&client, client_trace(&client, getpid(), 0), ENODEV,
		       "the device tree describes no CoreSight");
}

TESTS_NEED(machine_has_module)
TEST_HARNESS_MAIN
