// SPDX-License-Identifier: MIT
#include "analysis/tally.h"

struct tally_track {
	const struct code *code; /* our copy of the latest */
	struct tallied *last;	 /* or NULL */
	bool awaits_target;
};

struct tally *tally_new(void)
{
	struct tally *tally = xnew(struct tally);

	tally->codes = TABLE(struct code, wfx_waypoints);
	tally->blocks = TABLE(struct tallied, waypoint);
	tally->edges = TABLE(struct edge, to);
	return tally;
}

static struct tally_track *track_get(struct tally *tally, const struct track *track)
{
	while (tally->tracks.count <= track->index)
		vec_push(&tally->tracks, (struct tally_track){ 0 });
	return &tally->tracks.at[track->index];
}

static const struct code *code_get(struct tally *tally, struct tally_track *track,
				   const struct code *code)
{
	if (unlikely(!track->code || memcmp(track->code, code, offsetof(struct code, id)) != 0))
		track->code = table_get(&tally->codes, code);
	return track->code;
}

static struct tallied *block_get(struct tally *tally, const struct code *code,
				 const struct block *block)
{
	struct tallied **slot = &tally->recent[block->pc / 4 % TALLY_RECENT], *found = *slot;

	if (likely(found && found->pc == block->pc && found->code == code &&
		   found->size == block->size && found->waypoint == block->waypoint))
		return found;
	found = table_get(&tally->blocks, &(struct tallied){ .code = code,
							     .pc = block->pc,
							     .size = block->size,
							     .waypoint = block->waypoint });
	/* Only what never changes: a decoder's thread may be linking the block. */
	found->block.code = code;
	found->block.pc = block->pc;
	found->block.size = block->size;
	found->block.instructions = block->instructions;
	found->block.last_size = block->last_size;
	found->block.waypoint = block->waypoint;
	return *slot = found;
}

static void take_range(struct tally *tally, struct tally_track *track, const struct event *event)
{
	const struct block *block = event->block;

	track->last = block_get(tally, code_get(tally, track, block->code), block);
	track->last->block.count[event->taken]++;
	track->awaits_target = event->taken && block->indirect;
}

/* Our copies are linked as the decoder's blocks are, so only the first has to be looked up. */
static void take_run(struct tally *tally, struct tally_track *track, const struct event *event)
{
	const struct block *block = event->block;
	const struct code *code = code_get(tally, track, block->code);
	struct block *copy = &block_get(tally, code, block)->block;
	u64 atoms = event->value;

	for (u32 left = event->number; copy->count[atoms & 1]++, --left; atoms >>= 1) {
		struct block **next = &copy->next[atoms & 1];

		block = block->next[atoms & 1];
		if (unlikely(!*next))
			*next = &block_get(tally, code, block)->block;
		copy = *next;
	}
	track->last = container_of(copy, struct tallied, block);
	track->awaits_target = atoms & block->indirect;
}

static void take_target(struct tally *tally, struct tally_track *track, const struct event *event)
{
	struct edge key = { .code = code_get(tally, track, &event->track->runner.code),
			    .from = block_last(&track->last->block),
			    .to = event->value & ~THUMB };
	struct edge **slot = &tally->recent_edges[edge_mix(key.from, key.to) / 4 % TALLY_RECENT];

	if (unlikely(!*slot || (*slot)->to != key.to || (*slot)->from != key.from ||
		     (*slot)->code != key.code))
		*slot = table_get(&tally->edges, &key);
	(*slot)->count++;
	track->awaits_target = false;
}

void tally_event(struct tally *tally, const struct event *event)
{
	struct tally_track *track = event->track ? track_get(tally, event->track) : NULL;
	enum event_kind kind = event->kind;

	if (!track)
		return;
	if (kind == EVENT_RUN) {
		take_run(tally, track, event);
	} else if (kind == EVENT_RANGE && !event->suspect) {
		take_range(tally, track, event);
	} else if (kind == EVENT_TARGET && track->awaits_target) {
		take_target(tally, track, event);
	} else if (kind == EVENT_CYCLES) {
		tally->cycles += event->value;
		if (track->last)
			track->last->cycles += event->value;
	} else if (kind == EVENT_EXCEPTION || kind == EVENT_STOP) {
		track->awaits_target = false;
	} else if (kind == EVENT_RANGE || kind == EVENT_GAP) {
		*track = (struct tally_track){ 0 };
	}
}

void tally_free(struct tally *tally)
{
	table_clear(&tally->codes);
	table_clear(&tally->blocks);
	table_clear(&tally->edges);
	vec_free(&tally->tracks);
	free(tally);
}
