// SPDX-License-Identifier: MIT
#include "capture/module_control.h"

#include <errno.h>
#include <fcntl.h>
#include <libmnl/libmnl.h>
#include <linux/genetlink.h>
#include <unistd.h>

#include "uapi/linux/tracetool.h"

/* Holds a request, and then each message of its answer. */
union message {
	struct nlmsghdr header;
	char bytes[8 * KIB];
};

struct answer {
	int error;
	const char *reason; /* the extended acknowledgment's, in the message */
	u16 family;
	u32 version;
};

static struct nlmsghdr *begin(union message *message, u16 family, u8 command)
{
	struct nlmsghdr *header = mnl_nlmsg_put_header(message);
	struct genlmsghdr *generic = mnl_nlmsg_put_extra_header(header, sizeof(*generic));

	header->nlmsg_type = family;
	header->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK;
	generic->cmd = command;
	return header;
}

static int read_family_attribute(const struct nlattr *attribute, void *context)
{
	struct answer *answer = context;

	if (mnl_attr_get_type(attribute) == CTRL_ATTR_FAMILY_ID)
		answer->family = mnl_attr_get_u16(attribute);
	else if (mnl_attr_get_type(attribute) == CTRL_ATTR_VERSION)
		answer->version = mnl_attr_get_u32(attribute);
	return MNL_CB_OK;
}

/* The only request with a reply is the one for the family. */
static int read_family(const struct nlmsghdr *header, void *answer)
{
	return mnl_attr_parse(header, sizeof(struct genlmsghdr), read_family_attribute, answer);
}

static int read_reason(const struct nlattr *attribute, void *answer)
{
	if (mnl_attr_get_type(attribute) == NLMSGERR_ATTR_MSG)
		((struct answer *)answer)->reason = mnl_attr_get_str(attribute);
	return MNL_CB_OK;
}

/* With NETLINK_CAP_ACK the attributes follow at once, and not after a copy of the request. */
static int read_acknowledgment(const struct nlmsghdr *header, void *answer)
{
	const struct nlmsgerr *ack = mnl_nlmsg_get_payload(header);

	((struct answer *)answer)->error = -ack->error;
	mnl_attr_parse(header, sizeof(*ack), read_reason, answer);
	return MNL_CB_STOP;
}

static struct answer exchange(struct mnl_socket *socket, union message *message)
{
	static mnl_cb_t controls[] = { [NLMSG_ERROR] = read_acknowledgment };
	struct answer answer = { 0 };
	ssize_t ret = mnl_socket_sendto(socket, message, message->header.nlmsg_len);

	while (ret > 0) {
		ret = mnl_socket_recvfrom(socket, message, sizeof(*message));
		if (ret > 0)
			ret = mnl_cb_run2(message, ret, 0, 0, read_family, &answer, controls,
					  ARRAY_SIZE(controls));
	}
	if (ret < 0)
		answer.error = errno;
	return answer;
}

static int open_socket(struct module_control *control, struct error *err)
{
	int on = 1;

	control->socket = mnl_socket_open2(NETLINK_GENERIC, SOCK_CLOEXEC);
	if (!control->socket || mnl_socket_bind(control->socket, 0, MNL_SOCKET_AUTOPID) ||
	    mnl_socket_setsockopt(control->socket, NETLINK_EXT_ACK, &on, sizeof(on)) ||
	    mnl_socket_setsockopt(control->socket, NETLINK_CAP_ACK, &on, sizeof(on)))
		return fail(
			err,
			"cannot reach the tracetool module through netlink: %m; run outside any sandbox");
	return 0;
}

static int find_family(struct module_control *control, struct error *err)
{
	union message message = { 0 };
	struct answer answer;

	mnl_attr_put_strz(begin(&message, GENL_ID_CTRL, CTRL_CMD_GETFAMILY), CTRL_ATTR_FAMILY_NAME,
			  TRACETOOL_GENL_NAME);
	answer = exchange(control->socket, &message);
	if (answer.error == ENOENT)
		return fail(
			err,
			"the tracetool module is not loaded: run `insmod tracetool.ko` as root (`make module` builds it)");
	if (answer.error)
		return fail(err,
			    "cannot look for the tracetool module: %s; run outside any sandbox",
			    strerror(answer.error));
	if (answer.version != TRACETOOL_ABI_VERSION)
		return fail(
			err,
			"the module has ABI version %u and this tool has version %u: install both from one release",
			answer.version, TRACETOOL_ABI_VERSION);
	control->family = answer.family;
	return 0;
}

int module_control_open(struct module_control *control, struct error *err)
{
	*control = (struct module_control){ .session = -1 };
	if (open_socket(control, err) || find_family(control, err))
		return -1;
	control->session = open(TRACETOOL_DEVICE, O_RDWR | O_CLOEXEC);
	if (control->session < 0)
		return fail(err, "cannot open " TRACETOOL_DEVICE ": %m; %s",
			    errno == ENOENT ? "mount devtmpfs on /dev" : "run as root");
	return 0;
}

static struct nlmsghdr *begin_command(const struct module_control *control, union message *message,
				      enum tracetool_command command)
{
	struct nlmsghdr *header = begin(message, control->family, command);

	mnl_attr_put_u32(header, TRACETOOL_A_SESSION_FD, control->session);
	return header;
}

static int send_command(struct module_control *control, union message *message, struct error *err)
{
	struct answer answer = exchange(control->socket, message);

	if (!answer.error)
		return 0;
	if (answer.reason)
		return fail(err, "%s", answer.reason);
	return fail(err, "the tracetool module refused: %s; look in the kernel log",
		    strerror(answer.error));
}

int module_control_setup(struct module_control *control, u64 ring_size, struct error *err)
{
	union message message = { 0 };
	struct nlmsghdr *header = begin_command(control, &message, TRACETOOL_CMD_SETUP);

	mnl_attr_put_u32(header, TRACETOOL_A_ABI_VERSION, TRACETOOL_ABI_VERSION);
	mnl_attr_put_u64(header, TRACETOOL_A_RING_SIZE, ring_size);
	return send_command(control, &message, err);
}

int module_control_trace(struct module_control *control, s32 pid, u32 flags, struct error *err)
{
	union message message = { 0 };
	struct nlmsghdr *header = begin_command(control, &message, TRACETOOL_CMD_TRACE);

	mnl_attr_put_u32(header, TRACETOOL_A_PID, pid);
	mnl_attr_put_u32(header, TRACETOOL_A_TRACE_FLAGS, flags);
	return send_command(control, &message, err);
}

int module_control_stop(struct module_control *control, struct error *err)
{
	union message message = { 0 };

	begin_command(control, &message, TRACETOOL_CMD_STOP);
	return send_command(control, &message, err);
}

void module_control_close(struct module_control *control)
{
	if (control->session >= 0)
		close(control->session);
	if (control->socket)
		mnl_socket_close(control->socket);
}
