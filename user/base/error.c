// SPDX-License-Identifier: MIT
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_format(struct error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(err->text, sizeof(err->text), format, args);
	va_end(args);
}

void error_prepend(struct error *err, const char *format, ...)
{
	struct error cause = *err, context;
	va_list args;

	va_start(args, format);
	vsnprintf(context.text, sizeof(context.text), format, args);
	va_end(args);
	error_format(err, "%s: %s", context.text, cause.text);
}

void notify(notice_fn *notice, const char *format, ...)
{
	struct error line;
	va_list args;

	if (!notice)
		return;
	va_start(args, format);
	vsnprintf(line.text, sizeof(line.text), format, args);
	va_end(args);
	notice(line.text);
}
