/* SPDX-License-Identifier: MIT */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/types.h"

/* One line for the user: the cause, then the remedy. Functions that fill one in return -1. */
struct error {
	char text[1024];
};

__printf(2, 3) void error_format(struct error *err, const char *format, ...);
__printf(2, 3) void error_prepend(struct error *err, const char *format, ...);

/* `return fail(err, "cannot open %s: %m", path);` */
#define fail(err, ...) (error_format(err, __VA_ARGS__), -1)
/* The same where callers tell causes apart: it gives -@code, which may be errno itself. */
#define fail_code(err, code, ...)               \
	({                                      \
		int code_ = (code);             \
                                                \
		error_format(err, __VA_ARGS__); \
		code_ > 0 ? -code_ : -1;        \
	})
/* Passes an error on, with "CONTEXT: " before it. */
#define fail_in(err, ...) (error_prepend(err, __VA_ARGS__), -1)
/* `return fail_limit(err, IMAGES_MAX, "images");` */
#define fail_limit(err, limit, what) \
	fail(err, "it exceeds the limit of %" PRIu64 " %s", (u64)(limit), what)

/* For a feature whose optional library was absent when the tool was built. */
#define fail_unbuilt(err, feature, package) \
	fail(err, "this build has no %s: install %s and build again", feature, package)

/* Where a stage sends what the user should know but that does not stop the work. */
typedef void notice_fn(const char *text);

__printf(2, 3) void notify(notice_fn *notice, const char *format, ...);

#endif
