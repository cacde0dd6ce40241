// SPDX-License-Identifier: MIT
/*
 * Threads walk a small program in which random instructions are probed, and are interrupted, moved
 * and signalled at any moment. Decoding must give each thread the instructions that it ran.
 */
#include <unistd.h>

#include "analysis/profile/profile.h"
#include "capture/spool.h"
#include "decode/decode.h"
#include "support/capture_file.h"
#include "support/encoder.h"

#include "kselftest_harness.h"

#define SEEDS 24
#define TURNS 1500
#define THREADS 3
#define CPUS 2
#define PID 100
#define BASE 0x400000
#define SLOTS 0xfffffffff000
#define AT(index) (BASE + 4 * (index))

/* The exception types. */
enum {
	CALL = 0x02,
	TRAP = 0x03,
	DEBUG = 0x06,
	INSTRUCTION_FAULT = 0x0b,
	DATA_FAULT = 0x0c,
	IRQ = 0x0e,
};

enum op {
	PLAIN,
	ADRP,
	SVC,
	CBZ,
	B,
	BL,
	BLR,
	RET,
};

enum {
	FUNCTION = 8,
	LEAF = 14,
	HANDLER = 17,
};

/* clang-format off */
static const struct {
	enum op op;
	int target;
} program[] = {
	{ PLAIN }, { BL, FUNCTION }, { ADRP }, { CBZ, 0 }, { BLR, LEAF }, { SVC }, { PLAIN }, { B, 0 },
	[FUNCTION] = { PLAIN }, { CBZ, 12 }, { BL, LEAF }, { PLAIN }, { CBZ, LEAF }, { RET },
	[LEAF] = { ADRP }, { PLAIN }, { RET },
	[HANDLER] = { PLAIN }, { SVC },
};
/* clang-format on */

#define PROGRAM_SIZE ((int)ARRAY_SIZE(program))

typedef VEC(u64) addresses;

struct walker {
	s32 tid;
	int pc, stack[4], depth;
	int interrupted; /* by the signal whose handler it is in; or -1 */
	enum {
		IN_CODE,
		BEFORE_STEP,
		AFTER_STEP
	} state;
	addresses ran;
};

struct run {
	struct dice dice;
	struct spool spool;
	bool probed[PROGRAM_SIZE];
	struct walker walkers[THREADS];
	struct encoder encoder;
	u64 hits;
};

static u32 encoding_of(int index)
{
	static const u32 words[] = {
		[PLAIN] = 0x91000400, [ADRP] = 0x90000001, [SVC] = 0xd4000001, [CBZ] = 0xb4000000,
		[B] = 0x14000000,     [BL] = 0x94000000,   [BLR] = 0xd63f0020, [RET] = 0xd65f03c0
	};
	enum op op = program[index].op;
	u32 distance = program[index].target - index;

	if (op == CBZ)
		return words[op] | bits(distance, 18, 0) << 5;
	return words[op] | (op == B || op == BL ? bits(distance, 25, 0) : 0);
}

static void put_program(struct run *run)
{
	u32 code[PROGRAM_SIZE];

	for (int i = 0; i < PROGRAM_SIZE; i++)
		code[i] = encoding_of(i);
	capture_file_put_image(&run->spool, 0, "program", code, sizeof(code));
	capture_file_put_image(&run->spool, 1, "[uprobes]", NULL, 0);
	for (int i = 0; i < HANDLER; i++) {
		run->probed[i] = program[i].op != SVC && (!i || dice_one_in(&run->dice, 2));
		if (run->probed[i])
			spool_put(&run->spool, RECORD(TTR_PROBE, 0, &(struct ttr_probe){ 4 * i }));
	}
}

static void put_machine(struct run *run)
{
	struct spool *spool = &run->spool;

	for (int cpu = 0; cpu < CPUS; cpu++)
		capture_file_put_etm(spool, cpu);
	for (int i = 0; i < THREADS; i++) {
		run->walkers[i] = (struct walker){ PID + i, .interrupted = -1 };
		spool_put(spool, RECORD(TTR_NAME, 0, (&(struct ttr_thread){ PID, PID + i })));
	}
	spool_put(spool, RECORD(TTR_MAP, 0, (&(struct ttr_map){ BASE, BASE + 4096, 0, PID, 0 })));
	spool_put(spool, RECORD(TTR_MAP, 0, (&(struct ttr_map){ SLOTS, SLOTS + 4096, 0, PID, 1 })));
}

