// SPDX-License-Identifier: MIT
#include "analysis/profile/footprint.h"

#include "image/jit_function.h"

struct footprint_use {
	const struct mapping *mapping;
	s64 pid;
	u64 low, high; /* the bounds of the addresses that ran */
};

struct footprint_track {
	struct footprint_use *use;	  /* the latest one since the last context change */
	struct footprint_use *kernel_use; /* of the same mapping, if it runs above EL0 */
	u64 low, high;			  /* the addresses for which @use is known to be valid */
	const struct thread *first;
};

void footprint_free(struct footprint *footprint)
{
	struct footprint_process *process;

	table_for_each(process, &footprint->processes)
		vec_free(&process->uses);
	table_clear(&footprint->processes);
	table_clear(&footprint->threads);
	table_clear(&footprint->uses);
	vec_free(&footprint->tracks);
	vec_for_each(image, &footprint->gathered)
		image_free(*image);
	vec_free(&footprint->gathered);
}

static const struct thread *note_thread(struct footprint *footprint, const struct runner *runner)
{
	s32 tid = runner->tid == NO_TID ? FOOTPRINT_PID : runner->tid;
	struct thread named =
		runner->thread ? *runner->thread : (struct thread){ tid, tid, .name = "trace" };

	return memcpy(table_get(&footprint->threads, &named), &named, sizeof(named));
}

static struct footprint_use *use_of(struct footprint *footprint, const struct mapping *mapping,
				    s32 pid)
{
	struct footprint_process *process;
	struct footprint_use *use;

	if (footprint->one_space)
		pid = FOOTPRINT_PID;
	else if ((s64)mapping->start < 0)
		pid = KERNEL_PID;
	use = table_get(&footprint->uses,
			&(struct footprint_use){ .mapping = mapping, .pid = pid });
	if (!use->low && !use->high) {
		use->low = UINT64_MAX;
		process = table_get(&footprint->processes, &pid);
		vec_push(&process->uses, use);
	}
	return use;
}

static bool find_use(struct footprint *footprint, struct footprint_track *track,
		     const struct event *event, u64 address)
{
	const struct mapping *mapping = code_mapping(event->block->code, address, &track->high);
	const struct thread *thread = note_thread(footprint, &event->track->runner);

	footprint->ran_at_el1 |= event->track->runner.el == 1;
	track->first = track->first ?: thread;
	track->low = address;
	track->use = mapping ? use_of(footprint, mapping, thread->pid) : NULL;
	/* perf finds code by its address, but our reader looks in the kernel's space above EL0. */
	track->kernel_use =
		mapping && event->track->runner.el ? use_of(footprint, mapping, KERNEL_PID) : NULL;
	return mapping;
}

static void widen(struct footprint_use *use, u64 low, u64 high)
{
	use->low = min(use->low, low);
	use->high = max(use->high, high);
}

static void add_range(struct footprint *footprint, struct footprint_track *track,
		      const struct event *event)
{
	const u64 end = block_end(event->block);

	footprint->instructions += event->block->instructions;
	for (u64 address = block_start(event->block); address < end; address = track->high) {
		if ((!track->use || address < track->low || address >= track->high) &&
		    !find_use(footprint, track, event, address))
			return;
		widen(track->use, address, min(end, track->high));
		if (track->kernel_use)
			widen(track->kernel_use, address, min(end, track->high));
	}
}

static void take_event(void *context, const struct event *event)
{
	struct footprint *footprint = context;
	struct footprint_track *track = vec_grow_to(&footprint->tracks, event->track->index);

	if (event->kind == EVENT_CONTEXT)
		track->use = NULL;
	else if (!event->suspect)
		add_range(footprint, track, event);
}

void footprint_attach(struct footprint *footprint, struct pass *pass, bool one_space)
{
	*footprint = (struct footprint){ .one_space = one_space,
					 .threads = TABLE(struct thread, tid),
					 .processes = TABLE(struct footprint_process, pid),
					 .uses = TABLE(struct footprint_use, pid) };
	/* The trace is exported whole, so it needs all of its code. */
	pass_add(pass, (struct analysis){ BIT(EVENT_CONTEXT) | BIT(EVENT_RANGE), take_event,
					  footprint, .sees_all = true });
}

