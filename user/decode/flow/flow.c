// SPDX-License-Identifier: MIT
#include "decode/flow/flow.h"

#define A64_BRK 0xd4200000
#define A64_BRK_MASK 0xffe0001f

void flow_init(struct flow *flow, const struct source *source)
{
	*flow = (struct flow){
		.source = source,
		.has_return_stack = source->regs[TRCCONFIGR] & TRCCONFIGR_RS,
	};
}

s32 flow_thread(const struct flow *flow)
{
	const struct context *context = &flow->context;
	u32 traced = 0;

	if (flow->source->tid_field == TID_IN_CONTEXT_ID && context->has_id)
		traced = context->id;
	else if (flow->source->tid_field == TID_IN_VMID && context->has_vmid)
		traced = context->vmid;
	else
		return flow->work->from.tid;
	/* A kernel that does not write the thread's ID leaves the register zero. */
	if (!traced && flow->work->from.tid != NO_TID &&
	    !(context->el && tid_is_several(flow->work->from.tid)))
		return flow->work->from.tid;
	return (s32)traced;
}

/*
 * Looks up the running thread and its code. Returns false if it could be any of several threads. If
 * they are all in one process, the code is still known.
 */
static bool find_runner(struct flow *flow)
{
	const struct context *context = &flow->context;
	struct workspace *work = flow->work;
	s32 tid = flow_thread(flow);
	bool several = tid == work->from.tid && tid_is_several(tid);
	struct thread_view view =
		machine_view(work->machine, several ? tid_of_several(tid) : tid, work->from.epoch);
	struct runner runner = { .thread = view.thread,
				 .tid = several ? NO_TID : tid,
				 .el = context->el };

	/*
	 * Leave the process's space out above EL0, so that all threads share the kernel's blocks.
	 */
	if (flow->source->has_memory)
		runner.code.spaces[0] = flow->source->memory[context->security][context->el];
	else if (!context->el)
		runner.code.spaces[0] = view.user;
	runner.code.spaces[1] = view.kernel;
	runner.code.aarch64 = context->aarch64;
	runner.code.wfx_waypoints = !!(flow->source->regs[TRCIDR2] & TRCIDR2_WFXMODE);
	flow->code = cache_code(work->cache, &runner.code);
	log_runner(work->log, &runner, work->offset);
	return !several;
}

void flow_enter(struct flow *flow, struct workspace *work)
{
	flow->work = work;
	find_runner(flow);
}

static void report_gap(struct flow *flow, struct gap gap)
{
	if (gap.has_address) {
		const struct mapping *mapping = code_mapping(flow->code, gap.address, NULL);

		gap.image = mapping ? mapping->image : NULL;
		gap.offset = mapping ? mapping_offset(mapping, gap.address) : 0;
		if (gap.reason == GAP_NO_IMAGE && gap.image && gap.image->mismatched)
			gap.reason = GAP_BUILD_ID_MISMATCH;
		if (gap.image && gap.image->modified)
			gap.reason = GAP_CODE_MODIFIED;
	}
	/*
	 * A trace unit does not report how much it dropped, so use the segment's times as bounds.
	 */
	if (gap.reason == GAP_OVERFLOW) {
		gap.time_start = flow->work->from.span.start;
		gap.time_end = flow->work->from.span.end;
	}
	gap.cpu = flow->source->cpu;
	log_gap(flow->work->log, &gap);
	flow->gaps++;
}

static void add_gap(struct flow *flow, struct gap gap)
{
	report_gap(flow, gap);
	/* The gap may have hidden calls and returns. */
	return_stack_clear(&flow->stack);
}

void flow_context(struct flow *flow, const struct context *context)
{
	flow->context = *context;
	flow->has_context = true;
	/* Each return to user space may be to a different thread. */
	if (!find_runner(flow) && !context->el)
		add_gap(flow, (struct gap){ .reason = GAP_UNKNOWN_THREAD });
}

/* Errors at a suspect address are not reported: they belong to the gap that made it suspect. */
static void add_gap_at(struct flow *flow, enum gap_reason reason, u64 pc, u64 instructions)
{
	if (!flow->suspect)
		add_gap(flow, (struct gap){ .reason = reason,
					    .instructions = instructions,
					    .has_address = true,
					    .address = pc & ~THUMB });
}

static void contradict(struct flow *flow, u64 pc)
{
	add_gap_at(flow, GAP_CONTRADICTION, pc, 0);
	flow->suspect = true;
}

void flow_lose(struct flow *flow, enum gap_reason reason, u64 bytes)
{
	add_gap(flow, (struct gap){ .reason = reason, .bytes = bytes });
	flow->position = LOST;
}