/* Returns whether it branched. */
static bool execute(struct run *run, struct walker *walker)
{
	int pc = walker->pc;
	enum op op = program[pc].op;
	bool taken = op > CBZ || (op == CBZ && dice_one_in(&run->dice, 2));

	vec_push(&walker->ran, AT(pc));
	if (op == BL || op == BLR)
		walker->stack[walker->depth++] = pc + 1;
	walker->pc = op == RET ? walker->stack[--walker->depth] :
		     taken     ? program[pc].target :
				 pc + 1;
	return taken;
}

/* In the kernel. Linux delivers no signal during a step. */
static void perhaps_signal(struct run *run, struct walker *walker, int last_op)
{
	/* A handler's address cannot be told from an indirect call's target. */
	if (walker->interrupted >= 0 || last_op == BLR || !dice_one_in(&run->dice, 8))
		return;
	walker->interrupted = walker->pc;
	walker->pc = HANDLER;
}

static void hit(struct run *run, struct walker *walker)
{
	enum op op = program[walker->pc].op;

	encode_exception(&run->encoder, dice_one_in(&run->dice, 2) ? DEBUG : TRAP, AT(walker->pc));
	run->hits++;
	if (op == PLAIN) {
		walker->state = BEFORE_STEP;
		return;
	}
	execute(run, walker);
	perhaps_signal(run, walker, op);
}

static void run_code(struct run *run, struct walker *walker)
{
	struct encoder *encoder = &run->encoder;

	while (!dice_one_in(&run->dice, 12)) {
		enum op op = program[walker->pc].op;
		bool taken;

		if (run->probed[walker->pc]) {
			hit(run, walker);
			return;
		}
		taken = execute(run, walker);
		if (op >= CBZ)
			encode_atom(encoder, taken);
		if (op >= BLR)
			encode_address(encoder, AT(walker->pc));
		if (op != SVC)
			continue;
		encode_exception(encoder, CALL, AT(walker->pc));
		if (walker->pc == PROGRAM_SIZE) {
			walker->pc = walker->interrupted;
			walker->interrupted = -1;
		}
		return;
	}
	encode_exception(encoder, dice_one_in(&run->dice, 4) ? INSTRUCTION_FAULT : IRQ,
			 AT(walker->pc));
	perhaps_signal(run, walker, PLAIN);
}

static void run_slot(struct run *run, struct walker *walker, u64 slot)
{
	if (walker->state == BEFORE_STEP && dice_one_in(&run->dice, 4)) {
		encode_exception(&run->encoder, dice_one_in(&run->dice, 2) ? IRQ : DATA_FAULT,
				 slot);
		return;
	}
	if (walker->state == BEFORE_STEP)
		execute(run, walker);
	walker->state = dice_one_in(&run->dice, 4) ? AFTER_STEP : IN_CODE;
	encode_exception(&run->encoder, walker->state == AFTER_STEP ? IRQ : DEBUG, slot + 4);
}

/* From a return to user space up to the next exception. */
static void take_turn(struct run *run, struct walker *walker)
{
	u64 slot = SLOTS + 4 * (walker->tid - PID); /* one's end is the next one's start */
	u64 address = walker->state == IN_CODE ? AT(walker->pc) :
						 slot + 4 * (walker->state == AFTER_STEP);

	encode_trace_on(&run->encoder);
	encode_context(&run->encoder, address, &(struct pe_context){ walker->tid, 0, true });
	if (walker->state == IN_CODE)
		run_code(run, walker);
	else
		run_slot(run, walker, slot);
}

static int put_segment(struct run *run)
{
	struct ttr_trace trace = { .buffer = dice_roll(&run->dice, CPUS),
				   .tid = TTR_NONE,
				   .flags = TTR_TRACE_RESTART };
	int turns = 1 + dice_roll(&run->dice, dice_one_in(&run->dice, 8) ? 300 : 4);

	for (int i = 0; i < turns; i++) {
		if (!i || dice_one_in(&run->dice, 10))
			encode_sync(&run->encoder);
		take_turn(run, &run->walkers[dice_roll(&run->dice, THREADS)]);
	}
	spool_put(&run->spool, RECORD(TTR_TRACE, 0, &trace, .tail = run->encoder.bytes.at,
				      .tail_size = run->encoder.bytes.count));
	run->encoder.bytes.count = 0;
	return turns;
}

