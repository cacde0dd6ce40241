// SPDX-License-Identifier: MIT
#include "perf/shared_sink.h"

#define NEVER UINT64_MAX
#define NO_THREAD (-1)
#define TURNS_MAX 65536
/* Limits the calls of was_handed_over(), each of which scans all the turns. */
#define HANDOVERS_MAX 64

/* One turn, as shared_sink.h describes it. The times are record sequence numbers. */
struct sink_turn {
	struct sink_user *user;
	s32 tid;      /* the thread that started it */
	u64 taken;    /* it had taken its reference by this time; or NEVER */
	u64 active;   /* at this time it had not yet collected or dropped its reference */
	u64 released; /* it had dropped its reference by this time; or NEVER */
	bool overlaps, has_other_threads, collected;
	/* While trace is being judged. */
	bool after_reset, before_stop;
	bool undecided; /* it may belong to the next trace */
};

/* Matches the starts of each CPU's trace, in order, to some of its turns. */
struct match {
	start_list starts[SINK_TRACE_IDS];
	struct {
		size_t done;
		bool by_count; /* the starts lack the turns' thread IDs, so match by count */
	} lanes[SINK_TRACE_IDS];
	u64 reset;   /* the sink had last been reset by then */
	u64 running; /* and had not yet been stopped */
};

void shared_sinks_init(struct shared_sinks *sinks)
{
	*sinks = (struct shared_sinks){ .users = TABLE(struct sink_user, cpu) };
}

void shared_sinks_free(struct shared_sinks *sinks)
{
	table_clear(&sinks->users);
	vec_free(&sinks->turns);
}

struct sink_user *shared_sinks_user(struct shared_sinks *sinks, s32 cpu)
{
	return table_get(&sinks->users, &cpu);
}

static bool may_share(const struct sink_user *a, const struct sink_user *b)
{
	return a->sink == b->sink || !a->sink || !b->sink;
}

static struct sink_turn *latest_turn(const struct shared_sinks *sinks, const struct sink_user *user)
{
	return user->turn ? &sinks->turns.at[user->turn - 1] : NULL;
}

static struct sink_turn *open_turn(const struct shared_sinks *sinks, const struct sink_user *user)
{
	struct sink_turn *turn = latest_turn(sinks, user);

	return turn && turn->released == NEVER ? turn : NULL;
}

static void note_overlaps(struct shared_sinks *sinks, struct sink_turn *turn)
{
	const struct sink_user *other;

	table_for_each(other, &sinks->users)
		if (other != turn->user && may_share(other, turn->user) && open_turn(sinks, other))
			turn->overlaps = open_turn(sinks, other)->overlaps = true;
}

/* Forgets all turns except the undecided ones. */
static void forget_turns(struct shared_sinks *sinks)
{
	size_t kept = 0;

	vec_for_each(turn, &sinks->turns) {
		if (turn == latest_turn(sinks, turn->user))
			turn->user->turn = turn->undecided ? kept + 1 : 0;
		if (turn->undecided)
			sinks->turns.at[kept++] = *turn;
	}
	sinks->turns.count = kept;
}

/* Returns true if all turns are one thread's. They cannot race, since it uses one CPU at a time. */
static bool is_serial(const struct shared_sinks *sinks)
{
	vec_for_each(turn, &sinks->turns)
		if (turn->has_other_threads || turn->tid != sinks->turns.at->tid || turn->tid <= 0)
			return false;
	return true;
}

/* A turn that overlapped no other cannot have lost trace. */
static bool may_have_lost(const struct sink_turn *turn)
{
	return turn->overlaps && !turn->collected;
}

enum sink_verdict shared_sinks_finish(struct shared_sinks *sinks)
{
	bool lost = false;

	vec_for_each(turn, &sinks->turns)
		lost |= may_have_lost(turn);
	return sinks->over_limit || (lost && !is_serial(sinks)) ? SINK_LOST : SINK_WHOLE;
}

