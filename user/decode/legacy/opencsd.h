/* SPDX-License-Identifier: MIT */
/* Wraps libopencsd, for ETMv3 and PTM. It is loaded on first use, and calls are serialised. */
#ifndef DECODE_LEGACY_OPENCSD_H
#define DECODE_LEGACY_OPENCSD_H

#include <opencsd/c_api/opencsd_c_api.h>

#include "protocol/source.h"

/* Set @element and @read to decode, or @packet to list packets. */
struct opencsd_client {
	void (*element)(void *context, u64 offset, const ocsd_generic_trace_elem *element);
	size_t (*read)(void *context, u64 address, u8 *bytes, size_t size);
	void (*packet)(void *context, u64 offset, const char *text);
	void *context;
};

int opencsd_load(struct error *err);
struct opencsd *opencsd_new(const struct source *source, const struct opencsd_client *client);
/* Returns the bytes consumed. If that is less than @size, skip the next byte, which is invalid. */
size_t opencsd_feed(struct opencsd *opencsd, const u8 *data, size_t size);
void opencsd_finish(struct opencsd *opencsd);
void opencsd_free(struct opencsd *opencsd);

#endif
