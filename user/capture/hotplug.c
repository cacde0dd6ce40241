// SPDX-License-Identifier: MIT
#include "capture/hotplug.h"

#include <linux/netlink.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/text.h"

#define KERNEL_GROUP 1

int hotplug_open(void)
{
	struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = KERNEL_GROUP };
	int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK,
			NETLINK_KOBJECT_UEVENT);

	if (fd < 0 || !bind(fd, (struct sockaddr *)&address, sizeof(address)))
		return fd;
	close(fd);
	return -1;
}

s32 hotplug_next(int fd)
{
	static const char prefix[] = "online@/devices/system/cpu/cpu";
	char message[64] = "";
	u64 cpu;

	while (recv(fd, message, sizeof(message) - 1, 0) > 0)
		if (!strncmp(message, prefix, strlen(prefix)) &&
		    text_to_number(message + strlen(prefix), &cpu))
			return cpu;
	return -1;
}
