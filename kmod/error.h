/* SPDX-License-Identifier: GPL-2.0 */
/* Error messages that are returned to user space in netlink's extended acknowledgment. */
#ifndef TT_ERROR_H
#define TT_ERROR_H

#include <linux/compiler.h>

/* Why a request failed, as one line for the end user: the cause, then the remedy. */
struct tt_error {
	char text[256];
};

/* Returns @code. @err may be NULL where nobody is waiting for the answer. */
__printf(3, 4) int tt_fail(struct tt_error *err, int code, const char *format, ...);

#endif