static void make_room(struct shared_sinks *sinks)
{
	sinks->over_limit = shared_sinks_finish(sinks) == SINK_LOST;
	vec_for_each(turn, &sinks->turns)
		turn->undecided = turn == latest_turn(sinks, turn->user);
	forget_turns(sinks);
}

void shared_sinks_leave(struct shared_sinks *sinks, struct sink_user *user)
{
	struct sink_turn *turn = open_turn(sinks, user);

	if (turn)
		turn->released = ++sinks->records;
}

void shared_sinks_start(struct shared_sinks *sinks, struct sink_user *user, s32 tid)
{
	struct sink_user *other;

	table_for_each(other, &sinks->users)
		if (other == user || (tid > 0 && other->thread == tid && open_turn(sinks, other) &&
				      open_turn(sinks, other)->collected))
			shared_sinks_leave(sinks, other);
	if (sinks->turns.count >= TURNS_MAX)
		make_room(sinks);
	vec_push(&sinks->turns,
		 (struct sink_turn){ user, tid, .taken = NEVER, .active = ++sinks->records,
				     .released = NEVER });
	user->turn = sinks->turns.count;
	user->thread = tid;
	note_overlaps(sinks, vec_last(&sinks->turns));
}

void shared_sinks_run(struct shared_sinks *sinks, struct sink_user *user, s32 tid)
{
	struct sink_turn *turn = latest_turn(sinks, user);

	if (!turn || turn->collected)
		return;
	if (turn->released != NEVER) {
		turn->overlaps |= turn != vec_last(&sinks->turns);
		turn->released = NEVER;
		note_overlaps(sinks, turn);
	}
	turn->active = ++sinks->records;
	turn->taken = min(turn->taken, turn->active);
	turn->has_other_threads |= tid != turn->tid;
	user->thread = tid;
}

/* If the thread is not in any open turn, assume that it may have taken over any of them. */
void shared_sinks_switch(struct shared_sinks *sinks, s32 tid, bool out)
{
	struct sink_user *user;

	table_for_each(user, &sinks->users) {
		if (user->thread != tid || !open_turn(sinks, user) ||
		    open_turn(sinks, user)->collected)
			continue;
		shared_sinks_run(sinks, user, tid);
		if (out)
			user->thread = NO_THREAD;
		return;
	}
	table_for_each(user, &sinks->users)
		if (!out && open_turn(sinks, user))
			open_turn(sinks, user)->has_other_threads = true;
}

static u64 taken_by(const struct sink_turn *turn)
{
	return min(turn->taken, turn->released);
}

/* Matches the CPU's next start to @turn, if it fits. Returns true if that was the last start. */
static bool take_start(struct match *match, const struct sink_turn *turn, bool from_back)
{
	u8 id = turn->user->trace_id % SINK_TRACE_IDS;
	const start_list *starts = &match->starts[id];
	size_t *done = &match->lanes[id].done;

	if (*done == starts->count ||
	    !(match->lanes[id].by_count ||
	      trace_start_names(&starts->at[from_back ? starts->count - 1 - *done : *done],
				turn->tid)))
		return false;
	return ++*done == starts->count;
}

/*
 * Matching backwards pairs a CPU's first start with the latest turn that could have made it, so all
 * turns from that one on came after the reset. Matching forwards bounds the stop likewise.
 */
static void match_starts(struct shared_sinks *sinks, const struct sink_user *collector,
			 struct match *match, bool from_back)
{
	size_t count = sinks->turns.count;

	for (size_t id = 0; id < SINK_TRACE_IDS; id++)
		match->lanes[id].done = 0;
	for (size_t i = 0; i < count; i++) {
		struct sink_turn *turn = &sinks->turns.at[from_back ? count - 1 - i : i];

		if (turn->collected || !may_share(turn->user, collector) ||
		    !take_start(match, turn, from_back))
			continue;
		if (from_back) {
			turn->after_reset = true;
			match->reset = min(match->reset, taken_by(turn));
		} else {
			turn->before_stop = true;
			match->running = max(match->running, turn->active);
		}
	}
}

