// SPDX-License-Identifier: MIT
#include "analysis/branches.h"
#include "output/trace.h"

#define WORD(text)                     \
	{                              \
		text, sizeof(text) - 1 \
	}

static const struct {
	char text[15];
	u8 length;
} kinds[BRANCH_KIND_COUNT] = {
	[BRANCH_CALL] = WORD(" call"),
	[BRANCH_RETURN] = WORD(" return"),
	[BRANCH_CONDITIONAL] = WORD(" jcc"),
	[BRANCH_JUMP] = WORD(" jmp"),
	[BRANCH_SYSCALL] = WORD(" syscall"),
	[BRANCH_SYSCALL_RETURN] = WORD(" sysret"),
	[BRANCH_FAULT] = WORD(" int"),
	[BRANCH_INTERRUPT] = WORD(" hw-int"),
	[BRANCH_EXCEPTION_RETURN] = WORD(" iret"),
	[BRANCH_TRACE_BEGIN] = WORD(" trace-begin"),
	[BRANCH_TRACE_END] = WORD(" trace-end"),
};

static void write_branch(void *context, const struct branch *branch)
{
	const struct code *from_code = &branch->track->runner.code;
	struct trace_output *out = context;
	char *at;

	if (out->filter->narrows &&
	    !trace_output_wants(out, branch->track, from_code, branch->from) &&
	    !trace_output_wants(out, branch->track, branch->to_code, branch->to))
		return;
	at = put_hex(printer_room(&out->printer), branch->from);
	*at++ = ' ';
	at = put_hex(at, branch->to);
	memcpy(at, &kinds[branch->kind], sizeof(*kinds));
	at = put_track(out, at + kinds[branch->kind].length, branch->track);
	at = stpcpy(put_label(out, at, from_code, branch->from), " =>");
	printer_end_line(&out->printer, put_label(out, at, branch->to_code, branch->to));
}

static void take_event(void *branches, const struct event *event)
{
	branches_add(branches, event);
}

int branches_write(struct trace_output *out, struct error *err)
{
	struct branches branches = { .emit = write_branch, .context = out };
	int ret = trace_output_run(out, take_event, &branches, err);

	branches_free(&branches);
	return ret;
}
