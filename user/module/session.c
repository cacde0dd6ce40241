// SPDX-License-Identifier: MIT
#include "module/session.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/genetlink.h>
#include <sys/mman.h>

#include "base/file.h"

struct answer {
	mnl_attr_cb_t on_reply;
	void *context;
	int error;
	const char *reason; /* the text of the extended ACK; points into the message */
};

struct family {
	u16 id;
	u32 version;
};

static struct nlmsghdr *begin(struct module_session *session, u16 family, u8 command)
{
	struct nlmsghdr *header = mnl_nlmsg_put_header(&session->message);
	struct genlmsghdr *generic = mnl_nlmsg_put_extra_header(header, sizeof(*generic));

	header->nlmsg_type = family;
	header->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK;
	generic->cmd = command;
	return header;
}

static int read_reply(const struct nlmsghdr *header, void *context)
{
	const struct answer *answer = context;

	if (!answer->on_reply)
		return MNL_CB_OK;
	return mnl_attr_parse(header, sizeof(struct genlmsghdr), answer->on_reply, answer->context);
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

static struct answer exchange(struct module_session *session, mnl_attr_cb_t on_reply, void *context)
{
	static mnl_cb_t controls[] = { [NLMSG_ERROR] = read_acknowledgment };
	struct answer answer = { .on_reply = on_reply, .context = context };
	struct nlmsghdr *message = &session->message.header;
	ssize_t ret = mnl_socket_sendto(session->socket, message, message->nlmsg_len);

	while (ret > 0) {
		ret = mnl_socket_recvfrom(session->socket, message, sizeof(session->message));
		if (ret > 0)
			ret = mnl_cb_run2(message, ret, 0, 0, read_reply, &answer, controls,
					  ARRAY_SIZE(controls));
	}
	if (ret < 0)
		answer.error = errno;
	return answer;
}

struct nlmsghdr *module_begin(struct module_session *session, enum tracetool_command command)
{
	struct nlmsghdr *header = begin(session, session->family, command);

	mnl_attr_put_u32(header, TRACETOOL_A_SESSION_FD, session->fd);
	return header;
}

/* The module's ABI gives a refusal as one line: the cause, a colon, and the remedy. */
static int fail_refused(const struct answer *answer, struct error *err)
{
	const char *end = strstr(answer->reason, "; ") ?: strstr(answer->reason, ": ");
	int ret = fail_code(err, answer->error, "%s", answer->reason);

	err->cause_length = end ? end - answer->reason : 0;
	return ret;
}

int module_send(struct module_session *session, mnl_attr_cb_t on_reply, void *context,
		struct error *err)
{
	struct answer answer = exchange(session, on_reply, context);

	if (!answer.error)
		return 0;
	if (answer.reason)
		return fail_refused(&answer, err);
	return fail_advise(err, answer.error, "look in the kernel log",
			   "the tracetool module refused the request: %s", strerror(answer.error));
}

static int open_socket(struct module_session *session, struct error *err)
{
	int on = 1;

	session->socket = mnl_socket_open2(NETLINK_GENERIC, SOCK_CLOEXEC);
	if (!session->socket || mnl_socket_bind(session->socket, 0, MNL_SOCKET_AUTOPID) ||
	    mnl_socket_setsockopt(session->socket, NETLINK_EXT_ACK, &on, sizeof(on)) ||
	    mnl_socket_setsockopt(session->socket, NETLINK_CAP_ACK, &on, sizeof(on)))
		return fail_advise(err, errno, "run outside any sandbox",
				   "cannot reach the tracetool module through netlink: %m");
	return 0;
}

static int read_family(const struct nlattr *attribute, void *context)
{
	struct family *family = context;

	if (mnl_attr_get_type(attribute) == CTRL_ATTR_FAMILY_ID)
		family->id = mnl_attr_get_u16(attribute);
	else if (mnl_attr_get_type(attribute) == CTRL_ATTR_VERSION)
		family->version = mnl_attr_get_u32(attribute);
	return MNL_CB_OK;
}

static int find_family(struct module_session *session, struct error *err)
{
	struct family family = { 0 };
	int error;

	mnl_attr_put_strz(begin(session, GENL_ID_CTRL, CTRL_CMD_GETFAMILY), CTRL_ATTR_FAMILY_NAME,
			  TRACETOOL_GENL_NAME);
	error = exchange(session, read_family, &family).error;
	if (error == ENOENT)
		return fail_advise(
			err, error,
			"as root, run `modprobe tracetool`, or `insmod tracetool.ko` (`make module` builds it)",
			"the tracetool module is not loaded");
	if (error)
		return fail_advise(err, error, "run outside any sandbox",
				   "cannot look for the tracetool module: %s", strerror(error));
	if (family.version != TRACETOOL_ABI_VERSION)
		return fail_advise(err, EPROTO, "install both from one release",
				   "the module has ABI version %u and this tool has version %u",
				   family.version, TRACETOOL_ABI_VERSION);
	session->family = family.id;
	return 0;
}

static int open_device(struct module_session *session, struct error *err)
{
	session->fd = open(TRACETOOL_DEVICE, O_RDWR | O_CLOEXEC);
	if (session->fd < 0)
		return fail_advise(err, errno == ENOENT ? ENXIO : errno,
				   errno == ENOENT ? "mount devtmpfs on /dev" : "run as root",
				   "cannot open " TRACETOOL_DEVICE ": %m");
	return 0;
}

static int make_ring(struct module_session *session, u64 size, struct error *err)
{
	struct nlmsghdr *request = module_begin(session, TRACETOOL_CMD_SETUP);

	mnl_attr_put_u32(request, TRACETOOL_A_ABI_VERSION, TRACETOOL_ABI_VERSION);
	mnl_attr_put_u64(request, TRACETOOL_A_RING_SIZE, size);
	return module_send(session, NULL, NULL, err);
}

static int map_ring(struct module_session *session, u64 size, struct error *err)
{
	void *ring;

	session->mapped_size = getpagesize() + size;
	ring = mmap(NULL, session->mapped_size, PROT_READ | PROT_WRITE, MAP_SHARED, session->fd, 0);
	if (ring == MAP_FAILED)
		return fail_advise(err, errno, "give a smaller --buffer-size",
				   "cannot map the module's buffer: %m");
	session->ring = ring;
	return 0;
}

int module_open(struct module_session *session, u64 ring_size, struct error *err)
{
	int ret;

	*session = (struct module_session){ .fd = -1 };
	ret = open_socket(session, err) ?: find_family(session, err);
	ret = ret ?: open_device(session, err);
	ret = ret ?: make_ring(session, ring_size, err);
	return ret ?: map_ring(session, ring_size, err);
}

void module_close(struct module_session *session)
{
	if (session->ring)
		munmap(session->ring, session->mapped_size);
	fd_close(session->fd);
	if (session->socket)
		mnl_socket_close(session->socket);
}

const struct tracetool_record *module_next(struct module_session *session)
{
	struct tracetool_ring_control *ring = session->ring;
	const struct tracetool_record *record;

	/* Pairs with the module's release of head. */
	if (!session->in_batch)
		session->head = __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE);
	/* Pairs with the module's acquire of tail. */
	__atomic_store_n(&ring->tail, session->tail, __ATOMIC_RELEASE);
	session->in_batch = session->tail != session->head;
	if (!session->in_batch)
		return NULL;
	record = (void *)((u8 *)ring + ring->data_offset + (session->tail & (ring->data_size - 1)));
	session->tail += record->size;
	return record;
}
