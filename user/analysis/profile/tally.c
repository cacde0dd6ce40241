// SPDX-License-Identifier: MIT
#include "analysis/profile/tally.h"

#include "analysis/path_notes.h"

#define TALLY_RECENT 65536
/* Each block is repeated for every address space, so the counts are flushed at this many. */
#define TALLIED_MAX 500000

/* A copy of a block, in one cache line. The decoder's blocks are valid only during their event. */
struct tallied {
	const struct code *code;
	u64 pc;
	u32 size : 24, last_size : 7, waypoint : 1;
	u32 instructions;
	/* Successors, by atom. After an indirect branch this is a guess: its last target. */
	struct tallied *next[2];
	u64 count[2];
	u64 cycles; /* reported at its end */
};

struct tally {
	const struct count_sink *sink;
	struct table codes;
	struct table blocks;	   /* of struct tallied */
	struct table edges;	   /* of struct edge */
	struct path_notes repeats; /* a u64 for each path */
	VEC(struct tally_track) tracks;
	struct tallied *recent[TALLY_RECENT];
	struct edge *recent_edges[TALLY_RECENT];
};

struct tally_track {
	const struct code *code; /* our copy of the track's current code */
	struct tallied *last;	 /* or NULL */
	bool taken, awaits_target;
};

static void flush_blocks(struct tally *tally);
static void take_repeats(void *context, const struct paths *paths, void *notes);

struct tally *tally_new(const struct count_sink *sink)
{
	struct tally *tally = xnew(struct tally);

	tally->sink = sink;
	tally->repeats = (struct path_notes){ sizeof(u64), take_repeats, .context = tally };
	tally->codes = TABLE(struct code, wfx_waypoints);
	tally->blocks = TABLE(struct tallied, instructions);
	tally->edges = TABLE(struct edge, to);
	return tally;
}

static const struct code *code_get(struct tally *tally, struct tally_track *track,
				   const struct code *code)
{
	if (unlikely(!track->code || memcmp(track->code, code, offsetof(struct code, id)) != 0))
		track->code = table_get(&tally->codes, code);
	return track->code;
}

/* Reads only constant fields, since a decoder thread may be linking the block. */
static inline struct tallied key_of(const struct code *code, const struct block *block)
{
	return (struct tallied){ .code = code,
				 .pc = block->pc,
				 .size = block->size,
				 .last_size = block->last_size,
				 .waypoint = block->waypoint,
				 .instructions = block->instructions };
}

static inline bool is_copy(const struct tallied *copy, const struct code *code,
			   const struct block *block)
{
	return copy && copy->pc == block->pc && copy->code == code && copy->size == block->size &&
	       copy->waypoint == block->waypoint;
}

static struct tallied *block_get(struct tally *tally, const struct code *code,
				 const struct block *block)
{
	struct tallied **slot = &tally->recent[block->pc / 4 % TALLY_RECENT];

	if (unlikely(!is_copy(*slot, code, block))) {
		struct tallied key = key_of(code, block);

		*slot = table_get(&tally->blocks, &key);
	}
	return *slot;
}

/* Each copy links to its successors, so a table look-up is rare. @last may be NULL. */
static inline struct tallied *block_after(struct tally *tally, struct tallied *last, bool taken,
					  const struct code *code, const struct block *block)
{
	if (unlikely(!last))
		return block_get(tally, code, block);
	if (unlikely(!is_copy(last->next[taken], code, block)))
		last->next[taken] = block_get(tally, code, block);
	return last->next[taken];
}

static void take_ranges(struct tally *tally, struct tally_track *track, const struct block *block,
			u64 atoms, u32 count)
{
	const struct code *code = code_get(tally, track, block->code);
	struct tallied *copy = block_after(tally, track->last, track->taken, code, block);

	for (; copy->count[atoms & 1]++, --count; atoms >>= 1) {
		block = block->next[atoms & 1];
		copy = block_after(tally, copy, atoms & 1, code, block);
	}
	track->last = copy;
	track->taken = atoms & 1;
	track->awaits_target = track->taken && block->indirect && tally->sink->edge;
	if (unlikely(tally->blocks.entries.count > TALLIED_MAX))
		flush_blocks(tally);
}

static __attribute__((noinline)) void take_target(struct tally *tally, struct tally_track *track,
						  const struct event *event)
{
	const struct tallied *last = track->last;
	struct edge key = { .code = code_get(tally, track, &event->track->runner.code),
			    .from = (last->pc & ~THUMB) + last->size - last->last_size,
			    .to = event->value & ~THUMB };
	struct edge **slot = &tally->recent_edges[edge_mix(key.from, key.to) / 4 % TALLY_RECENT];

	if (unlikely(!*slot || (*slot)->to != key.to || (*slot)->from != key.from ||
		     (*slot)->code != key.code))
		*slot = table_get(&tally->edges, &key);
	(*slot)->count++;
	track->awaits_target = false;
}

