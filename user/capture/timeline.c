// SPDX-License-Identifier: MIT
#include "capture/timeline.h"

#include "base/clock.h"
#include "capture/images/code_copies.h"
#include "capture/mappings.h"
#include "capture/versions.h"

/* A whole number of formatter frames, small enough to stay in the CPU's cache when decoding. */
#define TRACE_PIECE_SIZE (256 * KIB)
#define INFO_MAX (64 * KIB)

void timeline_init(struct timeline *timeline, int fd, notice_fn *notice)
{
	*timeline = (struct timeline){ .names = { .spool = &timeline->spool, .notice = notice },
				       .shared_regions = TABLE_OF_KEYS(struct shared_region),
				       .probes = TABLE(struct ttr_probe, image),
				       .cuts = CUTS_EXECS };
	spool_init(&timeline->spool, fd);
	image_store_init(&timeline->images, &timeline->spool, notice);
	overlaps_init(&timeline->overlaps);
}

void timeline_change(struct timeline *timeline, const struct change *change)
{
	timeline->saw_exec |= change->type == TTR_EXEC;
	vec_push(&timeline->pending, *change);
	vec_last(&timeline->pending)->order = timeline->arrivals++;
}

void timeline_forget_code(struct timeline *timeline, u64 time, struct rescan rescan)
{
	timeline_change(timeline, &(struct change){ time, .rescan = rescan });
}

void timeline_target_exited(struct timeline *timeline, u64 time)
{
	timeline_change(timeline,
			&(struct change){ time, TTR_GAP, .gap = { .reason = TTR_GAP_OUTLIVED } });
}

void timeline_place(struct timeline *timeline, const struct record *record)
{
	timeline_change(timeline, &(struct change){ record->time, .record = record_copy(record) });
}

/*
 * Returns where the mapping's code ends. A loader first maps a file's whole span with the first
 * segment's permissions, and then unmaps or maps over the rest. perf does not report that, and the
 * vDSO often lands in the hole.
 */
static u64 code_end(const struct code_mapping *mapping, const struct extent *code)
{
	u64 size = mapping->end - mapping->start;

	if (mapping->offset >= code->end)
		return mapping->end;
	return mapping->start + min(size, code->end - mapping->offset);
}

void timeline_rewrite(struct timeline *timeline, u64 time, s32 pid, struct extent addresses,
		      enum suspect_code suspect)
{
	struct ttr_map map = { addresses.start, addresses.end, .pid = pid };

	if (map.start < map.end)
		timeline_change(timeline,
				&(struct change){ time, TTR_MAP, .map = map, .suspect = suspect });
}

static void write_probe(struct timeline *timeline, struct ttr_probe probe)
{
	if (table_add(&timeline->probes, &probe))
		spool_put(&timeline->spool, RECORD(TTR_FOUND_PROBE, 0, &probe));
}

/* Code that stays writable can change at any moment. */
static void note_modifications(struct timeline *timeline, const struct code_mapping *mapping,
			       const struct change *change)
{
	if (mapping->writable)
		timeline_rewrite(timeline, change->time, mapping->pid,
				 (struct extent){ mapping->start, change->code_end }, SUSPECT_ALL);
	vec_for_each(patch, &mapping->patches)
		timeline_rewrite(timeline, change->time, mapping->pid, *patch, SUSPECT_ALL);
	vec_for_each(address, &mapping->probes)
		write_probe(timeline, (struct ttr_probe){ .offset = mapping->offset + *address -
								    mapping->start,
							  .image = change->map.image });
}

static enum suspect_code suspect_code_of(const struct code_mapping *mapping,
					 const struct stored_image *image)
{
	u64 end = mapping->offset + (mapping->end - mapping->start);

	if (mapping->compared)
		return SUSPECT_NONE;
	return mapping->offset > image->code.start || end < image->code.end ? SUSPECT_SAME_FILE :
									      SUSPECT_MODIFIED;
}

static struct change code_change(u64 time, s32 pid, struct extent addresses,
				 struct code_report code, const void *bytes)
{
	size_t size = addresses.end - addresses.start;

	if (bytes)
		code.bytes = memcpy(xrealloc(NULL, size, 1), bytes, size);
	return (struct change){ time, TTR_CODE,
				.map = { addresses.start, addresses.end, .pid = pid },
				.code = code };
}

void timeline_code(struct timeline *timeline, u64 time, s32 pid, struct extent addresses,
		   struct code_report code, const void *bytes)
{
	struct change change = code_change(time, pid, addresses, code, bytes);

	timeline_change(timeline, &change);
}

static void add_copies(struct timeline *timeline, const struct code_mapping *mapping)
{
	vec_for_each(copy, &mapping->copies) {
		struct change change =
			code_change(mapping->time, mapping->pid,
				    (struct extent){ copy->start, copy->start + copy->size },
				    (struct code_report){ .kind = CODE_BYTES }, copy->bytes);

		change.copied_at = mapping->copied_at;
		timeline->pending_copies += copy->size;
		timeline_change(timeline, &change);
	}
}

