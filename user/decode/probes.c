// SPDX-License-Identifier: MIT
/*
 * A uprobe is a breakpoint, so the trace shows an exception at its address. The kernel then does
 * one of two things. It single-steps a copy of the displaced instruction in an out-of-line (XOL)
 * slot, whose code we cannot read. Or it simulates the instruction, and the trace shows only where
 * the thread resumes. Both are rewritten here as a fault that returns to the instruction, which
 * then runs at its original address.
 *
 * The thread may resume on another CPU, in another segment. So this works on the merged events,
 * whose order depends only on the input, and the flow decoder knows nothing about probes.
 */
#include "decode/probes.h"

#include "decode/decode.h"

#define SLOTS_NAME "[uprobes]"
#define INSN_SIZE 4 /* Linux has no uprobes for AArch32 tasks */
#define KERNEL_HALF BIT(55)

enum progress {
	UNSEEN,	 /* not seen since the start or the last loss, so it may be in any slot */
	RUNNING, /* in its own code */
	TRAPPED, /* it took an exception at @pc, and that instruction has not run */
	STEPPING,
	STEPPED, /* the instruction has run, but the thread is still in the slot */
};

struct probed_thread {
	s32 tid;
	enum progress progress;
	u64 losses; /* if this differs from probes->losses, the state is stale */
	u64 pc, slot;
	struct track track; /* the source's state at the exception */
	/* The target of a return to user space, until its context arrives; or 0. */
	u64 early_target;
};

struct probes {
	struct decoder *merged;
	struct probe_index index;
	struct table threads;
	struct probed_thread *recent;
	u64 losses, latest_time;
	struct cache *cache; /* holds the blocks of displaced instructions */

	VEC(struct event) queue;
	size_t given;
	bool ended;
};

void probe_index_init(struct probe_index *index, const probe_sites *sites)
{
	*index = (struct probe_index){ sites, .sites = TABLE(struct probe_site, offset) };
}

const struct image *probe_index_find(struct probe_index *index, const struct code *code,
				     u64 address)
{
	const struct mapping *mapping = code_mapping(code, address, NULL);
	struct probe_site site;

	while (index->indexed < index->listed->count)
		table_get(&index->sites, &index->listed->at[index->indexed++]);
	if (!mapping || !code->aarch64)
		return NULL;
	site = (struct probe_site){ mapping->image, mapping_offset(mapping, address) };
	return table_find(&index->sites, &site) ? site.image : NULL;
}

void probe_index_free(struct probe_index *index)
{
	table_clear(&index->sites);
}

struct probes *probes_open(struct decoder *merged, const probe_sites *sites)
{
	struct probes *probes = xnew(struct probes);

	probes->merged = merged;
	probe_index_init(&probes->index, sites);
	probes->threads = TABLE(struct probed_thread, tid);
	probes->cache = cache_new();
	return probes;
}

void probes_close(struct probes *probes)
{
	decoder_close(probes->merged);
	probe_index_free(&probes->index);
	table_clear(&probes->threads);
	cache_free(probes->cache);
	vec_free(&probes->queue);
	free(probes);
}

static bool is_slot(const struct code *code, u64 address)
{
	const struct mapping *mapping = code_mapping(code, address, NULL);

	return mapping && !strcmp(mapping->image->name, SLOTS_NAME);
}

/* Trace units differ in the exception type for a BRK, so only exclude those that it cannot be. */
static bool may_be_breakpoint(const struct event *event)
{
	return event->exception_class != EXCEPTION_IS_CALL && event->number != EXCEPTION_IRQ &&
	       event->number != EXCEPTION_FIQ && event->number != EXCEPTION_SYSTEM_ERROR &&
	       event->number != EXCEPTION_DEBUG_HALT &&
	       event->number != EXCEPTION_INSTRUCTION_FAULT;
}

/* The kernel simulates branches and PC-relative instructions. */
static bool is_simulated(const struct code *code, u64 pc, const struct insn *insn)
{
	u8 bytes[INSN_SIZE];
	u64 data;

	code_read(code, pc, bytes, sizeof(bytes));
	return insn->waypoint == WAYPOINT_BRANCH ||
	       insn_data_address(ISA_A64, bytes, insn->size, pc, &data);
}

