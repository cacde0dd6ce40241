/* SPDX-License-Identifier: GPL-2.0 */
/* A session, through the module's ABI alone. */
#ifndef KMOD_CLIENT_H
#define KMOD_CLIENT_H

#include <uapi/linux/tracetool.h>
#include <stdint.h>
#include <sys/types.h>

#include "need.h"

#define MESSAGE_SIZE 4096

struct nlmsghdr;

struct client {
	int fd;
	struct mnl_socket *socket;
	uint16_t family;
	struct tracetool_ring_control *control;
	size_t map_size;
	char message[512]; /* of the last refusal */
};

struct attribute {
	uint16_t type;
	uint64_t value;
	const void *data; /* if it is set, @value is its size */
};

#define ATTRIBUTE_ARRAY(type, array)       \
	{                                  \
		type, sizeof(array), array \
	}

void client_open(struct client *client);
void client_close(struct client *client);
/* Returns 0 or a negative errno. The attributes end with an empty one. */
int client_send(struct client *client, uint8_t command, const struct attribute *attributes);
/* The same in two steps, between which the request can be spoilt. The answer replaces it. */
struct nlmsghdr *client_compose(struct client *client, uint64_t buffer[], uint8_t command,
				const struct attribute *attributes);
int client_exchange(struct client *client, struct nlmsghdr *header);

/* Sends @command for the client's own session. */
#define client_request(client, command, ...) \
	client_send(client, command,         \
		    (struct attribute[]){    \
			    { TRACETOOL_A_SESSION_FD, (client)->fd }, ##__VA_ARGS__, {} })

int client_setup(struct client *client, uint64_t ring_size);
/* Opens a session, sets it up and maps its ring. */
void client_create(struct client *client, uint64_t ring_size);
int client_trace(struct client *client, pid_t pid, uint32_t flags);
int client_stop(struct client *client);
/* Returns poll()'s events. */
int client_poll(struct client *client, int timeout_ms);

#endif
