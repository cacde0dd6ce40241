// SPDX-License-Identifier: GPL-2.0
#include <stdbool.h>
#include <unistd.h>

#include "client.h"
#include "machine.h"

const char *machine_has_module(void)
{
	if (access(TRACETOOL_DEVICE, F_OK))
		return "the tracetool module is not loaded";
	return geteuid() ? "it takes root" : NULL;
}

/* Any other refusal is for the tests to fail on. */
static bool is_machines_fault(int result)
{
	return result == -ENODEV || result == -EADDRINUSE || result == -EPERM ||
	       result == -EOPNOTSUPP;
}

const char *machine_traces(void)
{
	const char *lack = machine_has_module();
	static struct client client;
	int result;

	if (lack)
		return lack;
	client_open(&client);
	result = client_setup(&client, TRACETOOL_RING_SIZE_MIN);
	if (!result)
		result = client_request(&client, TRACETOOL_CMD_TRACE, { TRACETOOL_A_PID, getpid() },
					{ TRACETOOL_A_TRACE_FLAGS, TRACETOOL_TRACE_ON_EXEC },
					{ TRACETOOL_A_SINK_SIZE, TRACETOOL_SINK_SIZE_MIN });
	client_close(&client);
	return is_machines_fault(result) ? client.message : NULL;
}
