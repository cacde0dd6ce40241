// SPDX-License-Identifier: MIT
/* Lists a trace's calls, and its gaps.    cc trace.c -ltracetool && ./a.out capture.ttr */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <tracetool/trace.h>

static void show_notice(const char *text, void *stream)
{
	fprintf(stream, "%s\n", text);
}

static void show_call(struct tracetool_trace_reader *reader,
		      const struct tracetool_trace_branch *call)
{
	struct tracetool_trace_symbol callee;

	if (!tracetool_trace_find_symbol(reader, call->to_space, call->to, &callee) && callee.name)
		printf("thread %" PRId32 " calls %s\n", call->tid, callee.name);
	else
		printf("thread %" PRId32 " calls %#" PRIx64 "\n", call->tid, call->to);
}

int main(int argc, char **argv)
{
	struct tracetool_trace_options options = { .notice = show_notice, .context = stderr };
	const char *path = argc > 1 ? argv[1] : "capture.ttr";
	const struct tracetool_trace_item *item;
	struct tracetool_trace_reader *reader;
	int ret = tracetool_trace_open(&reader, path, TRACETOOL_VIEW_BRANCHES, &options);

	while (ret >= 0 && (ret = tracetool_trace_next(reader, &item)) > 0) {
		if (item->gap)
			printf("a gap: %s\n", item->gap->cause);
		else if (item->branch && item->branch->kind == TRACETOOL_BRANCH_CALL)
			show_call(reader, item->branch);
	}
	if (ret < 0)
		fprintf(stderr, "%s\n", tracetool_trace_error());
	tracetool_trace_close(reader);
	return ret < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
