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
	/* Holds a request, and then each message of its reply. */
	union {
		struct nlmsghdr header;
		char bytes[8 * KIB];
	} message;

	struct tracetool_ring_control *ring;
	size_t mapped_size;
	u64 head, tail; /* this batch's bounds; the shared tail is one record behind */
	bool in_batch;
};

/*
 * Opens a session and maps a ring of @ring_size bytes. Returns -ENOENT if the module is not loaded.
 * Call module_close() even after a failure.
 */
int module_open(struct module_session *session, u64 ring_size, struct error *err);
void module_close(struct module_session *session);

/* Begins a request, for the caller to add attributes to. */
struct nlmsghdr *module_begin(struct module_session *session, enum tracetool_command command);
/* Sends the request, and passes each attribute of any reply to @on_reply, which may be NULL. */
int module_send(struct module_session *session, mnl_attr_cb_t on_reply, void *context,
		struct error *err);

/*
 * Returns the ring's next record, valid until the next call. Returns NULL at the end of each batch,
 * so that the caller can do other work however fast records arrive.
 */
const struct tracetool_record *module_next(struct module_session *session);

#endif
