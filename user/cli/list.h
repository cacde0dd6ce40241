/* SPDX-License-Identifier: MIT */
/* The subjects of `list`. */
#ifndef CLI_LIST_H
#define CLI_LIST_H

#include "base/error.h"

struct list_options {
	bool json; /* only in builds with HAVE_JANSSON */
	const char *sysfs;
};

/* Each prints to standard output. */
typedef int list_fn(const struct list_options *options, struct error *err);

#endif
