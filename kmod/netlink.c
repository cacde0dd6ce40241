// SPDX-License-Identifier: GPL-2.0
/* The commands: who may send them, and what their attributes may be. */
#include <linux/file.h>
#include <linux/module.h>
#include <net/genetlink.h>

#include "counters/counters.h"
#include "netlink.h"
#include "permission.h"
#include "session.h"

static struct genl_family family;

typedef int command_fn(struct tt_session *session, struct nlattr **attrs, struct tt_error *err);

static u32 u32_or(const struct nlattr *attr, u32 otherwise)
{
	return attr ? nla_get_u32(attr) : otherwise;
}

static u64 u64_or(const struct nlattr *attr, u64 otherwise)
{
	return attr ? nla_get_u64(attr) : otherwise;
}

static int command_setup(struct tt_session *session, struct nlattr **attrs, struct tt_error *err)
{
	u32 version = u32_or(attrs[TRACETOOL_A_ABI_VERSION], 0);
	u64 size = u64_or(attrs[TRACETOOL_A_RING_SIZE], 0);
	int ret;

	if (version != TRACETOOL_ABI_VERSION)
		return tt_fail(
			err, -EPROTO,
			"the tool has ABI version %u and tracetool.ko has %u: install both from one release",
			version, TRACETOOL_ABI_VERSION);
	ret = tt_request_check_size("ring", size, TRACETOOL_RING_SIZE_MIN, TRACETOOL_RING_SIZE_MAX,
				    err);
	return ret ?: tt_session_setup(session, size, err);
}

static int command_trace(struct tt_session *session, struct nlattr **attrs, struct tt_error *err)
{
	struct tt_request *request = kzalloc(sizeof(*request), GFP_KERNEL);
	int ret;

	if (!request)
		return -ENOMEM;
	ret = tt_request_parse(request, attrs, err);
	if (!ret && request->options.kernel)
		ret = tt_permit_kernel(err);
	ret = ret ?: tt_session_trace(session, request, err);
	kfree(request);
	return ret;
}

static int command_stop(struct tt_session *session, struct nlattr **attrs, struct tt_error *err)
{
	return tt_session_stop(session, err);
}

static command_fn *const commands[] = {
	[TRACETOOL_CMD_SETUP] = command_setup,
	[TRACETOOL_CMD_TRACE] = command_trace,
	[TRACETOOL_CMD_STOP] = command_stop,
};

/* A request is handled within its sender's system call, so the descriptor is the sender's. */
static int request_run(struct genl_info *info, struct tt_error *err)
{
	struct file *file = fget(u32_or(info->attrs[TRACETOOL_A_SESSION_FD], U32_MAX));
	struct tt_session *session = file ? tt_session_of(file) : NULL;
	int ret;

	if (session && info->genlhdr->cmd >= ARRAY_SIZE(commands))
		ret = tt_session_count(session, &family, info, err);
	else if (session)
		ret = commands[info->genlhdr->cmd](session, info->attrs, err);
	else
		ret = tt_fail(err, -EBADF, "the request names no session: give a descriptor of %s",
			      TRACETOOL_DEVICE);
	if (file)
		fput(file);
	return ret;
}

static int request_handle(struct sk_buff *skb, struct genl_info *info)
{
	struct tt_error err = {};
	struct netlink_ext_ack extack = { ._msg = err.text };
	int ret = tt_permit_request(skb, &err) ?: request_run(info, &err);

	if (ret == -ENOMEM && !err.text[0])
		tt_fail(&err, ret, "the kernel is out of memory: free some and try again");
	if (!ret || !err.text[0])
		return ret;
	/*
	 * Send the acknowledgment here: netlink would send it after @err is gone, and its own
	 * buffer is too short for the message. -EINTR tells netlink not to send another.
	 */
	netlink_ack(skb, (struct nlmsghdr *)info->nlhdr, ret, &extack);
	return -EINTR;
}

static const struct nla_policy setup_policy[] = {
	[TRACETOOL_A_SESSION_FD] = { .type = NLA_U32 },
	[TRACETOOL_A_ABI_VERSION] = { .type = NLA_U32 },
	[TRACETOOL_A_RING_SIZE] = { .type = NLA_U64 },
};

static const struct nla_policy trace_policy[] = {
	[TRACETOOL_A_SESSION_FD] = { .type = NLA_U32 },
	[TRACETOOL_A_PID] = { .type = NLA_U32 },
	[TRACETOOL_A_TRACE_FLAGS] = { .type = NLA_U32 },
	[TRACETOOL_A_CYCLE_THRESHOLD] = { .type = NLA_U32 },
	[TRACETOOL_A_SINK_SIZE] = { .type = NLA_U64 },
	[TRACETOOL_A_CPUS] = { .type = NLA_BINARY },
	[TRACETOOL_A_FILTERS] = { .type = NLA_BINARY },
};

static const struct nla_policy stop_policy[] = {
	[TRACETOOL_A_SESSION_FD] = { .type = NLA_U32 },
};

#define OPERATION(command, attributes)                                        \
	{                                                                     \
		.cmd = command, .doit = request_handle, .policy = attributes, \
		.maxattr = ARRAY_SIZE(attributes) - 1                         \
	}

static const struct genl_ops operations[] = {
	OPERATION(TRACETOOL_CMD_SETUP, setup_policy),
	OPERATION(TRACETOOL_CMD_TRACE, trace_policy),
	OPERATION(TRACETOOL_CMD_STOP, stop_policy),
	OPERATION(TRACETOOL_CMD_PMC_ALLOCATE, tt_allocate_policy),
	OPERATION(TRACETOOL_CMD_PMC_RELEASE, tt_counter_policy),
	OPERATION(TRACETOOL_CMD_PMC_ATTACH, tt_attach_policy),
	OPERATION(TRACETOOL_CMD_PMC_DETACH, tt_attach_policy),
	OPERATION(TRACETOOL_CMD_PMC_START, tt_counter_policy),
	OPERATION(TRACETOOL_CMD_PMC_STOP, tt_counter_policy),
	OPERATION(TRACETOOL_CMD_PMC_READ, tt_counter_policy),
	OPERATION(TRACETOOL_CMD_PMC_WRITE, tt_write_policy),
};

static struct genl_family family __ro_after_init = {
	.name = TRACETOOL_GENL_NAME,
	.version = TRACETOOL_ABI_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	.parallel_ops = true,
	.ops = operations,
	.n_ops = ARRAY_SIZE(operations),
};

int __init tt_netlink_init(void)
{
	return genl_register_family(&family);
}

void tt_netlink_exit(void)
{
	genl_unregister_family(&family);
}
