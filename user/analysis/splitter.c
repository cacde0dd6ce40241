// SPDX-License-Identifier: MIT
#include "analysis/splitter.h"

void splitter_init(struct splitter *splitter, const struct event *event, bool keeps_paths)
{
	*splitter = (struct splitter){ *event->track, keeps_paths, event, .target = NO_ADDRESS };
	if (event->kind == EVENT_RUN)
		splitter->run = (struct block_run){ event->block, event->value, event->number };
	if (event->kind == EVENT_RANGE) {
		splitter->run = (struct block_run){ event->block, event->taken, 1 };
		splitter->track.points = NULL;
	}
}

static void pass_paths(struct splitter *splitter, u64 until, event_fn *take, void *context)
{
	const struct event *event = splitter->event;
	struct event piece = *event;
	u64 position = splitter->position;
	u32 path = splitter->path;

	while (path < event->number && position + path_length(event->path_refs[path]) <= until)
		position += path_length(event->path_refs[path++]);
	piece.track = &splitter->track;
	piece.path_refs += splitter->path;
	piece.number = path - splitter->path;
	piece.instructions = position - splitter->position;
	splitter->position = position;
	splitter->path = path;
	if (!take || !piece.number)
		return;
	piece.value = block_start(event->paths->all[path_number(*piece.path_refs)]->runs->block);
	take(context, &piece);
}

static void load_run(struct splitter *splitter)
{
	const struct event *event = splitter->event;
	const struct path *path = event->paths->all[path_number(event->path_refs[splitter->path])];

	splitter->run = path->runs[splitter->next_run];
	splitter->target = path_run_target(path, splitter->next_run);
	splitter->next_run = (splitter->next_run + 1) % path->run_count;
	splitter->path += !splitter->next_run;
}

static u32 size_of_first(const struct block *block, u32 instructions)
{
	struct insn insn;
	u32 size = 0;

	while (instructions-- && code_insn(block->code, block->pc + size, &insn))
		size += insn.size;
	return min(size, block->size);
}

/* Execution may run from one function into the next with no branch, and so within a block. */
static struct block part_of(const struct block *block, u32 first, u32 count)
{
	u32 start = size_of_first(block, first);
	struct block part = { .code = block->code, .pc = block->pc + start };

	if (first + count < block->instructions)
		part.size = size_of_first(block, first + count) - start;
	if (!part.size) {
		block_read(&part, block->size - start);
		part.waypoint = block->waypoint;
		part.branch = block->branch;
		part.indirect = block->indirect;
	}
	part.instructions = count;
	return part;
}

static void pass_time(struct splitter *splitter)
{
	struct track *track = &splitter->track;

	if (!track->points)
		return;
	while ((s64)splitter->position > track->points[1].instructions)
		track->points++;
	track->time = time_between(track->points, track->points + 1, splitter->position);
	track->time_quality = min(track->time_quality, TIME_INTERPOLATED);
}

static void pass_block(struct splitter *splitter, u64 until, event_fn *take, void *context)
{
	struct block_run *run = &splitter->run;
	u32 count = min(run->block->instructions - splitter->done, until - splitter->position);
	bool ends = splitter->done + count == run->block->instructions;
	struct event piece = { EVENT_RANGE, &splitter->track, .block = run->block,
			       .taken = ends && run->atoms & 1 };
	struct block part;

	splitter->position += count;
	if (take && count < run->block->instructions) {
		part = part_of(run->block, splitter->done, count);
		piece.block = &part;
	}
	if (take) {
		pass_time(splitter);
		take(context, &piece);
	}
	if (take && piece.taken && run->block->indirect && splitter->target != NO_ADDRESS)
		take(context,
		     &(struct event){ EVENT_TARGET, &splitter->track, .value = splitter->target });
	splitter->done = ends ? 0 : splitter->done + count;
	if (ends)
		block_run_advance(run);
}

void splitter_advance(struct splitter *splitter, u64 instructions, event_fn *take, void *context)
{
	while (splitter->position < instructions) {
		if (!splitter->run.count && !splitter->next_run && (splitter->keeps_paths || !take))
			pass_paths(splitter, instructions, take, context);
		if (splitter->position == instructions)
			return;
		if (!splitter->run.count)
			load_run(splitter);
		pass_block(splitter, instructions, take, context);
	}
}
