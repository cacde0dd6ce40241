// SPDX-License-Identifier: MIT
#include "capture/versions.h"

#include "capture/images/code_patches.h"
#include "capture/mappings.h"

#define WORD_SIZE sizeof(u32)
#define PIECE_WORDS 1024
/* A record costs about as much as this many unchanged words. */
#define BRIDGE_WORDS 16
/* A flush follows its store within microseconds, unless the thread is preempted in between. */
#define RACE_NS (NS_PER_SECOND / 20)

enum word_change {
	WORD_SAME,
	WORD_NEW,	  /* no code can have run there */
	WORD_OVERWRITTEN, /* other code, or unknown code, may have */
	WORD_PROBED,	  /* a uprobe's breakpoint, which the decoder undoes by itself */
};

bool versions_copy_holds(const struct timeline *timeline, const struct change *change)
{
	const struct change *end = timeline->pending.at + timeline->pending.count;

	for (const struct change *later = change + 1;
	     later < end && later->time <= change->copied_at; later++)
		if (later->type == TTR_MAP && later->time > change->time &&
		    (later->map.pid == change->map.pid || later->map.pid == TTR_NONE) &&
		    later->map.start < change->map.end && change->map.start < later->map.end)
			return false;
	return change->copied_at;
}

void versions_share(struct timeline *timeline, const struct change *change)
{
	struct shared_region region = { change->code.shared, change->map };

	region.map.pid = TTR_NONE;
	if (region.file.inode)
		table_add(&timeline->shared_regions, &region);
}

struct ttr_map versions_anonymous(struct timeline *timeline, u64 time, struct ttr_map part)
{
	part.image = image_store_anonymous(&timeline->images, time).number;
	part.offset = part.start;
	return part;
}

static enum word_change change_over(const struct timeline *timeline, const struct mapping *old,
				    u64 address)
{
	if (old->image && image_store_is_unused(&timeline->images, old->image->number))
		return WORD_NEW;
	return old->bytes && !load_le32(old->bytes + (address - old->start)) ? WORD_NEW :
									       WORD_OVERWRITTEN;
}

/* Trace is decoded against what is shown, but only what is mapped can stay as it is. */
static void classify(const struct timeline *timeline, const struct ttr_map *piece, const u8 *bytes,
		     u8 *changes)
{
	const struct process *process = machine_process(timeline->overlaps.machine, piece->pid);
	size_t count = (piece->end - piece->start) / WORD_SIZE;
	struct mapping old;

	memset(changes, WORD_NEW, count);
	for (old.end = piece->start; space_next(process->shown, old.end, piece->end, &old);)
		for (u64 at = old.start; at + WORD_SIZE <= old.end; at += WORD_SIZE)
			changes[(at - piece->start) / WORD_SIZE] = change_over(timeline, &old, at);
	for (old.end = piece->start; space_next(process->mapped, old.end, piece->end, &old);) {
		if (!old.bytes || old.image->number != piece->image)
			continue;
		for (u64 at = old.start; at + WORD_SIZE <= old.end; at += WORD_SIZE)
			if (!memcmp(old.bytes + (at - old.start), bytes + (at - piece->start),
				    WORD_SIZE))
				changes[(at - piece->start) / WORD_SIZE] = WORD_SAME;
	}
	for (size_t i = 0; i < count; i++)
		if (load_le32(bytes + i * WORD_SIZE) == UPROBE_BREAKPOINT &&
		    image_store_is_file(&timeline->images, piece->image))
			changes[i] = WORD_PROBED;
}

/* Most of a new page is zeros, which are not code. */
static void tell_names(struct timeline *timeline, u64 time, const struct ttr_map *run,
		       const u8 *bytes)
{
	size_t start = 0, end = run->end - run->start;

	while (start < end && !load_le32(bytes + start))
		start += WORD_SIZE;
	while (start < end && !load_le32(bytes + end - WORD_SIZE))
		end -= WORD_SIZE;
	if (start < end)
		names_code_written(&timeline->names, time, run->pid,
				   (struct extent){ run->start + start, run->start + end });
}

/* Finds the next run of changes of at least @least, from word *@end on. It spans short breaks. */
static bool next_run(const u8 *changes, size_t count, size_t *start, size_t *end, u8 least,
		     size_t bridge)
{
	for (*start = *end; *start < count; ++*start)
		if (changes[*start] >= least && changes[*start] != WORD_PROBED)
			break;
	*end = *start;
	for (size_t i = *start; i < count && changes[i] != WORD_PROBED && i <= *end + bridge; i++)
		if (changes[i] >= least)
			*end = i + 1;
	return *start < count;
}