static void run_make(struct run *run, u32 seed)
{
	*run = (struct run){ .dice = dice_of(seed), .encoder.dice = &run->dice };
	spool_init(&run->spool, capture_file_new());
	put_program(run);
	put_machine(run);
	for (int turns = 0; turns < TURNS;)
		turns += put_segment(run);
	spool_put(&run->spool, RECORD(TTR_END, 0, &(struct ttr_end){ 0 }));
	spool_work(&run->spool);
}

static void run_free(struct run *run)
{
	for (int i = 0; i < THREADS; i++)
		vec_free(&run->walkers[i].ran);
	vec_free(&run->encoder.bytes);
	close(run->spool.writer.fd);
	spool_free(&run->spool);
}

static struct input *run_open(const struct run *run)
{
	struct error err;

	return allocated(capture_file_open(run->spool.writer.fd, &err));
}

/* Gaps, and instructions that are wrong, extra or missing. */
static u64 count_wrong_in_order(const struct run *run, const struct decode_options *options)
{
	struct input *input = run_open(run);
	struct decoder *decoder = decoder_open(input, options);
	size_t done[THREADS] = { 0 };
	const struct event *event;
	struct error err;
	u64 wrong = 0;

	while (decoder_next(decoder, &event, &err) > 0) {
		int i = event->kind == EVENT_RANGE ? event->track->runner.tid - PID : -1;

		wrong += event->kind == EVENT_GAP;
		if (i < 0)
			continue;
		for (u64 at = block_start(event->block); at < block_end(event->block); at += 4)
			wrong += done[i] >= run->walkers[i].ran.count ||
				 run->walkers[i].ran.at[done[i]++] != at;
	}
	for (int i = 0; i < THREADS; i++)
		wrong += run->walkers[i].ran.count - done[i];
	decoder_close(decoder);
	input_close(input);
	return wrong;
}

static bool is_possible(const struct edge_count *edge)
{
	int from = (edge->from - BASE) / 4, to = (edge->to - BASE) / 4;

	if (program[from].op == BLR)
		return to == program[from].target;
	return to > 0 && (program[to - 1].op == BL || program[to - 1].op == BLR);
}

static u64 count_wrong_in_profile(const struct run *run, const struct decode_options *options)
{
	struct input *input = run_open(run);
	struct profile profile = { 0 };
	struct losses losses = { 0 };
	s64 counts[PROGRAM_SIZE] = { 0 };
	struct error err;
	u64 wrong = !!profile_build(&profile, &losses, input, options, &err) + losses.count;

	for (int i = 0; i < THREADS; i++)
		vec_for_each(address, &run->walkers[i].ran)
			counts[(*address - BASE) / 4]++;
	vec_for_each(range, &profile.ranges)
		for (u64 at = range->start; at < range->end; at += 4)
			counts[(at - BASE) / 4] -= range->executed;
	for (int i = 0; i < PROGRAM_SIZE; i++)
		wrong += !!counts[i];
	vec_for_each(edge, &profile.edges)
		wrong += !is_possible(edge);
	wrong += !profile.edges.count;
	profile_free(&profile);
	losses_free(&losses);
	input_close(input);
	return wrong;
}

static const struct decode_options all_options[] = {
	{ .threads = 1, .plain = true },
	{ .threads = 1, .round_bytes = 256, .cache_bytes = 4 * KIB },
	{ .threads = 4, .round_bytes = 512 },
};

TEST(each_instruction_is_credited_once_and_in_order)
{
	for (u32 seed = 0; seed < SEEDS; seed++) {
		struct run run;

		run_make(&run, seed);
		ASSERT_GT(run.hits, 20);
		for (size_t i = 0; i < ARRAY_SIZE(all_options); i++) {
			ASSERT_EQ(0, count_wrong_in_order(&run, &all_options[i]))
			TH_LOG("seed %u, options %zu", seed, i);
			ASSERT_EQ(0, count_wrong_in_profile(&run, &all_options[i]))
			TH_LOG("seed %u, options %zu", seed, i);
		}
		run_free(&run);
	}
}

TEST_HARNESS_MAIN