void flow_missing_code(struct flow *flow, u64 pc)
{
	add_gap_at(flow, GAP_NO_IMAGE, pc, 0);
	flow->position = LOST;
}

void flow_stop(struct flow *flow)
{
	if (flow->running)
		log_value(flow->work->log, EVENT_STOP, 0, 0);
	return_stack_clear(&flow->stack);
	flow->running = flow->suspect = false;
	flow->position = AWAITING_START;
}

static void start(struct flow *flow)
{
	log_add(flow->work->log,
		(struct log_entry){ .kind = EVENT_START, .offset = flow->work->offset });
	flow->running = true;
}

void flow_trace_on(struct flow *flow)
{
	flow_stop(flow);
	start(flow);
}

static void go_to(struct flow *flow, u64 pc)
{
	struct workspace *work = flow->work;

	if (work->log->ordered)
		log_value(work->log, EVENT_TARGET, 0, pc);
	if (work->counts && flow->position == AWAITING_TARGET && !flow->suspect)
		cache_count_edge(work->cache, flow->code, flow->pc & ~THUMB, pc & ~THUMB, 1);
	flow->pc = pc;
	flow->position = AT_TRACED_PC;
	flow->suspect = false;
}

void flow_address(struct flow *flow, u64 pc)
{
	if (unlikely(flow->position != AWAITING_TARGET)) {
		if (!flow->running)
			start(flow);
		/* Syncs and branch broadcast give an address that is already known, so check it. */
		if (flow->position == AT_INFERRED_PC && flow->pc != pc) {
			contradict(flow, flow->pc);
		} else if (flow_is_reliable(flow) && flow->pc == pc) {
			flow->position = AT_TRACED_PC;
			return;
		}
	}
	go_to(flow, pc);
}

void flow_pop_target(struct flow *flow)
{
	u64 pc;

	if (return_stack_pop(&flow->stack, &pc)) {
		go_to(flow, pc);
	} else if (flow->has_return_stack) {
		add_gap_at(flow, GAP_RETURN_STACK, flow->pc, 0);
		flow->position = LOST;
	} else {
		contradict(flow, flow->pc);
		flow->position = MISSING_TARGET;
	}
}

/* Called when the trace shows that instructions ran. Returns true if their start is known. */
static inline bool locate(struct flow *flow)
{
	if (unlikely(flow->position < AT_RETURN_ADDRESS || !flow->has_context)) {
		if (flow->position == AWAITING_TARGET)
			flow_pop_target(flow);
		else if (flow->position != LOST && flow->position != MISSING_TARGET)
			flow_lose(flow, GAP_UNSYNCED, 0);
	}
	if (unlikely(!flow->code->aarch64))
		flow->pc = (u32)flow->pc;
	return flow->position >= AT_RETURN_ADDRESS;
}

static void record(struct flow *flow, struct block *block, bool taken)
{
	struct log *log = flow->work->log;

	if (log->ordered)
		log_run(log,
			(struct log_entry){ .flag = flow->suspect,
					    .number = 1,
					    .instructions = block->instructions,
					    .block = block,
					    .value = taken },
			block_loads_sp(block) ? NULL : block->next[taken]);
	if (flow->work->counts && !flow->suspect)
		cache_counts(flow->work->cache, block)[taken]++;
}

/* Handles a block whose code is incomplete. The part that exists is logged as suspect. */
static void log_incomplete_block(struct flow *flow, struct block *block)
{
	const struct mapping *next = code_mapping(flow->code, block_end(block), NULL);

	/* Running on into code that is known to be missing contradicts nothing. */
	if (!block->instructions || (next && (!next->image->data || next->image->generated))) {
		flow_missing_code(flow, block->instructions ? block_end(block) : block->pc);
		return;
	}
	contradict(flow, block_last(block));
	record(flow, block, true);
	flow->position = LOST;
}

static void leave(struct flow *flow, const struct block *block, bool taken)
{
	if (flow->has_return_stack)
		return_stack_push_if(&flow->stack, taken && block->is_call && !flow->suspect,
				     block->pc + block->size);
	if (taken && block->indirect) {
		flow->pc = block->pc + block->size - block->last_size;
		flow->position = AWAITING_TARGET;
	} else {
		flow->pc = block_successor(block, taken);
		flow->position = AT_INFERRED_PC;
	}
}