/* Returns true if @insn can lead to @address. If it cannot, a signal handler has intervened. */
static bool can_lead_to(const struct code *code, u64 pc, const struct insn *insn, u64 address)
{
	if (insn->waypoint != WAYPOINT_BRANCH)
		return address == pc + INSN_SIZE;
	if (insn->indirect)
		return insn->kind != INSN_RETURN || code_follows_call(code, address);
	return address == insn->target || (insn->conditional && address == pc + INSN_SIZE);
}

static void put(struct probes *probes, const struct track *track, enum event_kind kind, u64 value)
{
	vec_push(&probes->queue, (struct event){ .kind = kind, .track = track, .value = value });
}

/* Queues the instruction at @pc. Set @cut for a conditional branch whose outcome is not known. */
static void put_insn(struct probes *probes, const struct track *track, u64 pc, bool taken, bool cut)
{
	const struct code *code = cache_code(probes->cache, &track->runner.code);
	const struct block *block = cache_span(probes->cache, code, pc, pc + INSN_SIZE, cut);

	/* Another thread may have replaced the code since the probe was hit. */
	if (block->incomplete)
		return;
	put(probes, track, EVENT_RANGE, 0);
	vec_last(&probes->queue)->block = block;
	vec_last(&probes->queue)->taken = taken;
}

/* Queues an instruction that ran, but whose successor is not in the trace. */
static void put_last_insn(struct probes *probes, const struct track *track, u64 pc,
			  const struct insn *insn)
{
	put(probes, track, EVENT_TARGET, pc);
	put_insn(probes, track, pc, true, insn->conditional);
	put(probes, track, EVENT_STOP, 0);
}

static void resume_after_simulation(struct probes *probes, const struct track *track, u64 pc,
				    u64 address)
{
	const struct code *code = &track->runner.code;
	struct insn insn;

	if (!code_insn(code, pc, &insn)) {
		put(probes, track, EVENT_TARGET, address);
	} else if (can_lead_to(code, pc, &insn, address)) {
		put(probes, track, EVENT_TARGET, pc);
		put_insn(probes, track, pc, !insn.conditional || address == insn.target, false);
		if (insn.indirect)
			put(probes, track, EVENT_TARGET, address);
	} else {
		if (is_simulated(code, pc, &insn)) {
			put_last_insn(probes, track, pc, &insn);
			put(probes, track, EVENT_START, 0);
		}
		put(probes, track, EVENT_TARGET, address);
	}
}

static bool is_in_its_slot(const struct probed_thread *thread, u64 address)
{
	return thread->progress >= STEPPING && address - thread->slot <= INSN_SIZE;
}

/* Returns true if @address is in a slot and the trace does not show which probe was hit. */
static bool is_in_lost_slot(const struct probed_thread *thread, const struct track *track,
			    u64 address)
{
	return thread->progress == UNSEEN && is_slot(&track->runner.code, address);
}

static void resume(struct probes *probes, struct probed_thread *thread, const struct track *track,
		   u64 address)
{
	if (thread->progress == TRAPPED && is_slot(&track->runner.code, address)) {
		thread->progress = STEPPING;
		thread->slot = address;
	}
	if (is_in_its_slot(thread, address)) {
		put(probes, track, EVENT_TARGET, thread->pc + (address - thread->slot));
	} else if (thread->progress == TRAPPED && address != thread->pc) {
		resume_after_simulation(probes, track, thread->pc, address);
		thread->progress = RUNNING;
	} else if (!is_in_lost_slot(thread, track, address)) {
		put(probes, track, EVENT_TARGET, address);
	}
}

static void take_exception(struct probes *probes, struct probed_thread *thread, struct event event)
{
	const struct track *track = event.track;

	if (is_in_lost_slot(thread, track, event.value))
		return;
	probes->latest_time = max(probes->latest_time, track->time);
	if (is_in_its_slot(thread, event.value)) {
		/*
		 * A fault or interrupt returns to the slot's start, and a single step to its end.
		 */
		if (thread->progress == STEPPING && event.value != thread->slot) {
			put_insn(probes, track, thread->pc, true, false);
			thread->progress = STEPPED;
		}
		event.value = thread->pc + (event.value - thread->slot);
	} else if (may_be_breakpoint(&event) &&
		   probe_index_find(&probes->index, &track->runner.code, event.value)) {
		thread->progress = TRAPPED;
		thread->pc = event.value;
		thread->track = *track;
	} else {
		thread->progress = RUNNING;
	}
	vec_push(&probes->queue, event);
}

