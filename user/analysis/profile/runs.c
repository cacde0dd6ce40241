// SPDX-License-Identifier: MIT
#include "analysis/profile/runs.h"

#include "analysis/profile/annotation.h"

/* The two counts may differ, since a call may not return and a trace may stop. */
static u64 times_onward(const struct run *run, u64 next_count)
{
	bool comes_back = run->kind == INSN_CALL || run->kind == INSN_SYSCALL;

	return min(run->count - (comes_back ? 0 : min(run->taken, run->count)), next_count);
}

static void add_line(struct runs *runs, const struct annotated *line)
{
	struct run *run = runs->list.count ? vec_last(&runs->list) : NULL;
	bool adjoins = run && run->end == line->offset;

	if (!adjoins || run->kind != INSN_NONE || run->count != line->count) {
		if (adjoins)
			run->onward = times_onward(run, line->count);
		vec_push(&runs->list, (struct run){ .start = line->offset, .count = line->count });
		run = vec_last(&runs->list);
	}
	run->last = line->offset;
	run->end = line->offset + line->insn.size;
	run->kind = line->insn.kind;
	run->conditional = annotated_forks(line);
	run->taken = line->taken;
	run->target = line->target_offset;
	run->links = line->links;
	run->link_count = line->link_count;
}

void runs_find(struct runs *runs, const struct function *function)
{
	struct annotation annotation;
	struct annotated line;

	annotation_begin_plain(&annotation, function);
	while (function->span_count && annotation_next(&annotation, &line))
		if (line.count)
			add_line(runs, &line);
	annotation_end(&annotation);
}
