// SPDX-License-Identifier: MIT
#include "output/annotate/arrows.h"

#include "base/merge.h"

/* The sides of a cell that a line leaves by. */
enum {
	UP = 1,
	DOWN = 2,
	RIGHT = 4,
	LEFT = 8,
	HEAD = 16,
	LEADS_UP,
	LEADS_DOWN,
};

static const char *const glyphs[][2] = {
	[0] = { " ", " " },
	[UP | DOWN] = { "|", "│" },
	[RIGHT] = { "-", "─" },
	[RIGHT | UP] = { "`", "└" },
	[RIGHT | DOWN] = { ",", "┌" },
	[RIGHT | UP | DOWN] = { "+", "├" },
	[LEFT | RIGHT] = { "-", "─" },
	[LEFT | RIGHT | UP] = { "`", "┴" },
	[LEFT | RIGHT | DOWN] = { ",", "┬" },
	[LEFT | RIGHT | UP | DOWN] = { "+", "┼" },
	[HEAD] = { ">", ">" },
	[LEADS_UP] = { "^", "↑" },
	[LEADS_DOWN] = { "v", "↓" },
};

static bool has_arrow(const struct arrows *arrows, const struct annotated *line)
{
	const struct function *function = arrows->function;

	return line && line->insn.kind == INSN_JUMP && (line->count || !arrows->ran_only) &&
	       line->target_offset >= function->start && line->target_offset < function->end;
}

static int target_order(const void *left, const void *right)
{
	return compare(((const struct arrow *)left)->target, ((const struct arrow *)right)->target);
}

static int bottom_order(const void *left, const void *right)
{
	const struct arrow *a = left, *b = right;

	return compare(a->bottom, b->bottom) ?: compare(b->top, a->top) ?: target_order(a, b);
}

static void find_jumps(const struct arrows *arrows, struct arrow_column *all)
{
	struct annotated line;

	annotation_for_each(&line, arrows->function, 0)
		if (has_arrow(arrows, &line))
			vec_push(&all->list,
				 (struct arrow){ line.target_offset,
						 min(line.offset, line.target_offset),
						 max(line.offset, line.target_offset) });
}

static void join_jumps(struct arrow *arrow, const struct arrow *jump)
{
	arrow->top = min(arrow->top, jump->top);
	arrow->bottom = max(arrow->bottom, jump->bottom);
}

/* Taking the arrow that ends first fits the most in, and nests inner loops inside outer ones. */
static void fill_column(struct arrow_column *column, struct arrow_column *waiting)
{
	size_t left = 0;

	vec_for_each(arrow, &waiting->list) {
		if (!column->list.count || vec_last(&column->list)->bottom < arrow->top)
			vec_push(&column->list, *arrow);
		else
			waiting->list.at[left++] = *arrow;
	}
	waiting->list.count = left;
}

void arrows_plan(struct arrows *arrows)
{
	struct arrow_column waiting = { 0 };

	find_jumps(arrows, &waiting);
	vec_merge(&waiting.list, target_order, join_jumps);
	vec_sort(&waiting.list, bottom_order);
	while (waiting.list.count && arrows->column_count < ARROW_COLUMNS_MAX)
		fill_column(&arrows->columns[arrows->column_count++], &waiting);
	vec_free(&waiting.list);
}

void arrows_free(struct arrows *arrows)
{
	for (unsigned int i = 0; i < arrows->column_count; i++)
		vec_free(&arrows->columns[i].list);
}

int arrows_width(const struct arrows *arrows)
{
	return arrows->column_count ? arrows->column_count + 2 : 0;
}

struct arrow_row {
	u64 start, end;
	u64 leads_to;	    /* or NO_OFFSET */
	bool left, arrived; /* an arrow leaves this row; an arrow arrives at it */
};

/* A row for omitted code may end one arrow of a column and begin another. */
static unsigned int column_sides(struct arrow_column *column, struct arrow_row *row)
{
	unsigned int sides = 0;

	while (column->next < column->list.count &&
	       column->list.at[column->next].bottom < row->start)
		column->next++;
	for (size_t i = column->next; i < column->list.count && column->list.at[i].top < row->end;
	     i++) {
		const struct arrow *arrow = &column->list.at[i];
		bool arrives = arrow->target >= row->start && arrow->target < row->end;
		bool leaves = arrow->target == row->leads_to;

		sides |=
			(arrow->top < row->start ? UP : 0) | (arrow->bottom >= row->end ? DOWN : 0);
		sides |= arrives || leaves ? RIGHT : 0;
		row->arrived |= arrives;
		row->left |= leaves;
	}
	return sides;
}

/* A jump whose arrow did not fit in any column shows only its direction. */
static unsigned int tip_of(const struct arrow_row *row)
{
	if (row->arrived)
		return HEAD;
	if (row->left || row->leads_to == NO_OFFSET)
		return row->left ? RIGHT : 0;
	return row->leads_to > row->start ? LEADS_DOWN : LEADS_UP;
}

void arrows_write(struct arrows *arrows, FILE *out, u64 start, u64 end,
		  const struct annotated *line)
{
	struct arrow_row row = { .start = start,
				 .end = end,
				 .leads_to = has_arrow(arrows, line) ? line->target_offset :
								       NO_OFFSET };

	if (!arrows->column_count)
		return;
	for (unsigned int i = arrows->column_count; i--;) {
		unsigned int crossing = row.left || row.arrived ? LEFT | RIGHT : 0;
		unsigned int sides = column_sides(&arrows->columns[i], &row);

		/* Draw a passing vertical line unbroken, so that it does not look like a join. */
		if (sides != (UP | DOWN))
			sides |= crossing;
		fputs(glyphs[sides][arrows->unicode] ?: " ", out);
	}
	fprintf(out, "%s ", glyphs[tip_of(&row)][arrows->unicode]);
}
