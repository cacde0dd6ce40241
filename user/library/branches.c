// SPDX-License-Identifier: MIT
/* TRACETOOL_VIEW_BRANCHES. One event can complete several branches, so they wait in a queue. */
#include "analysis/branches.h"

#include "decode/decode.h"
#include "library/reader.h"

/* The public values are part of the ABI, so they are independent of enum branch_kind. */
static const u8 public_kinds[BRANCH_KIND_COUNT] = {
	[BRANCH_CALL] = TRACETOOL_BRANCH_CALL,
	[BRANCH_RETURN] = TRACETOOL_BRANCH_RETURN,
	[BRANCH_CONDITIONAL] = TRACETOOL_BRANCH_JCC,
	[BRANCH_JUMP] = TRACETOOL_BRANCH_JMP,
	[BRANCH_SYSCALL] = TRACETOOL_BRANCH_SYSCALL,
	[BRANCH_SYSCALL_RETURN] = TRACETOOL_BRANCH_SYSRET,
	[BRANCH_FAULT] = TRACETOOL_BRANCH_INT,
	[BRANCH_INTERRUPT] = TRACETOOL_BRANCH_HW_INT,
	[BRANCH_EXCEPTION_RETURN] = TRACETOOL_BRANCH_IRET,
	[BRANCH_TRACE_BEGIN] = TRACETOOL_BRANCH_TRACE_BEGIN,
	[BRANCH_TRACE_END] = TRACETOOL_BRANCH_TRACE_END,
};

struct branch_queue {
	struct tracetool_trace_reader *reader;
	struct decoder *decoder;
	struct branches branches;
	const struct tracetool_trace_space *recent;
	VEC(struct tracetool_trace_branch) waiting;
	size_t given;
	bool has_gap; /* a gap follows the waiting branches */
	struct tracetool_trace_gap gap;
};

const char *tracetool_trace_kind_name(uint32_t kind)
{
	for (int inner = 0; inner < BRANCH_KIND_COUNT; inner++)
		if (public_kinds[inner] == kind)
			return branch_kind_name(inner);
	return NULL;
}

static const struct tracetool_trace_space *space_of(struct branch_queue *queue,
						    const struct code *code)
{
	if (unlikely(queue->recent->spaces[0] != code->spaces[0] ||
		     queue->recent->spaces[1] != code->spaces[1]))
		queue->recent = trace_space(queue->reader, code->spaces[0], code->spaces[1]);
	return queue->recent;
}

static u32 time_flags(const struct trace_clock *clock, const struct track *track)
{
	if (track->time_quality == TIME_UNKNOWN)
		return 0;
	return TRACETOOL_TIME_KNOWN | (clock->known ? 0 : TRACETOOL_TIME_IN_TICKS) |
	       (track->time_quality == TIME_EXACT ? 0 : TRACETOOL_TIME_INTERPOLATED);
}

static void add_branch(void *context, const struct branch *branch)
{
	struct branch_queue *queue = context;
	const struct trace_clock *clock = &queue->reader->input->clock;
	const struct track *track = branch->track;
	const struct thread *thread = track->runner.thread;
	const struct tracetool_trace_space *from_space = space_of(queue, &track->runner.code);
	u32 flags = time_flags(clock, track);

	vec_push(&queue->waiting,
		 (struct tracetool_trace_branch){
			 .from = branch->from,
			 .to = branch->to,
			 .from_space = from_space,
			 .to_space = space_of(queue, branch->to_code),
			 .time = flags ? trace_time(clock, track->time) : 0,
			 .cycles = track->cycles,
			 .kind = public_kinds[branch->kind],
			 .flags = flags,
			 .source = track->index,
			 .cpu = track->source->cpu,
			 .pid = thread ? thread->pid : -1,
			 .tid = track->runner.tid,
			 .thread_name = thread && *thread->name ? thread->name : NULL,
		 });
}

static void add_gap(struct branch_queue *queue, const struct gap *gap, const struct track *track)
{
	queue->has_gap = true;
	queue->gap = trace_gap(gap->reason);
	queue->gap.bytes = gap->bytes;
	queue->gap.instructions = gap->instructions;
	queue->gap.time_start = gap->time_start;
	queue->gap.time_end = gap->time_end;
	queue->gap.address = gap->has_address ? gap->address : 0;
	queue->gap.image = gap->image ? gap->image->name : NULL;
	queue->gap.cpu = gap->cpu;
	if (track)
		queue->gap.source = track->index;
}

static int refill(struct branch_queue *queue, struct error *err)
{
	const struct event *event;

	queue->waiting.count = queue->given = 0;
	while (!queue->waiting.count && !queue->has_gap) {
		int ret = decoder_next(queue->decoder, &event, err);

		if (ret <= 0)
			return ret;
		queue->reader->decoded |= event->kind == EVENT_RANGE;
		branches_add(&queue->branches, event);
		if (event->kind == EVENT_GAP)
			add_gap(queue, event->gap, event->track);
	}
	return 1;
}

static int next(struct tracetool_trace_reader *reader, struct error *err)
{
	struct branch_queue *queue = reader->state;
	int ret = queue->given < queue->waiting.count || queue->has_gap ? 1 : refill(queue, err);

	if (ret <= 0)
		return ret;
	if (queue->given < queue->waiting.count) {
		reader->item.branch = &queue->waiting.at[queue->given++];
	} else {
		reader->item.gap = &queue->gap;
		queue->has_gap = false;
	}
	return 1;
}

static void *queue_open(struct tracetool_trace_reader *reader)
{
	struct branch_queue *queue = xnew(struct branch_queue);

	queue->reader = reader;
	queue->decoder = decoder_open(reader->input, &reader->settings.decode);
	queue->branches = (struct branches){ .emit = add_branch, .context = queue };
	queue->recent = trace_space(reader, NULL, NULL);
	return queue;
}

static void queue_close(void *state)
{
	struct branch_queue *queue = state;

	decoder_close(queue->decoder);
	branches_free(&queue->branches);
	vec_free(&queue->waiting);
	free(queue);
}

const struct trace_view branch_view = { queue_open, next, queue_close };
