// SPDX-License-Identifier: MIT
#include "capture/mappings.h"

#include "capture/versions.h"

static void hide(struct timeline *timeline, struct ttr_map *map, u64 time_start, u64 time)
{
	map->image = image_store_blank(&timeline->images, "[replaced code]", time).number;
	spool_put(&timeline->spool, RECORD(TTR_MAP, time, map));
	timeline_write_gap(timeline, time, ttr_gap_of(TTR_GAP_CODE_REPLACED, time_start, map->pid));
}

/* Returns true if a loss of records keeps @map from being written now. */
static bool withhold(struct timeline *timeline, u64 time, const struct ttr_map *map,
		     const u8 *bytes)
{
	const struct rescan *rescan = &timeline->rescan;

	/* The kernel's code does not come from those records, and is never read again. */
	if (map->pid == TTR_NONE)
		return false;
	if (time >= rescan->start && timeline->latest_start < rescan->end)
		overlaps_withhold(&timeline->overlaps, map, bytes, max(time, rescan->end));
	return time < rescan->start || timeline->latest_start < rescan->end;
}

void mappings_put(struct timeline *timeline, u64 time, const struct ttr_map *map, const u8 *bytes)
{
	if (withhold(timeline, time, map, bytes))
		return;
	spool_put(&timeline->spool, MAP_RECORD(time, map, bytes));
	overlaps_put(&timeline->overlaps, map, bytes);
}

static void write_map(struct timeline *timeline, const struct change *change, u64 time_start)
{
	bool within = change->time > time_start;
	struct ttr_map code = change->map;
	map_list hidden __free(vec) = { 0 };

	code.end = change->code_end;
	if (withhold(timeline, change->time, &code, NULL))
		return;
	/* The part that is not code must not hide code that ran earlier in the segment. */
	spool_put(&timeline->spool, RECORD(TTR_MAP, change->time, within ? &code : &change->map));
	if (overlaps_map(&timeline->overlaps, &code, within ? change->time : 0, &hidden))
		timeline->last_replaced = max(timeline->last_replaced, change->time);
	vec_for_each(map, &hidden)
		hide(timeline, map, time_start, change->time);
}

static void write_part(struct timeline *timeline, u64 time, struct ttr_map part, u64 time_start)
{
	if (part.start < part.end)
		write_map(timeline,
			  &(struct change){ time, TTR_MAP, .map = part, .code_end = part.end },
			  time_start);
}

static bool is_suspect(const struct timeline *timeline, const struct change *change,
		       const struct ttr_map *part)
{
	bool modified = timeline->modified.state && part->image == timeline->modified.number;

	if (change->suspect == SUSPECT_ALL || change->suspect == SUSPECT_GONE)
		return !modified;
	if (change->suspect == SUSPECT_WRITTEN_FILE)
		return image_store_watches(&timeline->images, part->image, change->watch);
	return modified ||
	       (change->suspect == SUSPECT_SAME_FILE && part->image == change->map.image);
}

/* The placeholder has no code, so it is safe to apply to the whole segment that spans the write. */
void mappings_put_modified(struct timeline *timeline, u64 time, struct ttr_map part)
{
	timeline->modified = image_store_modified(&timeline->images, time);
	part.image = timeline->modified.number;
	part.offset = part.start;
	mappings_put(timeline, time, &part, NULL);
}

static void write_file(struct timeline *timeline, const struct change *change, u64 time_start)
{
	map_list parts __free(vec) = { 0 };

	if (change->suspect)
		overlaps_find(&timeline->overlaps, &change->map, &parts);
	if (change->suspect < SUSPECT_ALL)
		write_map(timeline, change, time_start);
	vec_for_each(part, &parts) {
		if (change->suspect == SUSPECT_GONE)
			overlaps_identify(&timeline->overlaps,
					  (struct ttr_map[]){ versions_anonymous(
						  timeline, change->time, *part) });
		if (!is_suspect(timeline, change, part))
			continue;
		mappings_put_modified(timeline, change->time, *part);
		timeline->last_replaced = max(timeline->last_replaced, change->time);
	}
}

/*
 * perf reports the same memory each time that a JIT changes its permissions. The code that is
 * stored for it stays, if the backend or a copy will report any change.
 */
static void write_generated(struct timeline *timeline, const struct change *change, u64 time_start)
{
	bool copied = versions_copy_holds(timeline, change);
	struct ttr_map fresh = change->map, rest = change->map;
	map_list parts __free(vec) = { 0 };

	/* A copy has every page that is in use, so no code has run in the others. */
	if (copied)
		fresh.image = image_store_unused(&timeline->images, change->time).number;
	overlaps_find(&timeline->overlaps, &change->map, &parts);
	vec_for_each(part, &parts) {
		bool stored = part->image != change->map.image ||
			      overlaps_bytes(&timeline->overlaps, part);

		if (!image_store_is_unused(&timeline->images, part->image) &&
		    (part->image != change->map.image ||
		     part->start - part->offset != rest.start - rest.offset))
			continue;
		write_part(timeline, change->time, map_part(&fresh, rest.start, part->start),
			   time_start);
		if (stored && !copied && !timeline->backend_reports_code) {
			struct ttr_map unknown = map_part(&rest, part->start, part->end);

			mappings_put(timeline, change->time, &unknown, NULL);
		}
		rest = map_part(&rest, part->end, rest.end);
	}
	write_part(timeline, change->time, map_part(&fresh, rest.start, rest.end), time_start);
	versions_share(timeline, change);
}

void mappings_write(struct timeline *timeline, const struct change *change, u64 time_start)
{
	struct ttr_map code = change->map;

	code.end = change->code_end;
	if (change->suspect < SUSPECT_ALL)
		overlaps_identify(&timeline->overlaps, &code);
	if (change->generated)
		write_generated(timeline, change, time_start);
	else
		write_file(timeline, change, time_start);
	if (change->names)
		names_follow(&timeline->names, change->time, change->names);
	if (timeline->names_only || (change->generated && !timeline->backend_reports_code &&
				     (change->writable || change->code.shared.inode)))
		names_need_code(&timeline->names, change->map.pid);
}

static void write_emptied(struct timeline *timeline, id_list *emptied, u64 time)
{
	vec_for_each(pid, emptied) {
		struct ttr_exec exec = { { *pid, *pid }, .flags = TTR_EXEC_SAME_PROGRAM };

		spool_put(&timeline->spool, RECORD(TTR_EXEC, time, &exec));
	}
	vec_free(emptied);
}

void mappings_forget(struct timeline *timeline, const struct change *change)
{
	id_list emptied = { 0 };

	if (change->rescan.end > timeline->rescan.end)
		timeline->rescan = change->rescan;
	timeline->last_replaced = max(timeline->last_replaced, change->rescan.end);
	overlaps_forget(&timeline->overlaps, &emptied);
	write_emptied(timeline, &emptied, change->time);
}

void mappings_reveal(struct timeline *timeline, u64 time)
{
	id_list emptied = { 0 };
	map_list shown __free(vec) = { 0 };

	overlaps_reveal(&timeline->overlaps, time, &emptied, &shown);
	write_emptied(timeline, &emptied, time);
	vec_for_each(map, &shown) {
		const u8 *bytes = overlaps_bytes(&timeline->overlaps, map);

		spool_put(&timeline->spool, MAP_RECORD(time, map, bytes));
	}
}