void timeline_map(struct timeline *timeline, const struct code_mapping *mapping,
		  struct name_source *names)
{
	struct stored_image image = image_store_get(&timeline->images, mapping);
	bool decodes = !timeline->names_only && stored_image_has_contents(&image);
	struct change change = {
		.time = mapping->time,
		.type = TTR_MAP,
		.map = { mapping->start, mapping->end, mapping->offset, mapping->pid,
			 image.number },
		.code_end = code_end(mapping, &image.code),
		.suspect = decodes ? suspect_code_of(mapping, &image) : SUSPECT_NONE,
		.generated = image.state == TTR_IMAGE_GENERATED,
		.writable = mapping->writable,
		.names = names,
		.copied_at =
			timeline->pending_copies < CODE_COPIES_SIZE_MAX ? mapping->copied_at : 0,
	};

	/* Without a file the offset is meaningless, and would make equal mappings differ. */
	if (change.generated && mapping->shared)
		change.code.shared = (struct shared_file){ mapping->device, mapping->inode };
	else if (change.generated || image.state == TTR_IMAGE_NO_FILE)
		change.map.offset = mapping->start;
	timeline_change(timeline, &change);
	if (decodes)
		note_modifications(timeline, mapping, &change);
	if (change.copied_at)
		add_copies(timeline, mapping);
}

void timeline_write_info(struct timeline *timeline, const char *key, char *const *values)
{
	VEC(char) text __free(vec) = { 0 };

	vec_append(&text, key, strlen(key) + 1);
	for (; *values && text.count + strlen(*values) < INFO_MAX; values++)
		vec_append(&text, *values, strlen(*values) + 1);
	timeline_put(timeline, &(struct record){ TTR_INFO, clock_now(), .tail = text.at,
						 .tail_size = text.count });
}

void timeline_write_gap(struct timeline *timeline, u64 time, struct ttr_gap gap)
{
	timeline->gaps += gap.reason != TTR_GAP_SWITCHES;
	timeline->lost_bytes += gap.bytes;
	spool_put(&timeline->spool, RECORD(TTR_GAP, time, &gap));
}

void timeline_detached(struct timeline *timeline, u64 time, s32 pid)
{
	if (timeline->reports_detached)
		timeline_write_gap(timeline, 0, ttr_gap_of(TTR_GAP_PRIVILEGED, time, pid));
}

static void write_thread(struct timeline *timeline, const struct change *change, u64 time_start)
{
	bool within = timeline->cuts == CUTS_NOTHING && change->time > time_start;

	if (change->type == TTR_EXEC)
		names_end(&timeline->names, change->thread.pid);
	if (change->type == TTR_EXEC && within &&
	    overlaps_defer_exec(&timeline->overlaps, change->thread.pid, change->time))
		return;
	if (change->type == TTR_EXEC)
		overlaps_exec(&timeline->overlaps, change->thread.pid);
	/* A process also outlives its main thread when another thread calls exec. */
	if (change->type == TTR_EXIT &&
	    overlaps_exit(&timeline->overlaps, change->thread, change->time)) {
		names_end(&timeline->names, change->thread.pid);
		if (change->detached)
			timeline_detached(timeline, change->time, change->thread.pid);
	}
	spool_put(&timeline->spool,
		  RECORD(change->type, change->time, &change->thread, .tail = change->name,
			 .tail_size = strnlen(change->name, sizeof(change->name))));
}

static void write_survivors(struct timeline *timeline, u64 time)
{
	id_list live __free(vec) = overlaps_live(&timeline->overlaps);

	vec_for_each(pid, &live)
		timeline_write_gap(timeline, 0, ttr_gap_of(TTR_GAP_OUTLIVED, time, *pid));
	timeline->survivors = live.count;
}

static void write_change(struct timeline *timeline, const struct change *change, u64 time_start)
{
	if (change->record) {
		timeline_put(timeline, change->record);
		free(change->record);
		return;
	}
	if (change->rescan.end) {
		mappings_forget(timeline, change);
		return;
	}
	switch (change->type) {
	case TTR_MAP:
		mappings_write(timeline, change, time_start);
		break;
	case TTR_CODE:
		versions_write(timeline, change);
		free(change->code.bytes);
		timeline->pending_copies -=
			change->copied_at ? change->map.end - change->map.start : 0;
		break;
	case TTR_FORK:
		overlaps_fork(&timeline->overlaps, &change->fork);
		if (change->fork.pid != change->fork.parent_pid)
			names_fork(&timeline->names, change->time, change->fork.parent_pid,
				   change->fork.pid);
		spool_put(&timeline->spool, RECORD(TTR_FORK, change->time, &change->fork));
		break;
	case TTR_GAP:
		if (change->gap.reason == TTR_GAP_OUTLIVED)
			write_survivors(timeline, change->time);
		else
			timeline_write_gap(timeline, change->time, change->gap);
		break;
	default:
		write_thread(timeline, change, time_start);
	}
}

