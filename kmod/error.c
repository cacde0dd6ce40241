// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "error.h"

int tt_fail(struct tt_error *err, int code, const char *format, ...)
{
	va_list args;

	if (!err)
		return code;

	va_start(args, format);
	vsnprintf(err->text, sizeof(err->text), format, args);
	va_end(args);
	return code;
}
