// SPDX-License-Identifier: MIT
#include "analysis/stacks/coroutines.h"

static void describe(struct coroutine *coroutine)
{
	coroutine->hash = coroutine->outer;
	coroutine->setjmp_return = NO_ADDRESS;
	coroutine->lends = false;
	vec_for_each(frame, &coroutine->frames) {
		u64 hash = mix(coroutine->hash ^ frame->resume, 64);

		coroutine->hash = (hash ^ hash >> 32) + frame->entry;
		coroutine->lends |= frame->sp == FRAME_SP_LENT;
		if (frame->setjmp_return != NO_ADDRESS)
			coroutine->setjmp_return = frame->setjmp_return;
	}
}

size_t frames_fit_return(const frames_t *frames, size_t count, u64 address)
{
	size_t base = frames_chain_base(frames, count);

	return base && frames->at[base - 1].resume == address ? base : 0;
}

/* A switch may resume at a label inside the switching function, as glibc's swapcontext() does. */
static bool resumes_in(const struct frame *frame, const struct landing *landing)
{
	const struct place *place = &landing->place;

	if (landing->starts)
		return false;
	return frame->resume == place->address || frame->setjmp_return == place->address ||
	       (!landing->follows_call && frame->function == place->function &&
		place_is_inside(place));
}

size_t frames_fit_switch(const frames_t *frames, const struct landing *landing)
{
	size_t count = frames->count;

	/* Since glibc 2.41, swapcontext() leaves the switch to setcontext(), by a tail call. */
	for (size_t base = frames_chain_base(frames, count), each = count; each > base; each--)
		if (resumes_in(&frames->at[each - 1], landing))
			return each;
	do {
		count = frames_chain_base(frames, count);
		if (count && resumes_in(&frames->at[count - 1], landing))
			return count;
	} while (count && frames->at[count - 1].function->role == ROLE_SWITCH);
	return 0;
}

size_t frames_fit_lender(const frames_t *frames, u64 address)
{
	for (size_t count = frames->count; count; count--)
		if (frames->at[count - 1].sp == FRAME_SP_LENT &&
		    frames_fit_return(frames, count, address))
			return frames_chain_base(frames, count);
	return 0;
}

size_t coroutine_fit(const struct coroutine *coroutine, const struct landing *landing)
{
	const frames_t *frames = &coroutine->frames;
	u64 address = landing->place.address;
	size_t count = frames_fit_switch(frames, landing);

	if (!count && coroutine->lends)
		count = frames_fit_lender(frames, address);
	/* Only a coroutine that left by longjmp() resumes at its last setjmp(). */
	if (!count && coroutine->setjmp_return == address &&
	    vec_last(frames)->resume == landing->from)
		count = frames_find(frames, frames->count, &landing->place, false);
	return count;
}

static bool are_alike(const struct coroutines *coroutines, const struct coroutine *a,
		      const struct coroutine *b)
{
	if (a->hash != b->hash || a->frames.count != b->frames.count || a->outer != b->outer ||
	    (a->thread != b->thread && !coroutines->migrate))
		return false;
	for (size_t i = 0; i < a->frames.count; i++)
		if (a->frames.at[i].resume != b->frames.at[i].resume ||
		    a->frames.at[i].outside != b->frames.at[i].outside)
			return false;
	return true;
}

static void forget_starts(struct coroutine *coroutine)
{
	vec_for_each(frame, &coroutine->frames)
		frame->cut = true;
}

static struct coroutine remove_at(struct coroutines *coroutines, size_t index)
{
	struct coroutine **at = &coroutines->list.at[index];
	struct coroutine coroutine = **at;

	free(*at);
	memmove(at, at + 1, (--coroutines->list.count - index) * sizeof(*at));
	coroutines->frame_count -= coroutine.frames.count;
	return coroutine;
}

static void make_room(struct coroutines *coroutines)
{
	for (size_t i = 0;
	     i < coroutines->list.count && (coroutines->list.count >= COROUTINES_MAX ||
					    coroutines->frame_count > COROUTINE_FRAMES_MAX);) {
		if (coroutines->list.at[i]->claimant) {
			i++;
			continue;
		}
		free(remove_at(coroutines, i).frames.at);
		coroutines->complete = false;
	}
}

static void note_duplicate(struct coroutines *coroutines, u64 hash)
{
	if (!coroutines->duplicated.entry_size)
		coroutines->duplicated =
			(struct table){ .key_size = sizeof(hash), .entry_size = sizeof(hash) };
	if (coroutines->duplicated.entries.count < COROUTINE_FRAMES_MAX)
		table_get(&coroutines->duplicated, &hash);
}

bool coroutines_had_duplicate(const struct coroutines *coroutines,
			      const struct coroutine *coroutine)
{
	size_t count = coroutines->duplicated.entries.count;

	return count == COROUTINE_FRAMES_MAX ||
	       (count && table_find(&coroutines->duplicated, &coroutine->hash));
}

void coroutines_add(struct coroutines *coroutines, struct coroutine coroutine)
{
	coroutine.claimant = NULL;
	describe(&coroutine);
	vec_for_each(each, &coroutines->list) {
		struct coroutine *like = *each;

		if (like->claimant || !are_alike(coroutines, like, &coroutine))
			continue;
		like->copies += coroutine.copies;
		forget_starts(like);
		note_duplicate(coroutines, like->hash);
		vec_free(&coroutine.frames);
		return;
	}
	make_room(coroutines);
	vec_push(&coroutines->list, xnew(struct coroutine));
	**vec_last(&coroutines->list) = coroutine;
	coroutines->frame_count += coroutine.frames.count;
}

struct coroutine coroutines_take(struct coroutines *coroutines, struct coroutine *which)
{
	struct coroutine copy = *which;
	size_t index = coroutines->list.count - 1;

	if (which->copies == 1) {
		while (coroutines->list.at[index] != which)
			index--;
		return remove_at(coroutines, index);
	}
	which->copies--;
	copy.copies = 1;
	copy.frames = (frames_t){ 0 };
	vec_append(&copy.frames, which->frames.at, which->frames.count);
	return copy;
}

void coroutines_lose(struct coroutines *coroutines)
{
	coroutines->complete = false;
}

void coroutines_free(struct coroutines *coroutines)
{
	vec_for_each(each, &coroutines->list) {
		vec_free(&(*each)->frames);
		free(*each);
	}
	vec_free(&coroutines->list);
	table_clear(&coroutines->duplicated);
	coroutines->frame_count = 0;
	coroutines->complete = coroutines->migrate = false;
}
