/* SPDX-License-Identifier: MIT */
/* What `tracetool list` can list. */
#ifndef CLI_LIST_H
#define CLI_LIST_H

#include "base/error.h"

struct list_options {
	bool json; /* only in builds with HAVE_JANSSON */
	const char *sysfs;
	const char *pmu, *pattern; /* filters for events, or NULL */
};

/* Each prints to standard output. */
typedef int list_fn(const struct list_options *options, struct error *err);

list_fn list_events;

#endif