static struct probed_thread *thread_of(struct probes *probes, const struct track *track)
{
	struct probed_thread *thread = probes->recent;

	if (!thread || thread->tid != track->runner.tid)
		thread = probes->recent = table_get(&probes->threads, &track->runner.tid);
	if (thread->losses != probes->losses)
		*thread = (struct probed_thread){ thread->tid, UNSEEN, .losses = probes->losses };
	return thread;
}

/* Returns false if a probe explains the gap. A slot's code is always missing. */
static bool take_gap(struct probes *probes, const struct event *event)
{
	const struct gap *gap = event->gap;
	struct probed_thread *thread;

	/* No user code runs during a swap, so every thread's state is still valid. */
	if (gap->reason == GAP_SWAP)
		return true;
	if (!event->track || !gap->has_address) {
		probes->losses++;
		return true;
	}
	if (gap->reason == GAP_CODE_MODIFIED &&
	    probe_index_find(&probes->index, &event->track->runner.code, gap->address))
		return false;
	thread = thread_of(probes, event->track);
	if (is_in_its_slot(thread, gap->address) ||
	    is_in_lost_slot(thread, event->track, gap->address))
		return false;
	if (!event->track->runner.el)
		thread->progress = RUNNING;
	return true;
}

/* The user context may come after an exception return's address, so hold the address until then. */
static bool take_from_kernel(struct probed_thread *thread, const struct event *event)
{
	if (event->kind != EVENT_TARGET || event->value & KERNEL_HALF || thread->progress < TRAPPED)
		return true;
	thread->early_target = event->value;
	return false;
}

/* Returns true if @event passes through unchanged. Otherwise any replacement is in the queue. */
static bool take(struct probes *probes, const struct event *event)
{
	struct probed_thread *thread;

	if (event->kind == EVENT_GAP)
		return take_gap(probes, event);
	if (!event->track)
		return true;
	thread = thread_of(probes, event->track);
	if (event->track->runner.el)
		return take_from_kernel(thread, event);
	switch (event->kind) {
	case EVENT_RANGE:
		thread->progress = RUNNING;
		return true;
	case EVENT_TARGET:
		if (thread->progress == RUNNING || event->value & KERNEL_HALF)
			return true;
		resume(probes, thread, event->track, event->value);
		return false;
	case EVENT_EXCEPTION:
		take_exception(probes, thread, *event);
		return false;
	case EVENT_CONTEXT:
		if (!thread->early_target)
			return true;
		vec_push(&probes->queue, *event);
		resume(probes, thread, event->track, thread->early_target);
		thread->early_target = 0;
		return false;
	default:
		return true;
	}
}

/* A thread that a trigger stopped never resumes, but the kernel has simulated its instruction. */
static void finish_thread(struct probes *probes, struct probed_thread *thread)
{
	struct track *track = &thread->track;
	struct insn insn;

	if (thread->progress != TRAPPED || thread->losses != probes->losses ||
	    !code_insn(&track->runner.code, thread->pc, &insn) ||
	    !is_simulated(&track->runner.code, thread->pc, &insn))
		return;
	track->time = probes->latest_time;
	put(probes, track, EVENT_CONTEXT, 0);
	put(probes, track, EVENT_START, 0);
	put_last_insn(probes, track, thread->pc, &insn);
}

static void finish(struct probes *probes)
{
	struct probed_thread *thread;

	table_for_each(thread, &probes->threads)
		finish_thread(probes, thread);
	probes->ended = true;
}

int probes_next(struct probes *probes, const struct event **event, struct error *err)
{
	while (probes->given == probes->queue.count) {
		int ret = probes->ended ? 0 : decoder_next(probes->merged, event, err);

		if (ret < 0 || probes->ended)
			return ret;
		probes->given = probes->queue.count = 0;
		if (!ret)
			finish(probes);
		else if (take(probes, *event))
			return 1;
	}
	*event = &probes->queue.at[probes->given++];
	return 1;
}
