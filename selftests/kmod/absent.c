// SPDX-License-Identifier: GPL-2.0
/* For a machine whose firmware describes no trace unit. */
#include "lib/test.h"

TEST(no_coresight_in_the_firmware)
{
	struct client client;

	if (access("/sys/bus/amba/drivers/tracetool", F_OK))
		SKIP(return, "the module was built without CoreSight");
	if (shell("ls /sys/bus/acpi/devices 2>&1 | grep -q ARMHC || "
		  "find /sys/firmware -name out-ports | grep -q . || "
		  "grep -rqs embedded-trace-extension /sys/firmware/devicetree"))
		SKIP(return, "the firmware describes CoreSight devices");
	client_create(&client, TRACETOOL_RING_SIZE_MIN);
	EXPECT_REFUSAL(&client, client_trace(&client, getpid(), 0), ENODEV,
		       "the firmware describes no CoreSight");
}

TESTS_NEED(machine_has_module)
TEST_HARNESS_MAIN
