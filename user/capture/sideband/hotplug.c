// SPDX-License-Identifier: MIT
#include "capture/sideband/hotplug.h"

#include <errno.h>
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

id_list hotplug_read(int fd, bool *overrun)
{
	static const char prefix[] = "online@/devices/system/cpu/cpu";
	id_list cpus = { 0 };
	char message[64] = "";
	u64 cpu;

	for (;;) {
		if (recv(fd, message, sizeof(message) - 1, 0) < 0) {
			if (errno != ENOBUFS)
				break;
			*overrun = true;
		} else if (!strncmp(message, prefix, strlen(prefix)) &&
			   text_to_number(message + strlen(prefix), &cpu)) {
			vec_push(&cpus, cpu);
		}
	}
	if (!*overrun)
		return cpus;
	vec_free(&cpus);
	return procfs_online_cpus();
}
