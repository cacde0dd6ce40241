// SPDX-License-Identifier: MIT
#include "output/listing/tail.h"

#include "base/vec.h"

struct tail {
	FILE *out;
	u64 lines;
	VEC(char) text;
	size_t kept; /* the size of @text after it was last trimmed */
};

/* An unfinished line at the end is kept too. */
static void trim(struct tail *tail)
{
	const char *start = tail->text.at + tail->text.count;

	for (u64 ends = 0; start && ends <= tail->lines; ends++)
		start = memrchr(tail->text.at, '\n', start - tail->text.at);
	if (start)
		vec_drop_first(&tail->text, start + 1 - tail->text.at);
	tail->kept = tail->text.count;
}

static ssize_t tail_write(void *context, const char *bytes, size_t size)
{
	struct tail *tail = context;

	vec_append(&tail->text, bytes, size);
	if (tail->text.count > 2 * tail->kept)
		trim(tail);
	return size;
}

static int tail_close(void *context)
{
	struct tail *tail = context;

	if (tail->text.count) {
		trim(tail);
		fwrite(tail->text.at, 1, tail->text.count, tail->out);
	}
	vec_free(&tail->text);
	free(tail);
	return 0;
}

FILE *tail_open(FILE *out, u64 lines)
{
	struct tail *tail = xnew(struct tail);

	*tail = (struct tail){ out, .lines = lines };
	return allocated(fopencookie(
		tail, "w", (cookie_io_functions_t){ .write = tail_write, .close = tail_close }));
}
