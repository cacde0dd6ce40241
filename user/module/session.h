/* SPDX-License-Identifier: MIT */
/* A session of tracetool.ko: its netlink requests and its ring. Failures are negative errnos. */
#ifndef MODULE_SESSION_H
#define MODULE_SESSION_H

#include <libmnl/libmnl.h>

#include "base/error.h"
#include "uapi/linux/tracetool.h"

struct module_session {
	int fd; /* to poll */
	struct mnl_socket *socket;
	u16 family;
	/* A request, and then each message of its answer. */
	union {
		struct nlmsghdr header;
		char bytes[8 * KIB];
	} message;

	struct tracetool_ring_control *ring;
	size_t mapped_size;
	u64 head, tail; /* of this batch; the ring's own tail is a record behind */
	bool in_batch;
};

/*
 * Opens it and maps a ring of @ring_size. -ENOENT means that the module is not loaded.
 * module_close() follows a failure too.
 */
int module_open(struct module_session *session, u64 ring_size, struct error *err);
void module_close(struct module_session *session);

/* Begins a request, for the caller to add attributes to. */
struct nlmsghdr *module_begin(struct module_session *session, enum tracetool_command command);
/* Sends it, and hands each attribute of any reply to @on_reply, which may be NULL. */
int module_send(struct module_session *session, mnl_attr_cb_t on_reply, void *context,
		struct error *err);

/*
 * The ring's next record, valid until the next call. NULL at the end of each batch, so that the
 * caller gets a turn however fast records arrive.
 */
const struct tracetool_record *module_next(struct module_session *session);

#endif
