/* SPDX-License-Identifier: MIT */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/types.h"

/* One line for the user: the cause, then the remedy. Functions that fill one in return -1. */
struct error {
	char text[1024];
	int code; /* an errno value, if a caller must tell causes apart; otherwise zero */
	size_t cause_length; /* of the text before the remedy; zero unless one was set apart */
};

/* For a caller that has no use for the message. */
#define ERROR_IGNORED (&(struct error){ .code = 0 })

__printf(2, 3) void error_format(struct error *err, const char *format, ...);
__printf(2, 3) void error_prepend(struct error *err, const char *format, ...);
__printf(2, 3) void error_append(struct error *err, const char *format, ...);
/* Appends what the user should do, so that error_remedy() can return it by itself. */
void error_advise(struct error *err, const char *remedy);
/* Returns the remedy from error_advise(), or NULL. */
const char *error_remedy(const struct error *err);
/* Returns the text without that remedy, to free(). */
char *error_cause(const struct error *err);

/* `return fail(err, "cannot open %s: %m", path);` */
#define fail(err, ...) (error_format(err, __VA_ARGS__), -1)
/* Like fail(), but also stores @number, which may be errno itself, as the code. Gives -@number. */
#define fail_code(err, number, ...)             \
	({                                      \
		int code_ = (number);           \
                                                \
		error_format(err, __VA_ARGS__); \
		(err)->code = code_;            \
		code_ > 0 ? -code_ : -1;        \
	})
/* Like fail_code(), with the remedy set apart. @number may be zero. */
#define fail_advise(err, number, remedy, ...)                      \
	({                                                         \
		const char *remedy_ = (remedy);                    \
		int result_ = fail_code(err, number, __VA_ARGS__); \
                                                                   \
		error_advise(err, remedy_);                        \
		result_;                                           \
	})
/* Passes an error on, with "CONTEXT: " before it. */
#define fail_in(err, ...) (error_prepend(err, __VA_ARGS__), -1)
/* `return fail_limit(err, IMAGES_MAX, "images");` */
#define fail_limit(err, limit, what) \
	fail(err, "it exceeds the limit of %" PRIu64 " %s", (u64)(limit), what)

#define fail_no_descriptor(err) fail_advise(err, 0, "check `ulimit -n`", "cannot open another file")
/* For a feature whose optional library was absent when the tool was built. */
#define fail_unbuilt(err, feature, package) \
	fail(err, "this build has no %s: install %s and build again", feature, package)

/* Where a stage sends what the user should know but that does not stop the work. */
typedef void notice_fn(const char *text);

__printf(2, 3) void notify(notice_fn *notice, const char *format, ...);

#endif
