// SPDX-License-Identifier: MIT
#include "output/columns.h"

#include <limits.h>
#include <stdarg.h>

#include "base/figures.h"

/* A longer cell widens only its own row. */
#define WIDTH_MAX 32
#define LAST_WIDTH_MIN 32
#define SPACING 2
#define LEFT_OUT (-SPACING)

static int screen_width = INT_MAX;

struct columns {
	FILE *out; /* NULL during the measuring pass */
	int widths[COLUMNS_MAX], ranks[COLUMNS_MAX];
	bool cut;
	size_t next;
};

void columns_set_width(int width)
{
	screen_width = width;
}

void columns_spare(struct columns *columns, int rank)
{
	columns->ranks[columns->next] = rank;
}

bool columns_are_cut(const struct columns *columns)
{
	return columns->cut;
}

int columns_room(const struct columns *columns)
{
	int room = screen_width;

	for (size_t i = 0; i < COLUMNS_MAX; i++)
		room -= columns->widths[i] ? columns->widths[i] + SPACING : 0;
	return room;
}

static void make_room(struct columns *columns)
{
	for (int rank = 1; rank <= COLUMNS_MAX && columns_room(columns) < LAST_WIDTH_MIN; rank++) {
		for (size_t i = 0; i < COLUMNS_MAX; i++) {
			if (columns->ranks[i] != rank)
				continue;
			columns->widths[i] = LEFT_OUT;
			columns->cut = true;
		}
	}
}

void columns_write(FILE *out, void (*rows)(struct columns *columns, const void *context),
		   const void *context)
{
	struct columns columns = { 0 };

	rows(&columns, context);
	make_room(&columns);
	columns.out = out;
	rows(&columns, context);
}

static void put(struct columns *columns, const char *text, bool left)
{
	int *width = &columns->widths[columns->next++];

	if (*width == LEFT_OUT)
		return;
	if (columns->out)
		fprintf(columns->out, "%*s  ", left ? -*width : *width, text);
	else
		*width = max(*width, (int)strnlen(text, WIDTH_MAX));
}

void cell(struct columns *columns, const char *format, ...)
{
	char text[WIDTH_MAX + 1];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	put(columns, text, false);
}

void cell_count(struct columns *columns, u64 count)
{
	cell(columns, "%" PRIu64, count);
}

void cell_share(struct columns *columns, u64 part, u64 whole)
{
	if (columns->out)
		cell(columns, "%.2f%%", percent(part, whole));
	else
		put(columns, "100.00%", false);
}

void cell_left(struct columns *columns, const char *text)
{
	put(columns, text, true);
}

void cell_last(struct columns *columns, const char *format, ...)
{
	va_list args;

	columns->next = 0;
	if (!columns->out)
		return;
	va_start(args, format);
	vfprintf(columns->out, format, args);
	va_end(args);
	fputc('\n', columns->out);
}
