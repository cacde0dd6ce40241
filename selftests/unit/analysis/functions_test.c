// SPDX-License-Identifier: MIT
/* Functions and their annotation, from profiles written by hand. */
#include "analysis/profile/annotation.h"

#include "kselftest_harness.h"

#define BASE 0x400000
#define OTHER_BASE 0xffff80000000

/* clang-format off */
enum { MAIN = 0x00, LOOP = 0x14, TAIL = 0x20, FALL = 0x24, RECURSE = 0x28, IDLE = 0x34, END = 0x38 };

static const u32 program[] = {
	0x94000005, /* 00 main:	   bl	loop */
	0x94000007, /* 04	   bl	tail */
	0x94000007, /* 08	   bl	fall */
	0xd63f0020, /* 0c	   blr	x1 */
	0xd4000001, /* 10	   svc	#0 */
	0xf1000400, /* 14 loop:	   subs	x0, x0, #1 */
	0x54ffffe1, /* 18	   b.ne	loop */
	0xd61f0040, /* 1c	   br	x2 */
	0x17fffffd, /* 20 tail:	   b	loop */
	0xd503201f, /* 24 fall:	   nop */
	0xb4000040, /* 28 recurse: cbz	x0, 30 */
	0x97ffffff, /* 2c	   bl	recurse */
	0xd65f03c0, /* 30	   ret */
	0xd65f03c0, /* 34 idle:	   ret */
};
/* clang-format on */

struct world {
	struct image *image;
	struct mapping here, there;
	struct profile profile;
	struct functions functions;
};

FIXTURE(world)
{
	struct world world;
};

FIXTURE_SETUP(world)
{
	struct world *world = &self->world;
	u32 *code;

	world->image = image_new("program");
	code = (u32 *)image_allocate(world->image, sizeof(program));
	for (size_t i = 0; i < ARRAY_SIZE(program); i++)
		code[i] = htole32(program[i]);
	world->here = (struct mapping){ BASE, BASE + END, 0, .image = world->image };
	world->there = (struct mapping){ OTHER_BASE + LOOP, OTHER_BASE + END, LOOP,
					 .image = world->image };
}

FIXTURE_TEARDOWN(world)
{
	functions_free(&self->world.functions);
	vec_free(&self->world.profile.ranges);
	vec_free(&self->world.profile.edges);
	image_free(self->world.image);
}

static void name_functions(struct world *world)
{
	symbols_add(world->image, "main", MAIN, END, true);
	symbols_add(world->image, "loop", LOOP, END, true);
	symbols_add(world->image, "__loop_alias", LOOP, END, true);
	symbols_add(world->image, "tail", TAIL, END, true);
	symbols_add(world->image, "fall", FALL, END, true);
	symbols_add(world->image, "recurse", RECURSE, END, true);
	symbols_add(world->image, "idle", IDLE, END, true);
}

/* The instructions from offset @first to offset @last ran in @mapping. */
static struct range_count *ran_in(struct world *world, const struct mapping *mapping, u64 first,
				  u64 last, u64 executed, u64 taken)
{
	u64 base = mapping->start - mapping->offset, instructions = (last - first) / 4 + 1;

	vec_push(&world->profile.ranges, (struct range_count){ .mapping = mapping,
							       .start = base + first,
							       .end = base + last + 4,
							       .instructions = instructions,
							       .executed = executed,
							       .taken = taken });
	world->profile.instructions += instructions * executed;
	return vec_last(&world->profile.ranges);
}

static struct range_count *ran(struct world *world, u64 first, u64 last, u64 executed, u64 taken)
{
	return ran_in(world, &world->here, first, last, executed, taken);
}

static void went_in(struct world *world, const struct mapping *mapping, u64 from, u64 to, u64 count)
{
	u64 base = mapping->start - mapping->offset;

	vec_push(&world->profile.edges,
		 (struct edge_count){ mapping, mapping, base + from, base + to, count });
}

/* "name instructions/calls ...", in the list's order. */
static const char *summary(const struct world *world)
{
	static char text[256];
	int length = 0;

	vec_for_each(function, &world->functions.list)
		length += sprintf(text + length, "%s%s %" PRIu64 "/%" PRIu64, length ? " " : "",
				  function_name(function), function->instructions, function->calls);
	return text;
}

static const char *analyse(struct world *world)
{
	functions_from_profile(&world->functions, &world->profile);
	return summary(world);
}

/* "count/taken ..." for each instruction, and ">target*count" for each indirect target. */
static const char *annotate(const struct function *function)
{
	struct annotated line;
	static char text[256];
	int length = 0;

	annotation_for_each(&line, function, WITH_SOURCE | WITH_LOOPS) {
		length += sprintf(text + length, "%s%" PRIu64 "/%" PRIu64, length ? " " : "",
				  line.count, line.taken);
		for (size_t i = 0; i < line.link_count; i++)
			length += sprintf(text + length, ">%s*%" PRIu64,
					  symbol_name(link_target(&line.links[i]).symbol),
					  line.links[i].count);
	}
	return text;
}