const struct thread *footprint_first_thread(const struct footprint *footprint, u32 index)
{
	static const struct thread unnamed = { .pid = FOOTPRINT_PID, .tid = FOOTPRINT_PID };

	return (index < footprint->tracks.count ? footprint->tracks.at[index].first : NULL) ?:
		       &unnamed;
}

static bool continues(const struct mapping *a, const struct mapping *b)
{
	return a->image == b->image && a->start - a->offset == b->start - b->offset;
}

/* @part lies within @next. */
static bool agree(const struct mapping *part, const struct mapping *next)
{
	size_t size = 0, next_size = 0;
	const u8 *code, *next_code;

	if (!part->bytes && !next->bytes)
		return continues(part, next);
	code = mapping_code(part, part->start, &size);
	next_code = mapping_code(next, part->start, &next_size);
	return code && next_code && !memcmp(code, next_code, min(size, next_size));
}

static struct mapping part_that_ran(const struct footprint_use *use)
{
	return mapping_part(use->mapping, use->low, use->high);
}

static void find_clash(struct footprint *footprint, const struct space *ran,
		       const struct mapping *next)
{
	struct mapping part = { .end = next->start };

	while (space_next(ran, part.end, next->end, &part)) {
		if (!agree(&part, next)) {
			footprint->hidden = part.image;
			footprint->shown = next->image;
		}
	}
}

/*
 * Shortens @part to the leading bytes that its image contains, which may be none. Returns the
 * address at which to continue.
 */
static u64 cut_to_held(struct mapping *part)
{
	struct hole hole = image_next_hole(part->image, part->offset);
	u64 size = part->end - part->start, held = min(hole.start, part->image->size);

	part->end = part->start + min(size, held - min(held, part->offset));
	return part->start + min(size, max(hole.end - part->offset, 1));
}

/* Makes one image of @part, which has bytes of its own, and of those that adjoin it. */
static struct mapping gather(struct footprint *footprint, const struct space *space,
			     struct mapping part)
{
	struct mapping whole = { part.start, part.end, 0, image_new(JIT_IMAGE_NAME), NULL };
	VEC(u8) code __free(vec) = { 0 };

	do {
		vec_append(&code, part.bytes, part.end - part.start);
		whole.end = part.end;
	} while (space_next(space, whole.end, UINT64_MAX, &part) && part.start == whole.end &&
		 part.bytes);
	memcpy(image_allocate(whole.image, code.count), code.at, code.count);
	vec_push(&footprint->gathered, whole.image);
	return whole;
}

static void list_parts(struct footprint *footprint, const struct space *space, mappings_t *mappings)
{
	const size_t first = mappings->count;
	struct mapping part;

	for (u64 at = 0; space_next(space, at, UINT64_MAX, &part);) {
		struct mapping *last = mappings->count > first ? vec_last(mappings) : NULL;

		if (part.bytes)
			part = gather(footprint, space, part);
		at = cut_to_held(&part);
		if (part.end == part.start || part.image->generated)
			continue;
		if (last && last->end == part.start && continues(last, &part))
			last->end = part.end;
		else
			vec_push(mappings, part);
	}
}

/* Code that ran is mapped over code that did not, so overlapping mappings need not conflict. */
void footprint_lay_out(struct footprint *footprint, const struct footprint_process *process,
		       mappings_t *mappings)
{
	const struct space *all = NULL, *ran = NULL;
	struct arena arena = { 0 };

	vec_for_each(use, &process->uses)
		all = space_map(&arena, all, (*use)->mapping);
	vec_for_each(use, &process->uses) {
		struct mapping part = part_that_ran(*use);

		find_clash(footprint, ran, &part);
		ran = space_map(&arena, ran, &part);
		all = space_map(&arena, all, &part);
	}
	list_parts(footprint, all, mappings);
	arena_free(&arena);
}
