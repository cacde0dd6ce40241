// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <tracetool/version.h>

#include "netlink.h"
#include "session.h"
#include "trace.h"

static int __init tracetool_init(void)
{
	int ret;

	ret = tt_trace_init();
	if (ret)
		return ret;
	ret = tt_netlink_init();
	if (ret)
		goto exit_trace;
	/* Last, because an open file could not be revoked if a later step failed. */
	ret = tt_session_init();
	if (ret)
		goto exit_netlink;
	return 0;

exit_netlink:
	tt_netlink_exit();
exit_trace:
	tt_trace_exit();
	return ret;
}

/* Each session's file pins the module, so none is left by now. */
static void __exit tracetool_exit(void)
{
	tt_session_exit();
	tt_netlink_exit();
	tt_trace_exit();
}

module_init(tracetool_init);
module_exit(tracetool_exit);
MODULE_DESCRIPTION("Continuous capture of CoreSight instruction trace");
MODULE_LICENSE("GPL");
MODULE_VERSION(TRACETOOL_VERSION);
