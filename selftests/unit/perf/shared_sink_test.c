// SPDX-License-Identifier: MIT
/* CPUs take the steps of Linux's ETR driver in random orders, and no loss may go unreported. */
#include "perf/shared_sink.h"
#include "support/dice.h"

#include "kselftest_harness.h"

#define CPUS 4
#define SEEDS 20000
#define TURNS 8
#define TURN_SIZE 32
#define TURN_NUMBER 13
#define THREADS 6
#define TRACE_ID(cpu) (0x10 + 2 * (cpu))

enum step {
	RECORD_START,
	TAKE_REFERENCE,
	RECORD_SWITCH_IN,
	RUN,
	RECORD_SWITCH_OUT,
	COLLECT,
	RECORD_AUX,
	DROP_REFERENCE,
	RECORD_NEXT_TASK,
	STEPS
};

struct buffer {
	struct sink_trace trace;
	u8 bytes[TURNS * TURN_SIZE];
};

struct machine {
	struct dice dice;
	bool always_traces, has_ids, names_cpus;
	s32 threads[CPUS];
	struct shared_sinks sinks;
	enum step steps[CPUS];
	struct buffer sink, collected[CPUS];
	unsigned int references, started;
	bool sink_runs;
	unsigned int made, delivered[TURNS], reports;
};

static bool read_buffer(const struct sink_trace *trace, u64 offset, u8 *to, size_t size)
{
	memcpy(to, container_of(trace, struct buffer, trace)->bytes + offset, size);
	return true;
}

/* A turn's trace is two frames: a trace ID, an A-sync, the turn's number and its thread. */
static void run(struct machine *machine, int cpu)
{
	u8 frames[TURN_SIZE] = { TRACE_ID(cpu) << 1 | 1,
				 [12] = 0x80,
				 [TURN_NUMBER] = machine->made++,
				 [17] = machine->has_ids ? machine->threads[cpu] : 0,
				 [29] = 0xff,
				 [30] = 0xfe };

	if (!machine->sink_runs)
		return;
	memcpy(machine->sink.bytes + machine->sink.trace.size, frames, TURN_SIZE);
	machine->sink.trace.size += TURN_SIZE;
}

static void record_aux(struct machine *machine, struct sink_user *user)
{
	struct buffer *buffer = &machine->collected[user->cpu];
	enum sink_verdict verdict;

	if (!buffer->trace.size)
		return;
	buffer->trace.read = read_buffer;
	verdict = shared_sinks_collect(&machine->sinks, user, machine->threads[user->cpu],
				       &buffer->trace);
	machine->reports += verdict != SINK_WHOLE;
	for (u64 at = 0; verdict != SINK_REPEATED && at < buffer->trace.size; at += TURN_SIZE)
		machine->delivered[buffer->bytes[at + TURN_NUMBER]]++;
}

static s32 idle_thread(struct machine *machine)
{
	for (;;) {
		s32 tid = 100 + dice_roll(&machine->dice, THREADS);
		bool idle = true;

		for (int cpu = 0; cpu < CPUS; cpu++)
			idle &= machine->steps[cpu] == RECORD_START || machine->threads[cpu] != tid;
		if (idle)
			return tid;
	}
}

static void record_switch(struct machine *machine, struct sink_user *user, bool out)
{
	s32 tid = machine->threads[user->cpu];

	if (machine->names_cpus) {
		/* An exec has no switch before it, and an exit none after it. */
		if (dice_roll(&machine->dice, 4))
			shared_sinks_run(&machine->sinks, user, tid);
	} else {
		shared_sinks_switch(&machine->sinks, tid, out);
	}
}

static void step(struct machine *machine, int cpu)
{
	struct sink_user *user = shared_sinks_user(&machine->sinks, cpu);

	user->trace_id = TRACE_ID(cpu);
	switch (machine->steps[cpu]) {
	case RECORD_START:
		if (machine->started == TURNS)
			return;
		machine->started++;
		machine->threads[cpu] = idle_thread(machine);
		shared_sinks_start(&machine->sinks, user, machine->threads[cpu]);
		break;
	case TAKE_REFERENCE:
		if (!machine->references++) {
			machine->sink.trace.size = 0;
			machine->sink_runs = true;
		}
		break;
	case RUN:
		if (machine->always_traces || dice_roll(&machine->dice, 3))
			run(machine, cpu);
		break;
	case COLLECT:
		machine->collected[cpu].trace.size = 0;
		if (machine->references == 1) {
			machine->sink_runs = false;
			machine->collected[cpu] = machine->sink;
		}
		break;
	case RECORD_AUX:
		record_aux(machine, user);
		break;
	case DROP_REFERENCE:
		machine->references--;
		break;
	case RECORD_NEXT_TASK:
		if (machine->names_cpus)
			shared_sinks_leave(&machine->sinks, user);
		break;
	default:
		record_switch(machine, user, machine->steps[cpu] == RECORD_SWITCH_OUT);
	}
	machine->steps[cpu] = (machine->steps[cpu] + 1) % STEPS;
}

static bool is_done(const struct machine *machine)
{
	for (int cpu = 0; cpu < CPUS; cpu++)
		if (machine->steps[cpu] != RECORD_START)
			return false;
	return machine->started == TURNS;
}

/* Returns how many turns' trace was lost. */
static unsigned int simulate(struct machine *machine)
{
	unsigned int lost = 0;

	shared_sinks_init(&machine->sinks);
	while (!is_done(machine)) {
		int cpu = dice_roll(&machine->dice, CPUS);

		for (int burst = 1 + dice_roll(&machine->dice, 2 * STEPS); burst; burst--)
			step(machine, cpu);
	}
	machine->reports += shared_sinks_finish(&machine->sinks) != SINK_WHOLE;
	shared_sinks_free(&machine->sinks);
	for (unsigned int turn = 0; turn < machine->made; turn++)
		lost += !machine->delivered[turn];
	return lost;
}

TEST(each_loss_is_reported_and_nothing_counts_twice)
{
	unsigned int lossy = 0;

	for (u32 seed = 0; seed < SEEDS; seed++) {
		struct machine machine = { dice_of(seed), .always_traces = seed & 1,
					   .has_ids = seed & 2, .names_cpus = seed & 4 };
		unsigned int lost = simulate(&machine);

		lossy += !!lost;
		ASSERT_TRUE(!lost || machine.reports) TH_LOG("seed %u", seed);
		for (unsigned int turn = 0; turn < TURNS; turn++)
			ASSERT_GE(1, machine.delivered[turn]) TH_LOG("seed %u", seed);
	}
	EXPECT_GT(lossy, SEEDS / 10);
}

TEST(whole_trace_is_seldom_a_gap_if_every_turn_left_some)
{
	unsigned int whole = 0, doubted = 0;

	for (u32 seed = 0; seed < SEEDS; seed++) {
		struct machine machine = { dice_of(seed), .always_traces = true,
					   .has_ids = seed & 2, .names_cpus = seed & 4 };

		if (simulate(&machine))
			continue;
		whole++;
		doubted += !!machine.reports;
	}
	TH_LOG("%u of %u are doubted", doubted, whole);
	EXPECT_LT(doubted, whole / 4);
	EXPECT_GT(whole, SEEDS / 10);
}

TEST_HARNESS_MAIN
