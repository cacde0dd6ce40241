// SPDX-License-Identifier: GPL-2.0
/*
 * Yama is not consulted. It only restricts ptrace attach, and perf does not consult it for a user
 * with CAP_PERFMON either.
 */
#include <linux/netlink.h>
#include <linux/perf_event.h>
#include <linux/security.h>

#include "compat.h"
#include "permission.h"

int tt_permit_request(const struct sk_buff *skb, struct tt_error *err)
{
	bool perfmon = netlink_capable(skb, CAP_PERFMON) || netlink_capable(skb, CAP_SYS_ADMIN);

	if (!perfmon || !netlink_capable(skb, CAP_SYS_PTRACE))
		return tt_fail(
			err, -EPERM,
			"no permission to trace: run as root, or with CAP_PERFMON and CAP_SYS_PTRACE");
	if (security_locked_down(LOCKDOWN_PERF))
		return tt_fail(
			err, -EPERM,
			"kernel lockdown forbids tracing: boot without lockdown=confidentiality");
	if (perf_allow_cpu())
		return tt_fail(
			err, -EPERM,
			"a security module such as SELinux forbids tracing: allow this program perf_event's cpu and kernel permissions");
	return 0;
}

int tt_permit_kernel(struct tt_error *err)
{
	if (perf_allow_kernel())
		return tt_fail(
			err, -EPERM,
			"a security module such as SELinux forbids watching the kernel: allow this program perf_event's kernel permission");
	return 0;
}
