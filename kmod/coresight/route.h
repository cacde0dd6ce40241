/* SPDX-License-Identifier: GPL-2.0 */
/* Opens and closes the devices that lie between one device of the path and the sink. */
#ifndef CS_ROUTE_H
#define CS_ROUTE_H

#include "device.h"

/* Each device is reference-counted. The caller serializes the calls and powers the devices. */
int cs_route_open(struct cs_device *device, struct tt_error *err);
void cs_route_close(struct cs_device *device);

#endif
