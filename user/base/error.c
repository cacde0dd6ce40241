// SPDX-License-Identifier: MIT
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"

/* Between a cause and its remedy. */
#define SEPARATOR_LENGTH 2

/* Formats the calling function's variable arguments into the text of @err, from offset @at. */
#define format_at(err, at, format)                                                        \
	do {                                                                              \
		va_list args_;                                                            \
                                                                                          \
		va_start(args_, format);                                                  \
		vsnprintf((err)->text + (at), sizeof((err)->text) - (at), format, args_); \
		va_end(args_);                                                            \
	} while (0)

void error_format(struct error *err, const char *format, ...)
{
	format_at(err, 0, format);
	err->code = 0;
	err->cause_length = 0;
}

void error_append(struct error *err, const char *format, ...)
{
	size_t length = strlen(err->text);

	format_at(err, length, format);
}

void error_prepend(struct error *err, const char *format, ...)
{
	struct error cause = *err;

	format_at(err, 0, format);
	error_append(err, ": ");
	if (err->cause_length)
		err->cause_length += strlen(err->text);
	error_append(err, "%s", cause.text);
}

/* A second colon in one line would be hard to read. */
void error_advise(struct error *err, const char *remedy)
{
	err->cause_length = strlen(err->text);
	error_append(err, "%s%s", strchr(err->text, ':') ? "; " : ": ", remedy);
}

const char *error_remedy(const struct error *err)
{
	size_t start = err->cause_length + SEPARATOR_LENGTH;

	return err->cause_length && start < strlen(err->text) ? err->text + start : NULL;
}

char *error_cause(const struct error *err)
{
	return allocated(strndup(err->text, err->cause_length ?: sizeof(err->text)));
}

void notify(notice_fn *notice, const char *format, ...)
{
	struct error line;

	if (!notice)
		return;
	format_at(&line, 0, format);
	notice(line.text);
}