static void take_repeated_run(struct tally *tally, const struct code *code, struct block_run run,
			      u64 target, u64 repeats)
{
	struct edge *edge;

	do
		block_get(tally, code, run.block)->count[run.atoms & 1] += repeats;
	while (block_run_advance(&run));
	if (!(run.atoms & run.block->indirect) || !tally->sink->edge)
		return;
	edge = table_get(&tally->edges,
			 &(struct edge){ code, block_last(run.block), target & ~THUMB, 0 });
	edge->count += repeats;
}

static void take_repeats(void *context, const struct paths *paths, void *notes)
{
	struct tally_track track = { 0 };
	struct tally *tally = context;
	const u64 *repeats = notes;

	for (u32 number = 1; number < paths->capacity; number++) {
		const struct path *path = repeats[number] ? paths->all[number] : NULL;

		for (u32 i = 0; path && i < path->run_count; i++)
			take_repeated_run(tally, code_get(tally, &track, path->runs->block->code),
					  path->runs[i], path_run_target(path, i), repeats[number]);
	}
	if (tally->blocks.entries.count > TALLIED_MAX)
		flush_blocks(tally);
}

static struct tallied *copy_of(struct tally *tally, struct tally_track *track,
			       const struct block *block)
{
	return block_get(tally, code_get(tally, track, block->code), block);
}

static void take_paths(struct tally *tally, struct tally_track *track, const struct event *event)
{
	u64 *repeats = path_notes_of(&tally->repeats, event->paths);
	path_ref last = event->path_refs[event->number - 1];

	for (u32 i = 0; i < event->number; i++)
		repeats[path_number(event->path_refs[i])]++;
	track->last = copy_of(tally, track, path_last_block(event->paths->all[path_number(last)]));
	track->awaits_target = false;
}

static void take_cycles(struct tally *tally, struct tally_track *track, const struct event *event)
{
	for (u32 i = 0; i < event->number; i++)
		copy_of(tally, track, event->block_cycles[i].block)->cycles +=
			event->block_cycles[i].cycles;
	if (!event->number && track->last)
		track->last->cycles += event->value;
}

void tally_event(void *context, const struct event *event)
{
	struct tally *tally = context;
	struct tally_track *track =
		event->track ? vec_grow_to(&tally->tracks, event->track->index) : NULL;
	enum event_kind kind = event->kind;

	if (!track)
		return;
	if (kind == EVENT_PATHS) {
		take_paths(tally, track, event);
	} else if (kind == EVENT_RUN) {
		take_ranges(tally, track, event->block, event->value, event->number);
	} else if (kind == EVENT_RANGE && !event->suspect) {
		take_ranges(tally, track, event->block, event->taken, 1);
	} else if (kind == EVENT_TARGET && track->awaits_target) {
		take_target(tally, track, event);
	} else if (kind == EVENT_CYCLES) {
		take_cycles(tally, track, event);
	} else if (kind == EVENT_EXCEPTION || kind == EVENT_STOP) {
		track->awaits_target = false;
	} else if (kind == EVENT_RANGE || kind == EVENT_GAP) {
		*track = (struct tally_track){ 0 };
	}
}

static struct block tallied_block(const struct tallied *tallied)
{
	return (struct block){ .code = tallied->code,
			       .pc = tallied->pc,
			       .count = { tallied->count[false], tallied->count[true] },
			       .size = tallied->size,
			       .instructions = tallied->instructions,
			       .last_size = tallied->last_size,
			       .waypoint = tallied->waypoint };
}

static void flush_blocks(struct tally *tally)
{
	struct table old = tally->blocks;
	const struct tallied *tallied;
	const struct edge *edge;

	if (!old.entries.count)
		return;
	table_for_each(tallied, &old) {
		struct block block = tallied_block(tallied);

		tally->sink->block(tally->sink->context, &block, tallied->cycles);
	}
	table_for_each(edge, &tally->edges)
		tally->sink->edge(tally->sink->context, edge);

	tally->blocks = TABLE(struct tallied, instructions);
	vec_for_each(track, &tally->tracks)
		if (track->last)
			track->last = table_get(&tally->blocks, track->last);
	table_clear(&old);
	table_clear(&tally->edges);
	memset(tally->recent, 0, sizeof(tally->recent));
	memset(tally->recent_edges, 0, sizeof(tally->recent_edges));
}

void tally_flush(struct tally *tally)
{
	path_notes_release(&tally->repeats);
	flush_blocks(tally);
}

void tally_free(struct tally *tally)
{
	path_notes_free(&tally->repeats);
	table_clear(&tally->codes);
	table_clear(&tally->blocks);
	table_clear(&tally->edges);
	vec_free(&tally->tracks);
	free(tally);
}