static int change_order(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	return a->time != b->time ? compare(a->time, b->time) : compare(a->order, b->order);
}

/* Writes the pending changes that a segment from @time_start to @time_end needs. */
static void catch_up(struct timeline *timeline, u64 time_start, u64 time_end, bool ordered)
{
	struct change *changes = timeline->pending.at;
	size_t done = 0;

	timeline->latest_start = max(timeline->latest_start, time_start);
	mappings_reveal(timeline, time_start);
	if (timeline->arrivals_sorted != timeline->arrivals)
		vec_sort(&timeline->pending, change_order);
	timeline->arrivals_sorted = timeline->arrivals;
	while (done < timeline->pending.count && changes[done].time <= time_end)
		write_change(timeline, &changes[done++], ordered ? time_end : time_start);
	vec_drop_first(&timeline->pending, done);
	names_update(&timeline->names, time_end);
	kernel_names_update(&timeline->kernel_names, &timeline->names, time_end == UINT64_MAX);
}

void timeline_settle(struct timeline *timeline, u64 time)
{
	catch_up(timeline, time, time, false);
}

bool timeline_begins_segment(const struct record *record)
{
	return record->type == TTR_TRACE &&
	       ((const struct ttr_trace *)record->fixed)->flags & TTR_TRACE_RESTART;
}

/*
 * Whether a later segment, from another sink, has already made us write mappings that replace the
 * code that this one ran.
 */
static bool is_overtaken(const struct timeline *timeline, const struct ttr_trace *trace)
{
	return !(trace->flags & TTR_TRACE_ORDERED) &&
	       trace->time_start < min(timeline->last_replaced, timeline->latest_start);
}

static void withhold_trace(struct timeline *timeline, const struct record *record, u64 time_start)
{
	struct ttr_gap gap = ttr_gap_of(TTR_GAP_CODE_REPLACED, time_start, TTR_NONE);

	gap.bytes = record->tail_size;
	timeline_write_gap(timeline, record->time, gap);
}

static void write_trace(struct timeline *timeline, const struct record *record)
{
	struct ttr_trace trace = record_fixed(record, struct ttr_trace);

	if (timeline_begins_segment(record)) {
		timeline->withholding = is_overtaken(timeline, &trace);
		catch_up(timeline, trace.time_start, record->time, trace.flags & TTR_TRACE_ORDERED);
	}
	if (timeline->withholding) {
		withhold_trace(timeline, record, trace.time_start);
		return;
	}
	for (size_t at = 0; at < record->tail_size; at += TRACE_PIECE_SIZE) {
		spool_put(&timeline->spool,
			  RECORD(TTR_TRACE, record->time, &trace,
				 .tail = (const u8 *)record->tail + at,
				 .tail_size = min(record->tail_size - at, TRACE_PIECE_SIZE)));
		trace.flags &= ~TTR_TRACE_RESTART;
	}
	timeline->trace_bytes += record->tail_size;
}

void timeline_put(struct timeline *timeline, const struct record *record)
{
	if (record->type == TTR_HOLD)
		timeline->held += record->time - record_fixed(record, struct ttr_hold).time_start;
	if (record->type == TTR_TRACE)
		write_trace(timeline, record);
	else if (record->type == TTR_GAP)
		timeline_write_gap(timeline, record->time, record_fixed(record, struct ttr_gap));
	else
		spool_put(&timeline->spool, record);
}

struct ttr_end timeline_end(const struct timeline *timeline, s32 status)
{
	struct ttr_end end = { .status = status };

	if (timeline->probes.entries.count)
		end.flags = TTR_END_FOUND_PROBES;
	if (timeline->names.written || timeline->looks_back)
		end.flags |= TTR_END_LATE_RECORDS;
	return end;
}

void timeline_finish(struct timeline *timeline, u64 time, s32 status)
{
	struct ttr_end end;

	catch_up(timeline, time, UINT64_MAX, false);
	end = timeline_end(timeline, status);
	spool_put(&timeline->spool, RECORD(TTR_END, time, &end));
	while (spool_work(&timeline->spool))
		;
}

void timeline_free(struct timeline *timeline)
{
	vec_for_each(change, &timeline->pending) {
		free(change->record);
		free(change->code.bytes);
		name_source_close(change->names);
	}
	vec_free(&timeline->pending);
	kernel_names_free(&timeline->kernel_names);
	names_free(&timeline->names);
	table_clear(&timeline->shared_regions);
	table_clear(&timeline->probes);
	overlaps_free(&timeline->overlaps);
	image_store_free(&timeline->images);
	spool_free(&timeline->spool);
}
