// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <libmnl/libmnl.h>
#include <linux/genetlink.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client.h"

static struct nlmsghdr *message_begin(void *buffer, uint16_t family, uint8_t command)
{
	struct nlmsghdr *header = mnl_nlmsg_put_header(buffer);
	struct genlmsghdr *genl = mnl_nlmsg_put_extra_header(header, sizeof(*genl));

	header->nlmsg_type = family;
	header->nlmsg_flags = NLM_F_REQUEST;
	genl->cmd = command;
	return header;
}

/* Only an injected fault makes a transfer fail. */
static bool message_passed(ssize_t result)
{
	NEED(result > 0 || errno == ENOBUFS || errno == EFAULT);
	return result > 0;
}

static bool message_receive(struct client *client, struct nlmsghdr *header)
{
	return message_passed(mnl_socket_recvfrom(client->socket, header, MESSAGE_SIZE));
}

/* The answer replaces the request. */
static bool message_exchange(struct client *client, struct nlmsghdr *header)
{
	return message_passed(mnl_socket_sendto(client->socket, header, header->nlmsg_len)) &&
	       message_receive(client, header);
}

static const struct nlattr *message_find(const struct nlmsghdr *header, size_t offset, int type)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, header, offset) {
		if (mnl_attr_get_type(attr) == type)
			return attr;
	}
	return NULL;
}

static uint16_t client_find_family(struct client *client)
{
	uint64_t buffer[MESSAGE_SIZE / sizeof(uint64_t)];
	struct nlmsghdr *header = message_begin(buffer, GENL_ID_CTRL, CTRL_CMD_GETFAMILY);

	mnl_attr_put_strz(header, CTRL_ATTR_FAMILY_NAME, TRACETOOL_GENL_NAME);
	NEED(message_exchange(client, header) && header->nlmsg_type == GENL_ID_CTRL);
	NEED(mnl_attr_get_u32(message_find(header, GENL_HDRLEN, CTRL_ATTR_VERSION)) ==
	     TRACETOOL_ABI_VERSION);
	return mnl_attr_get_u16(message_find(header, GENL_HDRLEN, CTRL_ATTR_FAMILY_ID));
}

void client_open(struct client *client)
{
	int on = 1;

	*client = (struct client){
		.fd = open(TRACETOOL_DEVICE, O_RDWR | O_CLOEXEC),
		.socket = mnl_socket_open(NETLINK_GENERIC),
	};
	NEED(client->fd >= 0 && client->socket);
	NEED(!mnl_socket_bind(client->socket, 0, MNL_SOCKET_AUTOPID));
	NEED(!mnl_socket_setsockopt(client->socket, NETLINK_EXT_ACK, &on, sizeof(on)));
	NEED(!mnl_socket_setsockopt(client->socket, NETLINK_CAP_ACK, &on, sizeof(on)));
	client->family = client_find_family(client);
}

void client_close(struct client *client)
{
	if (client->control)
		munmap(client->control, client->map_size);
	close(client->fd);
	mnl_socket_close(client->socket);
}

struct nlmsghdr *client_compose(struct client *client, uint64_t buffer[], uint8_t command,
				const struct attribute *attributes)
{
	struct nlmsghdr *header = message_begin(buffer, client->family, command);

	header->nlmsg_flags |= NLM_F_ACK;
	for (const struct attribute *at = attributes; at->type; at++) {
		if (at->data)
			mnl_attr_put(header, at->type, at->value, at->data);
		else if (at->type == TRACETOOL_A_RING_SIZE || at->type == TRACETOOL_A_SINK_SIZE)
			mnl_attr_put_u64(header, at->type, at->value);
		else
			mnl_attr_put_u32(header, at->type, at->value);
	}
	return header;
}

int client_exchange(struct client *client, struct nlmsghdr *header)
{
	const struct nlmsgerr *answer = mnl_nlmsg_get_payload(header);
	const struct nlattr *text;

	/* A counter's reply comes before the acknowledgment. */
	if (!message_exchange(client, header) ||
	    (header->nlmsg_type == client->family && !message_receive(client, header)))
		return -ENOBUFS;
	NEED(header->nlmsg_type == NLMSG_ERROR);
	/* One request has one answer. */
	NEED(recv(mnl_socket_get_fd(client->socket), NULL, 0, MSG_DONTWAIT) < 0);

	text = message_find(header, sizeof(*answer), NLMSGERR_ATTR_MSG);
	snprintf(client->message, sizeof(client->message), "%s",
		 text ? mnl_attr_get_str(text) : "");
	return answer->error;
}

int client_send(struct client *client, uint8_t command, const struct attribute *attributes)
{
	uint64_t buffer[MESSAGE_SIZE / sizeof(uint64_t)];

	return client_exchange(client, client_compose(client, buffer, command, attributes));
}

int client_setup(struct client *client, uint64_t ring_size)
{
	return client_request(client, TRACETOOL_CMD_SETUP,
			      { TRACETOOL_A_ABI_VERSION, TRACETOOL_ABI_VERSION },
			      { TRACETOOL_A_RING_SIZE, ring_size });
}

void client_create(struct client *client, uint64_t ring_size)
{
	client_open(client);
	NEED(!client_setup(client, ring_size));
	client->map_size = getpagesize() + ring_size;
	client->control =
		mmap(NULL, client->map_size, PROT_READ | PROT_WRITE, MAP_SHARED, client->fd, 0);
	NEED(client->control != MAP_FAILED);
}

int client_trace(struct client *client, pid_t pid, uint32_t flags)
{
	return client_request(client, TRACETOOL_CMD_TRACE, { TRACETOOL_A_PID, pid },
			      { TRACETOOL_A_TRACE_FLAGS, flags });
}

int client_stop(struct client *client)
{
	return client_request(client, TRACETOOL_CMD_STOP);
}

int client_poll(struct client *client, int timeout_ms)
{
	struct pollfd wait = { .fd = client->fd, .events = POLLIN };

	NEED(poll(&wait, 1, timeout_ms) >= 0);
	return wait.revents;
}
