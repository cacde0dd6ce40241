// SPDX-License-Identifier: GPL-2.0
#include <stdbool.h>
#include <unistd.h>

#include "machine.h"
#include "stream.h"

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

/* Starts a session that traces nothing, and reads its description of the hardware. */
static const char *machine_probe(struct stream *stream)
{
	const char *lack = machine_has_module();
	static struct client client;
	int result;

	if (lack)
		return lack;
	client_create(&client, TRACETOOL_RING_SIZE_MIN);
	result = client_request(&client, TRACETOOL_CMD_TRACE, { TRACETOOL_A_PID, getpid() },
				{ TRACETOOL_A_TRACE_FLAGS, TRACETOOL_TRACE_ON_EXEC },
				{ TRACETOOL_A_SINK_SIZE, TRACETOOL_SINK_SIZE_MIN });
	if (!result)
		stream_finish(stream, &client);
	client_close(&client);
	return is_machines_fault(result) ? client.message : NULL;
}

const char *machine_traces(void)
{
	return machine_probe(&(struct stream){});
}

const char *machine_traces_to_memory(void)
{
	struct stream stream = {};
	const char *lack = machine_probe(&stream);

	if (!lack && stream.sources->header.flags & TRACETOOL_SOURCE_ON_CHIP)
		return "there is no ETR or TRBE, and an ETF or ETB is too small for these targets";
	return lack;
}