/* Applies one atom to @block. */
static void step(struct flow *flow, struct block *block, bool taken)
{
	if (unlikely(block->incomplete)) {
		log_incomplete_block(flow, block);
		return;
	}
	if (unlikely(block->must_be_taken && !taken))
		contradict(flow, block_last(block));
	leave(flow, block, taken);
	if (flow->position == AT_INFERRED_PC && !flow->suspect && !flow->work->plain)
		block->next[taken] = cache_block(flow->work->cache, flow->code, flow->pc);
	record(flow, block, taken);
}

/* Follows atoms for as long as the blocks are already linked. Returns how many it followed. */
static __always_inline unsigned int follow(struct flow *flow, struct block **at, u64 atoms,
					   unsigned int count, bool ordered, bool stack)
{
	const bool counts = !ordered || flow->work->counts;
	struct log_entry run = { .block = *at, .value = atoms };
	struct block *block = *at, *next;
	unsigned int done = 0;

	for (; done < count && (next = block->next[atoms & 1]); done++, atoms >>= 1) {
		if (ordered && unlikely(block_loads_sp(block)))
			break;
		if (ordered)
			run.instructions += block->instructions;
		if (counts)
			(ordered ? block->count_apart : block->count)[atoms & 1]++;
		if (stack)
			return_stack_push_if(&flow->stack, block->is_call & atoms,
					     block->pc + block->size);
		block = next;
	}
	run.number = done;
	if (ordered && done)
		log_run(flow->work->log, run, block);
	*at = block;
	return done;
}

static __always_inline void walk(struct flow *flow, u64 atoms, unsigned int count, bool ordered,
				 bool stack)
{
	while (count && locate(flow)) {
		struct block *block = cache_block(flow->work->cache, flow->code, flow->pc);
		unsigned int done =
			flow->suspect ? 0 : follow(flow, &block, atoms, count, ordered, stack);

		if (done == count) {
			flow->pc = block->pc;
			flow->position = AT_INFERRED_PC;
			return;
		}
		atoms >>= done;
		step(flow, block, atoms & 1);
		atoms >>= 1;
		count -= done + 1;
	}
}

void flow_atoms(struct flow *flow, u64 atoms, unsigned int count)
{
	if (flow->work->log->ordered)
		walk(flow, atoms, count, true, flow->has_return_stack);
	else if (flow->has_return_stack)
		walk(flow, atoms, count, false, true);
	else
		walk(flow, atoms, count, false, false);
}

static struct block *span_to(struct flow *flow, u64 end)
{
	return cache_span(flow->work->cache, flow->code, flow->pc, end, false);
}

void flow_source_address(struct flow *flow, u64 address)
{
	bool located = locate(flow);
	struct block *block = NULL;
	struct insn insn;
	u64 pc;

	/* Keep the current instruction set, because simulation models send A32 addresses as IS1. */
	pc = located ? (address & ~THUMB) | (flow->pc & THUMB) : address;
	if (!flow->has_context)
		return;
	if (!code_insn(flow->code, pc, &insn)) {
		if (located)
			flow_missing_code(flow, pc);
		return;
	}
	if (located && flow->pc <= pc)
		block = span_to(flow, (pc & ~THUMB) + insn.size);
	if (block && !block->instructions)
		flow_missing_code(flow, flow->pc);
	else if (located && (!block || block->incomplete || block->crosses_unconditional))
		contradict(flow, flow->pc);

	/* The path to the branch is unknown, but the branch itself certainly ran. */
	if (!block || block->incomplete) {
		flow->position = LOST;
		flow_address(flow, pc);
		block = span_to(flow, (pc & ~THUMB) + insn.size);
	}
	if (!block->waypoint)
		contradict(flow, pc);
	leave(flow, block, true);
	record(flow, block, true);
}

/*
 * Returns the block for a Q element, or NULL. The path is known only if no instruction before the
 * last is a branch.
 */
static struct block *straight_path(struct flow *flow, u32 count, u64 pc)
{
	struct block *block;
	struct insn insn = { 0 };
	u64 end = flow->pc;

	for (u32 i = 0; i < count; i++, end += insn.size)
		if (insn.waypoint == WAYPOINT_BRANCH || end - flow->pc >= BLOCK_SIZE_MAX ||
		    !code_insn(flow->code, end, &insn))
			return NULL;
	if (!count || (insn.waypoint != WAYPOINT_BRANCH && end != pc))
		return NULL;
	/* The range is reported as E, as in OpenCSD, so hide a final branch that was not taken. */
	block = cache_span(flow->work->cache, flow->code, flow->pc, end & ~THUMB,
			   end == pc && insn.conditional);
	return block->incomplete ? NULL : block;
}