TEST_F(world, a_tail_call_is_a_call_and_a_loop_is_not)
{
	struct world *world = &self->world;

	name_functions(world);
	ran(world, MAIN, MAIN, 1, 1);
	ran(world, TAIL, TAIL, 1, 1);
	ran(world, LOOP, LOOP + 4, 10, 7);
	ran(world, LOOP + 8, LOOP + 8, 3, 3);
	went_in(world, &world->here, LOOP + 8, LOOP, 1);
	EXPECT_STREQ("loop 23/2 main 1/1 tail 1/1", analyse(world));
}

TEST_F(world, recursion_counts_and_a_range_may_cross_functions)
{
	struct world *world = &self->world;

	name_functions(world);
	ran(world, FALL, RECURSE, 1, 0);
	ran(world, RECURSE, RECURSE, 3, 1);
	ran(world, RECURSE + 4, RECURSE + 4, 3, 3);
	ran(world, RECURSE + 8, RECURSE + 8, 4, 4);
	EXPECT_STREQ("recurse 11/4 fall 1/1", analyse(world));
	EXPECT_STREQ("4/1 3/3 4/4", annotate(&world->functions.list.at[0]));
	EXPECT_STREQ("1/0", annotate(&world->functions.list.at[1]));
}

TEST_F(world, a_call_counts_if_its_first_instruction_is_emulated)
{
	struct world *world = &self->world;

	((u32 *)world->image->data)[RECURSE / 4] = htole32(0xd5380000); /* mrs x0, midr_el1 */
	name_functions(world);
	ran(world, RECURSE + 4, RECURSE + 4, 2, 2);
	ran(world, LOOP + 4, LOOP + 4, 1, 0);
	EXPECT_STREQ("recurse 2/2 loop 1/0", analyse(world));
}

TEST_F(world, two_mappings_of_an_image_add_up)
{
	struct world *world = &self->world;

	name_functions(world);
	ran(world, LOOP, LOOP + 4, 10, 5);
	ran(world, LOOP + 8, LOOP + 8, 5, 5);
	went_in(world, &world->here, LOOP + 8, TAIL, 3);
	went_in(world, &world->here, LOOP + 8, IDLE, 2);
	ran_in(world, &world->there, LOOP, LOOP + 4, 4, 2);
	ran_in(world, &world->there, LOOP + 8, LOOP + 8, 2, 2);
	went_in(world, &world->there, LOOP + 8, IDLE, 2);
	EXPECT_STREQ("loop 35/7", analyse(world));
	EXPECT_STREQ("14/0 14/7 7/7>idle*4>tail*3", annotate(world->functions.list.at));
}

TEST_F(world, an_exception_takes_no_branch_but_a_system_call)
{
	struct world *world = &self->world;

	name_functions(world);
	ran(world, MAIN + 16, MAIN + 16, 1, 1)->cut = true;
	ran(world, LOOP, LOOP, 1, 1)->cut = true;
	ran(world, LOOP + 4, LOOP + 8, 1, 1); /* a source address: the b.ne fell through */
	EXPECT_STREQ("loop 3/1 main 1/0", analyse(world));
	EXPECT_STREQ("1/0 1/0 1/1", annotate(&world->functions.list.at[0]));
	EXPECT_STREQ("0/0 0/0 0/0 0/0 1/1", annotate(&world->functions.list.at[1]));
}

TEST_F(world, code_without_symbols_is_grouped_by_calls_and_jumps)
{
	struct world *world = &self->world;

	ran(world, MAIN, MAIN, 1, 1);
	ran(world, LOOP, LOOP + 4, 5, 4);
	ran(world, MAIN + 12, MAIN + 12, 2, 2);
	went_in(world, &world->here, MAIN + 12, RECURSE, 2);
	ran(world, FALL, RECURSE, 1, 1);
	ran(world, RECURSE, RECURSE, 2, 2);
	ran(world, RECURSE + 8, RECURSE + 8, 3, 3);
	EXPECT_STREQ("0x400014 10/1 0x400028 6/3 0x40000c 2/0 0x400000 1/0 0x400024 1/0",
		     analyse(world));
	EXPECT_STREQ("3/3 0/0 3/3", annotate(&world->functions.list.at[1]));
}

TEST_F(world, selection)
{
	static const struct {
		const char *name, *result;
	} cases[] = {
		{ "__loop_alias", "loop 2/1" },
		{ "0x400018", "loop 2/1" },
		{ "idle", "idle 0/0" },
		{ "Lopp", "there is no function Lopp: did you mean loop?" },
	};
	struct world *world = &self->world;
	struct error err;

	name_functions(world);
	ran(world, MAIN, MAIN, 1, 1);
	ran(world, LOOP, LOOP + 4, 1, 0);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		functions_free(&world->functions);
		analyse(world);
		EXPECT_STREQ(cases[i].result,
			     functions_select(&world->functions, cases[i].name, &err) ?
				     err.text :
				     summary(world));
	}
}

TEST_HARNESS_MAIN