static void read_trace(struct shared_sinks *sinks, const struct sink_user *collector,
		       const struct sink_trace *trace, struct match *match)
{
	sink_trace_find_starts(trace, match->starts, sinks->turns.count + 1);
	match_starts(sinks, collector, match, false);
	for (size_t id = 0; id < SINK_TRACE_IDS; id++)
		match->lanes[id].by_count = match->lanes[id].done < match->starts[id].count;
	match_starts(sinks, collector, match, false);
	match_starts(sinks, collector, match, true);
	for (size_t id = 0; id < SINK_TRACE_IDS; id++)
		vec_free(&match->starts[id]);
}

/* Whether another CPU surely had a reference when @turn dropped its own. */
static bool was_handed_over(const struct shared_sinks *sinks, const struct sink_turn *turn,
			    const struct sink_user *collector)
{
	vec_for_each(other, &sinks->turns)
		if (other->user->sink == turn->user->sink && other->taken < turn->active &&
		    (other->active > turn->released || other == latest_turn(sinks, collector)))
			return true;
	return false;
}

/* Returns true if trace may be missing. Also marks turns that must wait for the next trace. */
static bool lacks_turns(struct shared_sinks *sinks, const struct sink_user *collector,
			const struct match *match)
{
	unsigned int handovers = 0;
	bool lost = false;

	vec_for_each(turn, &sinks->turns) {
		bool late = !turn->before_stop && taken_by(turn) > match->running;
		bool early = !turn->after_reset && turn->active < match->reset;

		if (turn->undecided || turn->collected)
			continue;
		if (late && turn->released == NEVER)
			turn->undecided = true;
		else if (may_have_lost(turn) && !lost)
			lost = late || (early && (++handovers > HANDOVERS_MAX ||
						  !was_handed_over(sinks, turn, collector)));
	}
	return lost;
}

/* Identical trace is a stale copy, unless the same CPU used the sink alone both times. */
static bool is_repeat(struct shared_sinks *sinks, struct sink_user *collector, u64 hash)
{
	bool same = false, shared = false;
	struct sink_user *other;

	table_for_each(other, &sinks->users) {
		if (!may_share(other, collector))
			continue;
		same |= hash && other->hash == hash;
		shared |= other != collector && (other->turn || other->hash);
		other->hash = 0;
	}
	collector->hash = hash;
	return same && shared;
}

enum sink_verdict shared_sinks_collect(struct shared_sinks *sinks, struct sink_user *user, s32 tid,
				       const struct sink_trace *trace)
{
	bool repeat = is_repeat(sinks, user, sink_trace_hash(trace)), lost = sinks->over_limit;
	struct sink_turn *own = latest_turn(sinks, user);
	bool doubt = false;

	if (!own || own->collected) {
		shared_sinks_start(sinks, user, tid);
		own = latest_turn(sinks, user);
	}
	own->released = NEVER;
	own->has_other_threads |= tid != own->tid;
	vec_for_each(turn, &sinks->turns) {
		turn->after_reset = turn->before_stop = false;
		turn->undecided = turn == own || !may_share(turn->user, user);
		doubt |= !turn->undecided && may_have_lost(turn);
	}
	if (doubt && !is_serial(sinks)) {
		struct match match = { .reset = own->taken, .running = own->active };

		if (!repeat)
			read_trace(sinks, user, trace, &match);
		lost |= lacks_turns(sinks, user, &match);
	}
	/* Keep this turn, because another CPU may still join the sink that it has stopped. */
	own->collected = true;
	user->thread = tid;
	sinks->over_limit = false;
	forget_turns(sinks);
	if (repeat)
		return SINK_REPEATED;
	return lost ? SINK_LOST : SINK_WHOLE;
}
