/* SPDX-License-Identifier: MIT */
/* A session of tracetool.ko, and the netlink commands that control it. */
#ifndef CAPTURE_MODULE_CONTROL_H
#define CAPTURE_MODULE_CONTROL_H

#include "base/error.h"

struct module_control {
	struct mnl_socket *socket;
	u16 family;
	int session;
};

/* module_control_close() follows a failure too. */
int module_control_open(struct module_control *control, struct error *err);
int module_control_setup(struct module_control *control, u64 ring_size, struct error *err);
/* @flags are TRACETOOL_TRACE_*. */
int module_control_trace(struct module_control *control, s32 pid, u32 flags, struct error *err);
int module_control_stop(struct module_control *control, struct error *err);
void module_control_close(struct module_control *control);

#endif