static struct ttr_map words_of(const struct ttr_map *piece, size_t start, size_t end)
{
	return map_part(piece, piece->start + start * WORD_SIZE, piece->start + end * WORD_SIZE);
}

static void write_uncertain(struct timeline *timeline, u64 time, const struct ttr_map *words,
			    u64 time_start)
{
	struct ttr_uncertain fixed = { words->start, words->end, time_start, .pid = words->pid };

	timeline->looks_back |= time_start;
	spool_put(&timeline->spool, RECORD(TTR_UNCERTAIN | TTR_REQUIRED, time, &fixed));
}

static void write_piece(struct timeline *timeline, const struct change *change,
			const struct ttr_map *piece, const u8 *bytes)
{
	size_t count = (piece->end - piece->start) / WORD_SIZE, start, end;
	u8 changes[PIECE_WORDS];
	struct ttr_map run;

	classify(timeline, piece, bytes, changes);
	for (end = 0;
	     !change->code.fenced && next_run(changes, count, &start, &end, WORD_OVERWRITTEN, 0);) {
		run = words_of(piece, start, end);
		write_uncertain(timeline, change->time, &run, 0);
	}
	for (end = 0; next_run(changes, count, &start, &end, WORD_NEW, BRIDGE_WORDS);) {
		run = words_of(piece, start, end);
		mappings_put(timeline, change->time, &run, bytes + start * WORD_SIZE);
		tell_names(timeline, change->time, &run, bytes + start * WORD_SIZE);
	}
}

/* @part has the image and the offset that the code is known by. */
static void write_part(struct timeline *timeline, const struct change *change,
		       const struct ttr_map *part, const u8 *bytes)
{
	if (change->code.kind == CODE_RACED)
		write_uncertain(timeline, change->time, part, change->time - RACE_NS);
	if (change->code.kind == CODE_UNKNOWN || change->code.kind == CODE_RACED) {
		mappings_put_modified(timeline, change->time, *part);
		return;
	}
	if (change->code.kind == CODE_OF_FILE) {
		mappings_put(timeline, change->time, part, NULL);
		return;
	}
	for (u64 at = part->start; at < part->end;) {
		struct ttr_map piece =
			map_part(part, at, at + min(part->end - at, PIECE_WORDS * WORD_SIZE));

		write_piece(timeline, change, &piece, bytes + (at - part->start));
		at = piece.end;
	}
}

static const u8 *bytes_at(const struct change *change, u64 position)
{
	return change->code.bytes ? change->code.bytes + (position - change->map.start) : NULL;
}

static void write_shared(struct timeline *timeline, const struct change *change)
{
	const struct shared_region *region;

	table_for_each(region, &timeline->shared_regions) {
		const struct ttr_map *map = &region->map;
		u64 from = max(change->map.start, map->offset);
		u64 to = min(change->map.end, map->offset + (map->end - map->start));
		map_list parts __free(vec) = { 0 };
		struct ttr_map wanted;

		if (from >= to ||
		    memcmp(&region->file, &change->code.shared, sizeof(region->file)) != 0)
			continue;
		wanted = map_part(map, map->start + (from - map->offset),
				  map->start + (to - map->offset));
		overlaps_find_identities(&timeline->overlaps, &wanted, true, &parts);
		vec_for_each(part, &parts)
			if (part->image == map->image &&
			    part->start - part->offset == map->start - map->offset)
				write_part(timeline, change, part, bytes_at(change, part->offset));
	}
}

static void write_anonymous(struct timeline *timeline, const struct change *change, u64 start,
			    u64 end)
{
	struct ttr_map part = { start, end, .pid = change->map.pid };

	if (start == end || change->code.kind == CODE_OF_FILE)
		return;
	part = versions_anonymous(timeline, change->time, part);
	overlaps_identify(&timeline->overlaps, &part);
	write_part(timeline, change, &part, bytes_at(change, start));
}

void versions_write(struct timeline *timeline, const struct change *change)
{
	map_list parts __free(vec) = { 0 };
	u64 at = change->map.start;

	if (change->copied_at && !versions_copy_holds(timeline, change))
		return;
	if (change->code.shared.inode) {
		write_shared(timeline, change);
		return;
	}
	if (change->code.kind != CODE_NEW_BYTES)
		overlaps_find_identities(&timeline->overlaps, &change->map, false, &parts);
	vec_for_each(part, &parts) {
		/* Text that is copied to huge pages keeps its names. Other code must not take them.
		 */
		if (change->code.kind == CODE_MOVED_BYTES &&
		    !image_store_has(&timeline->images, part, bytes_at(change, part->start)))
			continue;
		write_anonymous(timeline, change, at, part->start);
		write_part(timeline, change, part, bytes_at(change, part->start));
		at = part->end;
	}
	write_anonymous(timeline, change, at, change->map.end);
}