void flow_q(struct flow *flow, u32 count, u64 pc)
{
	struct block *block = NULL;

	/* A Q element may also replace the address of an indirect branch's target. */
	if ((flow->position != AWAITING_TARGET || flow->has_return_stack) && locate(flow))
		block = straight_path(flow, count, pc);
	if (block) {
		leave(flow, block, true);
		record(flow, block, true);
	} else if (flow->position != LOST) {
		add_gap_at(flow, GAP_UNKNOWN_PATH, flow->pc, count);
		flow->position = LOST;
	}
	flow_address(flow, pc);
}

/*
 * Logs the instructions before an exception, and returns the address where execution will resume.
 * An M-profile core may be interrupted in the middle of a 32-bit instruction. The trace then gives
 * an address inside that instruction.
 */
static u64 run_until_exception(struct flow *flow, u64 return_pc)
{
	u64 end = return_pc & ~THUMB;
	struct block *block;

	if (end <= (flow->pc & ~THUMB)) {
		if (end != (flow->pc & ~THUMB))
			contradict(flow, flow->pc);
		return return_pc;
	}
	block = span_to(flow, end);
	if (flow->source->profile == PROFILE_M && block_end(block) > end && flow->pc & THUMB) {
		block = cache_span(flow->work->cache, flow->code, flow->pc, end, true);
		return_pc = block_last(block) | THUMB;
	}
	if (block->incomplete) {
		log_incomplete_block(flow, block);
		return return_pc;
	}
	if (block->waypoint || block->crosses_waypoint)
		contradict(flow, flow->pc);
	record(flow, block, true);
	return return_pc;
}

/* If an indirect branch got no target, guess that it was not a branch, as OpenCSD does. */
static bool guess_fall_through(struct flow *flow)
{
	struct insn branch;

	if (flow->position != MISSING_TARGET || !code_insn(flow->code, flow->pc, &branch))
		return false;
	flow->pc += branch.size;
	return true;
}

/*
 * Forgets the PC. Instructions before the next address are a new gap, unless one is already open.
 */
static void leave_code(struct flow *flow)
{
	flow->position = flow->position == LOST || flow->suspect ? LOST : BETWEEN_CODE;
}

/* A breakpoint from a uprobe or a debugger replaces an instruction, which the trace then lacks. */
static void check_breakpoint(struct flow *flow, u64 pc)
{
	u8 bytes[sizeof(u32)];

	if (!flow->context.el && flow->code->aarch64 && !flow->source->has_memory &&
	    code_read(flow->code, pc, bytes, sizeof(bytes)) == sizeof(bytes) &&
	    (load_le32(bytes) & A64_BRK_MASK) != A64_BRK)
		report_gap(flow,
			   (struct gap){ GAP_CODE_MODIFIED, .has_address = true, .address = pc });
}

void flow_exception(struct flow *flow, enum exception_class class, u32 type, u64 return_pc)
{
	bool in_code = return_pc != NO_ADDRESS && flow->position != BETWEEN_CODE;
	bool located = in_code && (locate(flow) || guess_fall_through(flow));

	if (located) {
		if (!flow->code->aarch64)
			return_pc = (u32)return_pc;
		return_pc = run_until_exception(flow, return_pc);
		if (unlikely(type == EXCEPTION_INSTRUCTION_DEBUG))
			check_breakpoint(flow, return_pc);
	}
	log_add(flow->work->log, (struct log_entry){ .kind = EVENT_EXCEPTION,
						     .flag = class,
						     .number = type,
						     .value = return_pc });
	flow->pc = return_pc;
	if (in_code)
		flow->position = located && flow->position != LOST ? AT_RETURN_ADDRESS : LOST;
	else
		leave_code(flow);
	flow->suspect = false;
}

void flow_exception_return(struct flow *flow)
{
	log_value(flow->work->log, EVENT_EXCEPTION_RETURN, 0, 0);
	/*
	 * An M-profile core may tail-chain into the next handler, with no target address between.
	 */
	if (flow->source->profile == PROFILE_M)
		leave_code(flow);
}

void flow_range(struct flow *flow, u64 pc, u64 end, bool taken)
{
	struct block *block;

	if (flow->position != AT_INFERRED_PC || flow->pc != pc) {
		if (!flow->running)
			start(flow);
		go_to(flow, pc);
	}
	block = span_to(flow, end);
	if (block->incomplete) {
		log_incomplete_block(flow, block);
		return;
	}
	if (block->must_be_taken && !taken)
		contradict(flow, block_last(block));
	leave(flow, block, taken);
	record(flow, block, taken);
}
