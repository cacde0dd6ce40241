// SPDX-License-Identifier: MIT
/*
 * Debian 12 ships no libmnl.a. This stands in for it in a static program, and nowhere else. It has
 * only the calls that the tool and the selftests make, so any other is an error at link time.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Whether its array is const depends on libmnl's version. */
#define mnl_cb_run2 mnl_cb_run2_as_declared
#include <libmnl/libmnl.h>
#undef mnl_cb_run2
int mnl_cb_run2(const void *buf, size_t numbytes, unsigned int seq, unsigned int portid,
		mnl_cb_t cb_data, void *data, const mnl_cb_t *cb_ctl_array,
		unsigned int cb_ctl_array_len);

struct mnl_socket {
	int fd;
};

struct mnl_socket *mnl_socket_open2(int bus, int flags)
{
	struct mnl_socket *nl = malloc(sizeof(*nl));

	if (!nl)
		return NULL;
	nl->fd = socket(AF_NETLINK, SOCK_RAW | flags, bus);
	if (nl->fd >= 0)
		return nl;
	free(nl);
	return NULL;
}

struct mnl_socket *mnl_socket_open(int bus)
{
	return mnl_socket_open2(bus, 0);
}

int mnl_socket_close(struct mnl_socket *nl)
{
	int ret = close(nl->fd);

	free(nl);
	return ret;
}

int mnl_socket_get_fd(const struct mnl_socket *nl)
{
	return nl->fd;
}

int mnl_socket_bind(struct mnl_socket *nl, unsigned int groups, pid_t pid)
{
	struct sockaddr_nl self = { .nl_family = AF_NETLINK, .nl_pid = pid, .nl_groups = groups };

	return bind(nl->fd, (struct sockaddr *)&self, sizeof(self));
}

int mnl_socket_setsockopt(const struct mnl_socket *nl, int type, void *buf, socklen_t len)
{
	return setsockopt(nl->fd, SOL_NETLINK, type, buf, len);
}

/* With no address, a message goes to the kernel. */
ssize_t mnl_socket_sendto(const struct mnl_socket *nl, const void *req, size_t siz)
{
	return send(nl->fd, req, siz, 0);
}

ssize_t mnl_socket_recvfrom(const struct mnl_socket *nl, void *buf, size_t siz)
{
	ssize_t whole = recv(nl->fd, buf, siz, MSG_TRUNC);

	if (whole <= (ssize_t)siz)
		return whole;
	errno = ENOSPC;
	return -1;
}

void *mnl_nlmsg_get_payload(const struct nlmsghdr *nlh)
{
	return NLMSG_DATA(nlh);
}

size_t mnl_nlmsg_get_payload_len(const struct nlmsghdr *nlh)
{
	return NLMSG_PAYLOAD(nlh, 0);
}

void *mnl_nlmsg_get_payload_offset(const struct nlmsghdr *nlh, size_t offset)
{
	return (char *)NLMSG_DATA(nlh) + NLMSG_ALIGN(offset);
}

void *mnl_nlmsg_get_payload_tail(const struct nlmsghdr *nlh)
{
	return (char *)nlh + NLMSG_ALIGN(nlh->nlmsg_len);
}

struct nlmsghdr *mnl_nlmsg_put_header(void *buf)
{
	struct nlmsghdr *nlh = buf;

	*nlh = (struct nlmsghdr){ .nlmsg_len = NLMSG_HDRLEN };
	return nlh;
}

void *mnl_nlmsg_put_extra_header(struct nlmsghdr *nlh, size_t size)
{
	void *room = mnl_nlmsg_get_payload_tail(nlh);

	nlh->nlmsg_len += NLMSG_ALIGN(size);
	return memset(room, 0, NLMSG_ALIGN(size));
}

void *mnl_attr_get_payload(const struct nlattr *attr)
{
	return (char *)attr + NLA_HDRLEN;
}

uint16_t mnl_attr_get_payload_len(const struct nlattr *attr)
{
	return attr->nla_len - NLA_HDRLEN;
}

uint16_t mnl_attr_get_type(const struct nlattr *attr)
{
	return attr->nla_type & NLA_TYPE_MASK;
}

void mnl_attr_put(struct nlmsghdr *nlh, uint16_t type, size_t len, const void *data)
{
	struct nlattr *attr = mnl_nlmsg_put_extra_header(nlh, NLA_HDRLEN + len);

	*attr = (struct nlattr){ .nla_len = NLA_HDRLEN + len, .nla_type = type };
	memcpy(mnl_attr_get_payload(attr), data, len);
}

const char *mnl_attr_get_str(const struct nlattr *attr)
{
	return mnl_attr_get_payload(attr);
}

void mnl_attr_put_strz(struct nlmsghdr *nlh, uint16_t type, const char *data)
{
	mnl_attr_put(nlh, type, strlen(data) + 1, data);
}

/* A payload is aligned to four bytes only. */
#define INTEGER_ATTRIBUTE(bits)                                                             \
	uint##bits##_t mnl_attr_get_u##bits(const struct nlattr *attr)                      \
	{                                                                                   \
		uint##bits##_t value;                                                       \
                                                                                            \
		memcpy(&value, mnl_attr_get_payload(attr), sizeof(value));                  \
		return value;                                                               \
	}                                                                                   \
                                                                                            \
	void mnl_attr_put_u##bits(struct nlmsghdr *nlh, uint16_t type, uint##bits##_t data) \
	{                                                                                   \
		mnl_attr_put(nlh, type, sizeof(data), &data);                               \
	}

INTEGER_ATTRIBUTE(16)
INTEGER_ATTRIBUTE(32)
INTEGER_ATTRIBUTE(64)

bool mnl_attr_ok(const struct nlattr *attr, int len)
{
	return len >= NLA_HDRLEN && attr->nla_len >= NLA_HDRLEN && attr->nla_len <= len;
}

struct nlattr *mnl_attr_next(const struct nlattr *attr)
{
	return (struct nlattr *)((char *)attr + NLA_ALIGN(attr->nla_len));
}

int mnl_attr_parse(const struct nlmsghdr *nlh, unsigned int offset, mnl_attr_cb_t cb, void *data)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, nlh, offset) {
		int ret = cb(attr, data);

		if (ret != MNL_CB_OK)
			return ret;
	}
	return MNL_CB_OK;
}

/* A session has one request in flight, so it gives no sequence number or port to check. */
int mnl_cb_run2(const void *buf, size_t numbytes, unsigned int seq, unsigned int portid,
		mnl_cb_t cb_data, void *data, const mnl_cb_t *cb_ctl_array,
		unsigned int cb_ctl_array_len)
{
	int ret = MNL_CB_OK;
	long left = numbytes;

	if (seq || portid) {
		errno = EOPNOTSUPP;
		return MNL_CB_ERROR;
	}
	for (const struct nlmsghdr *nlh = buf; ret == MNL_CB_OK && NLMSG_OK(nlh, left);
	     nlh = NLMSG_NEXT(nlh, left)) {
		if (nlh->nlmsg_type >= NLMSG_MIN_TYPE)
			ret = cb_data(nlh, data);
		else if (nlh->nlmsg_type < cb_ctl_array_len && cb_ctl_array[nlh->nlmsg_type])
			ret = cb_ctl_array[nlh->nlmsg_type](nlh, data);
		else if (nlh->nlmsg_type == NLMSG_DONE)
			ret = MNL_CB_STOP;
	}
	return ret;
}
