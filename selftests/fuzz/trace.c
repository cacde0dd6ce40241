// SPDX-License-Identifier: MIT
/* Frames, packets, speculation, flow and branch rules. The fast paths must change no result. */
#include <stdio.h>

#include "analysis/results.h"
#include "sandbox.h"
#include "trace_case.h"
#include "views.h"

#define PLAIN_CACHE_BYTES (64 * MIB)

static void require_same(const char *what, u64 plain, u64 fast)
{
	if (plain == fast)
		return;
	fprintf(stderr, "%s is %#" PRIx64 " by the flow decoder, and %#" PRIx64 " by the fast\n",
		what, plain, fast);
	abort();
}

#define REQUIRE_SAME(field) require_same(#field, plain->field, fast->field)

static void compare_ranges(const struct range_count *plain, const struct range_count *fast)
{
	REQUIRE_SAME(start);
	REQUIRE_SAME(end);
	REQUIRE_SAME(isa);
	REQUIRE_SAME(cut);
	REQUIRE_SAME(executed);
	REQUIRE_SAME(taken);
}

static void compare_edges(const struct edge_count *plain, const struct edge_count *fast)
{
	REQUIRE_SAME(from);
	REQUIRE_SAME(to);
	REQUIRE_SAME(count);
}

static void compare_losses(const struct loss *plain, const struct loss *fast)
{
	REQUIRE_SAME(count);
	REQUIRE_SAME(bytes);
	REQUIRE_SAME(instructions);
}

static void compare_functions(const struct stack_function *plain, const struct stack_function *fast)
{
	REQUIRE_SAME(total);
	REQUIRE_SAME(durations.count);
	REQUIRE_SAME(durations.least);
	REQUIRE_SAME(durations.greatest);
}

static void compare_results(const struct results *plain, const struct results *fast)
{
	REQUIRE_SAME(profile.instructions);
	REQUIRE_SAME(profile.cycles);
	REQUIRE_SAME(profile.ranges.count);
	REQUIRE_SAME(profile.edges.count);
	for (size_t i = 0; i < plain->profile.ranges.count; i++)
		compare_ranges(&plain->profile.ranges.at[i], &fast->profile.ranges.at[i]);
	for (size_t i = 0; i < plain->profile.edges.count; i++)
		compare_edges(&plain->profile.edges.at[i], &fast->profile.edges.at[i]);
	for (int reason = 0; reason < GAP_REASON_COUNT; reason++)
		compare_losses(&plain->losses.by_reason[reason], &fast->losses.by_reason[reason]);
	REQUIRE_SAME(stacks.calls.list.count);
	for (size_t i = 0; i < plain->stacks.calls.list.count; i++)
		compare_functions(plain->stacks.calls.list.at[i], fast->stacks.calls.list.at[i]);
}

static void check_fast_paths(struct trace_input *trace, struct machine *machine,
			     struct decode_options fast, enum results_level level)
{
	struct decode_options options[] = {
		{ .threads = 1, .plain = true, .cache_bytes = PLAIN_CACHE_BYTES }, fast
	};
	struct results results[ARRAY_SIZE(options)];
	struct error err;

	options[0].round_bytes = fast.round_bytes;
	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		results_init(&results[i], trace_input_rewind(trace, machine), &options[i]);
		results_read(&results[i], level, &err);
	}
	compare_results(&results[0], &results[1]);
	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		results_free(&results[i]);
}

static const struct space *map_code(struct machine *machine, struct part parts)
{
	const struct space *space = NULL;

	while (parts.size) {
		struct part code = part_next(&parts);
		u64 start = part_take_as(&code, u64);
		struct image *image = machine_new_image(machine, "code");

		memcpy(image_allocate(image, code.size), code.data, code.size);
		space = machine_map_fixed(
			machine, space,
			&(struct mapping){ start, start + min(code.size, UINT64_MAX - start), 0,
					   .image = image });
	}
	return space;
}

static struct source source_of(const struct trace_case *head, const struct space *space)
{
	struct source source = { .trace_id = bits(head->trace_id, 6, 0),
				 .protocol = head->protocol % PROTOCOL_COUNT,
				 .profile = head->profile % (PROFILE_M + 1),
				 .tid_field = head->tid_field % (TID_IN_VMID + 1),
				 .has_memory = true };

	memcpy(source.regs, head->regs, sizeof(source.regs));
	for (int i = 0; i < SECURITY_COUNT * EL_COUNT; i++)
		source.memory[i / EL_COUNT][i % EL_COUNT] = space;
	return source;
}

void fuzz(struct part input)
{
	struct trace_case head = part_take_as(&input, struct trace_case);
	struct trace_input trace = { .framing = head.framing % (FRAMING_DSTREAM + 1),
				     .trace = part_next(&input) };
	struct decode_options options = { .threads = 1,
					  .round_bytes = head.round_bytes + 1,
					  .cache_bytes = (head.cache_kib + 1) * KIB };
	struct machine *machine = machine_new();

	trace.source = source_of(&head, map_code(machine, input));
	if (head.view < VIEW_COUNT)
		view_input(&(struct view){ .kind = head.view }, trace_input_rewind(&trace, machine),
			   &options);
	else
		check_fast_paths(&trace, machine, options,
				 head.view & 1 ? RESULTS_CALLS : RESULTS_PROFILE);
	machine_free(machine);
}
